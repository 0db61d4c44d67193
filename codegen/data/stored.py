"""Datasets as the server handles them: as bytes and a few facts. Only workers load the tables themselves."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from codegen import data, workers
from codegen.data.errors import DataError

if TYPE_CHECKING:
    from codegen.data.dataset import Dataset

#: Rough speeds of reading an upload and of loading a stored table, to tell a quick job from a large one.
READ_BYTES_PER_SECOND, LOAD_BYTES_PER_SECOND = 1_000_000, 2_000_000
SKIPPED_SHOWN = 50


@dataclass(frozen=True)
class Ingested:
    #: The dataset, as the bytes that `StoredDataset` loads.
    table: bytes
    format: str
    rows: int
    #: The first few reasons, and the number of rows left out.
    skipped: list[str]
    skipped_count: int
    summary: str
    #: The CZML of the layer to show at once, if the file has obvious geometry.
    layer: str | None


def ingest(name: str, content: bytes, choices: Mapping[str, str]) -> Ingested:
    """Reads an upload, for the only time. Run it in a worker. Raises DataError."""
    workers.expect(len(content) / READ_BYTES_PER_SECOND)
    from codegen.data.first_layer import first_layer
    from codegen.data.serialisation import to_bytes
    from codegen.data.summary import summarise

    dataset = data.read_file(name, content, choices)
    layer = first_layer(dataset)
    return Ingested(
        to_bytes(dataset),
        dataset.format,
        len(dataset),
        dataset.skipped[:SKIPPED_SHOWN],
        len(dataset.skipped),
        summarise(dataset),
        None if layer is None else json.dumps(layer, ensure_ascii=False),
    )


@dataclass(frozen=True)
class StoredDataset:
    name: str
    #: The key under which `workers.fetch` finds the bytes of `Ingested.table`, and their length.
    key: str
    size: int
    #: Why it has no table, if its file could not be read.
    error: str = ""

    def read(self) -> "Dataset":
        if self.error:
            raise DataError(self.error)
        workers.expect(self.size / LOAD_BYTES_PER_SECOND)
        return _load(self.name, self.key)


@lru_cache(maxsize=2)
def _load(name: str, key: str) -> "Dataset":
    from codegen.data.serialisation import from_bytes

    return from_bytes(name, workers.fetch(key))


class StoredDatasets(Mapping[str, "Dataset"]):
    """Datasets by name, each loaded when it is first used. Of two with one name, the later counts."""

    def __init__(self, datasets: Iterable[StoredDataset]) -> None:
        self._stored = {dataset.name: dataset for dataset in datasets}
        self._loaded: dict[str, Dataset] = {}

    def __getitem__(self, name: str) -> "Dataset":
        if name not in self._loaded:
            self._loaded[name] = self._stored[name].read()
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._stored

    def __iter__(self) -> Iterator[str]:
        return iter(self._stored)

    def __len__(self) -> int:
        return len(self._stored)


@dataclass(frozen=True)
class Points:
    """A small file in plain Python values, which the server can hold."""

    columns: list[str]
    records: list[dict[str, Any]]
    #: For each record its longitude, latitude and perhaps height, or None if it is not a point.
    positions: list[tuple[float, ...] | None]
    skipped: list[str]


def read_points(name: str, content: bytes, choices: Mapping[str, str], most: int) -> Points:
    """Reads a file of team sites. Run it in a worker. Raises DataError."""
    workers.expect(len(content) / READ_BYTES_PER_SECOND)
    dataset = data.read_file(name, content, choices)
    if len(dataset) > most:
        raise DataError(f"The file has {len(dataset):,} rows. The limit is {most:,} sites.")
    positions = [
        each.coords[0] if each and each.geom_type == "Point" else None for each in dataset.geometries
    ]
    return Points(dataset.columns, dataset.records(), positions, dataset.skipped)
