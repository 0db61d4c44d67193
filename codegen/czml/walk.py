"""Finds the values in a packet, by the vocabulary. It skips wrong shapes, which the schema check reports."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from codegen.czml.document import Path
from codegen.czml.vocabulary.packet import EXTENSIONS, PACKET, Group
from codegen.czml.vocabulary.values import Value
from codegen.packets import Packet

NUMBERS = frozenset({int, float})


class Entry(NamedTuple):
    """A value or group as written: a whole property, or one interval of it."""

    path: Path
    kind: Any
    data: Any


@dataclass
class Contents:
    values: list[Entry] = field(default_factory=list)
    groups: list[Entry] = field(default_factory=list)

    def add(self, index: int, packet: Packet, like: Packet | None = None) -> None:
        """Parts that it shares with `like`, an earlier row of the same template, are skipped."""
        self._add_group((index,), PACKET, packet, like)

    def _add_group(self, path: Path, group: Group, data: dict[str, Any], like: Any) -> None:
        self.groups.append(Entry(path, group, data))
        for key, child in data.items():
            kind = group.fields.get(key) or (None if group.timed and key == "interval" else group.each)
            twin = like.get(key) if type(like) is dict else None
            if child is twin or kind is None or type(kind) is dict or key in EXTENSIONS:
                continue
            if type(child) is not list:
                self._add((*path, key), kind, child, twin)
            elif isinstance(kind, Value) or (isinstance(kind, Group) and kind.listed):
                for number, item in enumerate(child):
                    if type(item) is dict:
                        self._add((*path, key, number), kind, item, None)

    def _add(self, path: Path, kind: Any, data: Any, like: Any) -> None:
        if type(kind) is Value:
            self.values.append(Entry(path, kind, data))
        elif type(data) is dict:
            self._add_group(path, kind, data, like)


def constant(data: Any, *carriers: str) -> Any:
    """A property's value if it is written plainly, bare or under one of `carriers`; otherwise None."""
    if not isinstance(data, dict):
        return None if isinstance(data, list) else data
    return None if "interval" in data else next((data[key] for key in carriers if key in data), None)


def constant_number(holder: dict[str, Any], key: str) -> float | None:
    value = constant(holder.get(key), "number")
    return value if type(value) in NUMBERS else None


def constant_numbers(holder: dict[str, Any], key: str, *carriers: str) -> list[float]:
    """Empty unless it is a plain list of numbers."""
    values = constant(holder.get(key), *carriers)
    return values if isinstance(values, list) and NUMBERS.issuperset(map(type, values)) else []


def sampled_key(kind: Value, data: Any) -> str | None:
    """The key under which a value holds samples, if it does."""
    if type(data) is dict and kind.layout == "sampled":
        for key, items in data.items():
            if type(items) is list and len(items) > len(kind.carriers.get(key, ())) > 0:
                return str(key)
    return None
