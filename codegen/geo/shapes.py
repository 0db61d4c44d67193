"""Shapes from shapely geometry, and the point at which to label them."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, Literal

import numpy as np
import shapely
from numpy.typing import NDArray

from codegen.geo import earth
from codegen.geo.earth import Array
from codegen.geo.results import Shape

KINDS: dict[int, Literal["point", "line", "polygon"]] = {
    shapely.GeometryType.POINT: "point",
    shapely.GeometryType.LINESTRING: "line",
    shapely.GeometryType.POLYGON: "polygon",
}
#: The cosine of the widest angle from its centre at which a gnomonic projection is still usable.
GNOMONIC_REACH = 0.1


def shapes_of(geometries: NDArray[np.object_]) -> list[list[Shape]]:
    """The single parts of each geometry."""
    # Most geometries are one point, line or ring, and shapely reads many at once far faster than one by one.
    types = np.where(shapely.get_num_interior_rings(geometries) > 0, -1, shapely.get_type_id(geometries))
    simple = geometries.copy()
    simple[~np.isin(types, list(KINDS))] = None
    points, ends = points_of(simple), shapely.get_num_coordinates(simple).cumsum().tolist()
    return [
        [Shape(kind, [points[start : end - (kind == "polygon")]])] if kind else list(_parts(geometry))
        for geometry, kind, (start, end) in zip(
            geometries, map(KINDS.get, types.tolist()), pairwise([0, *ends]), strict=True
        )
    ]


def points_of(geometries: Any) -> Array:
    """The geodetic points of one geometry or of many. A missing height is 0."""
    points = shapely.get_coordinates(geometries, include_z=True)
    points[np.isnan(points)] = 0
    return points


def _parts(geometry: Any) -> Iterator[Shape]:
    if isinstance(geometry, shapely.Polygon):
        yield Shape("polygon", [points_of(ring)[:-1] for ring in shapely.get_rings(geometry)])
    elif geometry is not None:
        yield from chain.from_iterable(shapes_of(shapely.get_parts(geometry)))


def closed(ring: Array) -> Array:
    """A polygon's ring as a line, which ends where it starts."""
    return np.concatenate([ring, ring[:1]])


def label_point(shapes: Sequence[Shape]) -> list[float]:
    """A geodetic point inside the largest polygon or, if there is none, halfway along the longest line."""
    if len(shapes) == 1 and shapes[0].kind == "point":
        return shapes[0].rings[0][0].tolist()
    if polygons := [shape.rings for shape in shapes if shape.kind == "polygon"]:
        return _inside(max(polygons, key=lambda rings: _area(rings[0])) if polygons[1:] else polygons[0])
    line = max((shape.rings[0] for shape in shapes), key=len)
    return line[len(line) // 2].tolist()


def _area(ring: Array) -> float:
    """The area that a ring encloses as seen from above, in proportion to its size on the ground."""
    normals = earth.upward(ring)
    moments = normals.T @ np.roll(normals, 1, axis=0)
    return float(np.linalg.norm(moments - moments.T))


def _inside(rings: list[Array]) -> list[float]:
    """A point well inside a polygon as Cesium draws it, with great circles for edges.

    A gnomonic projection makes those edges straight, and has no seam at the antimeridian or the poles. It
    cannot show a whole hemisphere, so a polygon of nearly that size is projected stereographically.
    """
    normals = [earth.upward(ring) for ring in rings]
    middle = normals[0].min(axis=0) + normals[0].max(axis=0)
    axes = earth.local_axes(middle)
    local = [each @ axes.T for each in normals]
    behind = 0 if min(each[:, 2].min() for each in local) > GNOMONIC_REACH else 1
    outer, *holes = (
        shapely.linearrings(each[:, :2] / np.maximum(each[:, 2:] + behind, 1e-9)) for each in local
    )
    polygon = shapely.polygons(outer, holes or None)
    best = shapely.point_on_surface(polygon)
    if shapely.contains(polygon, centroid := shapely.centroid(polygon)):
        # The centroid looks more central, unless it is close to an edge.
        own, other = shapely.distance(shapely.boundary(polygon), [centroid, best])
        best = centroid if 2 * own > other else best
    x, y = shapely.get_coordinates(best)[0]
    direction = np.array([2 * x, 2 * y, 1 - x * x - y * y] if behind else [x, y, 1]) @ axes
    return [*(round(angle, 7) for angle in earth.facing(direction)), 0]
