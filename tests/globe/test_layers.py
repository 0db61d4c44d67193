"""Layers can be hidden and removed in any order, and a failure stays within its layer."""

import json

import pytest

POINT = """viewer.entities.add({ id: "p", name: "Pin", position: Cesium.Cartesian3.fromDegrees(20, 10),
    point: { pixelSize: 40, color: Cesium.Color.RED } });"""
EVERYTHING = f"""{POINT}
const {{ scene }} = viewer;
scene.primitives.add(new Cesium.PointPrimitiveCollection()).add({{ position: Cesium.Cartesian3.fromDegrees(0, 0) }});
await viewer.dataSources.add(new Cesium.CustomDataSource("more"));
viewer.imageryLayers.get(0).brightness = 0.2;
viewer.imageryLayers.removeAll();
viewer.imageryLayers.addImageryProvider(new Cesium.GridImageryProvider());
scene.postProcessStages.add(Cesium.PostProcessStageLibrary.createBlackAndWhiteStage());
scene.preRender.addEventListener(() => {{}});
new Cesium.EventHelper().add(viewer.clock.onTick, () => {{}});
viewer.screenSpaceEventHandler.removeInputAction(Cesium.ScreenSpaceEventType.LEFT_DOUBLE_CLICK);
scene.globe.baseColor = Cesium.Color.PINK;
scene.globe.translucency.frontFaceAlphaByDistance = new Cesium.NearFarScalar(1, 0, 2, 1);
Cesium.Color.clone(Cesium.Color.WHITE, scene.backgroundColor);
scene.skyAtmosphere = undefined;
scene.fog.density = 0.01;
scene.screenSpaceCameraController.zoomEventTypes.pop();
viewer.terrainShadows = Cesium.ShadowMode.ENABLED;
viewer.terrainProvider = new Cesium.EllipsoidTerrainProvider({{ tilingScheme: new Cesium.WebMercatorTilingScheme() }});
viewer.camera.frustum.fov = 0.5;
viewer.clock.multiplier = 50;
viewer.canvas.style.cursor = "pointer";
viewer.note = "mine";
Cesium.GeoJsonDataSource.markerSize = 9;
"""
STATE = """
const { scene, imageryLayers } = viewer;
const click = Cesium.ScreenSpaceEventType.LEFT_DOUBLE_CLICK;
return {
  looks: [
    imageryLayers.length, imageryLayers.get(0).show, imageryLayers.get(0).brightness, String(scene.globe.baseColor),
    String(scene.globe.translucency.frontFaceAlphaByDistance), String(scene.backgroundColor), Boolean(scene.skyAtmosphere),
    scene.fog.density, scene.screenSpaceCameraController.zoomEventTypes.length, viewer.terrainShadows,
    viewer.terrainProvider.tilingScheme.getNumberOfXTilesAtLevel(0), viewer.camera.frustum.fov, viewer.clock.multiplier,
    viewer.canvas.style.cursor, "note" in viewer, Cesium.GeoJsonDataSource.markerSize,
    Boolean(viewer.screenSpaceEventHandler.getInputAction(click)),
  ],
  holds: [
    viewer.dataSources.length, scene.primitives.length, scene.groundPrimitives.length, scene.postProcessStages.length,
    scene.preRender.numberOfListeners, viewer.clock.onTick.numberOfListeners,
  ],
};"""


def czml(*packets, **document):
    return json.dumps([{"id": "document", "version": "1.0", **document}, *packets])


def point_at(longitude, latitude, **more):
    return {"position": {"cartographicDegrees": [longitude, latitude, 0]}, "point": {"pixelSize": 30}, **more}


def camera_of(globe):
    camera = globe.call("describe")["camera"]
    return round(camera["longitude"]), round(camera["latitude"])


