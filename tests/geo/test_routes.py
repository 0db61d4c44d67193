import numpy as np
import pytest
from geographiclib.geodesic import Geodesic

from codegen.geo import earth
from tests.geo.support import as_cesium_sees, expand, expanded, fault

# On the equator, so each leg is 111,319.49 m.
LINE = [[0, 0], [1, 0], [2, 0]]
LEG = 111_319.49


def vehicle(route):
    return {"id": "v", "position": {"$route": route}}


def samples(route, **options):
    position = expanded(vehicle(route), **options)[1]["position"]
    return position["epoch"], np.reshape(position["cartographicDegrees"], (-1, 4))


def test_cesium_never_puts_a_route_under_the_ground():
    routes = [
        {"via": ["Lisbon", "New York"], "speed": 10},
        {"via": ["SYD", "LAX"]},
        {"via": ["Anchorage", "Oslo", "Lagos"], "speed": 250, "altitude": 11000},
        {"via": [[0, 80], [180, 80]], "altitude": 1100},
        {"via": [[0, 0], [180, 0]]},
        {"via": [[8, 47], [8.001, 47], [8.001, 47.001]], "altitude": 30, "duration": 60},
    ]
    documents = [expanded(vehicle(route)) for route in routes]
    jobs = [(p, "v", np.linspace(0, p[1]["position"]["cartographicDegrees"][-4], 4001)) for p in documents]
    for route, positions in zip(routes, as_cesium_sees(jobs), strict=True):
        heights = earth.geodetic(positions)[:, 2]
        assert heights.min() > -0.01, route
        assert max(heights[0], heights[-1]) < 1
        if "altitude" in route:
            assert heights[2000] == pytest.approx(route["altitude"], abs=35)


def test_a_leg_follows_the_geodesic_at_the_given_speed():
    _, table = samples({"via": [[-74, 40.7], [139.7, 35.7]], "speed": "900 km/h"})
    line = Geodesic.WGS84.InverseLine(40.7, -74, 35.7, 139.7)
    assert table[-1, 0] == pytest.approx(line.s13 / 250, abs=0.01)
    for seconds, longitude, latitude, _ in table[::40]:
        expected = line.Position(seconds * 250)
        assert Geodesic.WGS84.Inverse(latitude, longitude, expected["lat2"], expected["lon2"])["s12"] < 5


@pytest.mark.parametrize(
    ("route", "epoch", "arrivals"),
    [
        ({"speed": 100}, "2030-03-01T12:00:00Z", [LEG / 100, LEG / 50]),
        ({"duration": "PT2H", "start": "2031-01-01"}, "2031-01-01T00:00:00Z", [3600, 7200]),
        ({"times": [0, 600, "1 h"]}, "2030-03-01T12:00:00Z", [600, 3600]),
        ({"times": ["23:00", "23:30", "01:00"]}, "2030-03-01T23:00:00Z", [1800, 7200]),
        (
            {"times": ["2031-01-01T10:00+02:00", None, "2031-01-01T09:00Z"]},
            "2031-01-01T08:00:00Z",
            [1800, 3600],
        ),
        (
            {"start": "2031-01-01", "arrivals": ["2031-01-02", "2031-01-04"]},
            "2031-01-01T00:00:00Z",
            [86400, 259200],
        ),
        ({"arrive": "2031-01-01T02:00Z", "duration": 7200}, "2031-01-01T00:00:00Z", [3600, 7200]),
        ({"via": [[0, 0], {"lon": 1, "lat": 0, "time": 100}, [2, 0]]}, "2030-03-01T12:00:00Z", [100, 200]),
    ],
)
def test_timing(route, epoch, arrivals):
    start, table = samples({"via": LINE} | route)
    assert start == epoch
    assert np.interp([1, 2], table[:, 1], table[:, 0]) == pytest.approx(arrivals, abs=0.01)


def test_a_route_with_no_timing_fills_the_clock():
    epoch, table = samples(LINE, interval="2031-01-01T00:00Z/2031-01-01T03:00Z")
    assert (epoch, table[-1, 0]) == ("2031-01-01T00:00:00Z", 10800)


def test_a_stopover_lands_and_waits():
    _, table = samples(
        {"via": [[0, 0], {"place": [1, 0], "wait": "1 h"}, [2, 0]], "speed": 100, "altitude": 3000}
    )
    stopped = table[table[:, 1] == 1]
    assert stopped[:, 0] == pytest.approx([LEG / 100, LEG / 100 + 3600], abs=0.01)
    assert stopped[:, 3].max() < 1
    assert np.interp([0.5, 1.5], table[:, 1], table[:, 3]).tolist() == [3000, 3000]


def test_heights_at_stops_are_kept():
    _, table = samples({"via": [[0, 0, 500], [1, 0, 2000], [2, 0, 800]]})
    assert np.interp([0, 1, 2], table[:, 1], table[:, 3]).tolist() == [500, 2000, 800]


def test_routes_share_a_clock_that_fits_them_and_face_forward():
    later = {"id": "w", "position": {"$route": {"via": LINE, "duration": "5 h"}}}
    document, first, _ = expanded(vehicle({"via": LINE, "duration": "1 h"}), later)
    assert document["clock"]["interval"] == "2030-03-01T12:00:00Z/2030-03-01T17:00:00Z"
    assert first["orientation"] == {"velocityReference": "#position"}


def test_a_clock_that_stops_too_soon_gets_a_warning():
    [warning] = expand(vehicle({"via": LINE, "speed": 1}), interval="2031-01-01/2031-01-02").warnings
    assert warning.rule == "route-off-clock"


@pytest.mark.parametrize(
    ("route", "words"),
    [
        ({"via": ["Oslo"]}, "two or more stops"),
        ({"via": ["Oslo", "Oslo"]}, "takes no time"),
        ({"via": LINE, "times": [0, 50, 20]}, "must rise"),
        ({"via": LINE, "times": [0]}, "one time for each"),
        ({"via": LINE, "speed": 0}, "speed must be between"),
        ({"via": [[0, 0], [40, 120]]}, "latitude must be between"),
        ({"via": ["Oslo", "Atlantisburg"]}, "No place called"),
    ],
)
def test_what_cannot_be_is_explained(route, words):
    assert words in fault(vehicle(route)).message
