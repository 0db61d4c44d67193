"""Bytes in the form in which they are stored. This module has no Django, so that workers can use it."""

import gzip
import hashlib
import json
from dataclasses import dataclass

from codegen import workers
from storage import columns

#: Higher levels take several times as long on coordinates, and save a tenth.
LEVEL = 1
#: That is worth it for small columns, such as the colours and sizes that each restyling adds.
THOROUGH_LEVEL, THOROUGH_BYTES = 6, 200_000
#: Roughly, to tell a quick job from a large one.
BYTES_PER_SECOND = 10_000_000


@dataclass(frozen=True)
class Packed:
    #: The SHA-256 and the length of the bytes that `unpack` gives.
    hash: str
    size: int
    gzipped: bytes
    #: If there are any, `gzipped` is the recipe that joins them; see `storage.columns`.
    parts: tuple["Packed", ...] = ()

    def unpack(self) -> bytes:
        workers.expect(self.size / BYTES_PER_SECOND)
        data, parts = gzip.decompress(self.gzipped), {part.hash: part for part in self.parts}
        return columns.join(json.loads(data), lambda key: parts[key].unpack()) if parts else data

    def as_gzip(self, before: bytes = b"", after: bytes = b"") -> bytes:
        """The bytes as one gzip stream, between two others."""
        return _compress(b"".join([before, self.unpack(), after]))


def pack(data: bytes) -> Packed:
    return Packed(digest(data), len(data), _compress(data))


def pack_as_columns(data: bytes) -> Packed:
    """As `pack`, in parts if `data` is a JSON list that can be cut into columns."""
    workers.expect(len(data) / BYTES_PER_SECOND)
    parts: dict[str, Packed] = {}

    def keep(column: bytes) -> str:
        if (key := digest(column)) not in parts:
            parts[key] = Packed(
                key, len(column), _compress(column, is_thorough=len(column) <= THOROUGH_BYTES)
            )
        return key

    recipe = columns.split(data, keep)
    if not (recipe and parts):
        return pack(data)
    return Packed(digest(data), len(data), _compress(json.dumps(recipe).encode()), tuple(parts.values()))


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _compress(data: bytes, *, is_thorough: bool = False) -> bytes:
    return gzip.compress(data, THOROUGH_LEVEL if is_thorough else LEVEL, mtime=0)
