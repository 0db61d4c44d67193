"""An exported scene, opened from disk, with the npm package's stock build in place of the CDN."""

import json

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


def layer(name, source, kind="script"):
    return {"name": name, "kind": kind, "source": source, "geo": GEO}


def test_runs_on_stock_cesium(browser, tmp_path):
    layers = [
        layer("One", SCRIPT),
        layer("Two", SCRIPT),
        layer("Data", CZML, "czml"),
        layer("Bad", "oops()"),
        layer("Other", 'await geo.place("Cairo");'),
    ]
    path = tmp_path / "scene.html"
    path.write_bytes(standalone_page("<Trip>", layers, VIEW))
    cdn, asked = CDN.format(version=build().cesium), []

    def serve(route):
        asked.append(route.request.url)
        file = ROOT / "node_modules/cesium/Build/Cesium" / route.request.url.removeprefix(cdn)
        route.fulfill(
            path=file, headers={"Access-Control-Allow-Origin": "*"}
        ) if file.is_file() else route.abort()

    with new_page(browser, 240, 200) as page:
        page.context.route("http*://**/*", serve)
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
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
    assert f"{cdn}Assets/Textures/maki/airport.png" in asked
    assert all(url.startswith(cdn) for url in asked)
