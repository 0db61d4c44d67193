"""The points, lines, polygons and tracks in an upload's rows. A point is [longitude, latitude, height]."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.earth import Array
from codegen.geo.errors import BAD_DATA, GeoError
from codegen.geo.spec import Keys, instant, text_of
from codegen.geo.table import Record, Table

TRACK = Keys("A track", "id by", "time")
#: Longer gaps between fixes are filled along the great circle, or Cesium would cut through the Earth.
MAX_GAP = 10_000


class Shape(NamedTuple):
    #: "point", "line" or "polygon".
    kind: str
    #: Flat lists of points: a point, a line, or a polygon's outer ring and then its holes.
    rings: list[list[float]]


class Track(NamedTuple):
    name: str
    #: Rows in the order of their times.
    rows: list[int]
    times: list[float]


def shapes_of(geometries: NDArray[np.object_]) -> list[list[Shape]]:
    """The single parts of each geometry."""
    is_point = shapely.get_type_id(geometries) == shapely.GeometryType.POINT
    points = iter(_coordinates(geometries[is_point]).tolist())
    return [
        [Shape("point", [next(points)])] if point else list(_parts(geometry))
        for geometry, point in zip(geometries, is_point.tolist(), strict=True)
    ]


def _parts(geometry: Any) -> Iterator[Shape]:
    if isinstance(geometry, shapely.Polygon):
        yield Shape(
            "polygon", [_coordinates(ring)[:-1].ravel().tolist() for ring in shapely.get_rings(geometry)]
        )
    elif isinstance(geometry, shapely.Point | shapely.LineString):
        yield Shape(
            "point" if geometry.geom_type == "Point" else "line", [_coordinates(geometry).ravel().tolist()]
        )
    elif geometry:
        for part in geometry.geoms:
            yield from _parts(part)


def _coordinates(geometries: Any) -> Array:
    return np.nan_to_num(shapely.get_coordinates(geometries, include_z=True))


def middle(shapes: list[Shape]) -> list[float]:
    """A point to stand for the shapes: the middle of the one with the most vertices."""
    kind, (ring, *_) = max(shapes, key=lambda shape: len(shape.rings[0]))
    if kind != "polygon":
        return ring[len(ring) // 6 * 3 :][:3]
    longitudes = [(longitude - ring[0] + 180) % 360 - 180 for longitude in ring[0::3]]
    longitude = (ring[0] + (min(longitudes) + max(longitudes)) / 2 + 180) % 360 - 180
    return [round(longitude, 6), round((min(ring[1::3]) + max(ring[1::3])) / 2, 6), 0]


def tracks_of(table: Table, rows: list[int], options: Any) -> list[Track]:
    """The rows that are points with a time, by id. `options` is true, or names the id and time columns."""
    spec = TRACK.read({} if options is True else {"id": options} if isinstance(options, str) else options)
    id_column = table.column(spec["id"]) if "id" in spec else table.dataset.id_column
    time_column = table.column(spec["time"]) if "time" in spec else table.dataset.time_column
    if time_column is None:
        raise GeoError(f"{table.name} has no column of times to move by.", rule=BAD_DATA)
    groups: dict[str, dict[float, int]] = defaultdict(dict)
    unread = None
    for row in rows:
        record, geometry = table.records[row], table.dataset.geometries[row]
        if isinstance(geometry, shapely.Point) and record.get(time_column) is not None:
            try:
                time = instant(record[time_column], time_column)
            except GeoError as error:
                unread = unread or error
            else:
                groups[name_in(record, id_column)].setdefault(time, row)
    # A row or two with no readable time stand still. If none has one, it is the wrong column.
    if unread and not groups:
        raise unread
    return [
        Track(name, [fixes[time] for time in sorted(fixes)], sorted(fixes)) for name, fixes in groups.items()
    ]


def name_in(record: Record, column: str | None) -> str:
    return text_of(record.get(column)) if column else ""


def track_samples(track: Track, table: Table, context: Context) -> tuple[Array, Array]:
    """Seconds from the first fix, and geodetic points."""
    points = _coordinates(table.dataset.geometries[track.rows])
    offsets = np.array(track.times) - track.times[0]
    cuts = np.linalg.norm(np.diff(earth.cartesian(points * [1, 1, 0]), axis=0), axis=1) // MAX_GAP
    context.spend(numbers=4 * (len(points) + cuts.sum()))
    if not cuts.any():
        return offsets, points
    marks = np.cumsum(np.append(0, cuts + 1))
    filled = np.unique(np.interp(np.arange(marks[-1] + 1), marks, offsets).round(3))
    between = earth.between(points, offsets, filled)
    # Heights below zero are the file's own, such as a submarine's.
    return filled, between if points[:, 2].min() < 0 else earth.clear_of_ground(between)