def test_hiding_and_removing_undo_everything(globe):
    # The Viewer makes collections of its own for its first data source.
    globe.add("first", POINT)
    before = globe.inside(STATE)
    assert globe.add("a", EVERYTHING)["error"] is None
    changed = globe.inside(STATE)
    assert all(old != new for part in before for old, new in zip(before[part], changed[part], strict=True))
    globe.call("showLayer", "a", False)
    assert globe.inside(STATE)["looks"] == before["looks"]
    globe.call("showLayer", "a", True)
    assert globe.inside(STATE) == changed
    globe.call("removeLayer", "a")
    assert globe.inside(STATE) == before


def test_a_script_that_fails_halfway_leaves_nothing(globe):
    before = globe.inside(STATE), camera_of(globe)
    script = (
        EVERYTHING
        + "viewer.camera.setView({ destination: Cesium.Cartesian3.fromDegrees(9, 9, 1e6) }); oops();"
    )
    assert not globe.add("a", script)["ok"]
    assert (globe.inside(STATE), camera_of(globe)) == before


@pytest.mark.parametrize(("order", "between"), [("ab", 0.2), ("ba", 0.1)])
def test_two_layers_may_be_removed_in_either_order(globe, order, between):
    density = "return viewer.scene.fog.density"
    original = globe.inside(density)
    globe.add("a", "viewer.scene.fog.density = 0.1;")
    globe.add("b", "viewer.scene.fog.density = 0.2;")
    globe.call("removeLayer", order[0])
    assert globe.inside(density) == between
    globe.call("removeLayer", order[1])
    assert globe.inside(density) == original


def test_clipping_survives_being_hidden(globe):
    script = """const planes = [new Cesium.ClippingPlane(Cesium.Cartesian3.UNIT_X, 0)];
        viewer.scene.globe.clippingPlanes = new Cesium.ClippingPlaneCollection({ planes });"""
    globe.add("a", script, visible=False)
    globe.call("showLayer", "a", True)
    globe.call("countEntities", "a")
    assert globe.inside("return viewer.scene.globe.clippingPlanes.length") == 1
    assert globe.events("layer-error") == []


def test_the_users_later_choice_outlives_a_layer(globe):
    globe.add("a", "viewer.clock.multiplier = 50;")
    globe.call("setClock", {"multiplier": 7})
    globe.call("removeLayer", "a")
    assert globe.call("getView")["clock"]["multiplier"] == 7


def test_each_script_has_a_fresh_viewer(globe):
    globe.add("a", EVERYTHING)
    script = f"""
        console.log(viewer.entities.values.length, viewer.dataSources.length, viewer.scene.primitives.length, viewer.imageryLayers.length);
        viewer.entities.removeAll(); viewer.dataSources.removeAll(); viewer.scene.primitives.removeAll();
        viewer.scene.postProcessStages.removeAll();
        {POINT}"""
    assert globe.add("b", script)["entityCount"] == 1
    assert globe.printed() == ["0 0 0 1"]
    assert globe.call("describe")["entities"] == {name: {"count": 1, "names": ["Pin"]} for name in "ab"}
    assert globe.inside("return viewer.scene.postProcessStages.length") == 1


def test_a_hidden_layer_hears_nothing_and_a_removed_one_stops(globe):
    script = """new Cesium.ScreenSpaceEventHandler(viewer.canvas)
        .setInputAction(() => console.log("click"), Cesium.ScreenSpaceEventType.RIGHT_CLICK);"""
    globe.add("a", script)
    for step in (["showLayer", "a", False], ["showLayer", "a", True], ["removeLayer", "a"]):
        globe.call(*step)
        globe.page.mouse.click(120, 60, button="right")
        globe.call("countEntities", "a")
    assert globe.printed() == ["click"]


