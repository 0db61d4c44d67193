"""A layer's opacity and its place in the order, judged by the pixel at the centre of the globe."""

import json
import time

import pytest

from tests.globe.harness import TINY, open_globe
from tests.globe.shapes import CAMERA, SHAPES, shape, strongest

#: The largest difference from a plain blend. Cesium lights translucent surfaces a little differently.
TOLERANCE = 16


@pytest.fixture(scope="module")
def opened_globe(browser):
    with open_globe(browser, **TINY) as globe:
        yield globe


@pytest.fixture(autouse=True)
def looking_down(globe):
    globe.call("setView", {"camera": CAMERA})


def blend(above, below, opacity):
    return pytest.approx(
        [a * opacity + b * (1 - opacity) for a, b in zip(above, below, strict=True)], abs=TOLERANCE
    )


def once_drawn(globe, is_drawn):
    """The centre's colour once images and models have arrived."""
    deadline = time.monotonic() + 30
    while not is_drawn(colour := globe.centre_colour()) and time.monotonic() < deadline:
        pass
    assert is_drawn(colour), colour
    return colour


def solid(globe, name):
    return once_drawn(globe, lambda colour: strongest(colour) == name)


def add(globe, layer, source, kind="script", **options):
    assert globe.add(layer, source, kind, **options)["error"] is None


@pytest.mark.parametrize("name", SHAPES)
def test_a_layer_fades_and_comes_back_exactly(globe, name):
    below = globe.centre_colour()
    add(globe, "a", shape(name))
    full = solid(globe, "RED")
    globe.call("setOpacity", "a", 0.4)
    assert globe.centre_colour() == blend(full, below, 0.4)
    globe.call("setOpacity", "a", 0)
    assert globe.centre_colour() == below
    globe.call("setOpacity", "a", 1)
    assert globe.centre_colour() == full
    assert globe.events("layer-error") == []


def test_a_document_starts_faded_and_its_own_alpha_counts(globe):
    below = globe.centre_colour()
    point = {"pixelSize": 30, "color": {"rgbaf": [1, 0, 0, 0.6]}}
    packets = [
        {"id": "document", "version": "1.0"},
        {"position": {"cartographicDegrees": [0, 0, 0]}, "point": point},
    ]
    add(globe, "a", json.dumps(packets), "czml", opacity=0.5)
    assert globe.centre_colour() == blend([255, 0, 0], below, 0.3)


def test_a_glow_fades_like_any_colour(globe):
    below = globe.centre_colour()
    glow = "material: new Cesium.PolylineGlowMaterialProperty({ color, glowPower: 0.9 })"
    add(globe, "a", shape("line").replace("material: color", glow), opacity=0.3)
    assert globe.centre_colour() == blend([255, 255, 255], below, 0.3)


def test_later_changes_fade_too_and_a_script_reads_its_own_values(globe):
    below = globe.centre_colour()
    script = """
        const imagery = viewer.imageryLayers.addImageryProvider(await Cesium.SingleTileImageryProvider.fromUrl(image,
          { rectangle: Rectangle.fromDegrees(2, 2, 3, 3) }));
        const seen = new Set();
        for (const event of [viewer.scene.preRender, viewer.scene.postRender]) event.addEventListener(() => seen.add(imagery.alpha));
        viewer.selectedEntityChanged.addEventListener(() => {
          const [first] = viewer.entities.values;
          console.log(first.point.color.getValue(), first.point.color.isConstant, ...seen);
          first.point.color = Color.LIME;
        });"""
    add(globe, "a", shape("point") + script, opacity=0.5)
    assert globe.centre_colour() == blend([255, 0, 0], below, 0.5)
    globe.inside("viewer.selectedEntityChanged.raiseEvent();")
    assert globe.centre_colour() == blend([0, 255, 0], below, 0.5)
    assert globe.printed() == ["(1, 0, 0, 1) true 1"]


def test_fading_rebuilds_no_geometry_and_leaves_it_pickable(globe):
    pick = f"const picked = viewer.scene.pick(new Cesium.Cartesian2{globe.centre});"
    add(globe, "a", shape("raised polygon"))
    solid(globe, "RED")
    globe.inside(pick + "window.first = picked.primitive;")
    globe.call("setOpacity", "a", 0.3)
    globe.centre_colour()
    assert globe.inside(pick + "return picked.primitive === first;")
    globe.call("setOpacity", "a", 0)
    assert globe.inside(pick + "return picked === undefined;")


@pytest.mark.parametrize("opacity", [-0.1, 2, "half", None])
def test_a_bad_opacity_is_refused(globe, opacity):
    with pytest.raises(Exception, match="opacity must be a number from 0 to 1"):
        globe.call("setOpacity", "a", opacity)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        *[(name, name) for name in ("imagery", "point", "billboard", "line", "raised polygon")],
        ("polygon on the ground", "line on the ground"),
        ("ground primitive", "polygon on the ground"),
        ("point primitive", "point"),
    ],
)
def test_the_later_layer_is_on_top(globe, first, second):
    add(globe, "a", shape(first, "RED") + "console.log('ran');")
    red = solid(globe, "RED")
    add(globe, "b", shape(second, "LIME"))
    green = solid(globe, "LIME")
    globe.call("setOrder", ["b", "a"])
    assert globe.centre_colour() == red
    globe.call("setOpacity", "a", 0.5)
    assert globe.centre_colour() == blend(red, green, 0.5)
    globe.call("setOrder", ["a", "b"])
    assert globe.centre_colour() == green
    assert globe.printed() == ["ran"]


def test_a_layer_keeps_its_place_when_it_is_late_replaced_or_restored(globe):
    add(globe, "a", shape("point", "BLUE"))
    add(globe, "b", shape("point", "LIME"))
    add(globe, "a", shape("point", "RED"))
    assert strongest(globe.centre_colour()) == "LIME"
    globe.call("setOrder", ["late", "b", "a"])
    add(globe, "late", shape("point", "BLUE"))
    globe.call("setOpacity", "a", 0.5)
    assert globe.centre_colour() == blend([255, 0, 0], [0, 255, 0], 0.5)
    globe.call("restart")
    globe.wait_for("rebuilt")
    assert globe.centre_colour() == blend([255, 0, 0], [0, 255, 0], 0.5)
