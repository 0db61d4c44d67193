import re
from pathlib import Path

import pytest

from codegen import geo as package
from codegen.geo import Geo, GeoError, earth
from codegen.geo.registry import FUNCTIONS
from codegen.script import catalogue
from tests.geo.support import NOW
from tests.geo.uploads import HOLE, SHIPS, SQUARE, STATIONS, shapes

SHARED = (Path(package.__file__).parent / "adapters/script.d.ts").read_text()
TYPINGS = SHARED + "".join(value.typescript for value in FUNCTIONS.values())


def ask(function, *args, files=STATIONS):
    return Geo(now=NOW, files=files).answer(function, list(args))


def declared(interface):
    parent, body = re.search(rf"interface {interface}(?: extends (\w+))? {{(.*?)\n}}", TYPINGS, re.S).groups()
    return set(re.findall(r"^  (\w+)\??:", body, re.M)) | (declared(parent) if parent else set())


def test_answers_are_as_the_typings_declare():
    assert set(re.findall(r"^  (\w+)\(", TYPINGS, re.M)) == FUNCTIONS.keys()
    assert catalogue.members("geo").keys() == FUNCTIONS.keys()
    assert ask("place", "Oslo").keys() == declared("GeoPlace")
    assert ask("boundary", "Malta").keys() == declared("GeoBoundary")
    assert ask("orbit", {"duration": 600}).keys() == declared("GeoOrbit")
    assert ask("route", {"via": ["Oslo", "Rome"]}).keys() == declared("GeoRoute")


def test_places_come_with_a_position_and_can_be_handed_back():
    jfk, heathrow = ask("place", ["JFK", "LHR"])
    fixed = earth.cartesian([jfk["longitude"], jfk["latitude"], 0])
    assert list(jfk["position"].values()) == pytest.approx(fixed, abs=0.01)
    assert ask("route", {"via": [jfk, heathrow]})["cartesian"] == ask("route", ["JFK", "LHR"])["cartesian"]


def test_a_boundary_is_a_hierarchy_for_each_part():
    mainland, *_ = ask("boundary", "South Africa")["polygons"]
    assert [len(hole["positions"]) > 20 for hole in mainland["holes"]] == [True]


def test_a_constellation_with_tracks_and_passes():
    orbit = ask("orbit", {"walker": "4/2/1", "over": "Oslo", "access": "Oslo", "groundTrack": True})
    assert [each["name"] for each in orbit["satellites"]][::3] == ["Satellite 1-1", "Satellite 2-2"]
    assert orbit["access"][0].startswith("2030-03-01T12:0")
    assert len(orbit["groundTrack"]) > 100


def test_rows_with_scales():
    options = {"where": {"type": "solar"}, "color": {"column": "x", "colors": ["red", "blue"]}, "size": "y"}
    first, second = ask("data", "rows.csv", options)
    assert (first["Name"], first["longitude"], first["color"], first["size"]) == ("B", 3, "#ff0000", 6)
    assert (second["color"], second["size"]) == ("#0000ff", 24)
    assert "color" not in STATIONS["rows.csv"].records()[1]


def test_rows_of_shapes():
    files = shapes(
        {"type": "Polygon", "coordinates": [SQUARE, HOLE]}, {"type": "Point", "coordinates": [1, 1]}
    )
    area, point = ask("data", "s.json", files=files)
    assert [len(area["polygons"][0][key]) for key in ("positions", "holes")] == [4, 1]
    assert (point["lines"], point["polygons"]) == ([], [])


def test_tracks():
    first, _ = ask("tracks", "rows.csv", files=SHIPS)
    assert (first["name"], first["start"], first["duration"]) == ("a", "2031-01-01T00:00:00Z", 7200)


@pytest.mark.parametrize(
    ("function", "args"), [("weather", ["Oslo"]), ("place", []), ("data", ["rows.csv", 3])]
)
def test_a_wrong_call_is_refused(function, args):
    with pytest.raises(GeoError, match=r"geo"):
        ask(function, *args)
