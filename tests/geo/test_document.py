import copy
import json
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codegen.geo import Geo, GeoError
from codegen.geo.context import POINT
from codegen.geo.registry import FORMS, FUNCTIONS
from codegen.geo.registry import VALUES as COMPUTED
from codegen.geo.rows.scales import SCALE
from codegen.geo.rows.styles import DATA
from codegen.geo.values.access import ACCESS
from codegen.geo.values.orbit import ORBIT
from codegen.geo.values.route import ROUTE
from tests.geo.support import DOCUMENT, ISS, NOW, OMM, expand, expanded, fault, points_file
from tests.geo.uploads import SHIPS, SQUARE, shapes
from tests.support.shared import ROOT


def test_plain_packets_and_custom_properties_pass_through():
    plain = [7, {"id": "a", "$schema": "x", "properties": {"$place": "Nowhere"}}]
    assert expanded(*plain)[1:] == plain
    assert expanded(*plain, {"position": {"$place": "Oslo"}})[1:3] == plain


def test_sources_lead_back_to_the_written_packets():
    area = {"id": "a", "polygon": {"positions": {"$boundary": "Lesotho"}}}
    expansion = expand({"id": "s", "position": {"$orbit": {"walker": "2/1"}}}, area, {"id": "s-2"})
    assert [(p["id"], source) for p, source in zip(expansion.packets, expansion.sources, strict=True)] == [
        ("document", 0),
        ("s", 1),
        ("s-3", 1),
        ("a", 2),
        ("s-2", 3),
    ]


def test_a_position_for_an_interval_keeps_its_interval():
    [_, packet] = expanded({"position": [{"interval": "2030/2031", "$place": [1, 2]}]})
    assert packet["position"] == [{"interval": "2030/2031", "cartographicDegrees": [1, 2, 0]}]


@pytest.mark.parametrize(
    ("packet", "path", "words"),
    [
        ({"position": {"$city": "Oslo"}}, "/1/position/$city", "no computed value"),
        ({"position": {"$a\0": 1}}, "/1/position/$a?", "no computed value"),
        ({"$orbit": {}}, "/1/$orbit", '"position": {"$orbit"'),
        ({"polygon": {"$boundary": "France"}}, "/1/polygon/$boundary", '"positions": {"$boundary"'),
        ({"point": {"color": {"$scale": "x"}}}, "/1/point/color/$scale", '"$each"'),
        ({"position": {"$groundTrack": "sat"}}, "/1/position/$groundTrack", "not the id of a packet"),
    ],
)
def test_a_misplaced_form_is_explained(packet, path, words):
    violation = fault(packet)
    assert (violation.rule, violation.path) == ("computed-form", path)
    assert words in str(violation)


def test_every_fault_is_reported_at_once():
    violations = expand({"position": {"$place": "Qqq"}}, {"position": {"$route": {}}}).violations
    assert [violation.rule for violation in violations] == ["unknown-place", "bad-route"]


@pytest.mark.parametrize(
    ("packet", "interval"),
    [
        ({"position": {"$orbit": {}}}, "1900/9000"),
        ({"position": {"$orbit": {"walker": "900000/1/0"}}}, None),
        ({"position": {"$orbit": {"walker": "20000/1/0"}}}, "2030-01-01/2030-01-02"),
        ({"position": {"$route": {"via": [[0, 0], [179, 0]] * 3000}}}, None),
        ({"$each": "rows.csv", "point": {}, "description": "x" * 19000}, None),
        ({"$each": "rows.csv", "polygon": {"positions": {"$boundary": "Canada"}}}, None),
    ],
)
def test_too_much_is_refused(packet, interval):
    files = points_file([{"x": 0, "y": 0}] * 4000)
    assert fault(packet, interval=interval, files=files).rule == "expansion-size"


def test_a_place_lookup_loads_no_heavy_library():
    code = "import sys; from codegen.geo import Geo; Geo().locate('Oslo'); print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT
    ).stdout.split()
    assert "codegen.geo.places.finder" in modules
    assert {"numpy", "sgp4", "airportsdata"}.isdisjoint(modules)


