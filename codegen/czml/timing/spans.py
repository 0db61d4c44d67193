"""Reads every time in a document, with Cesium's own parser, into spans of seconds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from math import inf
from typing import Any

from codegen.czml import rules
from codegen.czml.document import Path, spread
from codegen.czml.loading import cesium
from codegen.czml.report import Report
from codegen.czml.vocabulary.packet import PACKET
from codegen.czml.walk import Contents, Entry, sampled_key
from codegen.czml.wording import label, show

# This many samples are enough to place a long track in time. Cesium reads all of them when it loads.
MAX_SAMPLES_READ = 100
ZONELESS = re.compile(r"T[\d:.,]+(/|$)")
TIME_HINT = 'Write it like "2025-06-01T12:00:00Z": year, month, day, a T, and the zone.'
INTERVAL_HINT = 'Write two times, "2025-06-01T12:00:00Z/2025-06-01T13:00:00Z". Cesium reads no durations.'


@dataclass(frozen=True)
class Span:
    """An interval, or the time that a property's samples cover."""

    path: Path
    start: float
    stop: float
    #: As it was written, for messages.
    text: str
    samples: list[float] = field(default_factory=list)
    #: How long the value outlasts its samples, before and after.
    before: float = 0
    after: float = 0
    #: Whether the samples give dates, not seconds after an epoch.
    dated: bool = False

    @property
    def length(self) -> float:
        return self.stop - self.start

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.stop

    def gap(self, other: "Span") -> float:
        return max(self.start - other.stop, other.start - self.stop, 0)

    def overlaps(self, other: "Span") -> bool:
        """Whether it has a value for more than an instant of the other."""
        return min(self.stop + self.after, other.stop) > max(self.start - self.before, other.start)


@dataclass
class Times:
    intervals: list[Span] = field(default_factory=list)
    sampled: list[Span] = field(default_factory=list)
    #: Each string that Cesium could read, as seconds.
    seconds: dict[str, float] = field(default_factory=dict)


def read_times(contents: Contents, report: Report) -> Times:
    intervals = list(_intervals(contents))
    series = [(entry, key) for entry in contents.values if (key := sampled_key(entry.kind, entry.data))]
    instants = [*_instants(contents), *(item for entry, key in series for item in _sample_times(entry, key))]
    texts = {text for _, text in instants} | {part for _, text in intervals for part in text.split("/")[:2]}
    times = Times(seconds=cesium.parse_times(sorted(texts)))
    for path, text in instants:
        if text not in times.seconds and not report.excuses(path):
            message = f"{label(path)} has the time {show(text)}, which is not valid ISO 8601."
            report.fault(rules.TIME, path, message, TIME_HINT)
    for path, text in intervals:
        _read_interval(path, text, times, report)
    for entry, key in series:
        if not report.cause(entry.path):
            _read_samples(entry, key, times, report)
    for path, text in (*intervals, *instants):
        if ZONELESS.search(text):
            message = f"The time {show(text)} has no zone, so each viewer reads it in their own."
            report.doubt(rules.ZONE, path, message, "End every time with Z or an offset.")
            break
    return times


def _intervals(contents: Contents) -> Iterator[tuple[Path, str]]:
    for path, kind, data in (*contents.groups, *contents.values):
        if kind is PACKET:
            given = data.get("availability")
            if isinstance(given, list):
                yield from (
                    ((*path, "availability", n), t) for n, t in enumerate(given) if isinstance(t, str)
                )
            elif isinstance(given, str):
                yield (*path, "availability"), given
        elif type(data) is dict and getattr(kind, "timed", True) and isinstance(data.get("interval"), str):
            yield (*path, "interval"), data["interval"]


def _instants(contents: Contents) -> Iterator[tuple[Path, str]]:
    for path, _, data in contents.groups:
        if path[1:] == ("clock",) and isinstance(data.get("currentTime"), str):
            yield (*path, "currentTime"), data["currentTime"]


def _samples(entry: Entry, key: str) -> list[list[Any]]:
    items, stride = entry.data[key], len(entry.kind.carriers[key]) + 1
    return [items[start : start + stride] for start in spread(range(0, len(items), stride), MAX_SAMPLES_READ)]


def _sample_times(entry: Entry, key: str) -> Iterator[tuple[Path, str]]:
    if isinstance(entry.data.get("epoch"), str):
        yield (*entry.path, "epoch"), entry.data["epoch"]
    times = entry.data[key][:: len(entry.kind.carriers[key]) + 1]
    yield from (((*entry.path, key), time) for time in spread(times, MAX_SAMPLES_READ) if type(time) is str)


def _read_interval(path: Path, text: str, times: Times, report: Report) -> None:
    ends = text.split("/")
    if len(ends) != 2 or not all(end in times.seconds for end in ends):
        # Two times listed in place of one interval are a single mistake.
        path = path[:-1] if len(ends) == 1 and isinstance(path[-1], int) else path
        message = f"{label(path)} is {show(text)}, which is not a valid ISO 8601 interval."
        report.fault(rules.TIME, path, message, INTERVAL_HINT)
        return
    start, stop = (times.seconds[end] for end in ends)
    if stop < start:
        message = f"{label(path)} is {show(text)}, which stops before it starts."
        report.fault(
            rules.ORDER, path, message, "Put the earlier time first; past midnight, the date changes."
        )
    else:
        times.intervals.append(Span(path, start, stop, text))


def _read_samples(entry: Entry, key: str, times: Times, report: Report) -> None:
    path, samples, epoch = (*entry.path, key), _samples(entry, key), entry.data.get("epoch")
    origin = times.seconds.get(epoch) if isinstance(epoch, str) else None
    if origin is None and any(type(time) is not str for time, *_ in samples):
        return
    moments = [times.seconds[time] if type(time) is str else origin + time for time, *_ in samples]
    for (earlier, first), (later, second) in pairwise(zip(moments, samples, strict=True)):
        if later < earlier:
            message = f"The sample times of {label(path)} go back from {show(first[0])} to {show(second[0])}."
            report.fault(rules.ORDER, path, message, "List samples in order of time.")
            return
        if later == earlier and first[1:] != second[1:]:
            message = (
                f"{label(path)} has two samples at the time {show(first[0])}; Cesium keeps only the last."
            )
            report.fault(
                rules.ORDER, path, message, "Give each its own time, or use intervals for a sudden change."
            )
            return
    text = f"{show(samples[0][0])} to {show(samples[-1][0])}"
    dated = type(samples[0][0]) is str
    if not dated:
        text += f" seconds after the epoch {epoch}"
    before, after = (_extrapolation(entry.data, way) for way in ("backward", "forward"))
    times.sampled.append(Span(path, moments[0], moments[-1], text, moments, before, after, dated))


def _extrapolation(data: dict[str, Any], way: str) -> float:
    if data.get(f"{way}ExtrapolationType", "NONE") == "NONE":
        return 0
    limit = data.get(f"{way}ExtrapolationDuration")
    return limit if limit and isinstance(limit, int | float) else inf
