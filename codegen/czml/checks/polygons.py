"""Polygon outlines in degrees that Cesium would draw wrongly, or not at all."""

from itertools import pairwise
from typing import Any

from codegen.czml import rules
from codegen.czml.document import Path
from codegen.czml.report import Report
from codegen.czml.walk import NUMBERS, constant, constant_numbers

Point = tuple[float, float]

#: In square degrees, about a square centimetre. Rounding leaves points on one line less area than this.
LEAST_AREA = 1e-14


def check_polygon(path: Path, data: dict[str, Any], report: Report) -> None:
    place = (*path, "positions")
    ring = _points(constant_numbers(data, "positions", "cartographicDegrees"))
    if len(ring) < 3 or report.cause(place):
        return
    if constant(data.get("arcType"), "arcType") == "RHUMB" and _circles_a_pole(ring):
        message = "The polygon circles a pole with arcType RHUMB, which Cesium never finishes building."
        report.fault(rules.GEOMETRY, (*path, "arcType"), message, "Drop arcType, or use a rectangle.")
    import shapely  # The server imports this package too, and only workers should load shapely.

    outline = shapely.Polygon(ring)
    west, _, east, _ = outline.bounds
    # The checks below treat degrees as a plane, which is wrong across the antimeridian or for an upright
    # ring.
    if east - west >= 180 or "perPositionHeight" in data:
        return
    sides = shapely.linestrings(list(pairwise([*ring, ring[0]]))) if len(ring) == 4 else None
    if outline.convex_hull.area < LEAST_AREA:
        message = "The polygon's positions lie on one line, so it has no area."
        hint = 'List the corners in order round the edge. An upright one needs "perPositionHeight": true.'
        report.fault(rules.INVISIBLE, place, message, hint)
    elif sides is not None and shapely.crosses(sides[:2], sides[2:]).any():
        message = "The polygon's positions cross over like a bow tie."
        report.fault(rules.UNITS, place, message, "List the corners in order round the edge.")
    elif not report.cause((*path, "holes")):
        for hole in _holes(data):
            # Cesium curves long edges, so only a hole outside the whole bounding box is surely outside.
            if not shapely.intersects_xy(outline.envelope, hole).any():
                message = f"One of the polygon's holes, at {hole[0]}, lies outside the polygon."
                hint = "A hole is inside the outline, as longitude, latitude, height."
                report.fault(rules.UNITS, (*path, "holes"), message, hint)


def _holes(data: dict[str, Any]) -> list[list[Point]]:
    holes = constant(data.get("holes"), "cartographicDegrees")
    lists = [hole for hole in holes if isinstance(hole, list)] if isinstance(holes, list) else []
    return [points for hole in lists if NUMBERS.issuperset(map(type, hole)) and (points := _points(hole))]


def _points(numbers: list[float]) -> list[Point]:
    return list(dict.fromkeys(zip(numbers[::3], numbers[1::3], strict=False)))


def _circles_a_pole(ring: list[Point]) -> bool:
    return abs(sum((b[0] - a[0] + 180) % 360 - 180 for a, b in pairwise([*ring, ring[0]]))) > 180
