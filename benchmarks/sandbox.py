"""The sandbox beside native execution, in the same frame of headless Chromium.

A sandboxed run is timed from the request for a layer to the end of its script, so it includes making the
layer; the interpreter is prepared in the short pause before each run, as in use. The native run executes the
same text against a data source on the same Viewer. Each figure is the median of several alternating runs
after a warm-up. Callback cost is the time of one update of all entities. Drawing is paused for all these, as
software WebGL would compete for the processor. Restoring is timed from the page, one layer after another, as
the workspace does.
"""

import json
import os
import statistics
import time
from typing import TYPE_CHECKING

import django

if TYPE_CHECKING:
    from tests.globe.harness import Globe

ENTITIES = """
for (let i = 0; i < COUNT; i++) {
  viewer.entities.add({
    name: `Point ${i}`,
    position: Cesium.Cartesian3.fromDegrees((i % 360) - 180, (i % 160) - 80),
    point: { pixelSize: 6, color: Cesium.Color.RED },
  });
}"""
POINTS = """
const points = viewer.scene.primitives.add(new Cesium.PointPrimitiveCollection());
for (let i = 0; i < 50000; i++) {
  points.add({
    position: Cesium.Cartesian3.fromDegrees(Math.random() * 360 - 180, Math.random() * 160 - 80),
    color: Cesium.Color.fromHsl(i / 50000, 1, 0.5),
    pixelSize: 2,
  });
}"""
CALLBACKS = """
const start = viewer.clock.currentTime.clone();
for (let i = 0; i < 100; i++) {
  const position = new Cesium.CallbackProperty((time, result) => {
    const seconds = Cesium.JulianDate.secondsDifference(time, start);
    return Cesium.Cartesian3.fromDegrees(i + seconds, 30 * Math.sin(seconds + i), 1e5, undefined, result);
  }, false);
  viewer.entities.add({ position, point: { pixelSize: 6 } });
}"""
SANDBOXED = """
const spec = { id: "timed", kind: "script", source: argument, visible: false };
const { error, ms } = await layers.addLayer(spec);
layers.removeLayer("timed");
if (error) throw new Error(error.message);
return ms;"""
NATIVE = """
const source = await viewer.dataSources.add(new Cesium.CustomDataSource());
const primitives = new Cesium.PrimitiveCollection();
const began = performance.now();
((viewer) => { SCRIPT })({ entities: source.entities, scene: { primitives } });
const ms = performance.now() - began;
viewer.dataSources.remove(source);
return ms;"""
UPDATES = """
const times = [];
for (let i = 0; i < argument; i++) {
  const began = performance.now();
  viewer.dataSourceDisplay.update(Cesium.JulianDate.now());
  times.push(performance.now() - began);
  if (i % 50 === 0) await new Promise((resolve) => setTimeout(resolve));
}
return { times, ...layers.liveLayers()[0].usage };"""
RESTORE = """async (layers) => {
  const began = performance.now();
  for (const layer of layers) {
    const { error } = await globe.addLayer({ ...layer, focus: false });
    if (error) throw new Error(error.message);
  }
  return performance.now() - began;
}"""
FRAMES = """
const { draw } = await import("/static/globe/frame/viewer/render-loop.js");
const gl = viewer.canvas.getContext("webgl2");
const times = [];
for (let i = 0; i < 7; i++) {
  const began = performance.now();
  layers.setOpacity("big", argument === 1 ? 1 : argument + i / 100);
  draw();
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
  times.push(performance.now() - began);
}
return times;"""
LONGEST_PAUSE = """async (source) => {
  let [last, longest] = [performance.now(), 0];
  const timer = setInterval(() => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  }, 5);
  const began = performance.now();
  await globe.addLayer({ id: "big", kind: "czml", source });
  clearInterval(timer);
  return [performance.now() - began, longest];
}"""


def row(case: str, figure: str, target: str = "") -> None:
    print(f"{case:<46}{figure:<46}{target}", flush=True)


def after_a_pause(globe: "Globe", body: str, argument: str = "") -> float:
    time.sleep(0.1)
    return globe.inside(body, argument)


def beside_native(globe: "Globe", case: str, script: str, runs: int, target: str) -> None:
    native = NATIVE.replace("SCRIPT", script)
    pairs = [
        (after_a_pause(globe, SANDBOXED, script), after_a_pause(globe, native)) for _ in range(runs + 1)
    ][1:]
    ours, theirs = (statistics.median(times) for times in zip(*pairs, strict=True))
    ratio = f", {ours / theirs:.1f} times" if theirs >= 1 else ""
    row(case, f"{ours:.1f} ms; native {theirs:.1f} ms{ratio}", target)


def callbacks(globe: "Globe") -> None:
    globe.add("moving", CALLBACKS, focus=False)
    first, later = globe.inside(UPDATES, 200), globe.inside(UPDATES, 2000)
    row("100 CallbackProperty positions, a frame", f"{statistics.median(later['times']):.1f} ms", "8 ms")
    memory = " then ".join(
        f"{each['memoryBytes'] >> 20} MB, {each['handles']} handles" for each in (first, later)
    )
    row("  after 200, then 2,200 frames", memory, "flat")
    globe.reset()


def points_document(count: int) -> str:
    packets = (
        {
            "position": {"cartographicDegrees": [i % 360 - 180, i / count * 160 - 80, 0]},
            "point": {"pixelSize": 3},
        }
        for i in range(count)
    )
    return json.dumps([{"id": "document", "version": "1.0"}, *packets])


def scenes(globe: "Globe") -> None:
    script = ENTITIES.replace("COUNT", "20") + "\nawait viewer.flyTo(viewer.entities);"
    layers = [
        {"id": str(i), "kind": "script", "source": script}
        if i % 2
        else {"id": str(i), "kind": "czml", "source": points_document(20)}
        for i in range(20)
    ]
    row("Restoring 20 layers on a fresh globe", f"{globe.page.evaluate(RESTORE, layers):.0f} ms", "2 s")
    globe.reset()
    total, pause = globe.page.evaluate(LONGEST_PAUSE, points_document(50_000))
    row(
        "50,000 CZML points, until drawn",
        f"{total:.0f} ms; the page's longest pause {pause:.0f} ms",
        "no freeze",
    )
    solid, fading = (statistics.median(globe.inside(FRAMES, opacity)) for opacity in (1, 0.5))
    row("  a frame while its opacity changes", f"{fading:.0f} ms; at opacity 1, {solid:.0f} ms")
    globe.reset()


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "tests.settings")
    django.setup()
    from tests.globe.harness import open_globe
    from workspace.globe.chromium import chromium

    row("Case", "Measured", "Target")
    with chromium() as browser:
        began = time.perf_counter()
        with open_globe(browser) as globe:
            row("Opening the globe, cold", f"{(time.perf_counter() - began) * 1000:.0f} ms")
            scenes(globe)
            globe.inside("viewer.targetFrameRate = 0.001;")
            beside_native(globe, "One entity", ENTITIES.replace("COUNT", "1"), 15, "25 ms")
            beside_native(globe, "1,000 entities", ENTITIES.replace("COUNT", "1000"), 15, "6 times")
            beside_native(globe, "10,000 entities", ENTITIES.replace("COUNT", "10000"), 3, "6 times")
            beside_native(globe, "50,000 point primitives", POINTS, 1, "within the limits")
            callbacks(globe)


if __name__ == "__main__":
    main()
