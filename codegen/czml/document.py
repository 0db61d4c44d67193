"""A document after its computed values are expanded, and how to get back to what was written."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeVar

#: A packet's index, then keys and list indexes.
Path = tuple[Any, ...]
Item = TypeVar("Item")

EXAMINED_PER_SOURCE = 20


def spread(items: Sequence[Item], count: int) -> Sequence[Item]:
    """At most `count` items, evenly spaced, with the first and the last."""
    if len(items) <= count:
        return items
    return [items[round(step * (len(items) - 1) / (count - 1))] for step in range(count)]


class Document:
    def __init__(self, written: list[Any], packets: list[Any], sources: Sequence[int]) -> None:
        self.written = written
        # A packet that failed to expand leaves its id behind, so that what refers to it is not blamed too.
        lost = sorted(set(range(len(written))).difference(sources))
        self.packets = packets + [{"id": written[source].get("id")} for source in lost]
        #: For each packet, the index of the written one that it came from.
        self.sources = [*sources, *lost]

    @cached_property
    def samples(self) -> dict[int, Sequence[int]]:
        """For each written packet, the few of its rows that stand for the rest in the costly checks."""
        families = defaultdict(list)
        for index, packet in enumerate(self.packets):
            if isinstance(packet, dict):
                families[self.sources[index]].append(index)
        return {source: spread(family, EXAMINED_PER_SOURCE) for source, family in families.items()}

    @cached_property
    def by_id(self) -> dict[str, list[int]]:
        indexes = defaultdict(list)
        for index, packet in enumerate(self.packets):
            if isinstance(packet, dict) and isinstance(packet.get("id"), str):
                indexes[packet["id"]].append(index)
        return dict(indexes)

    def entity(self, index: int) -> list[int]:
        """The packets that describe the same entity as this one."""
        name = self.packets[index].get("id")
        return self.by_id[name] if isinstance(name, str) else [index]

    def as_written(self, path: Path) -> Path:
        """The same place in the written packets, or the computed value that it came from."""
        if not path:
            return path
        source = self.sources[path[0]]
        node = self.written[source]
        if node is self.packets[path[0]]:
            return (source, *path[1:])
        for depth, key in enumerate(path[1:], 1):
            if not _has(node, key):
                return (source, *path[1 : max(depth, 2)])
            node = node[key]
        return (source, *path[1:])

    def is_computed(self, path: Path) -> bool:
        """Whether the server, not the author, supplied the value here."""
        node = self.written[self.sources[path[0]]]
        for key in path[1:]:
            if not _has(node, key):
                return True
            node = node[key]
        return isinstance(node, dict) and any(key.startswith("$") for key in node)


def _has(node: Any, key: Any) -> bool:
    if isinstance(node, list):
        return isinstance(key, int) and key < len(node)
    return isinstance(node, dict) and key in node
