"""Scripts that each draw one thing in the colour COLOUR at longitude 0, latitude 0."""

import base64
import json
import struct
import zlib

CHANNELS = ["RED", "LIME", "BLUE"]
CAMERA = {"longitude": 0, "latitude": 0, "height": 2e6, "heading": 0, "pitch": -90, "roll": 0}
PRELUDE = """
const { Cartesian3, Color, Rectangle } = Cesium;
const [color, position] = [Color.COLOUR, Cartesian3.fromDegrees(0, 0, 1e4)];
const across = Cartesian3.fromDegreesArrayHeights([-3, 0, 1e4, 3, 0, 1e4]);
const square = Cartesian3.fromDegreesArray([-3, -2, 2, -2, 2, 3, -3, 3]);
const area = Rectangle.fromDegrees(-3, -2, 2, 3);
const image = "IMAGE";
const add = (entity) => viewer.entities.add({ position, ...entity });
const instance = (geometry) => new Cesium.GeometryInstance({ geometry, attributes: { color: Cesium.ColorGeometryInstanceAttribute.fromColor(color) } });
"""


def _data_url(data: bytes, media_type: str = "application/octet-stream") -> str:
    return f"data:{media_type};base64,{base64.b64encode(data).decode()}"


def _square_image(colour: str) -> str:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    row = b"\0" + bytes(255 * (name == colour) for name in CHANNELS) * 32
    chunks = [
        b"IHDR" + struct.pack(">II5B", 32, 32, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(row * 32),
        b"IEND",
    ]
    return _data_url(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks)), "image/png")


def _white_model() -> str:
    """An unlit triangle, some 400 km across, that faces up."""
    corners = struct.pack("<9f", -2e5, 0, -2e5, 2e5, 0, -2e5, 0, 0, 2e5)
    accessor = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    gltf = {
        "asset": {"version": "2.0"},
        "extensionsUsed": ["KHR_materials_unlit"],
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"doubleSided": True, "extensions": {"KHR_materials_unlit": {}}}],
        "accessors": [{**accessor, "min": [-2e5, 0, -2e5], "max": [2e5, 0, 2e5]}],
        "bufferViews": [{"buffer": 0, "byteLength": len(corners)}],
        "buffers": [{"uri": _data_url(corners), "byteLength": len(corners)}],
    }
    return _data_url(json.dumps(gltf).encode())


MODEL = _white_model()
TILE = {"boundingVolume": {"sphere": [0, 0, 0, 4e5]}, "geometricError": 0, "content": {"uri": MODEL}}
TILESET = _data_url(json.dumps({"asset": {"version": "1.1"}, "geometricError": 1e7, "root": TILE}).encode())

SHAPES = {
    "point": "add({ point: { pixelSize: 30, color } });",
    "billboard": "add({ billboard: { image } });",
    "label": """add({ label: { text: "I", font: "bold 200px sans-serif", fillColor: color,
        horizontalOrigin: Cesium.HorizontalOrigin.CENTER, verticalOrigin: Cesium.VerticalOrigin.CENTER } });""",
    "line": "add({ polyline: { positions: across, width: 20, material: color } });",
    "line on the ground": "add({ polyline: { positions: across, width: 20, material: color, clampToGround: true } });",
    "path": """const track = new Cesium.SampledPositionProperty();
        const at = (seconds) => Cesium.JulianDate.addSeconds(viewer.clock.currentTime, seconds, new Cesium.JulianDate());
        track.addSamples([at(-600), at(900)], across);
        add({ position: track, path: { width: 20, material: color, leadTime: 900, trailTime: 600 } });""",
    "polygon on the ground": "add({ polygon: { hierarchy: square, material: color } });",
    "raised polygon": "add({ polygon: { hierarchy: square, height: 1e4, material: color } });",
    "image material": "add({ rectangle: { coordinates: area, height: 1e4, material: image } });",
    "changing colour": """const material = new Cesium.ColorMaterialProperty(new Cesium.CallbackProperty(() => color, false));
        add({ box: { dimensions: new Cartesian3(4e5, 4e5, 1e4), material } });""",
    "model": f"add({{ model: {{ uri: '{MODEL}', color }} }});",
    "tileset": f"""const modelMatrix = Cesium.Transforms.eastNorthUpToFixedFrame(position);
        const tileset = viewer.scene.primitives.add(await Cesium.Cesium3DTileset.fromUrl('{TILESET}', {{ modelMatrix }}));
        tileset.style = new Cesium.Cesium3DTileStyle({{ color: "color('COLOUR')" }});""",
    "imagery": "viewer.imageryLayers.addImageryProvider(await Cesium.SingleTileImageryProvider.fromUrl(image, { rectangle: area }));",
    "point primitive": "viewer.scene.primitives.add(new Cesium.PointPrimitiveCollection()).add({ position, color, pixelSize: 30 });",
    "geometry primitive": """viewer.scene.primitives.add(new Cesium.Primitive({ asynchronous: false,
        geometryInstances: instance(new Cesium.RectangleGeometry({ rectangle: area, height: 1e4 })),
        appearance: new Cesium.PerInstanceColorAppearance({ flat: true, translucent: false }) }));""",
    "ground primitive": """viewer.scene.groundPrimitives.add(new Cesium.GroundPrimitive({ asynchronous: false,
        geometryInstances: instance(new Cesium.RectangleGeometry({ rectangle: area })) }));""",
}


def shape(name: str, colour: str = "RED") -> str:
    return (PRELUDE + SHAPES[name]).replace("COLOUR", colour).replace("IMAGE", _square_image(colour))


def strongest(colour: list[int]) -> str:
    """The name of the channel that is far above the other two."""
    _, middle, highest = sorted(colour)
    return CHANNELS[colour.index(highest)] if highest > middle + 120 else f"mixed {colour}"
