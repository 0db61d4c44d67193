"""An uploaded file, whatever its format: records, each with a geometry or none."""

from dataclasses import dataclass, field
from typing import Any

Record = dict[str, Any]
Geometry = dict[str, Any]


@dataclass(frozen=True)
class Dataset:
    name: str
    format: str
    #: The file's own columns. Values are text, numbers, booleans or None.
    records: list[Record]
    #: GeoJSON, one for each record.
    geometries: list[Geometry | None]
    id_column: str | None = None
    #: Its values are ISO 8601 times in UTC.
    time_column: str | None = None
    #: One sentence for each row that was left out.
    skipped: list[str] = field(default_factory=list)
