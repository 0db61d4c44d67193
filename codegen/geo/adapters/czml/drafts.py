"""A packet on its way to plain CZML, and the calls that its computed values make."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from codegen.geo import registry
from codegen.geo.adapters.czml.search import Occurrence, find_occurrences
from codegen.geo.context import Context
from codegen.geo.entities import fixed_position
from codegen.geo.errors import GeoError, quote
from codegen.geo.results import Shape
from codegen.geo.shapes import label_point
from codegen.geo.value import Call, Value, Wanted
from codegen.packets import Packet, at, replaced

#: The fields that a computed value can fill, and the part of a feature that each takes.
WANTED = {
    "position": Wanted.POSITION,
    "positions": Wanted.LINES,
    "coordinates": Wanted.BOX,
    "availability": Wanted.INTERVALS,
    "show": Wanted.INTERVALS,
}
#: The fields that belong to a graphic. The others belong to the packet.
GRAPHIC_FIELDS = ("positions", "coordinates", "show")
ROW_KEYS = {"$each", "$scale", "$column", "$where", "$sort", "$limit", "$track"}
#: CZML's own keys beside a computed value: those that are kept, and those that the computation decides.
KEPT = {"interval", "forwardExtrapolationType", "backwardExtrapolationType"}
DECIDED = {"interpolationAlgorithm", "interpolationDegree"}


@dataclass(slots=True)
class Draft:
    packet: Packet
    #: The index of the written packet that it comes from.
    source: int
    occurrences: tuple[Occurrence, ...] = ()
    #: The number, from 1, and the geometry of the dataset's row that it was made for.
    row: int | None = None
    shapes: Sequence[Shape] = ()

    def becomes(self, packet: Packet) -> "Draft":
        """The draft of a packet made from this one, with the computed values that it still has."""
        occurrences = tuple(find_occurrences(packet)) if self.occurrences else ()
        return Draft(packet, self.source, occurrences, self.row, self.shapes)

    def call(self, occurrence: Occurrence, context: Context) -> Call:
        holder = at(self.packet, occurrence.path)
        given = holder[occurrence.key]
        ignored = {occurrence.key, *KEPT, *DECIDED, *(given if isinstance(given, dict) else ())}
        return Call(
            context,
            given,
            {key: value for key, value in holder.items() if key not in ignored},
            Wanted.AREAS if occurrence.path == ("polygon", "positions") else WANTED[occurrence.field],
            packet_id=str(self.packet.get("id") or ""),
            packet_name=str(self.packet.get("name", "")),
            is_row=self.row is not None,
            own_position=self._position,
        )

    def _position(self) -> list[float] | None:
        has_own = "position" in self.packet or not self.shapes
        return fixed_position(self.packet) if has_own else label_point(self.shapes)


def filled(packet: Packet, occurrence: Occurrence, content: Any) -> Packet:
    """The packet with `content` in place of a computed value."""
    if isinstance(content, dict):
        content = content | {key: value for key, value in at(packet, occurrence.path).items() if key in KEPT}
    return replaced(packet, occurrence.path, content)


def is_list_item(occurrence: Occurrence, value: Value) -> bool:
    """Whether it is one of the positions of a line, as in [{"$place": "Oslo"}, {"$place": "Rome"}]."""
    path = occurrence.path
    return value.takes_list and path[1:-1] == ("positions",) and isinstance(path[-1], int)


def misplacement(occurrence: Occurrence) -> GeoError | None:
    """Why this key cannot stand where it does, if it cannot."""
    key, path, field = occurrence.key, occurrence.path, occurrence.field
    if key in ROW_KEYS:
        return GeoError(f'{key} works only in a packet with "$each" at its top level.')
    if not (value := registry.form(key)):
        return GeoError(
            f"There is no computed value {quote(key)}.", f"Use {', '.join(registry.FORMS)} or $each."
        )
    depth = 2 if field in GRAPHIC_FIELDS else 1
    if field not in value.fields or sum(isinstance(step, str) for step in path) != depth:
        example = f'"{value.fields[0]}": {{"{value.key}": ...}}'
        hint = f"Write {example}{' inside the graphic' if value.fields[0] in GRAPHIC_FIELDS else ''}."
        return GeoError(f"{value.key} cannot stand here: it gives {' or '.join(value.fields)}.", hint)
    if field != "position" and len(path) != depth + is_list_item(occurrence, value):
        return GeoError(f"{value.key} cannot stand inside a list here.", f"Make it the whole {field}.")
    return None
