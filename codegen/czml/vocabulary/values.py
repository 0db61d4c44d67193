"""The kinds of value that a property can hold."""

from dataclasses import dataclass, replace
from math import inf, pi, tau
from typing import Any, Literal

# A range is widened by this much, so that a rounded pi such as 3.1416 passes.
SLACK = 0.01
# The largest distance in metres. It is beyond Pluto, yet far from overflowing a shader's floats.
FARTHEST = 1e13


@dataclass(frozen=True)
class Component:
    """One number of a value, and its range."""

    name: str
    low: float = -inf
    high: float = inf
    unit: str = ""


@dataclass(frozen=True, eq=False)
class Value:
    """A property that may be constant, refer to another, or change by interval or by sample."""

    name: str
    example: Any
    #: The keys that can carry it, each with the numbers that make up one value.
    carriers: dict[str, tuple[Component, ...]]
    #: The JSON type in which it can be written bare.
    literal: str | None = None
    choices: tuple[str, ...] = ()
    layout: Literal["single", "sampled", "list", "lists"] = "single"
    links: tuple[str, ...] = ("reference",)
    #: What Cesium evaluates it to, which a reference must match.
    yields: str = "number"
    framed: bool = False


def _alike(names: str, low: float = -inf, high: float = inf, unit: str = "") -> tuple[Component, ...]:
    return tuple(Component(name, low, high, unit) for name in names.split())


def number(name: str, example: float, low: float = -inf, high: float = inf, unit: str = "") -> Value:
    return Value(name, example, {"number": _alike("value", low, high, unit)}, "number", layout="sampled")


def choice(key: str, choices: str) -> Value:
    names = tuple(choices.split())
    return Value(key[0].upper() + key[1:], names[0], {key: ()}, "string", names)


def packed(name: str, yields: str, example: list[float], **carriers: tuple[Component, ...]) -> Value:
    return Value(name, {next(iter(carriers)): example}, carriers, layout="sampled", yields=yields)


XY = _alike("x y")
XYZ = _alike("x y z", -FARTHEST, FARTHEST, "metres")
HEIGHT = Component("height", -FARTHEST, FARTHEST, "metres")
LATITUDE = Component("latitude", -90, 90, "degrees")
LATITUDE_RADIANS = Component("latitude", -pi / 2 - SLACK, pi / 2 + SLACK, "radians")
# A track's longitude may keep counting past the antimeridian, orbit after orbit.
PLACES = {
    "cartographicDegrees": (Component("longitude", -36_000, 36_000, "degrees"), LATITUDE, HEIGHT),
    "cartographicRadians": (
        Component("longitude", -100 * tau, 100 * tau, "radians"),
        LATITUDE_RADIANS,
        HEIGHT,
    ),
    "cartesian": XYZ,
}
DIRECTIONS = {"unitCartesian": XYZ, "unitSpherical": _alike("clock cone")}
SPACE = {"cartesian": XYZ, "spherical": _alike("clock cone magnitude"), **DIRECTIONS}


def _bounds(half_turn: float, unit: str) -> tuple[Component, ...]:
    west, east = _alike("west east", -half_turn, half_turn, unit)
    south, north = _alike("south north", -half_turn / 2, half_turn / 2, unit)
    return west, south, east, north


def _near_far(name: str, example: list[float], high: float) -> Value:
    near, far = _alike("nearDistance farDistance", 0, unit="metres")
    near_value, far_value = _alike("nearValue farValue", 0, high)
    return packed(name, "NearFarScalar", example, nearFarScalar=(near, near_value, far, far_value))


BOOLEAN = Value("Boolean", True, {"boolean": ()}, "boolean", yields="boolean")
STRING = Value("String", "text", {"string": ()}, "string", yields="string")
FONT = Value("Font", "16px sans-serif", {"string": (), "font": ()}, "string", yields="string")
URI = Value("Uri", "Assets/Textures/maki/marker.png", {"uri": ()}, "string", yields="string")

NUMBER = number("Number", 1)
SIZE = number("Size", 10, 0)
PIXELS = number("Pixels", 10, 0, 2000, "pixels")
LENGTH = number("Length", 1000, 0, FARTHEST, "metres")
ALTITUDE = number("Altitude", 1000, -FARTHEST, FARTHEST, "metres")
FRACTION = number("Fraction", 0.5, 0, 1)
SECONDS = number("Seconds", 600, 0, unit="seconds")
STEP = number("Step", 60, 0.001, unit="seconds")
ANGLE = number("Angle", 0.785, unit="radians")
CONE = number("Cone", 1.571, 0, pi + SLACK, "radians")
# Finer meshes than these take more memory than a browser gives a page.
GRANULARITY = number("Granularity", 0.01745, 1e-7)
DIVISIONS = number("Divisions", 64, 0, 2048)

