"""The properties of a packet, of each graphic and of each material."""

from dataclasses import dataclass, field
from typing import Any

from codegen.czml.vocabulary import values as v


@dataclass(frozen=True, eq=False)
class Group:
    """An object of named properties. A dict among them is the JSON Schema of a value that never varies."""

    name: str
    fields: "dict[str, Node]" = field(default_factory=dict)
    #: The kind of every property, where the author chooses their names.
    each: "Node | None" = None
    #: Whether it takes an `interval`, and whether several such can be listed.
    timed: bool = False
    listed: bool = False
    #: What a graphic cannot be drawn without; "position" is its packet's.
    needs: tuple[str, ...] = ()
    example: Any = None


Node = v.Value | Group | dict[str, Any]


def _all(names: str, kind: Node) -> dict[str, Node]:
    return dict.fromkeys(names.split(), kind)


def _materials(name: str, kinds: dict[str, dict[str, Node]]) -> Group:
    fields: dict[str, Node] = {
        kind: Group(kind, parts, example={key: _example(parts[key]) for key in list(parts)[:1]})
        for kind, parts in kinds.items()
    }
    return Group(name, fields, timed=True, listed=True, example={"solidColor": {"color": v.COLOR.example}})


def _example(node: Node) -> Any:
    return None if isinstance(node, dict) else node.example


def _graphic(name: str, needs: str, *parts: dict[str, Node], **fields: Node) -> Group:
    fields = {"show": v.BOOLEAN, **fields, **{key: kind for part in parts for key, kind in part.items()}}
    required = tuple(needs.split())
    example = {key: _example(fields[key]) for key in required if key in fields} or {"show": True}
    return Group(name, fields, timed=True, needs=required, example=example)


SURFACES: dict[str, dict[str, Node]] = {
    "solidColor": {"color": v.COLOR},
    "image": {"image": v.URI, "repeat": v.PAIR, "color": v.COLOR, "transparent": v.BOOLEAN},
    "grid": {"color": v.COLOR, "cellAlpha": v.FRACTION, **_all("lineCount lineThickness lineOffset", v.PAIR)},
    "stripe": {
        **_all("evenColor oddColor", v.COLOR),
        "orientation": v.STRIPES,
        **_all("offset repeat", v.NUMBER),
    },
    "checkerboard": {**_all("evenColor oddColor", v.COLOR), "repeat": v.PAIR},
}
LINES: dict[str, dict[str, Node]] = {
    "polylineOutline": {**_all("color outlineColor", v.COLOR), "outlineWidth": v.SIZE},
    "polylineArrow": {"color": v.COLOR},
    "polylineDash": {**_all("color gapColor", v.COLOR), **_all("dashLength dashPattern", v.SIZE)},
    "polylineGlow": {"color": v.COLOR, **_all("glowPower taperPower", v.SIZE)},
}
MATERIAL = _materials("Material", SURFACES)
LINE_MATERIAL = _materials("LineMaterial", SURFACES | LINES)

NEARBY: dict[str, Node] = {"distanceDisplayCondition": v.DISTANCES}
STANDING: dict[str, Node] = {"heightReference": v.HEIGHT_REFERENCE}
OUTLINED: dict[str, Node] = {"outlineColor": v.COLOR, "outlineWidth": v.SIZE}
LAYERED: dict[str, Node] = {"classificationType": v.CLASSIFICATION, "zIndex": v.NUMBER}
SOLID = {**_all("fill outline", v.BOOLEAN), "material": MATERIAL, "shadows": v.SHADOWS, **OUTLINED, **NEARBY}
DRAPED = {
    **_all("height extrudedHeight", v.ALTITUDE),
    **_all("heightReference extrudedHeightReference", v.HEIGHT_REFERENCE),
    "granularity": v.GRANULARITY,
    **LAYERED,
    **SOLID,
}
MARKER = {
    "scaleByDistance": v.SCALING,
    "translucencyByDistance": v.FADING,
    "disableDepthTestDistance": v.SIZE,
    **STANDING,
    **NEARBY,
}
SPRITE = {
    "scale": v.SIZE,
    "pixelOffset": v.PAIR,
    "pixelOffsetScaleByDistance": v.SCALING,
    "eyeOffset": v.OFFSET,
    "horizontalOrigin": v.HORIZONTAL,
    "verticalOrigin": v.VERTICAL,
    **MARKER,
}
TRANSFORMATION = Group(
    "Transformation", {"translation": v.OFFSET, "rotation": v.ORIENTATION, "scale": v.OFFSET}
)

