"""GeoJSON geometry that is fit to draw, whichever format it came from."""

from collections.abc import Callable
from math import isfinite, nan
from typing import Any

from codegen.data.errors import Skip, quoted

Position = list[float]

MAX_COLLECTION_DEPTH = 8


class OutOfRange(Skip):
    """A position is not a longitude and latitude in degrees."""


def position(values: Any) -> Position:
    try:
        numbers = [float(values[0]), float(values[1])]
        if len(values) > 2 and values[2] is not None:
            numbers.append(float(values[2]))
    except (LookupError, TypeError, ValueError):
        numbers = [nan]
    if type(values) is not list or not isfinite(sum(numbers)):
        raise Skip(f"has the position {quoted(values)}, which is not a longitude and a latitude")
    if not -90 <= numbers[1] <= 90:
        raise OutOfRange(f"has the latitude {numbers[1]:.10g}, outside -90 to 90 degrees")
    if not -180 <= numbers[0] <= 180:
        if not -360 <= numbers[0] <= 360:
            raise OutOfRange(f"has the longitude {numbers[0]:.10g}, outside -180 to 180 degrees")
        # Rounding leaves many outlines a hair past the antimeridian; those stay on their side.
        hair = abs(numbers[0]) < 180.001
        numbers[0] = max(-180, min(numbers[0], 180)) if hair else (numbers[0] + 180) % 360 - 180
    return numbers


def point(values: Any) -> dict[str, Any]:
    return {"type": "Point", "coordinates": position(values)}


def clean(geometry: Any, depth: int = 0) -> dict[str, Any]:
    """A checked copy without the parts that are too small to draw. Raises Skip if nothing is left."""
    if not isinstance(geometry, dict):
        raise Skip("has no geometry")
    kind = KINDS.get(str(geometry.get("type")).strip().lower())
    if kind is None:
        raise Skip(f"has the geometry type {quoted(geometry.get('type'))}, which GeoJSON does not have")
    content: list[Any]
    if kind == "GeometryCollection":
        if depth == MAX_COLLECTION_DEPTH:
            raise Skip(f"has collections nested more than {MAX_COLLECTION_DEPTH} deep")
        key, content = "geometries", [clean(part, depth + 1) for part in _items(geometry.get("geometries"))]
    elif kind.startswith("Multi"):
        parts = map(READERS[kind.removeprefix("Multi")], _items(geometry.get("coordinates")))
        key, content = "coordinates", [part for part in parts if part]
    else:
        key, content = "coordinates", READERS[kind](geometry.get("coordinates"))
    if not content:
        raise Skip(f"has a {kind} with too few positions to draw")
    return {"type": kind, key: content}


def _items(values: Any) -> list[Any]:
    if not isinstance(values, list):
        raise Skip(f"has {quoted(values)} where a list of coordinates belongs")
    return values


def _line(values: Any, fewest: int = 2) -> list[Position]:
    line = [position(item) for item in _items(values)]
    return line if len(set(map(tuple, line))) >= fewest else []


def _polygon(values: Any) -> list[list[Position]]:
    rings = [_line(ring, 3) for ring in _items(values)]
    closed = [ring if ring[0] == ring[-1] else [*ring, ring[0]] for ring in rings if ring]
    return closed if rings and rings[0] else []


READERS: dict[str, Callable[[Any], list[Any]]] = {"Point": position, "LineString": _line, "Polygon": _polygon}
KINDS = {
    kind.lower(): kind for kind in (*READERS, *(f"Multi{kind}" for kind in READERS), "GeometryCollection")
}