@pytest.mark.parametrize(
    ("source", "message", "line"),
    [
        ("viewer.scene.preRender.addEventListener(() => {\n  null.x;\n});", "TypeError", 2),
        (
            "viewer.entities.add({ position: new Cesium.CallbackProperty(() => 'here', false), point: {} });",
            "",
            None,
        ),
        (
            "viewer.scene.postProcessStages.add(new Cesium.PostProcessStage({ fragmentShader: 'void main() { oops }' }));",
            "failed to compile",
            None,
        ),
        ("viewer.scene.primitives.add({ update() { throw new Error('mine'); }, destroy() {} });", "mine", 1),
        ("viewer.camera.frustum.near = -1;", "near", None),
        ("viewer.camera.position = new Cesium.Cartesian3(NaN, 0, 0);", "", None),
    ],
)
def test_a_render_error_switches_off_its_own_layer(globe, source, message, line):
    globe.add("older", "viewer.clock.onTick.addEventListener(() => {});")
    globe.add("bad", f"viewer.selectedEntityChanged.addEventListener(() => {{ {source} }});")
    globe.add("newer", POINT + "viewer.selectedEntity = viewer.entities.values[0];")
    event = globe.wait_for("layer-error")
    assert (event["id"], event["error"]["cause"], event["error"]["line"]) == ("bad", "render", line)
    assert message in event["error"]["message"]
    assert list(globe.call("describe")["entities"]) == ["older", "newer"]
    assert globe.inside('return (await import("/static/globe/frame/viewer/render-loop.js")).draw()') is None


def test_an_error_in_a_handler_is_reported_once_and_the_layer_stays(globe):
    globe.add(
        "a",
        POINT
        + "viewer.selectedEntityChanged.addEventListener(() => setInterval(async () => { console.log(1);\n oops(); }, 1));",
    )
    globe.inside("viewer.selectedEntityChanged.raiseEvent();")
    globe.wait_for("console", 3)
    [event] = globe.events("layer-error")
    assert (event["error"]["cause"], event["error"]["line"]) == ("script", 3)
    assert globe.call("countEntities", "a") == 1


def test_new_content_comes_into_view_without_its_outlying_parts(globe):
    far = point_at(-53, 4, properties={"outlying": True})
    globe.add("a", czml(point_at(0, 44), point_at(4, 48), far), "czml", present=True)
    assert camera_of(globe) == (2, 46)


def test_primitives_come_into_view(globe):
    script = """viewer.scene.primitives.add(new Cesium.Primitive({ asynchronous: false, appearance: new Cesium.MaterialAppearance(),
        geometryInstances: new Cesium.GeometryInstance({ geometry: new Cesium.RectangleGeometry({ rectangle: Cesium.Rectangle.fromDegrees(28, 8, 32, 12) }) }) }));"""
    globe.add("a", script, present=True)
    assert camera_of(globe) == (30, 10)


def test_a_script_that_sets_the_camera_keeps_it_unless_restored(globe):
    script = POINT + "viewer.camera.setView({ destination: Cesium.Cartesian3.fromDegrees(-60, -30, 1e6) });"
    before = camera_of(globe)
    globe.add("a", script + "await viewer.flyTo(viewer.entities);", focus=False)
    assert camera_of(globe) == before
    globe.add("a", script, present=True)
    assert camera_of(globe) == (-60, -30)


def test_a_script_that_fails_after_a_long_wait_is_switched_off(globe):
    script = (
        POINT
        + "await new Promise((resolve) => viewer.selectedEntityChanged.addEventListener(resolve)); oops();"
    )
    assert globe.add("a", script, focus=False)["ok"]
    globe.inside("viewer.selectedEntityChanged.raiseEvent();")
    assert globe.wait_for("layer-error")["off"] is True
    assert globe.call("describe")["entities"] == {}


