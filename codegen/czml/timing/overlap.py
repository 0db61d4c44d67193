"""Whether availability, intervals and samples fall within the time that is played."""

from collections import defaultdict

from codegen.constants import DAY
from codegen.czml import rules
from codegen.czml.report import Report
from codegen.czml.timing.spans import Span
from codegen.czml.wording import duration, label

#: The units that authors use by mistake for sample times, each with its length in seconds.
UNITS = {"minutes": 60, "hours": 3600, "days": DAY, "milliseconds": 0.001}


def check_overlap(intervals: list[Span], sampled: list[Span], played: Span, report: Report) -> None:
    properties, limits = defaultdict(list), defaultdict(list)
    for span in intervals:
        properties[span.path[0], label(span.path)].append(span)
        limits[span.path[:1] if span.path[1] == "availability" else span.path[:-1]].append(span)
    for spans in properties.values():
        _check_intervals(spans, played, report)
    for span in sampled:
        window = _narrowed(_narrowed(played, limits[span.path[:1]]), limits[span.path[:-1]])
        faulty = report.cause((span.path[0], "availability")) or report.cause(span.path[:-1])
        if window.length > 0 and not faulty:
            _check_samples(span, window, played, report)


def check_coverage(intervals: list[Span], sampled: list[Span], played: Span, report: Report) -> None:
    """Reports a clock that runs on after all positions' samples have ended, when nothing is left to see."""
    moving = [span for span in sampled if span.path[1] == "position"]
    if not moving or any(report.cause(span.path[:1]) for span in moving):
        return
    last = max(moving, key=lambda span: span.stop + span.after)
    share = (last.stop + last.after - played.start) / max(played.length, 1)
    if share > 0.9:
        return
    own = [span for span in intervals if span.path[:2] == (last.path[0], "availability")]
    meant = bool(own) and all(span.stop <= last.stop for span in own)
    others = [span for span in (*intervals, *sampled) if span.path[0] != last.path[0]]
    idle = share < 0.25 and not meant and all(span.stop <= last.stop for span in others)
    (report.fault if idle else report.doubt)(
        rules.OFF_CLOCK,
        last.path,
        f"{_runs(last)}, so nothing moves in the last {duration(played.stop - last.stop)} of {played.text}.",
        'Sample the whole interval, shorten the clock, or add "forwardExtrapolationType": "HOLD".',
    )


def _runs(span: Span) -> str:
    return f"The samples of {label(span.path)} run from {span.text}"


def _check_intervals(spans: list[Span], played: Span, report: Report) -> None:
    """The intervals of one property."""
    seen = any(span.overlaps(played) or (played.after and span.holds(played.stop)) for span in spans)
    for span in [span for span in spans if span.gap(played)] if seen else spans[:1]:
        where = f"lies outside the clock, {played.text}" if span.length else "lasts no time"
        # A timetable may run on a little past the clock; a wrong day or year is far from it.
        add = report.doubt if seen and span.gap(played) < max(played.length, DAY / 2) else report.fault
        message = f"{label(span.path)} is {span.text}, which {where}."
        add(rules.OFF_CLOCK, span.path, message, "Make the two overlap.")


def _narrowed(window: Span, spans: list[Span]) -> Span:
    start = max(window.start, min((span.start for span in spans), default=window.start))
    stop = min(window.stop, max((span.stop for span in spans), default=window.stop))
    return window if stop - start == window.length else Span(spans[0].path, start, stop, spans[0].text)


def _check_samples(span: Span, window: Span, played: Span, report: Report) -> None:
    """`window` is the part of the clock in which the property is in force."""
    if not span.length and not span.overlaps(window):
        message = f"{label(span.path)} has a single sample, so it has a value for only an instant."
        hint = "Add samples, or drop the time and the epoch for a constant."
        report.fault(rules.OFF_CLOCK, span.path, message, hint)
    elif not span.overlaps(window) or (span.length and span.gap(window) > window.length):
        outside = played if span.gap(played) else window
        what = "the clock" if outside is played else f"its {label(outside.path)}"
        hint = "Set epoch to the clock's start and count seconds from 0, or move the clock and availability."
        report.fault(rules.OFF_CLOCK, span.path, f"{_runs(span)}, outside {what}, {outside.text}.", hint)
    elif span.path[1] == "position" and _barely_meets(span, window):
        message = f"{_runs(span)}, which has little in common with {window.text}."
        report.fault(rules.OFF_CLOCK, span.path, message, "Check the epoch, the times and their zones.")
    elif span.path[1] == "position" and span.dated:
        _check_strays(span, played, report)
    elif not span.dated and not span.after and (span.path[1] == "position" or span.samples[2:]):
        for unit in (unit for unit, size in UNITS.items() if 0.8 < span.length * size / window.length < 1.2):
            message = f"{_runs(span)}, but it is shown for {duration(window.length)}."
            report.fault(rules.UNITS, span.path, message, f"Sample times are seconds, not {unit}.")


def _barely_meets(span: Span, window: Span) -> bool:
    """Whether most of the track is never played, and most of the time played has no track."""
    shared = min(span.stop + span.after, window.stop) - max(span.start - span.before, window.start)
    return shared < min(span.length, window.length) / 4


def _check_strays(span: Span, played: Span, report: Report) -> None:
    """Reports a first or last sample so far from the clock that its day or year must be wrong."""
    for end, neighbour in (span.samples[:2], span.samples[:-3:-1]) if span.samples[2:] else ():
        if played.start < neighbour < played.stop and abs(end - neighbour) > 10 * played.length:
            message = f"{_runs(span)}, and one is far from the clock, {played.text}."
            report.fault(rules.OFF_CLOCK, span.path, message, "Check the date of each sample.")
