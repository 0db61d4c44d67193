"""Whether the clock plays what the document holds."""

import time
from collections import defaultdict
from math import inf
from typing import Any

from codegen.czml import rules
from codegen.czml.document import Document, Path
from codegen.czml.report import Report
from codegen.czml.structure import header_index
from codegen.czml.times import Span, Times
from codegen.czml.wording import duration, label, show

DAY = 86_400
# Cesium's intervals without a start begin in the year 0.
NO_START = -62e9
ADD_CLOCK = 'Give the document packet a "clock": {"interval": "START/STOP", "currentTime": "START", "multiplier": 60}.'
#: Units that get written for seconds, and their length.
UNITS = {"minutes": 60, "hours": 3600, "days": DAY, "milliseconds": 0.001}


def check_clock(document: Document, times: Times, report: Report) -> Span | None:
    """Returns the time that will be played, or None if a fault leaves that unknown."""
    header = header_index(document)
    intervals = [span for span in times.intervals if span.path[1] != "clock" and span.path[0] != header]
    misplaced = any("clock" in document.packets[i] for i in _examined(document) if i != header)
    if header is None or misplaced or report.cause((header, "clock")):
        return None
    clock = document.packets[header].get("clock")
    if isinstance(clock, dict):
        played = _written_clock((header, "clock"), clock, times, bool(intervals or times.sampled), report)
    else:
        played = _implied_clock((header, "clock"), intervals, times.sampled, report)
    if played:
        _check_intervals(intervals, played, report)
        _check_samples(times.sampled, intervals, played, report)
    return played


def _examined(document: Document) -> list[int]:
    return [indexes[0] for indexes in document.samples.values()]


def _written_clock(
    path: Path, clock: dict[str, Any], times: Times, timed: bool, report: Report
) -> Span | None:
    span = next((span for span in times.intervals if span.path == (*path, "interval")), None)
    given = clock.get("currentTime")
    current = times.seconds.get(given) if isinstance(given, str) else None
    problem: tuple[str, str, str] | None = None
    if span and current is not None and not span.start <= current <= span.stop:
        problem = (
            "currentTime",
            f"is {show(given)}, outside the clock's interval {span.text}",
            "Use its start.",
        )
    elif current is None and (not span or clock.get("range") == "UNBOUNDED"):
        problem = "currentTime", "is missing, so the clock starts in the year 0", ADD_CLOCK
    elif timed and span and span.start == span.stop:
        problem = "interval", f"is {span.text}, which has no length, so nothing moves", "Make it stop later."
    elif timed and clock.get("multiplier") == 0:
        problem = "multiplier", "is 0, so nothing moves", "Use the simulated seconds for each real second."
    elif (
        timed and clock.get("step") == "SYSTEM_CLOCK" and span and not span.start <= time.time() <= span.stop
    ):
        sentence = f"is SYSTEM_CLOCK, which jumps to the real time, outside {span.text}"
        problem = "step", sentence, "Use SYSTEM_CLOCK_MULTIPLIER."
    if problem:
        report.fault(rules.CLOCK, (*path, problem[0]), f"clock.{problem[0]} {problem[1]}.", problem[2])
    return span or (None if current is None else Span(path, current, inf, f"from {given}"))


def _implied_clock(path: Path, intervals: list[Span], sampled: list[Span], report: Report) -> Span | None:
    """Cesium makes a clock from the entities' availability; failing that, it stays at the present."""
    available = [span for span in intervals if span.path[1] == "availability" and span.start > NO_START]
    if available:
        first = min(available, key=lambda span: span.start)
        last = max(available, key=lambda span: span.stop)
        return Span(path, first.start, last.stop, f"{first.text.split('/')[0]}/{last.text.split('/')[1]}")
    today = Span(path, time.time(), time.time() + DAY, "today")
    timed = [*sampled, *intervals]
    if timed and all(_gap(span, today) for span in timed):
        message = f"There is no clock, so the globe stays at today and misses {label(timed[0].path)}: {timed[0].text}."
        report.fault(rules.CLOCK, path, message, ADD_CLOCK)
        return None
    return today


def _gap(span: Span, other: Span) -> float:
    return max(span.start - other.stop, other.start - span.stop, 0)


