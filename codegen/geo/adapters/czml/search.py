"""Finds what is computed in a document, and what is written out. It loads none of the values themselves."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from codegen.geo.errors import listed, quote
from codegen.geo.spec import MAX_DEPTH
from codegen.packets import Packet, Path

#: Keys of JSON Schema, which some tools leave in the files that they write.
FOREIGN = {"$schema", "$comment", "$id"}
COORDINATES = {
    "cartographicDegrees",
    "cartographicRadians",
    "cartesian",
    "cartesianVelocity",
    "wsen",
    "wsenDegrees",
}
MAX_NAMED = 6


class Occurrence(NamedTuple):
    """A key that starts with "$". `path` leads from the packet to the object that holds the key."""

    key: str
    path: Path

    @property
    def field(self) -> str:
        return next((step for step in reversed(self.path) if isinstance(step, str)), "")


def find_occurrences(value: Any, path: Path = ()) -> Iterator[Occurrence]:
    """Custom properties are the author's own data, and are not searched."""
    if len(path) > MAX_DEPTH:
        return
    if isinstance(value, list):
        for index, item in enumerate(value if value and isinstance(value[0], dict | list | str) else ()):
            yield from find_occurrences(item, (*path, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.startswith("$"):
                if key not in FOREIGN:
                    yield Occurrence(key, path)
            elif isinstance(item, dict | list) and (path or key != "properties"):
                yield from find_occurrences(item, (*path, key))


def supplied_note(packets: list[Any]) -> list[str]:
    """Names the packets whose coordinates were written out rather than computed."""
    supplied = [
        packet
        for packet in packets
        if isinstance(packet, dict) and "$each" not in packet and _has_coordinates(packet)
    ]
    names = listed([quote(packet.get("name") or packet.get("id", "")) for packet in supplied], MAX_NAMED)
    return [f"Supplied by the author, not computed: the coordinates of {names}."] if supplied else []


def _has_coordinates(packet: Packet) -> bool:
    graphics = [value for value in packet.values() if isinstance(value, dict)]
    values = [packet.get("position"), *(g.get("positions") or g.get("coordinates") for g in graphics)]
    holders = [holder for value in values for holder in (value if isinstance(value, list) else [value])]
    return any(isinstance(holder, dict) and not COORDINATES.isdisjoint(holder) for holder in holders)
