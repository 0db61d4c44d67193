"""Computed values: the author names a place, an orbit, a route or a file, and Python gives the numbers."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from codegen.data.element_sets import satellites_in
from codegen.geo.errors import GeoError
from codegen.geo.places.place import Place, Site
from codegen.geo.results import Legend, Table
from codegen.inputs import Used
from codegen.violations import Violation

if TYPE_CHECKING:
    from codegen.data import Dataset

__all__ = ["Answer", "Expansion", "Geo", "GeoError", "Place", "Site", "satellites_in"]


@dataclass
class Expansion:
    packets: list[Any] = field(default_factory=list)
    #: For each packet, the index of the written packet that it came from.
    sources: list[int] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    warnings: list[Violation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    legends: list[Legend] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    used: Used = field(default_factory=Used)


class Answer(NamedTuple):
    """The result of a script's call to `geo`."""

    #: JSON, because text leaves a worker far faster than objects do.
    text: str
    notes: list[str]
    used: Used


class Geo:
    """One request's view of the world: the team's sites, the user's files, and the words that they pasted."""

    def __init__(
        self,
        *,
        sites: Sequence[Site] = (),
        files: "Mapping[str, Dataset] | None" = None,
        pasted: str = "",
        earlier: str = "",
        now: datetime | None = None,
    ) -> None:
        self.sites = sites
        self.files = {} if files is None else files
        self.pasted = pasted
        #: More pasted text. Its satellites are part of "pasted" only if `pasted` itself has none.
        self.earlier = earlier
        self.now = (now or datetime.now(UTC)).astimezone(UTC)

    def expand(self, packets: list[Any]) -> Expansion:
        """Plain CZML for a document with computed values. It never raises, nor changes `packets`."""
        from codegen.geo.adapters.czml.search import find_occurrences, supplied_note

        if any(isinstance(packet, dict) and any(find_occurrences(packet)) for packet in packets):
            from codegen.geo.adapters.czml.expander import Expander

            expansion = Expander(self, packets).run()
        else:
            expansion = Expansion(list(packets), list(range(len(packets))))
        expansion.notes += supplied_note(packets)
        return expansion

    def answer(self, function: str, args: list[Any]) -> Any:
        """The JSON result of a script's call to `geo`."""
        return json.loads(self.answer_text(function, args).text)

    def answer_text(self, function: str, args: list[Any]) -> Answer:
        from codegen.geo.adapters.script import answer

        return answer(self, function, args)

    def locate(self, name: str) -> Place:
        from codegen.geo.places.finder import Places

        return Places(self.sites).locate(name)

    def search(self, text: str, limit: int = 8) -> list[Place]:
        """Places for a search box: exact matches first, then names that start with `text`."""
        from codegen.geo.places.finder import Places

        return Places(self.sites).search(text, limit)

    def briefing(self) -> str:
        """What the model must know to use the satellites and team sites in the user's words."""
        from codegen.geo.briefing import briefing

        return briefing(self.pasted, self.earlier, self.sites)
