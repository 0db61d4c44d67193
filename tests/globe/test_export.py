"""An exported scene, opened from disk, with the npm package's stock build in place of the CDN."""

import json
from contextlib import contextmanager

import pytest

from tests.globe import test_scenario_time as timed
from tests.globe.harness import CENTRE_COLOUR, TINY
from tests.globe.shapes import CAMERA, shape, strongest
from tests.support.browser import new_page
from tests.support.shared import ROOT
from workspace.globe.export import CDN, standalone_page
from workspace.globe.frame import build

SCRIPT = """// </script> stays text
const { longitude, latitude } = await geo.place("Lyon", { b: 1, a: 2 });
viewer.entities.removeAll();
viewer.entities.add({ id: "same", position: Cesium.Cartesian3.fromDegrees(longitude, latitude),
  billboard: { image: "Assets/Textures/maki/airport.png", scale: 0.1 },
  ellipse: { semiMajorAxis: 9e5, semiMinorAxis: 9e5, height: 0, material: Cesium.Color.RED } });
await viewer.flyTo(viewer.entities);"""
GEO = [
    {"function": "place", "args": ["Lyon", {"a": 2, "b": 1}], "answer": {"longitude": 4.8, "latitude": 45.7}}
]
CZML = json.dumps([{"id": "document", "version": "1.0"}, {"id": "same"}])
VIEW = {
    "camera": {"longitude": 4, "latitude": 45, "height": 2e6, "heading": 0, "pitch": -90, "roll": 0},
    "clock": {"time": "2030-01-01T00:00:00Z", "playing": False, "multiplier": 5},
}
CENTRE_IS_RED = """() => {
  viewer.render();
  const copy = new OffscreenCanvas(1, 1).getContext("2d");
  copy.drawImage(viewer.canvas, viewer.canvas.width / 2, viewer.canvas.height / 2, 1, 1, 0, 0, 1, 1);
  const [red, green] = copy.getImageData(0, 0, 1, 1).data;
  return red > 200 && green < 50;
}"""
CESIUM = CDN.format(version=build().cesium)


def layer(name, source, kind="script", **more):
    return {"name": name, "kind": kind, "source": source, "geo": GEO, **more}


@contextmanager
def opened(browser, folder, layers, view, width=240, height=200):
    """The exported page once it is ready, and the addresses that it has asked for."""
    path, asked = folder / "scene.html", []
    path.write_bytes(standalone_page("<Trip>", layers, view))

    def serve(route):
        asked.append(route.request.url)
        file = ROOT / "node_modules/cesium/Build/Cesium" / route.request.url.removeprefix(CESIUM)
        if file.is_file():
            route.fulfill(path=file, headers={"Access-Control-Allow-Origin": "*"})
        else:
            route.abort()

    with new_page(browser, width, height) as page:
        page.context.route("http*://**/*", serve)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        yield page, asked


def test_runs_on_stock_cesium(browser, tmp_path):
    layers = [
        layer("One", SCRIPT),
        layer("Two", SCRIPT),
        layer("Data", CZML, "czml"),
        layer("Bad", "oops()"),
        layer("Other", 'await geo.place("Cairo");'),
    ]
    with opened(browser, tmp_path, layers, VIEW) as (page, asked):
        page.wait_for_function(CENTRE_IS_RED, polling=200)
        counts = page.evaluate("[0, 1, 2].map((i) => viewer.dataSources.get(i).entities.values.length)")
        assert counts == [1, 1, 1]
        assert page.evaluate("[viewer.dataSources.length, viewer.clock.multiplier]") == [5, 5]
        assert round(page.evaluate("viewer.camera.positionCartographic.height")) == 2e6
        assert page.title() == "<Trip>"
        assert page.get_by_role("alert").inner_text().strip().splitlines() == [
            "Bad: oops is not defined",
            'Other: No answer was recorded for geo.place("Cairo").',
        ]
    assert f"{CESIUM}Assets/Textures/maki/airport.png" in asked
    assert all(url.startswith(CESIUM) for url in asked)


def test_layers_keep_their_order_and_opacity(browser, tmp_path):
    layers = [
        layer("Bottom", shape("billboard", "BLUE")),
        layer("Middle", shape("billboard", "LIME")),
        layer("Top", shape("billboard", "RED"), opacity=0.25),
        layer("Clears its own", "viewer.scene.primitives.removeAll(); viewer.dataSources.removeAll();"),
    ]
    with opened(browser, tmp_path, layers, {"camera": CAMERA}, **TINY) as (page, _):
        assert page.evaluate(f"({CENTRE_COLOUR})(viewer)") == pytest.approx([64, 191, 0], abs=4)


@pytest.mark.parametrize(
    "clock", [None, {"multiplier": 1}, {"time": "2021-03-09T00:00:00Z", "playing": True, "multiplier": 1}]
)
def test_a_script_starts_at_its_scenario_time(browser, tmp_path, clock):
    script = f"""{timed.SLEEP} {timed.FROM_NOW}
        await sleep(20);
        const answer = await (await geo).anything(new Date());
        window.seen = [...new Set({timed.READINGS}), answer, JSON.stringify(geo), typeof geo[Symbol.iterator]];
        const began = Date.now();
        setTimeout(() => (window.elapsed = Date.now() - began), 50);"""
    geo = [{"function": "anything", "args": [timed.NOW], "answer": 7}]
    layers = [layer("Loop", timed.LOOP_IN_2010, "czml"), layer("Track", script, now=timed.NOW, geo=geo)]
    with opened(browser, tmp_path, layers, {"camera": CAMERA, "clock": clock}, **TINY) as (page, _):
        assert 50 <= page.wait_for_function("window.elapsed").json_value() < 60_000
        assert page.evaluate("seen") == [timed.NOW, 7, "{}", "undefined"]
        assert strongest(page.evaluate(f"({CENTRE_COLOUR})(viewer)")) == "RED"


def test_the_info_panel_shows_names_and_values_as_text(browser, tmp_path):
    script = """viewer.selectedEntity = viewer.entities.add(
        { name: "<i>Site</i>", properties: { "<b>": "<u>" }, description: "<em>Deep</em>" });"""
    with opened(browser, tmp_path, [layer("One", script)], {}, **TINY) as (page, _):
        panel = page.frame_locator("iframe")
        assert panel.locator("em").inner_text() == "Deep"
        assert panel.locator("body").inner_text().split() == ["<i>Site</i>", "<b>:", "<u>", "Deep"]