_GRAPHICS = (
    _graphic(
        "billboard",
        "position image",
        SPRITE,
        _all("width height", v.SIZE),
        image=v.URI,
        color=v.COLOR,
        rotation=v.ANGLE,
        alignedAxis=v.AXIS,
        sizeInMeters=v.BOOLEAN,
        imageSubRegion=v.REGION,
    ),
    _graphic("box", "position dimensions", SOLID, STANDING, dimensions=v.EXTENT),
    _graphic(
        "corridor", "positions width", DRAPED, positions=v.POSITIONS, width=v.LENGTH, cornerType=v.CORNER
    ),
    _graphic(
        "cylinder",
        "position length topRadius bottomRadius",
        SOLID,
        STANDING,
        _all("length topRadius bottomRadius", v.LENGTH),
        _all("slices numberOfVerticalLines", v.DIVISIONS),
    ),
    _graphic(
        "ellipse",
        "position semiMajorAxis semiMinorAxis",
        DRAPED,
        _all("semiMajorAxis semiMinorAxis", v.LENGTH),
        _all("rotation stRotation", v.ANGLE),
        numberOfVerticalLines=v.DIVISIONS,
    ),
    _graphic(
        "ellipsoid",
        "position radii",
        SOLID,
        STANDING,
        _all("radii innerRadii", v.EXTENT),
        _all("minimumClock maximumClock", v.ANGLE),
        _all("minimumCone maximumCone", v.CONE),
        _all("stackPartitions slicePartitions subdivisions", v.DIVISIONS),
    ),
    _graphic(
        "label",
        "position text",
        SPRITE,
        OUTLINED,
        _all("fillColor backgroundColor", v.COLOR),
        text=v.STRING,
        font=v.FONT,
        style=v.LABEL_STYLE,
        showBackground=v.BOOLEAN,
        backgroundPadding=v.PAIR,
    ),
    _graphic(
        "model",
        "position gltf",
        STANDING,
        NEARBY,
        _all("scale minimumPixelSize maximumScale silhouetteSize", v.SIZE),
        _all("incrementallyLoadTextures runAnimations clampAnimations", v.BOOLEAN),
        _all("color silhouetteColor", v.COLOR),
        gltf=v.URI,
        shadows=v.SHADOWS,
        colorBlendMode=v.BLEND_MODE,
        colorBlendAmount=v.FRACTION,
        nodeTransformations=Group("Transformations", each=TRANSFORMATION, timed=True, listed=True),
        articulations=Group("Articulations", each=v.NUMBER, timed=True, listed=True),
    ),
    _graphic(
        "path",
        "position",
        NEARBY,
        _all("leadTime trailTime", v.SECONDS),
        width=v.PIXELS,
        resolution=v.STEP,
        material=LINE_MATERIAL,
        materialMode=v.PATH_MODE,
        relativeTo=v.STRING,
    ),
    _graphic("point", "position", MARKER, OUTLINED, pixelSize=v.PIXELS, color=v.COLOR),
    _graphic(
        "polygon",
        "positions",
        DRAPED,
        _all("perPositionHeight closeTop closeBottom", v.BOOLEAN),
        positions=v.POSITIONS,
        holes=v.HOLES,
        arcType=v.ARC_TYPE,
        stRotation=v.ANGLE,
    ),
    _graphic(
        "polyline",
        "positions",
        NEARBY,
        LAYERED,
        _all("material depthFailMaterial", LINE_MATERIAL),
        _all("clampToGround followSurface", v.BOOLEAN),
        positions=v.POSITIONS,
        width=v.PIXELS,
        arcType=v.ARC_TYPE,
        granularity=v.GRANULARITY,
        shadows=v.SHADOWS,
    ),
    _graphic(
        "polylineVolume",
        "positions shape",
        SOLID,
        positions=v.POSITIONS,
        shape=v.SHAPE,
        cornerType=v.CORNER,
        granularity=v.GRANULARITY,
    ),
    _graphic("rectangle", "coordinates", DRAPED, _all("rotation stRotation", v.ANGLE), coordinates=v.BOUNDS),
    _graphic("tileset", "uri", uri=v.URI, maximumScreenSpaceError=v.SIZE),
    _graphic(
        "wall",
        "positions",
        SOLID,
        _all("minimumHeights maximumHeights", v.HEIGHTS),
        positions=v.POSITIONS,
        granularity=v.GRANULARITY,
    ),
)
GRAPHICS = {graphic.name: graphic for graphic in _GRAPHICS}

