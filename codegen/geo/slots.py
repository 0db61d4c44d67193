"""Finds the computed values in a packet, and checks that each stands where its result fits."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from codegen.geo.errors import GeoError, listed, quote
from codegen.packets import Packet, Path, at, replaced

#: The fields that each form can fill, in the order in which forms are computed.
FIELDS = {
    "$place": ("position", "positions", "coordinates"),
    "$boundary": ("positions", "position", "coordinates"),
    "$route": ("position", "positions"),
    "$orbit": ("position",),
    "$groundTrack": ("positions", "position"),
    "$access": ("availability", "show"),
}
SPELLINGS = {form.lower(): form for form in FIELDS} | {"$places": "$place", "$outline": "$boundary"}
ROW_FORMS = {"$scale", "$column", "$where", "$sort", "$limit", "$track"}
#: JSON Schema's, which some tools leave in the files that they write.
FOREIGN = {"$schema", "$comment", "$id"}
#: CZML's own keys beside a computed value: those that are kept, and those that the computation decides.
KEPT = {"interval", "forwardExtrapolationType", "backwardExtrapolationType"}
DECIDED = {"interpolationAlgorithm", "interpolationDegree"}
COORDINATES = {
    "cartographicDegrees",
    "cartographicRadians",
    "cartesian",
    "cartesianVelocity",
    "wsen",
    "wsenDegrees",
}
MAX_DEPTH = 24
MAX_NAMED = 6


class Slot(NamedTuple):
    """Where a form stands: `path` leads to the object that holds its key."""

    form: str
    key: str
    path: Path

    @property
    def field(self) -> str:
        return next((step for step in reversed(self.path) if isinstance(step, str)), "")

    @property
    def is_item(self) -> bool:
        """Whether it is one of the places of a line."""
        return self.form == "$place" and self.path[1:-1] == ("positions",) and isinstance(self.path[-1], int)

    def problem(self) -> GeoError | None:
        if self.key in ROW_FORMS or self.key == "$each":
            return GeoError(f'{self.key} works only in a packet with "$each" at its top level.')
        if self.form not in FIELDS:
            return GeoError(
                f"There is no computed value {quote(self.key)}.", f"Use {', '.join(FIELDS)} or $each."
            )
        fields = FIELDS[self.form]
        graphic = self.field in ("positions", "coordinates", "show")
        if self.field not in fields or sum(isinstance(step, str) for step in self.path) != 1 + graphic:
            example = f'"{fields[0]}": {{"{self.form}": ...}}'
            example = f'"polygon": {{{example}}}' if self.form == "$boundary" else example
            return GeoError(
                f"{self.form} cannot stand here: it gives {' or '.join(fields)}.", f"Write {example}."
            )
        if self.field != "position" and len(self.path) != 1 + graphic + self.is_item:
            return GeoError(
                f"{self.form} cannot stand inside a list here.", f"Make it the whole {self.field}."
            )
        return None


@dataclass(slots=True)
class Draft:
    """A packet on its way to plain CZML."""

    packet: Packet
    #: The index of the written packet that it comes from.
    source: int
    slots: tuple[Slot, ...] = ()
    #: Its row in an upload, from 1.
    row: int | None = None

    def value(self, slot: Slot) -> Any:
        return at(self.packet, slot.path)[slot.key]

    def beside(self, slot: Slot) -> dict[str, Any]:
        """Options that were written next to the form rather than inside it."""
        holder = at(self.packet, slot.path)
        return {key: value for key, value in holder.items() if key != slot.key and key not in KEPT | DECIDED}

    def options(self, slot: Slot, name: str) -> Any:
        """The form's value with those options; a bare value goes under `name`."""
        value, beside = self.value(slot), self.beside(slot)
        return beside | (value if isinstance(value, dict) else {name: value}) if beside else value

    def filled(self, slot: Slot, result: Any) -> Packet:
        if isinstance(result, dict):
            result = result | {key: value for key, value in at(self.packet, slot.path).items() if key in KEPT}
        return replaced(self.packet, slot.path, result)

    def becomes(self, packet: Packet) -> "Draft":
        """The draft of a packet made from this one, with the slots that it has."""
        return Draft(packet, self.source, tuple(find_slots(packet)) if self.slots else (), self.row)


def find_slots(value: Any, path: Path = ()) -> Iterator[Slot]:
    """Custom properties are the author's own data, and are not searched."""
    if len(path) > MAX_DEPTH:
        return
    if isinstance(value, list):
        for index, item in enumerate(value if value and isinstance(value[0], dict | list | str) else ()):
            yield from find_slots(item, (*path, index))
    elif isinstance(value, dict):
        for key, item in value.items():
            if key.startswith("$"):
                if key not in FOREIGN:
                    yield Slot(SPELLINGS.get(key.lower()) or key, key, path)
            elif isinstance(item, dict | list) and (path or key != "properties"):
                yield from find_slots(item, (*path, key))


def nests_deeper(value: Any, depth: int = MAX_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(nests_deeper(item, depth - 1) for item in items)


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
