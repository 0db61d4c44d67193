"""A script's present is its layer's scenario time, so that it builds the same scene on every load."""

import json
from datetime import UTC, datetime

import pytest

from tests.globe.harness import TINY, open_globe
from tests.globe.shapes import CAMERA, strongest

NOW = "2021-03-04T05:06:07.250Z"
SLEEP = "const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));"
READINGS = """[
  new Date(), new Date(Date.now()), new (class extends Date {})(), Cesium.JulianDate.toDate(Cesium.JulianDate.now()),
  Cesium.JulianDate.toDate(viewer.clock.currentTime), Cesium.JulianDate.toDate(viewer.clock.startTime),
].map((date) => date.toISOString()).concat(Date() === String(new Date()) ? [] : Date())"""
#: A red point that exists for ten minutes from START. The script leaves the clock alone.
TRACK = """const start = START;
const position = new Cesium.SampledPositionProperty();
for (const seconds of [0, 600])
  position.addSample(Cesium.JulianDate.addSeconds(start, seconds, new Cesium.JulianDate()), Cesium.Cartesian3.fromDegrees(0, 0));
viewer.entities.add({ position, point: { pixelSize: 30, color: Cesium.Color.RED } });"""
FROM_NOW = TRACK.replace("START", "Cesium.JulianDate.now()")
LOOP_IN_2010 = json.dumps(
    [
        {
            "id": "document",
            "version": "1.0",
            "clock": {"interval": "2010-01-01T00:00:00Z/2010-01-02T00:00:00Z", "range": "LOOP_STOP"},
        }
    ]
)


@pytest.fixture(scope="module")
def opened_globe(browser):
    with open_globe(browser, **TINY) as globe:
        yield globe


def run(globe, script, **options):
    assert globe.add("a", SLEEP + script, now=NOW, **options)["error"] is None


def clock_time(globe):
    return globe.call("getView")["clock"]["time"]


def test_every_reading_is_the_scenario_time_during_the_first_run(globe):
    script = f"""const report = () => console.log(...new Set({READINGS}));
        report();
        await sleep(50);
        report();
        for (let i = 0; i < 15; i++) await geo.place("Lyon"), Date.now();
        report();
        geo.place("Paris").then(report);"""
    run(globe, script)
    globe.wait_for("console", 4)
    assert globe.printed() == [NOW] * 4


def test_other_uses_of_date_are_unchanged(globe):
    script = """const date = new Date(2020, 1, 3);
        console.log(date instanceof Date, date.constructor === Date, Date.UTC(1970, 0, 2), date.toLocaleDateString("de"),
          structuredClone(date).getDate(), Cesium.JulianDate.toDate(Cesium.JulianDate.fromDate(date)) instanceof Date);"""
    run(globe, script)
    assert globe.printed() == ["true true 86400000 3.2.2020 3 true"]


def test_time_runs_on_in_callbacks_even_while_the_body_waits(globe):
    script = """const start = Date.now();
        const elapsed = () => [Date.now() - start, Cesium.JulianDate.toDate(Cesium.JulianDate.now()) - start];
        setTimeout(() => console.log(...elapsed()), 100);
        await sleep(200);
        console.log(...elapsed());
        setTimeout(async () => { await sleep(100); console.log(...elapsed()); });"""
    run(globe, script)
    globe.wait_for("console", 3)
    timer, body, later = ([int(ms) for ms in line.split()] for line in globe.printed())
    assert all(99 <= ms < 60_000 for ms in timer)
    assert body == [0, 0]
    assert all(299 <= ms < 60_000 for ms in later)


@pytest.mark.parametrize(
    "wait",
    [
        "while (Date.now() < end);",
        "while (new Date() < end) await null;",
        "while (Cesium.JulianDate.toDate(Cesium.JulianDate.now()) < end);",
        "while (Date.now() < end) await sleep(20);",
    ],
)
def test_waiting_for_the_time_to_pass_ends(globe, wait):
    run(globe, f"const end = Date.now() + 100; {wait} console.log('done');")
    assert globe.wait_for("console")["text"] == "done"


def test_without_a_scenario_time_the_present_is_real(globe):
    globe.add("a", "console.log(new Date().toISOString());")
    assert abs((datetime.fromisoformat(globe.printed()[0]) - datetime.now(UTC)).total_seconds()) < 60


def test_a_script_reads_back_the_clock_that_it_set(globe):
    globe.add("other", LOOP_IN_2010, "czml")
    script = """const { clock } = viewer;
        console.log(clock.currentTime);
        Object.assign(clock, { currentTime: Cesium.JulianDate.fromIso8601("2015-01-01"), shouldAnimate: true });
        await sleep(100);
        console.log(clock.currentTime.equals(Cesium.JulianDate.fromIso8601("2015-01-01")));"""
    run(globe, script)
    assert [globe.printed()[0][:22], globe.printed()[1]] == [NOW[:22], "true"]


@pytest.mark.parametrize("focus", [True, False], ids=["new", "reopened"])
@pytest.mark.parametrize(
    "script",
    [
        FROM_NOW,
        TRACK.replace("START", "Cesium.JulianDate.fromDate(new Date())"),
        TRACK.replace("START", "viewer.clock.currentTime.clone()"),
        TRACK.replace("START", f"Cesium.JulianDate.fromIso8601('{NOW}')"),
        FROM_NOW + "viewer.clock.clockStep = Cesium.ClockStep.SYSTEM_CLOCK;",
    ],
    ids=["JulianDate", "Date", "clock", "literal", "system clock"],
)
def test_a_script_that_starts_now_is_visible_wherever_the_clock_was(globe, script, focus):
    globe.call("setView", {"camera": CAMERA})
    globe.add("other", LOOP_IN_2010, "czml", present=True)
    run(globe, script, focus=focus)
    assert strongest(globe.centre_colour()) == "RED"


def test_a_still_script_leaves_the_clock_alone(globe):
    globe.add("other", LOOP_IN_2010, "czml")
    run(globe, "viewer.entities.add({ name: `${new Date()} ${viewer.clock.currentTime}` });")
    assert clock_time(globe).startswith("2010")


@pytest.mark.parametrize(
    ("saved", "playing", "restored"),
    [
        ("2021-03-04T05:10", True, "2021-03-04T05:10"),
        ("2021-03-09T00:00", True, NOW[:15]),
        ("2021-03-09T00:00", False, "2021-03-09T00:00"),
    ],
)
def test_a_saved_time_wins_unless_the_clock_had_run_past_the_scene(globe, saved, playing, restored):
    run(globe, FROM_NOW, focus=False)
    globe.call("setView", {"clock": {"time": f"{saved}:00Z", "playing": playing}})
    assert clock_time(globe).startswith(restored)


def test_the_clock_stands_at_the_scenario_time_unless_something_sets_it(browser):
    saved, changed = "2030-01-01T00:00:00.000Z", "2022-02-02T00:00:00.000Z"
    with open_globe(browser, **TINY) as globe:
        globe.call("setScenarioTime", NOW)
        assert clock_time(globe) == NOW
        globe.add("other", LOOP_IN_2010, "czml")
        globe.call("setScenarioTime", changed)
        assert clock_time(globe).startswith("2010")
        globe.call("removeLayer", "other")
        assert clock_time(globe) == changed
        globe.call("setView", {"clock": {"time": saved}})
        globe.call("setScenarioTime", changed)
        assert clock_time(globe) == saved
        with pytest.raises(Exception, match="not an ISO 8601 time"):
            globe.call("setScenarioTime", "soon")