def _check_intervals(intervals: list[Span], played: Span, report: Report) -> None:
    properties = defaultdict(list)
    for span in intervals:
        properties[span.path[0], label(span.path)].append(span)
    for spans in properties.values():
        seen = any(min(span.stop, played.stop) > max(span.start, played.start) for span in spans)
        for span in spans:
            if seen and not _gap(span, played):
                continue
            where = "lasts no time" if span.start == span.stop else f"lies outside the clock, {played.text}"
            # A timetable may run on a little past the clock; a wrong day or year is far from it.
            slip = not seen or _gap(span, played) > max(played.stop - played.start, DAY / 2)
            message = f"{label(span.path)} is {span.text}, which {where}."
            (report.fault if slip else report.doubt)(
                rules.OFF_CLOCK, span.path, message, "Make the two overlap."
            )
            if not seen:
                break


def _check_samples(sampled: list[Span], intervals: list[Span], played: Span, report: Report) -> None:
    limits = defaultdict(list)
    for span in intervals:
        limits[span.path[:1] if span.path[1] == "availability" else span.path[:-1]].append(span)
    for span in sampled:
        if report.cause((span.path[0], "availability")) or report.cause(span.path[:-1]):
            continue
        window = played
        for spans in (limits.get(span.path[:1]), limits.get(span.path[:-1])):
            window = _narrowed(window, spans) if spans else window
        _check_series(span, window, played, report)
    moving = [span for span in sampled if span.path[1] == "position"]
    if moving and played.stop < inf and played.text != "today" and not report.cause(moving[0].path):
        _check_coverage(moving, [*sampled, *intervals], played, report)


def _narrowed(window: Span, spans: list[Span]) -> Span:
    start, stop = min(span.start for span in spans), max(span.stop for span in spans)
    if start <= window.start and stop >= window.stop:
        return window
    return Span(spans[0].path, max(start, window.start), min(stop, window.stop), spans[0].text)


def _check_series(span: Span, window: Span, played: Span, report: Report) -> None:
    name = label(span.path)
    if window.stop <= window.start:
        return
    held = min(span.stop + span.after, window.stop) > max(span.start - span.before, window.start)
    length, wanted = span.stop - span.start, window.stop - window.start
    if not length and not held:
        message = f"{name} has a single sample, so it has a value for only an instant."
        report.fault(
            rules.OFF_CLOCK, span.path, message, "Add samples, or drop the time and epoch for a constant."
        )
    elif not held or (length and _gap(span, window) > wanted):
        outside = played if _gap(span, played) else window
        what = "the clock" if outside is played else f"its {label(outside.path)}"
        message = f"The samples of {name} run from {span.text}, outside {what}, {outside.text}."
        hint = "Set epoch to the clock's start and count seconds from 0, or move the clock and availability."
        report.fault(rules.OFF_CLOCK, span.path, message, hint)
    elif "epoch" not in span.text:
        _check_strays(span, played, report)
    elif not span.after:
        for unit, size in UNITS.items():
            if abs(length * size / wanted - 1) < 0.2:
                message = (
                    f"The samples of {name} run from {span.text}, but it is shown for {duration(wanted)}."
                )
                report.fault(rules.UNITS, span.path, message, f"Sample times are seconds, not {unit}.")


def _check_strays(span: Span, played: Span, report: Report) -> None:
    """A first or last sample dated a day or a year wrong stretches its leg far past the clock."""
    times = span.samples
    if len(times) < 3:
        return
    for outer, inner, rest in (
        (times[0], times[1], times[-1] - times[1]),
        (times[-1], times[-2], times[-2] - times[0]),
    ):
        if played.start < inner < played.stop and abs(outer - inner) > max(
            10 * (played.stop - played.start), rest
        ):
            message = f"The samples of {label(span.path)} run from {span.text}, one far from the clock, {played.text}."
            report.fault(rules.OFF_CLOCK, span.path, message, "Check the date of each sample.")


def _check_coverage(moving: list[Span], timed: list[Span], played: Span, report: Report) -> None:
    """Things that move are gone once their samples end."""
    last = max(moving, key=lambda span: span.stop + span.after)
    share = (last.stop + last.after - played.start) / max(played.stop - played.start, 1)
    if share < 0.9:
        others = [span for span in timed if span.path[1] != "position" and span.path[0] != last.path[0]]
        idle = share < 0.25 and all(span.stop <= last.stop for span in others)
        (report.fault if idle else report.doubt)(
            rules.OFF_CLOCK,
            last.path,
            f"The samples of {label(last.path)} run from {last.text}, so nothing that moves is left for the "
            f"last {duration(played.stop - last.stop)} of the clock, {played.text}.",
            'Sample the whole interval, shorten the clock, or add "forwardExtrapolationType": "HOLD".',
        )