SURFACE_NAMES = ("Lateral", "Ellipsoid", "EllipsoidHorizon", "Dome")
SENSOR = {
    **{f"show{name}Surfaces": v.BOOLEAN for name in SURFACE_NAMES},
    **{f"{name[0].lower()}{name[1:]}SurfaceMaterial": MATERIAL for name in SURFACE_NAMES},
    **_all("showIntersection showThroughEllipsoid showViewshed environmentConstraint", v.BOOLEAN),
    **_all("showEnvironmentOcclusion showEnvironmentIntersection", v.BOOLEAN),
    **_all(
        "intersectionColor environmentIntersectionColor viewshedVisibleColor viewshedOccludedColor", v.COLOR
    ),
    **_all("radius intersectionWidth environmentIntersectionWidth viewshedResolution", v.SIZE),
    "environmentOcclusionMaterial": MATERIAL,
    "portionToDisplay": v.PORTION,
}
CONIC_ANGLES = "innerHalfAngle outerHalfAngle minimumClockAngle maximumClockAngle"
_EXTENSIONS = (
    _graphic("agi_conicSensor", "", SENSOR, _all(CONIC_ANGLES, v.ANGLE)),
    _graphic("agi_customPatternSensor", "", SENSOR, directions=v.FAN),
    _graphic("agi_rectangularSensor", "", SENSOR, _all("xHalfAngle yHalfAngle", v.ANGLE)),
    _graphic(
        "agi_fan",
        "",
        OUTLINED,
        _all("perDirectionRadius fill outline", v.BOOLEAN),
        _all("radius numberOfRings", v.SIZE),
        directions=v.FAN,
        material=MATERIAL,
    ),
    _graphic(
        "agi_vector", "", _all("length minimumLengthInPixels", v.SIZE), color=v.COLOR, direction=v.OFFSET
    ),
)
#: These graphics are part of the format, but only a commercial plug-in draws them.
EXTENSIONS = {extension.name: extension for extension in _EXTENSIONS}

TEXT = {"type": "string"}
TIME = {"type": "string", "examples": ["2025-06-01T12:00:00Z"]}
INTERVAL = {"type": "string", "examples": ["2025-06-01T12:00:00Z/2025-06-01T13:00:00Z"]}
CLOCK = Group(
    "Clock",
    {
        "currentTime": TIME,
        "multiplier": {"type": "number"},
        "range": {"enum": ["LOOP_STOP", "CLAMPED", "UNBOUNDED"]},
        "step": {"enum": ["SYSTEM_CLOCK_MULTIPLIER", "SYSTEM_CLOCK", "TICK_DEPENDENT"]},
    },
    timed=True,
)
PACKET = Group(
    "Packet",
    {
        **_all("id name parent version", TEXT),
        "delete": {"type": "boolean"},
        "clock": CLOCK,
        "availability": {**INTERVAL, "type": ["string", "array"], "items": INTERVAL, "minItems": 1},
        "description": v.STRING,
        "properties": Group("Properties", each=v.CUSTOM),
        "position": v.POSITION,
        "orientation": v.ORIENTATION,
        "viewFrom": v.OFFSET,
        **GRAPHICS,
        **EXTENSIONS,
    },
)
