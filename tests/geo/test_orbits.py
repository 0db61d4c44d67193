from datetime import datetime

import numpy as np
import pytest
from skyfield.api import EarthSatellite, wgs84

from codegen.geo import Geo, earth
from tests.geo.support import (
    DECAYING,
    GEOSTATIONARY,
    ISS,
    MOLNIYA,
    OMM,
    TIMESCALE,
    as_cesium_sees,
    as_skyfield_sees,
    expand,
    expanded,
    fault,
    skyfield_times,
)

SECONDS = np.append(np.arange(0, 86400, 37), 86400)
ISS_DAY = "2019-12-10T00:00:00Z/2019-12-11T00:00:00Z"


def satellite(orbit, **fields):
    return {"id": "sat", "position": {"$orbit": orbit}, **fields}


def samples(packet):
    """Seconds, then longitude, latitude and height."""
    table = np.reshape(packet["position"]["cartesian"], (-1, 4)).astype(float)
    return table[:, 0], *earth.geodetic(table[:, 1:]).T


def test_cesium_agrees_with_skyfield_over_a_day():
    cases = [
        (lines, expanded(satellite({"tle": list(lines), "frame": frame})))
        for lines in (ISS, GEOSTATIONARY, MOLNIYA)
        for frame in ("fixed", "inertial")
    ] + [(ISS, expanded(satellite({"omm": OMM})))]
    seen = as_cesium_sees([(packets, "sat", SECONDS) for _, packets in cases])
    for (lines, packets), positions in zip(cases, seen, strict=True):
        errors = np.linalg.norm(
            positions - as_skyfield_sees(lines, packets[0]["clock"]["currentTime"], SECONDS), axis=1
        )
        assert errors.max() < 100, lines


@pytest.mark.parametrize("lines", [ISS, GEOSTATIONARY, MOLNIYA])
def test_a_script_gets_samples_close_enough_for_straight_lines(lines):
    orbit = Geo().answer("orbit", [{"tle": list(lines)}])
    times, *axes = np.reshape(orbit["cartesian"], (-1, 4)).T
    positions = np.column_stack([np.interp(SECONDS, times, axis) for axis in axes])
    assert np.linalg.norm(positions - as_skyfield_sees(lines, orbit["epoch"], SECONDS), axis=1).max() < 1000


def test_passes_agree_with_skyfield():
    site = {"id": "site", "position": {"cartographicDegrees": [-3.7, 40.4, 600]}}
    access = {"$access": {"from": "sat", "to": "site", "minElevation": 15}}
    link = {
        "id": "link",
        "availability": access,
        "polyline": {"positions": {"references": ["sat#position", "site#position"]}},
    }
    label = {"id": "label", "label": {"show": access}}
    *_, link, label = expanded(satellite({"tle": list(ISS)}), site, link, label, interval=ISS_DAY)
    times, events = EarthSatellite(*ISS, ts=TIMESCALE).find_events(
        wgs84.latlon(40.4, -3.7, 600), *skyfield_times(ISS_DAY[:20], [0, 86400]), altitude_degrees=15
    )
    edges = [
        datetime.fromisoformat(edge).timestamp() for span in link["availability"] for edge in span.split("/")
    ]
    assert len(edges) > 4
    assert edges == pytest.approx([time.timestamp() for time in times[events != 1].utc_datetime()], abs=2)
    assert link["polyline"]["arcType"] == "NONE"
    assert [each["interval"] for each in label["label"]["show"] if each["boolean"]] == link["availability"]
    assert label["label"]["show"][0] == {
        "interval": f"{ISS_DAY[:21]}{link['availability'][0][:20]}",
        "boolean": False,
    }


def test_a_site_that_is_never_seen_gets_a_warning_and_no_link():
    expansion = expand(satellite({"inclination": 0, "access": "Oslo"}))
    assert [warning.rule for warning in expansion.warnings] == ["no-access"]
    assert [packet["id"] for packet in expansion.packets] == ["document", "sat", "sat-site"]


def test_each_member_of_a_constellation_has_its_own_link():
    packets = expanded(satellite({"walker": "4/2/1", "access": "Madrid"}))
    ends = [p["polyline"]["positions"]["references"][0] for p in packets if "polyline" in p]
    assert ends == [f"{p['id']}#position" for p in packets[1:5]]
    assert len({packet["id"] for packet in packets}) == 10


