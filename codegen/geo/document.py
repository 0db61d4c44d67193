"""Expands a CZML document: rows first, then each form in turn, and last the clock."""

import json
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from codegen.geo import Expansion, ground
from codegen.geo.context import Context
from codegen.geo.each import Each
from codegen.geo.errors import SKIPPED_ROWS, TOO_LARGE, GeoError
from codegen.geo.sky import Sky
from codegen.geo.slots import MAX_DEPTH, Draft, Slot, find_slots, nests_deeper
from codegen.geo.timeline import Timeline
from codegen.packets import Ids, Packet
from codegen.violations import pointer

if TYPE_CHECKING:
    from codegen.geo import Geo

Compute = Callable[[Draft, Slot], list[Packet]]

#: Of one rule about one written packet: a file of satellites may have thousands that are stale.
MAX_WARNINGS = 3


class TooLarge(Exception):
    """Ends the expansion; its violation is already recorded."""


class Expander:
    def __init__(self, geo: "Geo", packets: list[Any]) -> None:
        self._written = packets
        self._context = Context(geo)
        self._timeline = Timeline(packets)
        self._ids = Ids(str(p["id"]) for p in packets if isinstance(p, dict) and "id" in p)
        self._result = Expansion()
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
        return result

    def _read(self, index: int, packet: Any) -> list[Draft]:
        slots = tuple(find_slots(packet)) if isinstance(packet, dict) else ()
        if slots and nests_deeper(packet):
            self._fail(
                GeoError(f"A packet with computed values may nest {MAX_DEPTH} levels."), pointer(index)
            )
            return []
        if slots and "$each" in packet:
            try:
                return self._rows(index, packet)
            except GeoError as error:
                self._fail(error, pointer(index, "$each"))
                return []
        return [Draft(packet, index, slots)] if self._are_well_placed(index, slots) else []

    def _are_well_placed(self, index: int, slots: tuple[Slot, ...]) -> bool:
        problems = [(slot, problem) for slot in slots if (problem := slot.problem())]
        for slot, problem in problems:
            self._fail(problem, pointer(index, *slot.path, slot.key))
        return not problems

    def _rows(self, index: int, written: Packet) -> list[Draft]:
        each = Each(written, self._context)
        slots = tuple(slot for slot in find_slots(each.packet) if slot.key not in ("$scale", "$column"))
        if not self._are_well_placed(index, slots):
            return []
        template, drafts = Draft(each.packet, index, slots), []
        for row, make in each.makers():
            template.row = row
            for packet in self._attempt(make, template, "$each"):
                wanted = packet.get("id")
                is_own = wanted and wanted != written.get("id")
                packet["id"] = self._ids.fresh(str(wanted) if is_own else f"{wanted or 'row'}-{row}")
                drafts.append(template.becomes(packet))
        if each.span:
            self._timeline.cover(*each.span)
        return drafts

    def _compute_all(self) -> None:
        context, sky = self._context, Sky(self._context, self._timeline, self._ids)
        self._compute("$place", partial(ground.place, context=context))
        self._compute("$boundary", partial(ground.boundary, context=context))
        self._compute("$route", partial(ground.route, context=context, timeline=self._timeline))
        faults = len(self._result.violations)
        sky.prepare(self._drafts)
        self._compute("$orbit", sky.orbit)
        # What refers to a faulty orbit would only repeat its fault.
        if len(self._result.violations) == faults:
            self._compute("$groundTrack", sky.ground_track)
            self._compute("$access", sky.access)

    def _compute(self, form: str, compute: Compute) -> None:
        done, pending = [], self._drafts[::-1]
        while pending:
            draft = pending.pop()
            slot = next((slot for slot in draft.slots if slot.form == form), None) if draft.slots else None
            if slot is None:
                done.append(draft)
                continue
            packets = self._attempt(partial(self._made, compute, draft, slot), draft, *slot.path, slot.key)
            pending += [draft.becomes(packet) for packet in reversed(packets)]
        self._drafts = done

    def _made(self, compute: Compute, draft: Draft, slot: Slot) -> list[Packet]:
        """The packets that take the draft's place, counted against the cap, each with an id of its own."""
        packets = compute(draft, slot)
        if extra := packets[1:]:
            size = len(json.dumps(draft.packet.get("description", ""), default=str))
            self._context.spend(packets=len(extra), characters=len(extra) * size)
        for packet in extra:
            if "id" in packet and packet["id"] == draft.packet.get("id"):
                packet["id"] = self._ids.fresh(str(packet["id"]))
        return packets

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
        """Cesium draws a path only for an entity that has an availability."""
        packet = draft.packet
        if packet is self._written[draft.source] or "path" not in packet or not self._timeline.is_used:
            return packet
        return {"availability": self._timeline.interval()} | packet
