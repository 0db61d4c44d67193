import json
from collections import defaultdict
from itertools import pairwise

import airportsdata
import numpy as np
import pytest

from codegen.geo import Geo
from codegen.geo.places import gazetteer
from codegen.geo.places.finder import Places
from tests.geo.support import expanded, fault
from tests.support.shared import ROOT


def parts(name, **graphics):
    return expanded({"id": "area", "polygon": {"positions": {"$boundary": name}}, **graphics})[1:]


def encloses(flat, x, y):
    ring = list(zip(flat[0::3], flat[1::3], strict=True))
    edges = pairwise([*ring, ring[0]])
    return sum((b > y) != (d > y) and x < a + (y - b) * (c - a) / (d - b) for (a, b), (c, d) in edges) % 2


def covering(packets, x, y):
    return [
        packet
        for packet in packets
        if encloses(packet["polygon"]["positions"]["cartographicDegrees"], x, y)
        and not any(
            encloses(h, x, y) for h in packet["polygon"].get("holes", {}).get("cartographicDegrees", [])
        )
    ]


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("France", [(2.35, 48.85), (9.1, 42.2), (-53, 4)], [(4.35, 50.85), (7.5, 42.5)]),
        ("South Africa", [(28, -26.2)], [(28.2, -29.6)]),
        ("Russia", [(37.6, 55.75), (177, 66), (-176, 66.5), (20.9, 54.7)], [(0, 66), (-150, 66)]),
        ("Fiji", [(178, -17.8), (179.3, -16.55)], [(0, -16.5)]),
        ("Antarctica", [(10, -89.9), (-100, -80), (170, -86)], [(0, -60)]),
        ("Georgia, US", [(-84.4, 33.7)], [(44.8, 41.7)]),
        ("New York", [(-75, 43)], [(-77, 40.5)]),
        ("Europe", [(13, 50), (37.6, 55.75), (-19, 65)], [(-53, 4), (83, 55), (3, 33)]),
        ("French Guiana", [(-53, 4)], [(2.35, 48.85)]),
        ("Singapore", [(103.82, 1.36)], [(103.76, 1.55)]),
        ("FRA", [(2.35, 48.85)], []),
        (["Spain", "Portugal"], [(-3.7, 40.4), (-8, 40)], [(2.35, 48.85)]),
    ],
)
def test_outlines_cover_the_land(name, inside, outside):
    packets = parts(name)
    assert [len(covering(packets, *point)) for point in inside + outside] == [1] * len(inside) + [0] * len(
        outside
    )
    assert len({packet["id"] for packet in packets}) == len(packets)


def test_far_off_parts_are_marked_so_that_the_camera_frames_the_mainland():
    packets = parts("France", label={"text": "France"})
    [mainland], [corsica], [guiana] = (covering(packets, *at) for at in [(2, 47), (9.1, 42.2), (-53, 4)])
    assert [p.get("properties") for p in (mainland, corsica, guiana)] == [None, None, {"outlying": True}]
    assert [packet["id"] for packet in packets if "label" in packet] == ["area"]
    assert covering([mainland], *mainland["position"]["cartographicDegrees"][:2])
    assert Geo().locate("France").rectangle == pytest.approx((-4.8, 41.4, 9.6, 51.1), abs=0.1)


def test_a_rectangle_across_the_antimeridian_has_its_west_beyond_its_east():
    west, _, east, _ = Geo().locate("Fiji").rectangle
    assert (round(west), round(east)) == (177, -178)


def test_no_edge_of_any_outline_jumps_across_the_antimeridian():
    jumping = set()
    for file in (gazetteer.FOLDER / "outlines").iterdir():
        for part in gazetteer.outline(file.stem):
            assert all(len(ring) >= 6 for ring in part.rings), file
            if any(abs(a - b) > 180 for ring in part.rings for a, b in pairwise([*ring[::2], ring[0]])):
                jumping.add(file.stem)
    assert jumping == set()


def test_a_border_is_a_closed_line_for_each_ring():
    packets = expanded({"id": "a", "wall": {"positions": {"$boundary": "South Africa", "height": 9000}}})[1:]
    rings = [packet["wall"]["positions"]["cartographicDegrees"] for packet in packets]
    assert all(ring[:3] == ring[-3:] and set(ring[2::3]) == {9000} for ring in rings)
    assert sum(encloses(ring, 28.2, -29.6) for ring in rings) == 2


@pytest.mark.parametrize("name", ["Russia", "Antarctica"])
def test_a_border_leaves_out_the_seams(name):
    for packet in expanded({"polyline": {"positions": {"$boundary": name}}})[1:]:
        line = packet["polyline"]["positions"]["cartographicDegrees"]
        assert max(abs(a - b) for a, b in pairwise(line[1::3])) < 1.5


def test_a_fill_and_a_border_in_one_packet_do_not_multiply():
    packets = parts("France", polyline={"positions": {"$boundary": "France"}})
    count = len(parts("France"))
    assert [sum(graphic in packet for packet in packets) for graphic in ("polygon", "polyline")] == [
        count
    ] * 2


def test_a_town_has_no_outline():
    violation = fault({"id": "a", "polygon": {"positions": {"$boundary": "Lyon"}}})
    assert violation.message.startswith("There is no outline of Lyon")


def test_every_iso_3166_code_gives_its_own_country():
    """The check is independent of the gazetteer: one of the country's airports must be near the outline."""
    codes = json.loads((ROOT / "node_modules/i18n-iso-countries/codes.json").read_text())
    airfields = defaultdict(list)
    for airport in airportsdata.load().values():
        airfields[airport["country"]].append((airport["lon"], airport["lat"]))
    places, wrong = Places([]), []
    for two, three, *_ in codes:
        for code in (two, three, two.lower(), three.lower()):
            place = places.locate(code, outlined=True)
            wrong += [(code, place.label)] * ((place.kind, place.country) != ("country", two))
        corners = np.concatenate(
            [np.reshape(part.rings[0], (-1, 2)) for part in gazetteer.outline(place.outline)]
        )
        gaps = [np.abs(corners - airfield).max(axis=1).min() for airfield in airfields[two][:300]]
        wrong += [(two, "no airport is near")] * bool(min(gaps, default=0) > 2)
    assert (len(codes) >= 249, wrong) == (True, [])
