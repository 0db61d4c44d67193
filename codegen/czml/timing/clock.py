"""Which stretch of time the globe will play for a document."""

import time
from dataclasses import replace
from math import inf
from typing import Any

from codegen.constants import DAY
from codegen.czml import rules
from codegen.czml.checks.structure import header_index
from codegen.czml.document import Document, Path
from codegen.czml.report import Report
from codegen.czml.timing.overlap import check_coverage, check_overlap
from codegen.czml.timing.spans import Span, Times
from codegen.czml.wording import label, show

# Cesium starts an interval that has no start in the year 0, which is before this.
NO_START = -62e9
#: The most real seconds that a clock with no interval may run before the first thing happens.
LONGEST_WAIT = 3600
START = "Use the interval's start, or its stop with a negative multiplier."
ADD_CLOCK = 'Give the document packet a "clock": {"interval": "START/STOP", "currentTime": "START"}.'


def check_clock(document: Document, times: Times, report: Report) -> Span | None:
    """Returns the time that will be played, or None if a fault leaves that unknown."""
    header = header_index(document)
    firsts = (sample[0] for sample in document.samples.values())
    misplaced = any("clock" in document.packets[index] for index in firsts if index != header)
    if header is None or misplaced or report.cause((header, "clock")):
        return None
    intervals = [span for span in times.intervals if span.path[0] != header]
    clock = document.packets[header].get("clock")
    if isinstance(clock, dict):
        played = _written_clock((header, "clock"), clock, times, report)
    else:
        played = _implied_clock((header, "clock"), intervals, times.sampled, report)
    if played:
        check_overlap(intervals, times.sampled, played, report)
    if played and clock and played.stop < inf:
        check_coverage(intervals, times.sampled, played, report)
    return played


def _written_clock(path: Path, clock: dict[str, Any], times: Times, report: Report) -> Span | None:
    def refuse(key: str, sentence: str, hint: str) -> None:
        report.fault(rules.CLOCK, (*path, key), f"clock.{key} {sentence}.", hint)

    span = next((span for span in times.intervals if span.path == (*path, "interval")), None)
    animated = any(other is not span for other in (*times.intervals, *times.sampled))
    given = clock.get("currentTime")
    current = times.seconds.get(given) if isinstance(given, str) else None
    if span and current is not None and not span.holds(current):
        refuse("currentTime", f"is {show(given)}, outside the clock's interval {span.text}", START)
    elif current is None and (not span or clock.get("range") == "UNBOUNDED"):
        refuse("currentTime", "is missing, so the clock starts in the year 0", ADD_CLOCK)
    elif animated and span and not span.length:
        refuse("interval", f"is {span.text}, which has no length, so nothing moves", "Make it stop later.")
        return None
    elif animated and clock.get("multiplier") == 0:
        refuse("multiplier", "is 0, so nothing moves", "Give the simulated seconds for each real second.")
    elif not span and current is not None and _is_long_wait(clock, current, times):
        refuse("currentTime", f"is {show(given)}, long before anything happens", ADD_CLOCK)
    elif animated and span and clock.get("step") == "SYSTEM_CLOCK" and not span.holds(time.time()):
        sentence = f"is SYSTEM_CLOCK, which jumps to the real time, outside {span.text}"
        refuse("step", sentence, "Use SYSTEM_CLOCK_MULTIPLIER.")
    elif animated and span and current == _dead_end(clock, span):
        refuse(
            "currentTime", f"is {show(given)}, where this multiplier and range leave the clock stuck", START
        )
    if span and clock.get("range") == "CLAMPED":
        # A clamped clock comes to rest on its last instant, so whatever begins at that instant is seen.
        return replace(span, after=inf)
    return span or (None if current is None else Span(path, current, inf, f"from {given}"))


def _is_long_wait(clock: dict[str, Any], current: float, times: Times) -> bool:
    multiplier = clock.get("multiplier")
    speed = abs(multiplier) if isinstance(multiplier, int | float) else 1
    starts = [span.start for span in (*times.intervals, *times.sampled)]
    return bool(starts) and min(starts) - current > speed * LONGEST_WAIT


def _dead_end(clock: dict[str, Any], span: Span) -> float:
    """The end of its interval that the clock cannot run on from; infinity if there is none."""
    if clock.get("range") == "UNBOUNDED":
        return inf
    multiplier = clock.get("multiplier")
    if isinstance(multiplier, int | float) and multiplier < 0:
        return span.start
    return span.stop if clock.get("range") == "CLAMPED" else inf


def _implied_clock(path: Path, intervals: list[Span], sampled: list[Span], report: Report) -> Span | None:
    """The clock that Cesium makes from the entities' availability. With none, it stays at the present."""
    available = [span for span in intervals if span.path[1] == "availability" and span.start > NO_START]
    if available:
        first = min(available, key=lambda span: span.start)
        last = max(available, key=lambda span: span.stop)
        return Span(path, first.start, last.stop, f"{first.text.split('/')[0]}/{last.text.split('/')[1]}")
    today = Span(path, time.time(), time.time() + DAY, "today")
    timed = [*sampled, *intervals]
    if timed and all(span.gap(today) for span in timed):
        missed = f"{label(timed[0].path)}: {timed[0].text}"
        message = f"There is no clock, so the globe stays at today and misses {missed}."
        report.fault(rules.CLOCK, path, message, ADD_CLOCK)
        return None
    return today