def test_the_ground_track_lies_beneath_the_satellite():
    footprint = {"id": "foot", "position": {"$groundTrack": "sat"}}
    packets = expanded(satellite({"tle": list(ISS), "groundTrack": True}), footprint, interval=ISS_DAY)
    seconds, *moving = samples(packets[3])
    beneath = earth.beneath(as_skyfield_sees(ISS, ISS_DAY[:20], seconds))
    assert np.column_stack(moving[:2]) == pytest.approx(beneath[:, :2], abs=1e-3)
    assert np.abs(moving[2]).max() < 2
    assert packets[2]["polyline"]["positions"]["cartographicDegrees"][-3:] == pytest.approx(
        beneath[-1], abs=1e-3
    )


@pytest.mark.parametrize(
    "orbit",
    [
        "pasted",
        {"tle": "iss"},
        {"tle": 25544},
        {"tle": [ISS[0], ISS[1].replace("51.6439", "51.6934")]},
        {"tle": [ISS[0].replace("25544", "25554"), ISS[1]]},
        {"tle": [ISS[0][:40], ISS[1]]},
    ],
)
def test_a_pasted_tle_reaches_the_propagator_exactly(orbit):
    pasted = "Show me\nISS (ZARYA)\n" + "\n".join(ISS)
    [_, packet] = expanded(satellite(orbit), pasted=pasted)
    assert packet["position"] == expanded(satellite({"tle": list(ISS)}))[1]["position"]
    assert packet["name"] == "ISS (ZARYA)"
    assert '"ISS (ZARYA)" (25544)' in Geo(pasted=pasted).briefing()


def test_a_bad_checksum_is_named_even_if_the_author_mends_it():
    violation = fault(satellite({"tle": list(ISS)}), pasted=f"{ISS[0][:-1]}0\n{ISS[1]}")
    assert violation.rule == "bad-tle"
    assert "checksum" in violation.message


def test_a_later_paste_mends_an_earlier_one():
    assert (
        len(expanded(satellite("pasted"), pasted="\n".join([f"{ISS[0][:-1]}0", ISS[1], "Sorry:", *ISS]))) == 2
    )


@pytest.mark.parametrize("interval", [None, "2030-01-01T00:00:00Z/2030-01-02T00:00:00Z"])
def test_a_decayed_orbit_is_named(interval):
    violation = fault(satellite({"tle": list(DECAYING)}), interval=interval)
    assert violation.rule == "bad-orbit"
    assert "decayed" in violation.message


def test_a_stale_epoch_is_named():
    [warning] = expand(satellite({"tle": list(ISS)}), interval="2020-02-01T00:00Z/2020-02-02T00:00Z").warnings
    assert (warning.rule, warning.path) == ("stale-epoch", "/1/position/$orbit")
    assert "54 days" in warning.message
    assert expand(satellite({"tle": list(ISS)}), interval=ISS_DAY).warnings == []
    unclocked = expand(satellite({"tle": list(ISS)}))
    assert unclocked.packets[0]["clock"]["currentTime"] == "2019-12-09T16:38:30Z"
    assert "stale" in unclocked.notes[0]


@pytest.mark.parametrize(
    ("orbit", "low", "high", "reach"),
    [
        ({"altitude": 550, "inclination": 53}, 550, 565, 53),
        ({"altitude": 550000, "inclination": 53}, 550, 565, 53),
        ({"elements": {"altitudeKm": 550, "inclination_deg": 53}}, 550, 565, 53),
        ({"semiMajorAxis": "6,928 km", "i": "53°"}, 550, 565, 53),
        ({"period": 95.65, "inclination": 53}, 550, 565, 53),
        ({"perigee": 400, "apogee": 9000, "inclination": 10}, 400, 9000, 10),
        ({"sunSynchronous": True, "altitude": 800}, 800, 820, 81.4),
        ("molniya", 1090, 39300, 63.4),
    ],
)
def test_plain_elements(orbit, low, high, reach):
    _, _, latitudes, heights = samples(expanded(satellite(orbit))[1])
    assert (heights.min() / 1000, heights.max() / 1000) == pytest.approx((low, high), abs=25)
    assert latitudes.max() == pytest.approx(reach, abs=0.3)


def test_a_sun_synchronous_orbit_keeps_its_local_time_for_months():
    orbit = {"type": "sun-synchronous", "localTime": "13:30", "epoch": "2030-01-01"}
    seconds, longitudes, latitudes, _ = samples(
        expanded(satellite(orbit), interval="2030-05-01/2030-05-02")[1]
    )
    node = np.flatnonzero((latitudes[:-1] < 0) & (latitudes[1:] >= 0))[0]
    assert (seconds[node] / 3600 + longitudes[node] / 15) % 24 == pytest.approx(13.5, abs=0.1)


