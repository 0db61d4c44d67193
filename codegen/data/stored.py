"""Uploads as a worker reads them. The server holds only their bytes, and what `describe` says of them."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from cachetools import LRUCache

from codegen import workers
from codegen.data.dataset import Dataset
from codegen.data.errors import DataError
from codegen.data.reader import read_file

#: Roughly, to tell a quick job from a large one.
BYTES_PER_SECOND = 1_000_000
SKIPPED_SHOWN = 50

_recent: LRUCache["StoredFile", Dataset] = LRUCache(maxsize=2)


@dataclass(frozen=True)
class StoredFile:
    name: str
    #: What `workers.fetch` knows its bytes by.
    key: str
    size: int
    choices: tuple[tuple[str, str], ...]

    def read(self, content: bytes | None = None) -> Dataset:
        """`content` is for a file that has yet to be stored."""
        workers.expect(self.size / BYTES_PER_SECOND)
        if self not in _recent:
            _recent[self] = read_file(self.name, content or workers.fetch(self.key), dict(self.choices))
        return _recent[self]


class StoredFiles(Mapping[str, Dataset]):
    """Files by name, each read when it is first used. Of two with one name, the later counts."""

    def __init__(self, files: Iterable[StoredFile]) -> None:
        self._files = {file.name: file for file in files}
        self._read: dict[str, Dataset] = {}

    def __getitem__(self, name: str) -> Dataset:
        if name not in self._read:
            self._read[name] = self._files[name].read()
        return self._read[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._files)

    def __len__(self) -> int:
        return len(self._files)


@dataclass(frozen=True)
class Description:
    format: str
    rows: int
    #: The first few reasons, and the number of rows left out.
    skipped: list[str]
    skipped_count: int
    summary: str
    #: The CZML of the layer to show at once, if the file has obvious geometry.
    layer: str | None


def describe(file: StoredFile, content: bytes) -> Description:
    """Raises DataError."""
    dataset = file.read(content)
    czml = dataset.to_czml()
    return Description(
        dataset.format,
        len(dataset.records),
        dataset.skipped[:SKIPPED_SHOWN],
        len(dataset.skipped),
        dataset.summary(),
        None if czml is None else json.dumps(czml, ensure_ascii=False),
    )


def read_points(name: str, content: bytes, choices: Mapping[str, str], most: int) -> Dataset:
    """A file of sites, without the shapes that are no points, which may be large. Raises DataError."""
    workers.expect(len(content) / BYTES_PER_SECOND)
    dataset = read_file(name, content, choices)
    if len(dataset.records) > most:
        raise DataError(f"The file has {len(dataset.records):,} rows. The limit is {most:,} sites.")
    points = [shape if shape and shape["type"] == "Point" else None for shape in dataset.geometries]
    return replace(dataset, geometries=points, packets=None)
