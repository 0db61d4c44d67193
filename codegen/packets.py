"""Small operations on CZML packets. None changes its argument, since packets share their parts."""

from collections.abc import Iterable
from typing import Any

Packet = dict[str, Any]
Path = tuple[str | int, ...]

#: The graphics that stand at a packet's position.
POSITIONED = frozenset({"point", "billboard", "model", "label", "ellipse", "ellipsoid", "cylinder", "box"})
#: The keys that all the packets of a thing with several parts share.
SHARED = ("id", "name", "description", "availability", "parent", "properties")


def only(packet: Packet, *keys: str) -> Packet:
    """The packet with only these keys and the shared ones."""
    return {key: packet[key] for key in (*SHARED, *keys) if key in packet}


def at(value: Any, path: Path) -> Any:
    for step in path:
        value = value[step]
    return value


def replaced(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = replaced(value[path[0]], path[1:], new) if len(path) > 1 else new
    return copy


def with_rings(packet: Packet, graphics: Iterable[str], rings: list[list[float]]) -> Packet:
    """A packet with these graphics alone, on a line, or on an outer ring and its holes."""
    geometry = {"positions": {"cartographicDegrees": rings[0]}}
    holes = {"holes": {"cartographicDegrees": rings[1:]}} if rings[1:] else {}
    return only(packet) | {name: packet[name] | geometry | holes for name in graphics}


def with_property(packet: Packet, name: str, value: Any) -> Packet:
    properties = packet.get("properties", {})
    return packet | {"properties": properties | {name: value}} if isinstance(properties, dict) else packet


def reference(packet_id: str, name: str = "position") -> str:
    escaped = packet_id.replace("\\", "\\\\").replace("#", "\\#").replace(".", "\\.")
    return f"{escaped}#{name}"


def repointed(value: Any, old: str, new: str) -> Any:
    """A copy in which references to the packet `old` lead to the packet `new`."""
    if isinstance(value, dict):
        return {key: repointed(item, old, new) for key, item in value.items()}
    if isinstance(value, list):
        return [repointed(item, old, new) for item in value]
    for prefix in (reference(old, ""), f"{old}#"):
        if isinstance(value, str) and value.startswith(prefix):
            return reference(new, value.removeprefix(prefix))
    return value


class Ids:
    """Hands out ids that no other packet has: Cesium would merge two packets with one id."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(taken)
        self._last: dict[str, int] = {}

    def fresh(self, wanted: str) -> str:
        found = wanted
        while found in self._taken:
            self._last[wanted] = self._last.get(wanted, 1) + 1
            found = f"{wanted}-{self._last[wanted]}"
        self._taken.add(found)
        return found
