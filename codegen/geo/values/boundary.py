"""`$boundary` and `geo.boundary`: the outline of a country, a continent or a US state."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from codegen.geo.context import MAX_HEIGHT
from codegen.geo.earth import Array
from codegen.geo.places import gazetteer
from codegen.geo.results import Feature, Result, Shape
from codegen.geo.shapes import closed
from codegen.geo.spec import METRES, Keys
from codegen.geo.value import Call, Value, Wanted
from codegen.geo.values import place

BOUNDARY = Keys("$boundary", "name country place state", "height altitude alt")
TYPESCRIPT = """
interface GeoBoundary extends GeoPlace {
  /** One for each part, largest first: an entity's `polygon.hierarchy`. */
  polygons: import("cesium").PolygonHierarchy[];
}

interface geo {
  boundary(name: string): Promise<GeoBoundary>;
}
"""


def compute(call: Call) -> Result:
    if call.wanted in (Wanted.POSITION, Wanted.BOX):
        return place.compute(call)
    options = call.merged("name")
    spec = BOUNDARY.read(options if isinstance(options, dict) else {"name": options})
    names, height = spec.get("name"), spec.amount("height", 0, 0, MAX_HEIGHT, METRES)
    is_list = isinstance(names, list) and bool(names)
    features = [_outlined(name, height, call) for name in (spec["name"] if is_list else [names])]
    return Result(features, is_list, notes=["Outlines are from Natural Earth and the US Census Bureau."])


def _outlined(name: object, height: float, call: Call) -> Feature:
    area = call.context.locate(name, outlined=True)
    shapes = _shapes(area.outline, height, as_lines=call.wanted is Wanted.LINES)
    call.context.spend(numbers=sum(ring.size for shape in shapes for ring in shape.rings))
    return replace(place.feature_of(area), name=area.name, shapes=shapes)


@lru_cache(maxsize=32)
def _shapes(key: str, height: float, *, as_lines: bool) -> list[Shape]:
    shapes = []
    for part in gazetteer.outline(key):
        rings = [_raised(ring, height) for ring in part.rings]
        if as_lines:
            shapes += [Shape("line", [line], part.outlying) for ring in rings for line in _borders(ring)]
        else:
            shapes.append(Shape("polygon", rings, part.outlying))
    return shapes


def _raised(ring: list[float], height: float) -> Array:
    points = np.full((len(ring) // 2, 3), float(height))
    points[:, 0], points[:, 1] = ring[::2], ring[1::2]
    return points


def _borders(ring: Array) -> list[Array]:
    """A ring as lines, without the seams where an outline was cut at the antimeridian or the South Pole."""
    line = closed(ring)
    on_antimeridian, at_pole = np.abs(line[:, 0]) == 180, line[:, 1] == -90
    seams = (on_antimeridian[:-1] & on_antimeridian[1:]) | at_pole[:-1] | at_pole[1:]
    return [piece for piece in np.split(line, np.flatnonzero(seams) + 1) if len(piece) > 1]


VALUE = Value(
    "boundary",
    compute,
    BOUNDARY,
    fields=("positions", "position", "coordinates"),
    typescript=TYPESCRIPT,
    aliases=("outline",),
    takes_name=True,
)
