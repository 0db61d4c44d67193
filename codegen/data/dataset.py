"""A table in Arrow columns, with a shapely geometry or None for each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from numpy.typing import NDArray
from shapely.geometry import shape

from codegen.data.columns import ABSENT, Record, columns_of, from_arrow, to_arrow


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    format: str
    #: The file's own columns. Read cells through `cells` or `record`, which undo the `marks`.
    table: pa.Table
    #: Longitude and latitude in WGS 84, with heights in metres where the file has them.
    geometries: NDArray[np.object_]
    #: For each column that mixes types or that some records lack, a mark for each row. See `columns`.
    marks: Mapping[str, bytes] = field(default_factory=dict)
    id_column: str | None = None
    #: Its values are ISO 8601 times in UTC. Outside a track, one that could not be read is as it was written.
    time_column: str | None = None
    #: One sentence for each row that was left out.
    skipped: list[str] = field(default_factory=list)
    #: The document itself, if the file is CZML.
    packets: list[Any] | None = None
    _cells: dict[str, list[Any]] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def from_records(
        cls,
        name: str,
        format: str,
        records: list[Record],
        geometries: Sequence[dict[str, Any] | None],
        **details: Any,
    ) -> "Dataset":
        """`geometries` are GeoJSON, one for each record. `details` are the fields from `id_column` on."""
        columns = {column: to_arrow(records, column) for column in columns_of(records)}
        table = pa.table({column: array for column, (array, _) in columns.items()})
        marks = {column: marks for column, (_, marks) in columns.items() if marks}
        return cls(name, format, table, _shapely_array(geometries), marks, **details)

    def __len__(self) -> int:
        return len(self.geometries)

    @cached_property
    def columns(self) -> list[str]:
        return self.table.column_names

    def cells(self, column: str) -> list[Any]:
        """A column's cells, exactly as they were read. The list is shared, so do not change it."""
        if column not in self._cells:
            self._cells[column] = from_arrow(self.table.column(column), self.marks.get(column))
        return self._cells[column]

    def record(self, row: int) -> Record:
        """A new dictionary of one row's cells, without the keys that the row did not have."""
        return {
            column: cells[row]
            for column, cells, marks in self._all_cells
            if not marks or marks[row] != ABSENT
        }

    def records(self) -> list[Record]:
        return list(map(self.record, range(len(self))))

    @cached_property
    def _all_cells(self) -> list[tuple[str, list[Any], bytes | None]]:
        return [(column, self.cells(column), self.marks.get(column)) for column in self.columns]


def _shapely_array(geometries: Sequence[dict[str, Any] | None]) -> NDArray[np.object_]:
    array = np.full(len(geometries), None, dtype=object)
    # Most files are points, and shapely makes many at once far faster than one by one.
    points: dict[int, dict[int, list[float]]] = {2: {}, 3: {}}
    for row, geometry in enumerate(geometries):
        if geometry and geometry["type"] == "Point":
            points[len(geometry["coordinates"])][row] = geometry["coordinates"]
        elif geometry:
            array[row] = _shapely(geometry)
    for positions in filter(None, points.values()):
        array[list(positions)] = shapely.points(list(positions.values()))
    return array


def _shapely(geometry: dict[str, Any]) -> shapely.Geometry:
    if geometry["type"] == "GeometryCollection":
        return shapely.GeometryCollection([_shapely(member) for member in geometry["geometries"]])
    coordinates = geometry["coordinates"]
    is_mixed = len(_widths(coordinates)) > 1
    return shape(geometry | {"coordinates": _with_heights(coordinates)} if is_mixed else geometry)


def _widths(coordinates: list[Any]) -> set[int]:
    """How many numbers the positions have."""
    level = [coordinates]
    while isinstance(level[0][0], list):
        level = [child for parent in level for child in parent]
    return set(map(len, level))


def _with_heights(coordinates: list[Any]) -> list[Any]:
    """In shapely either every position of a geometry has a height or none has, so missing ones become 0."""
    return (
        list(map(_with_heights, coordinates)) if isinstance(coordinates[0], list) else [*coordinates, 0][:3]
    )
