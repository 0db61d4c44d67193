"""What every reader gives: records, each with a GeoJSON geometry or none."""

from dataclasses import dataclass, field
from typing import Any

from codegen.data.columns import Record
from codegen.data.errors import check_rows

GeoJson = dict[str, Any]


@dataclass
class Rows:
    """What a reader found, before the columns that make tracks are picked out."""

    format: str
    records: list[Record] = field(default_factory=list)
    geometries: list[GeoJson | None] = field(default_factory=list)
    #: Where each record is in the file, as in "Row 7".
    places: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    packets: list[Any] | None = None

    def add(self, place: str, record: Record, geometry: GeoJson | None) -> None:
        self.places.append(place)
        self.records.append(record)
        self.geometries.append(geometry)
        check_rows(len(self.records))

    def skip(self, place: str, reason: object) -> None:
        self.skipped.append(f"{place} {reason}.")
        check_rows(len(self.skipped))
