"""Joins the rows that are points with a time into moving tracks."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np
import shapely

from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.errors import BAD_DATA, GeoError
from codegen.geo.results import Journey
from codegen.geo.rows.selection import ChosenRows
from codegen.geo.shapes import points_of
from codegen.geo.spec import Keys, instant

TRACK = Keys("A track", "id by", "time")
#: Longer gaps between fixes are filled along the great circle, or Cesium would cut through the Earth.
MAX_GAP = 10_000


class Fixes(NamedTuple):
    """The rows that give one moving thing's positions, in the order of their times."""

    name: str
    rows: list[int]
    times: list[float]


def fixes_of(chosen: ChosenRows, options: Any) -> list[Fixes]:
    """One for each id. `options` is true, or names the id and time columns."""
    spec = TRACK.read({} if options is True else {"id": options} if isinstance(options, str) else options)
    dataset = chosen.dataset
    id_column = chosen.column(spec["id"]) if "id" in spec else dataset.id_column
    time_column = chosen.column(spec["time"]) if "time" in spec else dataset.time_column
    if time_column is None:
        raise GeoError(f"{chosen.name} has no column of times to move by.", rule=BAD_DATA)
    cells = dataset.cells(time_column)
    is_point = (shapely.get_type_id(dataset.geometries) == shapely.GeometryType.POINT).tolist()
    groups: dict[str, dict[float, int]] = defaultdict(dict)
    unread = None
    for row in chosen.rows:
        if is_point[row] and cells[row] is not None:
            try:
                time = instant(cells[row], time_column)
            except GeoError as error:
                unread = unread or error
            else:
                groups[chosen.text(row, id_column)].setdefault(time, row)
    # A few rows with no readable time just stand still. If no row has one, the column is the wrong one.
    if unread and not groups:
        raise unread
    return [Fixes(name, [rows[time] for time in sorted(rows)], sorted(rows)) for name, rows in groups.items()]


def journey_of(fixes: Fixes, chosen: ChosenRows, context: Context) -> Journey:
    points, times = points_of(chosen.dataset.geometries[fixes.rows]), np.array(fixes.times)
    cuts = np.linalg.norm(np.diff(earth.cartesian(points * [1, 1, 0]), axis=0), axis=1) // MAX_GAP
    context.spend(numbers=4 * (len(points) + cuts.sum()))
    if not cuts.any():
        return Journey(times, points)
    marks, offsets = np.cumsum(np.append(0, cuts + 1)), times - times[0]
    filled = np.unique(np.interp(np.arange(marks[-1] + 1), marks, offsets).round(3))
    between = earth.between(points, offsets, filled)
    # Heights below zero are the file's own, such as a submarine's, and must not be raised.
    return Journey(times[0] + filled, between if points[:, 2].min() < 0 else earth.clear_of_ground(between))
