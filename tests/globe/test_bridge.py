"""Scripts behave in the sandbox as they do natively in the same frame."""

import re
from pathlib import Path

import pytest

_PARTS = re.split(r"^## (.+)\n", Path(__file__).with_name("semantics.txt").read_text(), flags=re.M)
SEMANTICS = dict(zip(_PARTS[1::2], _PARTS[2::2], strict=True))

NATIVE = """
const lines = [];
const entities = new Cesium.EntityCollection();
const fresh = new Proxy(viewer, { get: (_, key) => (key === "entities" ? entities : viewer[key]) });
const log = (...values) => lines.push(values.map(String).join(" ").toWellFormed());
await (async (viewer, console) => { SCRIPT })(fresh, { log });
return lines;"""


@pytest.mark.parametrize("name", SEMANTICS)
def test_prints_what_native_execution_prints(globe, name):
    expected = globe.inside(NATIVE.replace("SCRIPT", SEMANTICS[name]))
    assert globe.add("a", SEMANTICS[name], visible=False)["error"] is None
    assert expected
    assert globe.printed() == expected


@pytest.mark.parametrize(
    ("source", "message", "line"),
    [
        ("\n\nmissing();", "ReferenceError: missing is not defined", 3),
        ("const a = 1;\nconst b = ;", "SyntaxError", 2),
        (
            "function f() {\n  Cesium.Cartesian3.fromDegrees('a');\n}\nf();",
            "DeveloperError: Expected longitude",
            2,
        ),
        ("await null;\nawait Cesium.GeoJsonDataSource.load({ type: 'Nope' });", "Unsupported GeoJSON", 2),
        ("(async () => {\n  await null;\n  null.x;\n})();", "TypeError", 3),
        ("1;\nviewer.dataSources.add(Cesium.CzmlDataSource.load([{ id: 'a' }]));", "first CZML packet", 2),
        ("1;\nawait geo.place('Xyzzyville');", "Xyzzyville", 2),
        ("await new Promise(() => {});", "nothing will ever settle", None),
        ("throw 'plain';", "Uncaught plain", None),
        ("1;\nawait Cesium.Resource.fetchJson('Assets/none.json');", "is not a bundled asset", 2),
    ],
)
def test_an_error_names_its_line(globe, source, message, line):
    error = globe.add("a", source)["error"]
    assert message in error["message"]
    assert (error["line"], error["cause"]) == (line, "script")


def test_ion_without_a_token_is_explained(globe):
    error = globe.add("a", "await Cesium.Cesium3DTileset.fromIonAssetId(1);")["error"]
    assert error["cause"] == "ion"
    assert "CESIUM_ION_TOKEN" in error["message"]


def test_geo_answers_pass_straight_to_cesium(globe):
    script = """const france = await geo.boundary("France");
        for (const hierarchy of france.polygons) viewer.entities.add({ polygon: { hierarchy } });
        console.log((await geo.place("Lyon, FR")).longitude.toFixed(0));"""
    assert globe.add("a", script, visible=False)["entityCount"] > 1
    assert globe.printed() == ["5"]


def test_geo_forwards_any_function_name_but_is_no_promise(globe):
    script = """console.log((await geo) === geo, JSON.stringify(geo), typeof geo[Symbol.iterator]);
        await geo.notYetWritten();"""
    assert "notYetWritten" in globe.add("a", script)["error"]["message"]
    assert globe.printed() == ["true {} undefined"]


def test_console_shows_objects(globe):
    globe.add("a", "console.warn('at', new Cesium.Cartesian2(1, 2), { list: [1, 'a'] }, new Error('no'));")
    assert globe.events("console") == [
        {"type": "console", "id": "a", "level": "warn", "text": 'at (1, 2) {list: [1, "a"]} Error: no'}
    ]


def test_an_animation_runs_in_flat_memory(globe):
    script = """viewer.entities.add({ position: new Cesium.CallbackProperty(
        (time) => Cesium.Cartesian3.fromDegrees(Cesium.JulianDate.toDate(time).getSeconds(), 0), false) });"""
    globe.add("a", script)
    before, after = globe.inside("""
        const [layer] = layers.liveLayers();
        const { position } = layer.entities[0];
        const before = layer.usage;
        for (let i = 1; i <= 20000; i++) {
          position.getValue(Cesium.JulianDate.now());
          if (i % 2000 === 0) await new Promise((resolve) => setTimeout(resolve));
        }
        return [before, layer.usage];""")
    assert globe.events("layer-error") == []
    assert after["handles"] < 3000
    assert after["memoryBytes"] == before["memoryBytes"]


def test_functions_that_cesium_drops_are_released(globe):
    script = """const watched = [];
        for (let i = 0; i < 100; i++) {
          const callback = () => i;
          watched.push(new WeakRef(callback));
          Cesium.defined(callback);
        }
        const timer = setInterval(() => {
          if (watched.some((each) => each.deref())) return;
          clearInterval(timer);
          console.log("released");
        }, 20);"""
    globe.add("a", script)
    session = globe.page.context.new_cdp_session(globe.page.main_frame.child_frames[0])
    session.send("HeapProfiler.collectGarbage")
    assert globe.wait_for("console")["text"] == "released"
