"""An uploaded file, whatever its format: records, each with a geometry or none."""

from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from codegen.data.errors import check_rows
from codegen.data.layer import first_layer
from codegen.data.summary import summarise

Record = dict[str, Any]
Geometry = dict[str, Any]


def columns_of(records: list[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


@dataclass(frozen=True)
class Dataset:
    name: str
    format: str
    #: The file's own columns. Values are text, numbers, booleans or None.
    records: list[Record]
    #: GeoJSON, one for each record.
    geometries: list[Geometry | None]
    id_column: str | None = None
    #: Its values are ISO 8601 times in UTC. Outside a track, one that could not be read is as it was written.
    time_column: str | None = None
    #: One sentence for each row that was left out.
    skipped: list[str] = field(default_factory=list)
    #: The document itself, if the file is CZML.
    packets: list[Any] | None = None

    @property
    def columns(self) -> list[str]:
        return columns_of(self.records)

    def summary(self) -> str:
        """What the model is told of the file. Its length does not grow with the file's."""
        return summarise(self)

    def to_czml(self) -> list[Any] | None:
        """The layer to show at once, or None if the file has no obvious geometry."""
        return self.packets or first_layer(self)


@dataclass
class Rows:
    """What a reader found, before the columns that make tracks are picked out."""

    format: str
    records: list[Record] = field(default_factory=list)
    geometries: list[Geometry | None] = field(default_factory=list)
    #: Where each record is in the file, as in "Row 7".
    places: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    packets: list[Any] | None = None

    def add(self, place: str, record: Record, geometry: Geometry | None) -> None:
        self.places.append(place)
        self.records.append(record)
        self.geometries.append(geometry)
        check_rows(len(self.records))

    def skip(self, place: str, reason: object) -> None:
        self.skipped.append(f"{place} {reason}.")
        check_rows(len(self.skipped))
