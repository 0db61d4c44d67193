"""A document's other packets, as a computed value sees them when it names one by its id."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from codegen.geo import earth
from codegen.geo.errors import GeoError, quote
from codegen.geo.spec import is_number
from codegen.packets import Packet


class Member(NamedTuple):
    """One of the things that a written packet stands for, such as a satellite of a constellation."""

    #: The id of its own packet.
    id: str
    name: str
    subject: Any


class Entities:
    def __init__(self) -> None:
        #: By the id that was written.
        self.members: dict[str, list[Member]] = {}
        #: The packets that have a position, by id.
        self.placed: dict[str, Packet] = {}

    def see(self, packets: Iterable[Any]) -> None:
        self.placed = {str(p.get("id")): p for p in packets if isinstance(p, dict) and "position" in p}

    def members_of(self, name: Any, asker: str, key: str) -> tuple[str, dict[int, Member]]:
        """The id that `name` means to the packet `asker`, and that packet's members by index.

        With no name it means the asker itself, or else the only packet with members. `key` is the computed
        value that makes members, for the error's message.
        """
        if name is None or name is True:
            name = asker if asker in self.members or len(self.members) != 1 else next(iter(self.members))
        if not isinstance(name, str) or name not in self.members:
            known = ", ".join(map(quote, list(self.members)[:10]))
            hint = (
                f"Those with one are {known}." if known else f"Give a packet an {key}, and name its id here."
            )
            raise GeoError(f"{quote(name)} is not the id of a packet with an {key}.", hint)
        members = dict(enumerate(self.members[name]))
        # A member of a constellation that names the constellation means itself.
        return name, {index: each for index, each in members.items() if each.id == asker} or members


def fixed_position(packet: Packet) -> list[float] | None:
    """The geodetic point at which a packet stands, or None if it has no constant position."""
    position = packet["position"] if isinstance(packet.get("position"), dict) else {}
    where = position.get("cartographicDegrees", position.get("cartesian"))
    if not isinstance(where, list) or len(where) != 3 or not all(map(is_number, where)):
        return None
    if "cartographicDegrees" in position:
        return where
    return earth.geodetic(np.array(where, dtype=float).clip(-1e9, 1e9)).tolist()
