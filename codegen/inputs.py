"""What a result was computed from, besides its source. A layer stores these, so that it can be made again."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Used:
    #: The names of the datasets that were read.
    files: frozenset[str] = frozenset()
    #: The names of the team sites that were looked up.
    sites: frozenset[str] = frozenset()
    #: Whether the result would differ at another scenario time.
    time: bool = False
