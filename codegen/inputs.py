"""What a result was computed from, besides its source. A layer stores these, so that it can be made again."""

import re
from collections.abc import Collection
from dataclasses import dataclass

from codegen.spelling import plain

FILE_IN_SOURCE = re.compile(r"""(?:"\$?(?i:each|file)"\s*:|geo\.(?:data|tracks)\()\s*(["'`])(.{1,255}?)\1""")


@dataclass(frozen=True)
class Used:
    #: The names of the datasets that were read.
    files: frozenset[str] = frozenset()
    #: The names of the team sites that were looked up.
    sites: frozenset[str] = frozenset()
    #: Whether the result would differ at another scenario time.
    time: bool = False

    def __or__(self, other: "Used") -> "Used":
        return Used(self.files | other.files, self.sites | other.sites, self.time or other.time)


def files_named(source: str) -> frozenset[str]:
    """The names of files, as written, that a script or a document plainly asks for."""
    return frozenset(name for _, name in FILE_IN_SOURCE.findall(source))


def name_meant(written: object, names: Collection[str]) -> str | None:
    """The one file of that name, whatever its letter case and punctuation, with or without its extension."""
    if isinstance(written, str) and written in names:
        return written
    wanted = plain(written)
    similar = [name for name in names if wanted in (plain(name), plain(name.rpartition(".")[0]))]
    return similar[0] if len(similar) == 1 else None
