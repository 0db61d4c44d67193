"""Expands a CZML document: first its rows, then each computed value in turn, and last the clock."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from codegen.geo import Expansion, registry
from codegen.geo.adapters.czml.drafts import Draft, is_list_item, misplacement
from codegen.geo.adapters.czml.each import Each
from codegen.geo.adapters.czml.search import Occurrence, find_occurrences
from codegen.geo.adapters.czml.writer import Writer
from codegen.geo.context import Context
from codegen.geo.errors import SKIPPED_ROWS, TOO_LARGE, GeoError
from codegen.geo.spec import MAX_DEPTH, nests_deeper
from codegen.geo.value import Value
from codegen.packets import Ids, Packet, at, replaced
from codegen.violations import pointer

if TYPE_CHECKING:
    from codegen.geo import Geo

#: The most warnings of one rule for one written packet. A file may have thousands of stale TLEs.
MAX_WARNINGS = 3


class TooLarge(Exception):
    """Ends the expansion; its violation is already recorded."""


class Expander:
    def __init__(self, geo: "Geo", packets: list[Any]) -> None:
        self._written = packets
        self._context = Context(geo, packets)
        self._timeline = self._context.timeline
        self._ids = Ids(str(p["id"]) for p in packets if isinstance(p, dict) and "id" in p)
        self._writer = Writer(self._context, self._ids)
        self._result = Expansion()
        #: The values that the document uses.
        self._values: set[Value | None] = set()
        self._drafts: list[Draft] = []
        #: For each written "$each", the rows that failed, and the path and cause of each.
        self._skipped: dict[int, dict[int, tuple[str, GeoError]]] = {}
        self._warned: Counter[tuple[str, str]] = Counter()

    def run(self) -> Expansion:
        try:
            for index, packet in enumerate(self._written):
                self._drafts += self._read(index, packet)
            self._compute_all()
        except TooLarge:
            return self._result
        self._report_skipped()
        result = self._result
        result.packets = [self._finished(draft) for draft in self._drafts]
        result.packets[:1] = map(self._timeline.completed, result.packets[:1])
        result.sources = [draft.source for draft in self._drafts]
        result.notes, result.used = self._context.notes(), self._context.used
        result.legends, result.tables = self._context.legends, list(self._context.tables.values())
        return result

    def _read(self, index: int, packet: Any) -> list[Draft]:
        occurrences = tuple(find_occurrences(packet)) if isinstance(packet, dict) else ()
        if occurrences and nests_deeper(packet):
            self._fail(
                GeoError(f"A packet with computed values may nest {MAX_DEPTH} levels."), pointer(index)
            )
            return []
        if occurrences and "$each" in packet:
            try:
                return self._rows(index, packet)
            except GeoError as error:
                self._fail(error, pointer(index, "$each"))
                return []
        return [Draft(packet, index, occurrences)] if self._are_well_placed(index, occurrences) else []

    def _are_well_placed(self, index: int, occurrences: tuple[Occurrence, ...]) -> bool:
        problems = [(found, problem) for found in occurrences if (problem := misplacement(found))]
        for found, problem in problems:
            self._fail(problem, pointer(index, *found.path, found.key))
        self._values.update(registry.form(each.key) for each in occurrences)
        return not problems

    def _rows(self, index: int, written: Packet) -> list[Draft]:
        each = Each(written, self._context)
        occurrences = tuple(
            found for found in find_occurrences(each.packet) if found.key not in ("$scale", "$column")
        )
        if not self._are_well_placed(index, occurrences):
            return []
        template, drafts = Draft(each.packet, index, occurrences), []
        for row, shapes, make in each.makers():
            template.row, template.shapes = row, shapes
            for packet in self._attempt(make, template, "$each"):
                wanted = packet.get("id")
                is_own = wanted and wanted != written.get("id")
                packet["id"] = self._ids.fresh(str(wanted) if is_own else f"{wanted or 'row'}-{row}")
                drafts.append(template.becomes(packet))
        if each.span:
            self._timeline.cover(*each.span)
        return drafts

    def _compute_all(self) -> None:
        faulty = set()
        for value in registry.FORMS.values():
            faults = len(self._result.violations)
            # A value that refers to a faulty one would only repeat its fault.
            if value in self._values and value.needs not in faulty:
                self._compute(value)
            if len(self._result.violations) > faults:
                faulty.add(value.name)

    def _compute(self, value: Value) -> None:
        def first_in(draft: Draft) -> Occurrence | None:
            return next((each for each in draft.occurrences if registry.form(each.key) is value), None)

        self._context.entities.see(draft.packet for draft in self._drafts)
        if value.plan:
            found = [(draft, each) for draft in self._drafts for each in draft.occurrences]
            if calls := [d.call(o, self._context) for d, o in found if registry.form(o.key) is value]:
                value.plan(calls)
        done, pending = [], self._drafts[::-1]
        while pending:
            draft = pending.pop()
            if not draft.occurrences or not (occurrence := first_in(draft)):
                done.append(draft)
                continue
            make = partial(self._made, value, draft, occurrence)
            packets = self._attempt(make, draft, *occurrence.path, occurrence.key)
            pending += [draft.becomes(packet) for packet in reversed(packets)]
        self._drafts = done

    def _made(self, value: Value, draft: Draft, occurrence: Occurrence) -> list[Packet]:
        if is_list_item(occurrence, value):
            occurrence = Occurrence(occurrence.key, occurrence.path[:-1])
            whole = {occurrence.key: at(draft.packet, occurrence.path)}
            draft = draft.becomes(replaced(draft.packet, occurrence.path, whole))
        result = value.evaluate(draft.call(occurrence, self._context))
        return self._writer.write(draft.packet, occurrence, result)

    def _attempt(self, make: Callable[[], list[Packet]], draft: Draft, *steps: str | int) -> list[Packet]:
        """A fault in one row skips that row; any other is a violation."""
        try:
            return make()
        except GeoError as error:
            path = pointer(draft.source, *steps)
            if draft.row is None or error.rule is TOO_LARGE:
                self._fail(error, path)
            else:
                self._skipped.setdefault(draft.source, {}).setdefault(draft.row, (path, error))
            return []
        finally:
            while self._context.cautions:
                self._warn(self._context.cautions.pop(0), pointer(draft.source, *steps))

    def _fail(self, error: GeoError, path: str) -> None:
        self._result.violations.append(error.at(path))
        if error.rule is TOO_LARGE:
            raise TooLarge

    def _warn(self, caution: GeoError, path: str) -> None:
        self._warned[caution.rule.id, path] += 1
        if self._warned[caution.rule.id, path] <= MAX_WARNINGS:
            self._result.warnings.append(caution.at(path))

    def _report_skipped(self) -> None:
        drawn = {draft.source for draft in self._drafts}
        for source, rows in self._skipped.items():
            causes = [(row, *rows[row]) for row in sorted(rows)[:MAX_WARNINGS]]
            _, path, error = causes[0]
            if source not in drawn:
                self._result.violations.append(error.at(path))
                continue
            listed = " ".join(f"Row {row}: {cause.message}" for row, _, cause in causes)
            message = f"Rows left out: {len(rows):,}. {listed}"
            self._result.warnings.append(SKIPPED_ROWS.violation(message, error.hint, path=path))

    def _finished(self, draft: Draft) -> Any:
        """Gives a computed packet with a path an availability, without which Cesium would not draw it."""
        packet = draft.packet
        if packet is self._written[draft.source] or "path" not in packet or not self._timeline.is_used:
            return packet
        return {"availability": self._timeline.interval()} | packet