ARC_TYPE = choice("arcType", "GEODESIC RHUMB NONE")
CLASSIFICATION = choice("classificationType", "BOTH TERRAIN CESIUM_3D_TILE")
BLEND_MODE = choice("colorBlendMode", "HIGHLIGHT REPLACE MIX")
CORNER = choice("cornerType", "ROUNDED MITERED BEVELED")
HEIGHT_REFERENCE = choice(
    "heightReference",
    "NONE CLAMP_TO_GROUND RELATIVE_TO_GROUND CLAMP_TO_TERRAIN RELATIVE_TO_TERRAIN CLAMP_TO_3D_TILE "
    "RELATIVE_TO_3D_TILE",
)
HORIZONTAL = choice("horizontalOrigin", "CENTER LEFT RIGHT")
VERTICAL = choice("verticalOrigin", "CENTER BOTTOM BASELINE TOP")
LABEL_STYLE = choice("labelStyle", "FILL OUTLINE FILL_AND_OUTLINE")
PATH_MODE = choice("pathMode", "WHOLE PORTIONS")
PORTION = choice("portionToDisplay", "COMPLETE BELOW_ELLIPSOID_HORIZON ABOVE_ELLIPSOID_HORIZON")
STRIPES = choice("stripeOrientation", "HORIZONTAL VERTICAL")
SHADOWS = replace(
    choice("shadowMode", "ENABLED DISABLED CAST_ONLY RECEIVE_ONLY"),
    carriers={"shadowMode": (), "shadows": ()},
)

CHANNELS = "red green blue alpha"
COLOR = packed(
    "Color", "Color", [255, 0, 0, 255], rgba=_alike(CHANNELS, 0, 255), rgbaf=_alike(CHANNELS, 0, 1)
)
PAIR = packed("Pair", "Cartesian2", [0, 10], cartesian2=XY)
OFFSET = packed("Offset", "Cartesian3", [0, 0, 100], **SPACE)
EXTENT = packed("Extent", "Cartesian3", [100, 100, 100], cartesian=_alike("x y z", 0, FARTHEST, "metres"))
AXIS = replace(
    packed("Axis", "Cartesian3", [0, 0, 1], **{**DIRECTIONS, **SPACE}),
    links=("reference", "velocityReference"),
)
ORIENTATION = replace(
    packed(
        "Orientation", "Quaternion", [0, 0, 0, 1], unitQuaternion=_alike("x y z w", -1 - SLACK, 1 + SLACK)
    ),
    links=AXIS.links,
)
SCALING = _near_far("Scaling", [1000, 1.5, 1000000, 0.5], inf)
FADING = _near_far("Fading", [1000, 1, 1000000, 0], 1)
DISTANCES = packed(
    "Distances",
    "DistanceDisplayCondition",
    [0, 100000],
    distanceDisplayCondition=_alike("nearDistance farDistance", 0, unit="metres"),
)
REGION = packed(
    "Region", "BoundingRectangle", [0, 0, 16, 16], boundingRectangle=_alike("x y width height", 0)
)
BOUNDS = packed(
    "Bounds", "Rectangle", [-10, 40, 5, 50], wsenDegrees=_bounds(180, "degrees"), wsen=_bounds(pi, "radians")
)
POSITION = replace(
    packed("Position", "Cartesian3", [2.35, 48.85, 0], **PLACES, cartesianVelocity=XYZ + _alike("dx dy dz")),
    framed=True,
)


def _several(name: str, example: Any, carriers: dict[str, tuple[Component, ...]], yields: str) -> Value:
    example = {next(iter(carriers)): example}
    return Value(name, example, carriers, layout="list", links=("references",), yields=yields)


POSITIONS = replace(_several("Positions", [0, 45, 0, 5, 45, 0, 5, 50, 0], PLACES, "Cartesian3"), framed=True)
HOLES = replace(_several("Holes", [[3, 46, 0, 4, 46, 0, 4, 47, 0]], PLACES, "Cartesian3"), layout="lists")
HEIGHTS = _several("Heights", [1000, 2000, 1000], {"array": (HEIGHT,)}, "number")
SHAPE = _several("Shape", [-50, -50, 50, -50, 0, 50], {"cartesian2": XY, "cartesian": XY}, "Cartesian2")
FAN = _several("Directions", [1, 0, 0, 0, 1, 0], SPACE, "Cartesian3")

_CUSTOM_KINDS = (
    *(BOOLEAN, STRING, URI, NUMBER, COLOR, PAIR, OFFSET, ORIENTATION, SCALING, DISTANCES, REGION, BOUNDS),
    *(ARC_TYPE, CLASSIFICATION, BLEND_MODE, CORNER, HEIGHT_REFERENCE, HORIZONTAL, VERTICAL, LABEL_STYLE),
    *(PATH_MODE, STRIPES, SHADOWS),
)
#: Cesium keeps any JSON here, and treats it as a typed value if it has one of these keys.
CUSTOM = Value(
    "Custom",
    "text",
    {key: parts for kind in _CUSTOM_KINDS for key, parts in kind.carriers.items()}
    | PLACES
    | dict.fromkeys(("array", "date", "object", "value"), ()),
    layout="sampled",
    yields="",
)
