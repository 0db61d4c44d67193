"""Computed values: the author names a place, an orbit, a route or a file, and Python gives the numbers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from codegen.geo.errors import RULES, GeoError
from codegen.geo.place import Place, Site
from codegen.geo.slots import find_slots, supplied_note
from codegen.violations import Violation

if TYPE_CHECKING:
    from codegen.data import Dataset

__all__ = ["RULES", "Expansion", "Geo", "GeoError", "Place", "Site"]


@dataclass
class Expansion:
    packets: list[Any] = field(default_factory=list)
    #: For each packet, the index of the written packet that it came from.
    sources: list[int] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    warnings: list[Violation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Geo:
    """One request's view of the world: the team's sites, the user's files, and the words that they pasted."""

    def __init__(
        self,
        *,
        sites: Sequence[Site] = (),
        files: "Mapping[str, Dataset] | None" = None,
        pasted: str = "",
        now: datetime | None = None,
    ) -> None:
        self.sites = sites
        self.files = {} if files is None else files
        self.pasted = pasted
        self.now = (now or datetime.now(UTC)).astimezone(UTC)

    def expand(self, packets: list[Any]) -> Expansion:
        """Plain CZML for a document with computed values. It never raises, nor changes `packets`."""
        if any(isinstance(packet, dict) and any(find_slots(packet)) for packet in packets):
            from codegen.geo.document import Expander

            expansion = Expander(self, packets).run()
        else:
            expansion = Expansion(list(packets), list(range(len(packets))))
        expansion.notes += supplied_note(packets)
        return expansion

    def answer(self, function: str, args: list[Any]) -> Any:
        """The JSON result of a script's call to `geo`."""
        from codegen.geo.answers import answer

        return answer(self, function, args)

    def answer_text(self, function: str, args: list[Any]) -> tuple[str, list[str]]:
        """`answer` as JSON text, which leaves a worker far faster than its objects would, and its notes."""
        from codegen.geo.answers import notes_in

        value = self.answer(function, args)
        return json.dumps(value), [] if function == "data" else notes_in(value)

    def locate(self, name: str) -> Place:
        from codegen.geo.places import Places

        return Places(self.sites).locate(name)

    def search(self, text: str, limit: int = 8) -> list[Place]:
        """Places for a search box: exact matches first, then names that start with `text`."""
        from codegen.geo.places import Places

        return Places(self.sites).search(text, limit)

    def briefing(self) -> str:
        """What the model must know to use the satellites and team sites in the user's words."""
        from codegen.geo.briefing import briefing

        return briefing(self.pasted, self.sites)
