"""Polygon outlines in degrees that Cesium would draw wrongly, or not at all."""

from itertools import pairwise
from typing import Any

from codegen.czml import rules
from codegen.czml.document import Path
from codegen.czml.report import Report
from codegen.czml.walk import NUMBERS, constant, constant_numbers

Point = tuple[float, float]


def check_polygon(path: Path, data: dict[str, Any], report: Report) -> None:
    place = (*path, "positions")
    ring = _points(constant_numbers(data, "positions", "cartographicDegrees"))
    if len(ring) < 3 or report.cause(place):
        return
    if constant(data.get("arcType"), "arcType") == "RHUMB" and _circles_a_pole(ring):
        message = "The polygon circles a pole with arcType RHUMB, which Cesium never finishes building."
        report.fault(rules.GEOMETRY, (*path, "arcType"), message, "Drop arcType, or use a rectangle.")
    west, _, east, _ = _bounds(ring)
    # Across the antimeridian, or upright, a ring is not the flat figure that its numbers draw.
    if east - west >= 180 or "perPositionHeight" in data:
        return
    if not any(_turn(ring[0], ring[1], point) for point in ring[2:]):
        message = "The polygon's positions lie on one line, so it has no area."
        hint = 'List the corners in order round the edge. An upright one needs "perPositionHeight": true.'
        report.fault(rules.INVISIBLE, place, message, hint)
    elif len(ring) == 4 and (_cross(ring) or _cross([*ring[1:], ring[0]])):
        message = "The polygon's positions cross over like a bow tie."
        report.fault(rules.UNITS, place, message, "List the corners in order round the edge.")
    else:
        _check_holes((*path, "holes"), constant(data.get("holes"), "cartographicDegrees"), ring, report)


def _check_holes(path: Path, holes: Any, ring: list[Point], report: Report) -> None:
    if not isinstance(holes, list) or report.cause(path):
        return
    west, south, east, north = _bounds(ring)
    for hole in holes:
        points = _points(hole) if isinstance(hole, list) and NUMBERS.issuperset(map(type, hole)) else []
        if points and not any(west <= x <= east and south <= y <= north for x, y in points):
            message = f"One of the polygon's holes, at {points[0]}, lies outside the polygon."
            report.fault(
                rules.UNITS, path, message, "A hole is inside the outline, as longitude, latitude, height."
            )


def _points(numbers: list[float]) -> list[Point]:
    return list(dict.fromkeys(zip(numbers[::3], numbers[1::3], strict=False)))


def _bounds(ring: list[Point]) -> tuple[float, float, float, float]:
    longitudes, latitudes = zip(*ring, strict=True)
    return min(longitudes), min(latitudes), max(longitudes), max(latitudes)


def _circles_a_pole(ring: list[Point]) -> bool:
    return abs(sum((b[0] - a[0] + 180) % 360 - 180 for a, b in pairwise([*ring, ring[0]]))) > 180


def _turn(a: Point, b: Point, c: Point) -> float:
    """Positive if c is left of the line from a to b; 0 if it is on it, to within a millimetre or so."""
    return round((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]), 14)


def _cross(corners: list[Point]) -> bool:
    """Whether the first and third sides of a quadrilateral meet."""
    a, b, c, d = corners
    return _turn(a, b, c) * _turn(a, b, d) < 0 and _turn(c, d, a) * _turn(c, d, b) < 0
