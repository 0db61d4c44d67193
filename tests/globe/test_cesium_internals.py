"""Cesium's private and undocumented members are used in one file, and they exist in the pinned Cesium."""

import json
import re
import subprocess

import pytest

from tests.globe.harness import TINY, open_globe
from tests.globe.shapes import CAMERA, shape
from tests.support.shared import ROOT

INTERNALS = "static/globe/cesium-internals.js"
FOLDERS = ("static/globe", "static/sandbox", "static/audit", "codegen", "tools")
#: Names that other files may hold, by the start of their path.
ALLOWED = {
    # These are QuickJS's C functions.
    "static/sandbox/interpreter.js": r"_QTS_\w+|_malloc|_free",
    # These files describe or withhold undocumented members, and call none.
    "static/sandbox/policy.js": r"[^_]\w*",
    "tools/assets/typings/": r"[^_]\w*",
}
OFFENDER = """camera._currentFlight; Reflect.get(Cesium, "BoundingSphereState"); scene.frameState;
const { _owner } = planes; Object.assign(layer, { _imageryCache: {} }); scene.camera.flyTo((_unused) => 0);"""

#: Each member that the internals module uses, by an expression for the object that has it.
MEMBERS = {
    "Cesium": "BoundingSphereState CelestialFrameTransforms DrawCommand Pass RenderState ShaderSource",
    "Cesium.BoundingSphereState": "DONE",
    "Cesium.CelestialFrameTransforms": "computeIcrfToFixedMatrix",
    "Cesium.DrawCommand": "shallowClone",
    "Cesium.Pass": "OPAQUE TRANSLUCENT CESIUM_3D_TILE CESIUM_3D_TILE_EDGES CESIUM_3D_TILE_PLANAR_FILL_ID",
    "Cesium.RenderState": "fromCache getState",
    "Cesium.ShaderSource": "replaceMain",
    "Cesium.Resource": "_Implementations",
    "Cesium.Resource._Implementations": "loadWithXhr loadImageElement",
    "Cesium.TaskProcessor": "_canTransferArrayBuffer",
    "processor": "_worker _workerPath",
    "Cesium.Material": "_materialCache",
    "Cesium.Material._materialCache": "_materials",
    "Cesium.EllipseGeometryUpdater": "DynamicGeometryUpdater",
    "dynamicEllipse": "_isHidden _options",
    "new Cesium.ClippingPlaneCollection()": "_owner",
    "new Cesium.Event()": "_listeners _toAdd",
    "new Cesium.PointGraphics()": "_pixelSize",
    "globalThis": "CESIUM_WORKERS",
    "viewer.timeline": "makeLabel",
    "viewer.cesiumWidget": "_zoomPromise",
    "viewer.screenSpaceEventHandler": "_inputEvents",
    "viewer.imageryLayers": "_layers _update",
    "viewer.imageryLayers.get(0)": "_imageryProvider _imageryCache",
    "viewer.camera": "_currentFlight _moveStart _moveEnd _changed",
    "viewer.dataSourceDisplay": "getBoundingSphere _primitives _groundPrimitives",
    "source": "_primitives _groundPrimitives _visualizers",
    "visualizer(Cesium.ModelVisualizer)": "_primitives",
    "visualizer(Cesium.Cesium3DTilesetVisualizer)": "_primitives",
    "visualizer(Cesium.PathVisualizer)": "_scene",
    "groundPrimitive": "_primitive _boundingVolumes",
    "groundPrimitive._primitive._primitive": "_boundingSphereWC",
    "scene": "context frameState view",
    "scene.globe": "render",
    "scene.primitives": "update",
    "scene.postProcessStages": "getStageByName",
    "scene.context": "shaderCache",
    "scene.context.shaderCache": "getDerivedShaderProgram createDerivedShaderProgram",
    "scene.frameState": "commandList passes",
    "scene.frameState.passes": "render",
    "command": "pass renderState shaderProgram uniformMap framebuffer lastDirtyTime",
    "command.shaderProgram": "vertexShaderSource fragmentShaderSource _attributeLocations",
}
HOLDERS = """
const { scene } = viewer;
const [{ graphics }] = layers.liveLayers();
const [source] = graphics.dataSources;
const visualizer = (type) => source._visualizers.find((each) => each instanceof type);
const groundPrimitive = graphics.groundPrimitives.get(0);
const command = scene.frameState.commandList.find((each) => each.shaderProgram);
const ellipse = new Cesium.EllipseGeometryUpdater(new Cesium.Entity(), scene);
const dynamicEllipse = new Cesium.EllipseGeometryUpdater.DynamicGeometryUpdater(ellipse, scene.primitives, scene.groundPrimitives);
const processor = new Cesium.TaskProcessor("createGeometry");
processor.scheduleTask({ subTasks: [] });
viewer.camera.flyTo({ destination: Cesium.Cartesian3.fromDegrees(0, 0, 1e6), duration: 9 });
"""


@pytest.fixture(scope="module")
def offender(tmp_path_factory):
    path = tmp_path_factory.mktemp("internals") / "offender.js"
    path.write_text(OFFENDER)
    return str(path)


@pytest.fixture(scope="module")
def used(offender):
    """The internal names that each of our files uses."""
    paths = [path.relative_to(ROOT) for folder in FOLDERS for path in (ROOT / folder).rglob("*.js")]
    files = [str(path) for path in paths if "vendor" not in path.parts]
    command = ["node", "tests/globe/internal-names.js", offender, *files]
    return json.loads(subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout)


def test_the_check_finds_each_way_of_using_a_member(used, offender):
    assert used[offender] == [
        "_currentFlight",
        "BoundingSphereState",
        "frameState",
        "_owner",
        "_imageryCache",
    ]


def test_no_other_file_uses_any(used, offender):
    def is_allowed(path, name):
        return any(path.startswith(start) and re.fullmatch(names, name) for start, names in ALLOWED.items())

    others = {path: names for path, names in used.items() if path not in (INTERNALS, offender)}
    assert [
        (path, name) for path, names in others.items() for name in names if not is_allowed(path, name)
    ] == []


def test_each_one_exists_in_the_pinned_cesium(used, browser):
    assert set(used[INTERNALS]) - set(" ".join(MEMBERS.values()).split()) == set()
    checks = ", ".join(
        f"[{json.dumps(holder)}, {holder}, {names.split()}]" for holder, names in MEMBERS.items()
    )
    missing = f"""{HOLDERS} return [{checks}].flatMap(([path, holder, names]) =>
        names.filter((name) => !(name in holder)).map((name) => `${{path}}.${{name}}`));"""
    with open_globe(browser, **TINY) as globe:
        globe.call("setView", {"camera": CAMERA})
        globe.add("a", shape("ground primitive"))
        globe.centre_colour()
        assert globe.inside(missing) == []
