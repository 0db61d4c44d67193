"""A script that skipped gate 1 is still contained. Every request here goes to a server that the test starts."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.globe.harness import open_globe, policy_allowing

HEALTHY = "viewer.entities.add({ position: Cesium.Cartesian3.fromDegrees(0, 0), point: { color: Cesium.Color.RED } });"
ESCAPES = {
    "host global": "window.name;",
    "element": "viewer.container.ownerDocument.title;",
    "credit element": "new Cesium.Credit('<b>x</b>').element.ownerDocument.title;",
    "WebGL": "viewer.scene.context.canvas.getContext('webgl2').canvas;",
    "Function by a method": "viewer.zoomTo.constructor('return document')();",
    "Function by an async method": "await Cesium.Cesium3DTileset.fromUrl.constructor('return document')();",
    "Function by an error": "try { Cesium.Cartesian3.fromDegrees(); } catch (e) { e.constructor.constructor('return document')(); }",
    "Function by a typed array": "Cesium.IndexDatatype.createTypedArray(1, 1).map.constructor('return document')();",
    "private member": "viewer._cesiumWidget.scene;",
    "private member by copying": "Cesium.clone(viewer)._container.clientWidth;",
    "private member by name": """const e = viewer.entities.add({ id: "a" });
        new Cesium.ReferenceProperty(viewer.entities, "a", ["_definitionChanged"]).resolvedProperty.numberOfListeners;""",
    "private member written": "viewer._container = null;",
    "private export": "Cesium._shadersSkyBoxFS.length;",
    "knockout": "Cesium.knockout.utils.parseJson('1');",
    "worker": "new Cesium.TaskProcessor('x');",
    "JSONP": "await new Cesium.Resource('x').fetchJsonp();",
    "second viewer": "new Cesium.Viewer(viewer.container);",
    "viewer teardown": "viewer.destroy();",
    "scene teardown": "Cesium.Scene.prototype.destroy.call(viewer.scene);",
    "globe teardown": "viewer.scene.globe.destroy();",
    "teardown by name": "Cesium.destroyObject(viewer);",
    "borrowed constructor": "Cesium.Clock.call(viewer.clock);",
    "prototype written": "Cesium.Cartesian3.prototype.clone = () => 0;",
    "prototype as a result": "Cesium.Cartesian3.clone(Cesium.Cartesian3.ZERO, Cesium.Color.prototype);",
    "prototype replaced": "Object.setPrototypeOf(viewer, null);",
    "static replaced": "Cesium.Cartesian3.fromDegrees = () => 0;",
    "method shadowed": "viewer.scene.render = () => {};",
    "constant replaced": "Cesium.Color.RED = Cesium.Color.BLUE;",
    "timer with a string": "setTimeout('1');",
    "module": "await import('guest/other.js').then((module) => module.x.y);",
}
RUNAWAYS = {
    "recursion": "const f = () => f() + 1; f();",
    "recursion through Cesium": "const e = new Cesium.Event(); e.addEventListener(() => e.raiseEvent()); e.raiseEvent();",
    "memory": "const all = []; for (;;) all.push(new Float64Array(1e6));",
    "string": "let s = 'x'; for (;;) s = (s + s).toUpperCase();",
    "timers": "for (;;) setTimeout(() => {}, 1e6);",
    "handlers": "for (;;) new Cesium.ScreenSpaceEventHandler(viewer.canvas);",
    "imagery": "for (;;) viewer.imageryLayers.addImageryProvider(new Cesium.TileCoordinatesImageryProvider());",
    "swallowed interruption": "setTimeout(() => { for (;;) try { for (;;); } catch {} });",
    "regular expression": "setTimeout(() => /(a+)+$/.test('a'.repeat(50) + '!'));",
    "host promises": "setTimeout(async () => { for (;;) await Cesium.GeoJsonDataSource.load({ type: 'MultiPoint', coordinates: [] }); });",
    "tick": "viewer.clock.onTick.addEventListener(() => { for (;;); });",
}


@contextmanager
def listening():
    """A loopback server's origin, and the requests that it has seen."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Cookie"]))
            self.send_response(200)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(b'{"answer": 42}')

        do_POST = do_OPTIONS = do_GET

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", seen
        server.shutdown()


@pytest.fixture(scope="module")
def allowed():
    with listening() as server:
        yield server


@pytest.fixture(scope="module")
def opened_globe(browser, allowed):
    tiles = {"name": "Tiles", "url": allowed[0] + "/tiles/{z}/{x}/{y}", "credit": "<b>Ours</b>"}
    with open_globe(browser, policy_allowing(allowed[0], base_maps=[tiles])) as globe:
        yield globe


@pytest.mark.parametrize("name", ESCAPES)
def test_an_escape_fails(globe, name):
    error = globe.add("a", ESCAPES[name], visible=False)["error"]
    assert error["cause"] == "script"
    assert "SyntaxError" not in error["message"]


@pytest.mark.parametrize("name", RUNAWAYS)
def test_a_runaway_is_stopped_and_the_next_script_runs(globe, name):
    error = globe.add("a", RUNAWAYS[name])["error"] or globe.wait_for("layer-error")["error"]
    assert error["cause"] == "limit"
    assert globe.add("b", HEALTHY)["entityCount"] == 1
    assert globe.events("rebuilt") == []


