import json

import pytest

from codegen.czml import verify_czml
from codegen.data.element_sets import find_element_sets
from codegen.geo import Geo, Site, satellites_in
from codegen.inputs import Used
from tests.geo.support import DOCUMENT, GEOSTATIONARY, ISS, MOLNIYA, NOW, OMM, expand
from tests.geo.uploads import SHIPS, STATIONS

SITES = [Site("Main yard", 1, 2, aliases=("HQ",)), Site("Depot", 3, 4)]
DATE = "2031-01-01T00:00:00Z"


def test_a_verdict_and_an_answer_name_what_they_used():
    geo = Geo(sites=SITES, files=STATIONS | {"other.csv": SHIPS["rows.csv"]})
    packets = [
        {"id": "a", "$each": "ROWS", "point": {}},
        {"id": "b", "position": {"$place": "hq"}, "point": {}},
    ]
    verdict = verify_czml(json.dumps([DOCUMENT, *packets]), geo=geo)
    assert verdict.used == Used(frozenset({"rows.csv"}), frozenset({"Main yard"}))
    assert geo.answer_text("data", ["other"]).used == Used(files=frozenset({"other.csv"}))
    assert geo.answer_text("route", [["Depot", "Oslo"]]).used == Used(sites=frozenset({"Depot"}), time=True)


@pytest.mark.parametrize("interval", [None, f"{DATE}/2031-01-01T02:00:00Z"])
@pytest.mark.parametrize(
    "position",
    [
        {"$place": "Oslo"},
        {"$orbit": {"duration": 600}},
        {"$orbit": {"start": DATE, "duration": 600}},
        *(
            {"$route": {"via": [[0, 0], [1, 0], [2, 0]], **timing}}
            for timing in (
                {},
                {"start": DATE},
                {"start": "10:30"},
                {"stop": DATE},
                {"stop": DATE, "duration": 60},
                {"times": [DATE, 60, 120]},
                {"times": [None, DATE, None]},
            )
        ),
    ],
)
def test_time_is_used_exactly_when_another_time_gives_another_result(position, interval):
    written = [DOCUMENT | ({"clock": {"interval": interval}} if interval else {}), {"position": position}]
    first, second = (Geo(now=now).expand(written) for now in (NOW, NOW.replace(month=4)))
    assert first.used.time == (first.packets != second.packets)


def names(tle, **world):
    expansion = expand({"id": "s", "position": {"$orbit": {"tle": tle, "duration": 60}}}, **world)
    assert expansion.violations == []
    return [packet["name"] for packet in expansion.packets[1:]]


def test_earlier_satellites_are_picked_only_by_name_or_number():
    earlier, pasted = "\n".join(["OLD", *ISS, "SAT", *GEOSTATIONARY]), "\n".join(["NEW", *ISS])
    assert names("pasted", earlier=earlier, pasted="in red") == ["OLD", "SAT"]
    assert names("pasted", earlier=earlier, pasted=pasted) == ["NEW"]
    for tle, name in (("sat", "SAT"), (25954, "SAT"), (25544, "NEW"), ("OLD", "NEW"), (list(ISS), "NEW")):
        assert names(tle, earlier=earlier, pasted=pasted) == [name]
    briefing = Geo(earlier=earlier, pasted=pasted).briefing()
    assert [name in briefing for name in ("NEW", "SAT", "OLD")] == [True, True, False]


def test_satellites_are_kept_without_the_words_around_them():
    odd = OMM | {"OBJECT_NAME": "A {b}", "COMMENT": "secret"}
    texts = [
        "secret\n" + "".join(f"{key} = {value}\n" for key, value in odd.items()),
        "\n".join(["A secret:", *MOLNIYA, "0 0 ZERO", *GEOSTATIONARY, "secret", ISS[0], json.dumps(OMM)]),
        f"secret {ISS[0]} {ISS[1]} secret",
    ]
    kept = "\n".join(map(satellites_in, texts))
    assert "secret" not in kept
    assert satellites_in(kept) == kept
    found = find_element_sets(kept)
    assert [each.name for each in found] == [
        "A {b}",
        "Satellite 8195",
        "0 ZERO",
        "ISS (ZARYA)",
        "Satellite 25544",
    ]
    assert (found[1].lines, found[3].omm) == (MOLNIYA, OMM)
    assert satellites_in("Show 1 25544U 98067 at 1.12345678") == ""