@pytest.mark.parametrize(
    "orbit", [{"type": "geostationary", "longitude": -78.5}, {"type": "GEO", "over": "Quito"}]
)
def test_a_geostationary_satellite_stands_still(orbit):
    _, *coordinates = samples(expanded(satellite(orbit))[1])
    assert np.abs(np.column_stack(coordinates) - [-78.5, 0, 35_786_000]).max(axis=0) == pytest.approx(
        [0, 0, 0], abs=50
    )
    assert coordinates[0] == pytest.approx(-78.5, abs=0.03)


@pytest.mark.parametrize("place", ["Europe", "Sydney", "Longyearbyen", "Suva", [0, 0]])
@pytest.mark.parametrize(
    "orbit", [{}, {"type": "sso"}, {"type": "sso", "localTime": 10.5}, {"perigee": 500, "apogee": 3000}]
)
def test_an_orbit_passes_over_the_place(place, orbit):
    geo = Geo()
    times, *axes = np.reshape(geo.answer("orbit", [orbit | {"over": place}])["cartesian"], (-1, 4)).T
    track = earth.beneath(np.column_stack([np.interp(np.arange(86400), times, axis) for axis in axes]))
    target = list(geo.answer("place", [place])["position"].values())
    assert np.linalg.norm(earth.cartesian(track) - target, axis=1).min() < 10_000


def test_a_walker_constellation_is_evenly_spread():
    packets = expanded(
        satellite({"walker": "56:24/3/1", "altitude": 23222}, name="Nav", label={"text": "x"})
    )[1:]
    assert [packets[i]["label"]["text"] for i in (0, 23)] == ["Nav 1-1", "Nav 3-8"]
    first = np.array([packet["position"]["cartesian"][1:4] for packet in packets], dtype=float)
    first /= np.linalg.norm(first, axis=1, keepdims=True)
    assert np.degrees(np.arccos(np.sum(first[:7] * first[1:8], axis=1))) == pytest.approx(45, abs=0.1)
    poles = np.cross(first[0::8], first[1::8])
    assert np.diff(np.degrees(np.arctan2(poles[:, 1], poles[:, 0]))) % 360 == pytest.approx(120, abs=0.2)
    # Phasing 1 puts each plane 15° ahead of the one before.
    assert first[8, 2] == pytest.approx(np.sin(np.radians(15)) * np.sin(np.radians(56)), abs=0.003)


@pytest.mark.parametrize(
    ("orbit", "words"),
    [
        ({"altitude": 20}, "20 km up"),
        ({"period": "1 h"}, "no lasting orbit"),
        ({"duration": "P1M"}, "duration must be a number"),
        ({"inclination": 10, "over": "Oslo"}, "never passes over Oslo"),
        ({"type": "sso", "altitude": 20000}, "sun-synchronous"),
        ({"walker": "10/3/1"}, "divide evenly"),
        ({"hieght": 500}, 'no option "hieght"'),
        ({"duration": "soon"}, "duration must be a number"),
        ({"tle": "Hubble"}, "neither a TLE"),
        ({"omm": {"MEAN_MOTION": 15}}, "lacks EPOCH"),
    ],
)
def test_what_cannot_be_is_explained(orbit, words):
    assert words in fault(satellite(orbit)).message


def test_a_document_without_a_clock_gets_one():
    document, packet = expanded(satellite({}, path={}))
    assert (
        document["clock"]["interval"] == packet["availability"] == "2030-03-01T12:00:00Z/2030-03-02T12:00:00Z"
    )
    assert 60 <= document["clock"]["multiplier"] <= 300
    document, packet = expanded(satellite({"start": "2031-01-01", "hours": 2}))
    assert document["clock"]["interval"] == "2031-01-01T00:00:00Z/2031-01-01T02:00:00Z"
    assert packet["position"]["cartesian"][-4] == 7200


def test_the_clock_starts_just_before_a_pass_that_is_asked_for():
    document, _ = expanded(satellite({"over": "Oslo", "at": "2031-05-05T10:00Z"}))
    assert document["clock"]["currentTime"] == "2031-05-05T09:55:00Z"


def test_pasted_satellites_can_be_chosen_by_number():
    pasted = "\n".join([*ISS, *MOLNIYA, *GEOSTATIONARY])
    packets = expanded(satellite({"tle": [25954, "08195"], "duration": 600}), pasted=pasted)
    assert [packet["name"] for packet in packets[1:]] == ["Satellite 25954", "Satellite 8195"]


def test_a_member_of_a_constellation_draws_only_its_own_ground_track():
    packets = expanded(satellite({"walker": "3/1"}, polyline={"positions": {"$groundTrack": "sat"}}))[1:]
    starts = [packet["polyline"]["positions"]["cartographicDegrees"][0] for packet in packets]
    assert starts == pytest.approx([samples(packet)[1][0] for packet in packets], abs=1e-3)
