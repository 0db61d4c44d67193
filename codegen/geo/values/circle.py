"""`$circle` and `geo.circle`: all the points at one distance from a centre, measured along the ground."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
import shapely

from codegen.geo import earth
from codegen.geo.context import MAX_HEIGHT
from codegen.geo.earth import Array
from codegen.geo.errors import GeoError
from codegen.geo.places.place import Place
from codegen.geo.results import Feature, Result, Shape
from codegen.geo.shapes import closed
from codegen.geo.spec import METRES, Keys, Spec, amount
from codegen.geo.value import Call, Value, Wanted

CIRCLE = Keys(
    "A circle", "center centre around round at place", "radius range distance r", "height altitude alt"
)
#: Geodesics from one centre cross each other near the far side of the Earth, a little beyond this.
MAX_RADIUS = 19_900_000
#: With this many corners, an edge strays from the true circle by 0.03% of the radius.
CORNERS = 128
BEARINGS = np.linspace(0, 360, CORNERS, endpoint=False)
#: Cesium fills the smaller side of a ring, and misdraws one that spans much of the globe. A wider circle is
#: therefore cut into bands of at most this width, and each band into sectors.
MAX_BAND, SECTORS = 4_000_000, 8
#: Cesium fills a polygon twice if it spans 120° of longitude, so one that spans this much is cut into wedges.
MAX_SPAN = 110
#: The wedges as seen from above a pole. Each stops a few centimetres short of it, and none has an edge on the
#: antimeridian, because at either Cesium would misjudge the wedge's longitudes.
WEDGES = shapely.polygons(
    [
        [(x * 1e-8, y * 1e-8), (100 * (x - y), 100 * (y + x)), (100 * (x + y), 100 * (y - x))]
        for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))
    ]
)

TYPESCRIPT = """
interface GeoCircle {
  /** Of the centre, in degrees. */
  longitude: number;
  /** Of the centre, in degrees. */
  latitude: number;
  position: import("cesium").Cartesian3;
  radius: number;
  /** Each is an entity's `polygon.hierarchy`. There are several if it is very large or near a pole. */
  polygons: import("cesium").PolygonHierarchy[];
  /** One closed line, for a polyline's `positions`. */
  lines: import("cesium").Cartesian3[][];
  rectangle: GeoRectangle;
  note: string;
}

interface geo {
  circle(center: GeoWhere, options: { radius: GeoAmount; height?: GeoAmount }): Promise<GeoCircle>;
  circle(options: { center: GeoWhere; radius: GeoAmount; height?: GeoAmount }): Promise<GeoCircle>;
}
"""


def compute(call: Call) -> Result:
    spec = _options(call)
    radius = amount(spec["radius"], "radius", 1, MAX_RADIUS, METRES)
    height = spec.amount("height", 0, 0, MAX_HEIGHT, METRES)
    centre = _centre(spec, call)
    bands = 1 if call.wanted is Wanted.LINES else math.ceil(radius / MAX_BAND)
    call.context.spend(numbers=3 * CORNERS * (2 * bands - 1))
    rings = [_ring(centre, radius * (band + 1) / bands, height) for band in range(bands)]
    shapes = [] if call.wanted is Wanted.AREAS else [Shape("line", [closed(rings[-1])])]
    if call.wanted is not Wanted.LINES:
        shapes += [Shape("polygon", [part]) for piece in _pieces(rings) for part in _narrowed(piece)]
    size = f"{radius / 1000:,.6g} km" if radius >= 1000 else f"{radius:.4g} m"
    call.context.note("Computed circle:", f"{size} round {centre.name}")
    box = _box(centre, rings[-1])
    return Result([Feature(position=centre.degrees, box=box, shapes=shapes, details={"radius": radius})])


def _options(call: Call) -> Spec:
    """`given` is the centre if the radius stands beside it. Otherwise it is the options, or the radius."""
    beside = CIRCLE.read(call.options)
    spec = Spec({"center": call.given} | beside) if "radius" in beside else CIRCLE.read(_as_object(call))
    if "radius" not in spec:
        raise GeoError("A circle needs a radius.", 'Write {"center": "Oslo", "radius": "200 km"}.')
    return spec


def _as_object(call: Call) -> dict[str, Any]:
    if isinstance(call.given, dict):
        return call.given | call.options
    is_amount = isinstance(call.given, int | float) or str(call.given)[:1].isdigit()
    return {"radius" if is_amount else "center": call.given} | call.options


def _centre(spec: Spec, call: Call) -> Place:
    where = spec["center"] if "center" in spec else call.own_position()
    if where is None:
        hint = "Give it one, or give its packet a fixed position. For a circle that moves, use an ellipse."
        raise GeoError("A circle needs a center.", hint)
    return call.context.point(where)


def _ring(centre: Place, radius: float, height: float) -> Array:
    """The point at `radius` on each bearing, clockwise from north."""
    points = earth.travelled(centre.longitude, centre.latitude, BEARINGS, radius)
    return np.column_stack([points, np.full(CORNERS, height)]).round(7)


def _wrapped(degrees: Any) -> Any:
    return (degrees + 180) % 360 - 180


def _pieces(rings: list[Array]) -> list[Array]:
    """The innermost ring whole, then the sectors between each ring and the next."""
    step = CORNERS // SECTORS
    # The cuts avoid due north and south, where they would run through a pole.
    sectors = [np.arange(first, first + step + 1) % CORNERS for first in range(step // 2, CORNERS, step)]
    bands = (
        np.concatenate([outer[at], inner[at[::-1]]]) for inner, outer in pairwise(rings) for at in sectors
    )
    return [rings[0], *bands]


def _narrowed(ring: Array) -> list[Array]:
    """A polygon as it is, or as wedges if it is near enough to a pole to span too many longitudes."""
    if np.ptp(np.unwrap(closed(ring)[:, 0], period=360)) < MAX_SPAN:
        return [ring]
    # In a gnomonic projection from the pole, Cesium's edges are straight lines.
    longitudes, latitudes = np.radians(ring[:, :2]).T
    flat = np.column_stack([np.cos(longitudes), np.sin(longitudes)]) / np.abs(np.tan(latitudes))[:, None]
    wedges = []
    for part in shapely.get_parts(shapely.intersection(shapely.Polygon(flat), WEDGES)):
        if part.area:
            x, y = shapely.get_coordinates(part)[:-1].T
            angles = np.degrees([np.arctan2(y, x), np.copysign(np.arctan2(1, np.hypot(x, y)), ring[0, 1])])
            wedges.append(np.column_stack([*angles, np.full(len(x), ring[0, 2])]).round(7))
    return wedges


def _box(centre: Place, ring: Array) -> list[float]:
    turns = _wrapped(ring[:, 0] - centre.longitude)
    # A circle holds a pole if its point due north, or due south, has come down the far side of the Earth.
    has_north, has_south = np.abs(turns[[0, CORNERS // 2]]) > 90
    south, north = -90 if has_south else ring[:, 1].min(), 90 if has_north else ring[:, 1].max()
    west, east = (-180, 180) if has_north or has_south else ring[[turns.argmin(), turns.argmax()], 0]
    return [float(edge) for edge in (west, south, east, north)]


VALUE = Value("circle", compute, CIRCLE, ("positions",), TYPESCRIPT, aliases=("ring",))