WORDS = [
    *["Oslo", "JFK", "Malta", "sat", "rows.csv", "s.json", "ship", "knots", "t", "{ship}", "{knots}", "{t}"],
    *["$row", "pasted", "sso", "geo", "molniya", "inertial", "2/1/0", "10:30", "2 h", "red", "knots>1", ""],
    *["2030-03-01", "0001-01-01", "9999-12-31", "2030-03-01T12:00Z/2030-03-01T13:00Z", "1e999", "\ud800"],
]
ATOMS = st.one_of(
    st.sampled_from(
        [*WORDS, None, True, False, 0, 1, -1, 90, 180, 600, 10**400, list(ISS), OMM, [1, 2], [1, 2, 3]]
    ),
    st.floats(),
    st.text(max_size=4),
)
KEYS = st.sampled_from(
    [*FORMS, *POINT.names, *SCALE.names, "$scale", "$column", "$each", "time", "wait", ">", "knots"]
)
VALUES = st.recursive(
    ATOMS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=2), max_leaves=4
)


def options(keys, **required):
    chosen = st.dictionaries(st.sampled_from(keys), ATOMS | VALUES, max_size=2)
    return chosen.map(lambda extra: required | extra)


def form(key, values):
    return st.builds(lambda value: {key: value}, values)


ORBITS = options(ORBIT.names, duration=600)
ROUTES = options(ROUTE.names, via=["Oslo", [11, 60], "OSL"])
#: Any value's name, with some of its own options.
CALLS = st.one_of(
    st.tuples(st.just(v.name), st.tuples(options(v.options.names or ["name"]))) for v in COMPUTED
)
PLACED = st.one_of(
    form("$orbit", ORBITS),
    form("$route", ROUTES),
    CALLS.map(lambda call: {f"${call[0]}": call[1][0]}),
    *(form(key, VALUES) for key in FORMS),
)
STYLE = VALUES | options(SCALE.names, **{"$scale": "knots"})
PACKETS = st.one_of(
    st.fixed_dictionaries(
        {"id": st.just("sat") | VALUES, "position": PLACED}, optional={"path": VALUES, "label": VALUES}
    ),
    form("polyline", form("positions", PLACED | st.lists(PLACED | VALUES, max_size=2))),
    form("availability", form("$access", options(ACCESS.names, to="Oslo"))),
    st.fixed_dictionaries(
        {
            "$each": st.sampled_from(["rows.csv", "s.json"]),
            "point": st.fixed_dictionaries({"color": STYLE, "pixelSize": STYLE}),
        },
    ),
    options(
        ["$where", "$sort", "$limit", "$track", "id", "position", "polygon", "polyline", "label"],
        **{"$each": "rows"},
    ),
    VALUES,
)
WORLD = Geo(
    now=NOW, pasted="\n".join(ISS), files=SHIPS | shapes({"type": "Polygon", "coordinates": [SQUARE]})
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=400)
@given(st.none() | options(["interval", "currentTime"]), st.lists(PACKETS, min_size=1, max_size=2))
def test_expansion_never_raises_nor_changes_its_input(clock, packets):
    written = [DOCUMENT | {"clock": clock}, *packets]
    before = repr(copy.deepcopy(written))
    expansion = WORLD.expand(written)
    assert repr(written) == before
    assert len(expansion.packets) == len(expansion.sources)
    assert all(violation.path.startswith("/") for violation in expansion.violations)
    json.dumps([*map(str, expansion.violations), *expansion.notes], ensure_ascii=False).encode()


@pytest.mark.filterwarnings("error")
@settings(max_examples=300)
@given(
    st.tuples(st.sampled_from(list(FUNCTIONS)), st.lists(VALUES, max_size=2))
    | CALLS
    | st.tuples(st.just("orbit"), st.tuples(ORBITS))
    | st.tuples(st.just("route"), st.tuples(ROUTES))
    | st.tuples(st.sampled_from(["data", "tracks"]), st.tuples(st.just("rows"), options(DATA.names)))
)
def test_a_call_gives_json_or_a_geo_error(call):
    with suppress(GeoError):
        assert json.dumps(WORLD.answer(call[0], list(call[1])), allow_nan=False)