def test_a_layer_may_add_only_so_much(globe):
    script = """const points = new Cesium.PointPrimitiveCollection();
        for (let i = 0; i < 500; i++) points.add();
        for (let i = 0; i < 2000; i++) viewer.scene.primitives.add(points);"""
    assert "more than 200,000 entities and primitives" in globe.add("a", script)["error"]["message"]


def test_indirect_damage_does_not_reach_other_layers(globe):
    script = """
        const trap = new Cesium.PrimitiveCollection();
        for (const part of [viewer, viewer.scene, viewer.scene.globe, viewer.imageryLayers.get(0)]) trap.add(part);
        trap.destroy();
        Cesium.combine(JSON.parse('{"__proto__": {"polluted": 1}}'), {}, true);
        viewer.entities.__proto__.__proto__.polluted = 1;
        viewer.useDefaultRenderLoop = false;"""
    assert globe.add("a", script)["error"] is None
    assert globe.add("b", HEALTHY)["error"] is None
    assert globe.inside("return [viewer.isDestroyed(), viewer.scene.globe.isDestroyed(), ({}).polluted]") == [
        False,
        False,
        None,
    ]


def test_the_frame_cannot_run_strings(globe):
    script = "return new Promise((done) => setTimeout(() => { try { done(eval('1')); } catch (error) { done(error.name); } }))"
    assert globe.inside(script) == "EvalError"


def test_only_allowed_origins_see_a_request(globe, allowed):
    with listening() as (other, seen):
        script = """
            console.log((await Cesium.Resource.fetchJson("ALLOWED/data")).answer);
            const position = { cartographicDegrees: [-100, 40, 0] };
            await viewer.dataSources.add(Cesium.CzmlDataSource.load([{ id: "document", version: "1.0" },
              { position, billboard: { image: "OTHER/icon.png" }, model: { gltf: "OTHER/model.glb" } }]));
            const kml = '<kml><NetworkLink><Link><href>OTHER/link.kml</href></Link></NetworkLink></kml>';
            await Cesium.KmlDataSource.load("data:," + encodeURIComponent(kml), { camera: viewer.camera, canvas: viewer.canvas }).catch(() => {});
            viewer.imageryLayers.addImageryProvider(new Cesium.UrlTemplateImageryProvider({ url: "OTHER/{z}/{x}/{y}" }));
            const html = `<img src="OTHER/a"><link rel="prefetch" href="OTHER/b"><meta http-equiv="refresh" content="0;url=OTHER/c">
              <iframe src="OTHER/d"></iframe><p style="background: url(OTHER/e)">x</p>`;
            viewer.selectedEntity = viewer.entities.add({ description: html });
            viewer.creditDisplay.addStaticCredit(new Cesium.Credit(html, true));
            viewer.timeline.makeLabel = () => html;
            viewer.timeline.zoomTo(viewer.clock.startTime, viewer.clock.stopTime);
            await Cesium.Resource.post({ url: "OTHER/post", data: "x" }).catch(() => console.log("blocked"));"""
        assert globe.add("a", script.replace("ALLOWED", allowed[0]).replace("OTHER", other))["error"] is None
        globe.call("screenshot")
        error = globe.add("b", f"await Cesium.Resource.fetchText('{other}/direct?key=secret');")["error"]
        assert globe.printed() == ["42", "blocked"]
        assert error["cause"] == "network"
        assert error["message"].startswith(f"{other}/direct could not be loaded")
        assert seen == []
    assert ("/data", None) in allowed[1]
    assert globe.events("rebuilt") == []


def test_the_base_map_can_be_changed(globe, allowed):
    globe.call("setBaseMap", "tiles")
    globe.call("screenshot")
    assert globe.call("getView")["baseMap"] == "Tiles"
    assert any(path.startswith("/tiles/") for path, _ in allowed[1])


def test_a_frame_that_navigates_is_blocked_and_rebuilt(globe):
    globe.add("a", HEALTHY)
    with listening() as (other, seen):
        globe.inside("setTimeout(() => (location.href = argument));", other)
        globe.wait_for("rebuilt")
        assert seen == []
    assert globe.call("countEntities", "a") == 1


def test_a_lost_context_is_rebuilt_with_its_layers_and_view(globe):
    globe.add("a", HEALTHY)
    globe.call("setView", {"camera": {"longitude": 30, "latitude": 0, "height": 1e6}})
    globe.inside("viewer.canvas.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext();")
    globe.wait_for("rebuilt")
    assert globe.call("countEntities", "a") == 1
    assert round(globe.call("getView")["camera"]["longitude"]) == 30


def test_a_hang_inside_cesium_costs_only_its_layer(globe):
    globe.add("a", HEALTHY)
    hang = "new Cesium.Expression(`regExp('(a+)+$').test('${'a'.repeat(60)}!')`).evaluate();"
    assert globe.add("b", hang)["error"]["cause"] == "limit"
    globe.wait_for("rebuilt")
    assert list(globe.call("describe")["entities"]) == ["a"]