def test_a_documents_clock_starts_and_goes_with_it(globe):
    clock = {
        "interval": "2020-01-01T00:00:00Z/2020-01-02T00:00:00Z",
        "currentTime": "2020-01-01T00:00:00Z",
        "multiplier": 60,
    }
    globe.add("a", czml(point_at(0, 0), clock=clock), "czml", present=True)
    now = globe.call("getView")["clock"]
    assert (now["time"][:10], now["playing"], now["multiplier"]) == ("2020-01-01", True, 60)
    globe.call("removeLayer", "a")
    now = globe.call("getView")["clock"]
    assert (now["time"][:4] > "2020", now["playing"], now["multiplier"]) == (True, False, 1)


@pytest.mark.parametrize(
    "clock",
    [
        {"currentTime": "2030-05-01T09:00:00Z"},
        {"interval": "2030-05-01T09:00:00Z/2030-05-01T10:00:00Z"},
        {"interval": "0000-01-01T00:00:00Z/9999-12-31T24:00:00Z", "currentTime": "2030-05-01T09:00:00Z"},
    ],
)
def test_a_clock_may_leave_times_out(globe, clock):
    assert globe.add("a", czml(clock=clock), "czml")["error"] is None
    assert globe.call("getView")["clock"]["time"] == "2030-05-01T09:00:00.000Z"


def test_a_ripple_may_start_from_nothing(globe):
    script = """const radius = new Cesium.CallbackProperty(() => 0, false);
        viewer.entities.add({ position: Cesium.Cartesian3.fromDegrees(0, 0), ellipse: { semiMajorAxis: radius, semiMinorAxis: radius } });"""
    assert globe.run("script", script).ok


def test_a_large_document_is_read_in_slices(globe):
    packets = [point_at(i % 90, 0, id=str(i)) for i in range(2500)]
    packets.append({"id": "last", "position": {"reference": "0#position"}})
    assert globe.add("a", czml(*packets), "czml", visible=False)["entityCount"] == 2501


def test_clicking_an_entity_shows_it_safely(globe):
    description = '<b>Bold</b><img src="x" onerror="document.title=1"><meta http-equiv="refresh" content="0;url=about:blank">'
    packet = point_at(
        5, 5, id="s", name="<i>Site</i>", description=description, properties={"depth": 12, "outlying": False}
    )
    globe.add("a", czml(packet), "czml", present=True)
    globe.call("screenshot")
    globe.page.mouse.click(*globe.centre)
    panel = globe.page.frame_locator("iframe").get_by_label("Selected object")
    assert panel.get_by_role("heading").inner_text() == "<i>Site</i>"
    assert panel.locator(".info-description").inner_html() == '<b>Bold</b><img src="x">'
    assert panel.locator("dl > *").all_text_contents() == ["depth", "12", "Position", "5.0000°, 5.0000°"]
    assert globe.call("describe")["selected"] == {"layer": "a", "id": "s", "name": "<i>Site</i>"}
    globe.call("showLayer", "a", False)
    assert panel.is_hidden()


def test_the_view_is_announced_and_can_be_put_back(globe):
    globe.call("flyTo", {"longitude": 178, "latitude": -17, "rectangle": [176, -19, -178, -15]})
    globe.call("setLighting", True)
    globe.call("setClock", {"time": "2031-05-05T10:00:00Z", "multiplier": 3})
    globe.page.wait_for_function("events.some((event) => event.clock?.multiplier === 3)")
    view = globe.call("getView")
    globe.clear()
    globe.call("setView", view)
    assert camera_of(globe) == (179, -17)
    assert {**globe.call("getView"), "camera": None} == {**view, "camera": None}
    assert view["lighting"] is True


def test_a_still_globe_draws_nothing(globe):
    globe.add("a", POINT)
    globe.inside("""
        const frame = () => viewer.scene.frameState.frameNumber;
        for (let still = 0, last = frame(); still < 20; last = frame()) {
          await new Promise(requestAnimationFrame);
          still = frame() === last ? still + 1 : 0;
        }""")
    assert globe.call("screenshot", {"width": 60, "type": "image/jpeg"}).startswith("data:image/jpeg")
