"""Has Cesium load the document and evaluate it across the clock, and judges what it reports."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from math import inf
from typing import Any

from codegen.czml import rules
from codegen.czml.checks.references import Reference, check_followed, check_written, targets_of
from codegen.czml.checks.structure import header_index
from codegen.czml.document import Document, Path, spread
from codegen.czml.loading import cesium
from codegen.czml.loading.drawing import judge_entity
from codegen.czml.report import Report
from codegen.czml.timing.spans import Span, Times
from codegen.czml.vocabulary.packet import GRAPHICS
from codegen.czml.wording import label, show

MOMENTS_PER_ENTITY = 24
LEGS_PER_TRACK = 12


def evaluate(
    document: Document,
    examined: Sequence[int],
    references: list[Reference],
    times: Times,
    played: Span | None,
    report: Report,
) -> int:
    """Returns the number of entities."""
    sound = [reference for reference in references if check_written(reference, document, report)]
    loaded = _to_load(document, sound)
    place = {index: number for number, index in enumerate(loaded, 1)}
    entities = [index for index in examined if index in place and document.entity(index)[0] == index]
    spans = _by_packet([*times.intervals, *times.sampled])
    everything = _moments([*times.intervals, *times.sampled], played)
    facts = cesium.examine(
        [_header(document, report), *(document.packets[index] for index in loaded)],
        {
            "moments": everything,
            "references": [{"packet": place.get(item.path[0]), "text": item.text} for item in sound],
            "entities": [
                {
                    "packet": place[index],
                    "graphics": _sound_graphics(document, index, report),
                    "moments": _moments(spans[index], played),
                    "track": _track(document, spans[index]),
                }
                for index in entities
            ],
        },
    )
    for error in facts["errors"]:
        index = loaded[error["packet"] - 1] if error["packet"] else header_index(document)
        _load_error(() if index is None else (index, *error["keys"]), error["message"], document, report)
    if facts["count"] is None:
        return 0
    for reference, found in zip(sound, facts["references"], strict=True):
        if found:
            check_followed(reference, found, document, report)
    shaky = _depending_on_faults(document, references, report)
    for index, found in zip(entities, facts["entities"], strict=True):
        if found and index not in shaky:
            judge_entity(document, index, found, played is not None, report)
    unloaded = sum(isinstance(packet, dict) for packet in document.packets) - len(loaded)
    return int(facts["count"] + unloaded - (header_index(document) is not None))


def _to_load(document: Document, references: list[Reference]) -> list[int]:
    wanted = {index for sample in document.samples.values() for index in sample}
    wanted.update(index for reference in references for index in targets_of(reference, document))
    parents = (document.packets[index].get("parent") for index in list(wanted))
    wanted.update(i for name in parents if isinstance(name, str) for i in document.by_id.get(name, ()))
    return sorted(wanted - {header_index(document)})


def _header(document: Document, report: Report) -> dict[str, Any]:
    """The document packet without its known faults, which would stop Cesium before any other packet."""
    index = header_index(document)
    clock = (
        None if index is None or report.excuses((index, "clock")) else document.packets[index].get("clock")
    )
    return {"id": "document", "version": "1.0", "clock": clock}


def _sound_graphics(document: Document, index: int, report: Report) -> dict[str, tuple[str, ...]]:
    """What each graphic needs. One with a known fault is left out, since building it might never end."""
    written = [(number, key) for number in document.entity(index) for key in document.packets[number]]
    faulty = {key for number, key in written if key in GRAPHICS and report.cause((number, key))}
    return {key: GRAPHICS[key].needs for _, key in written if key in GRAPHICS and key not in faulty}


def _by_packet(spans: list[Span]) -> dict[int, list[Span]]:
    grouped = defaultdict(list)
    for span in spans:
        grouped[span.path[0]].append(span)
    return grouped


def _moments(spans: list[Span], played: Span | None) -> list[float]:
    """Times on the clock at which these spans are in force."""
    start, stop = (played.start, played.stop) if played else (-inf, inf)
    moments = set()
    for span in spans:
        first, last = max(span.start, start), min(span.stop, stop)
        if first <= last:
            moments.add((first + last) / 2)
            moments.update(time for time in spread(span.samples, 8) if first <= time <= last)
    return list(spread(sorted(moments), MOMENTS_PER_ENTITY)) or [max(start, 0) if start == -inf else start]


def _track(document: Document, spans: list[Span]) -> dict[str, list[float]]:
    """Times at which a sampled position was written, and the middles of its longest legs."""
    spans = [span for span in spans if span.samples and span.path[1] == "position"]
    written = [span for span in spans if not document.is_computed(span.path)]
    legs = sorted(
        (leg for span in written for leg in pairwise(span.samples)), key=lambda leg: leg[0] - leg[1]
    )
    return {
        "samples": [time for span in spans for time in spread(span.samples, LEGS_PER_TRACK)],
        "between": [(start + stop) / 2 for start, stop in legs[:LEGS_PER_TRACK]],
    }


def _load_error(path: Path, reason: str, document: Document, report: Report) -> None:
    if path and report.excuses(path):
        return
    cause = report.cause(path) if path else None
    value = f" {label(path)}, {show(document.packets[path[0]][path[1]])}" if path[1:] else " this"
    hint = f"{cause.message} {cause.hint}".strip() if cause else ""
    report.fault(rules.LOAD, path, f"Cesium cannot load{value}: {reason[:300]}", hint)


def _depending_on_faults(document: Document, references: list[Reference], report: Report) -> set[int]:
    """The packets that refer, directly or not, to a faulty one. Checking them would only repeat its fault."""
    users = defaultdict(set)
    for reference in references:
        for target in targets_of(reference, document):
            users[target].add(reference.path[0])
    shaky: set[int] = set()
    waiting = [user for target in users if report.cause((target,)) for user in users[target]]
    while waiting:
        if (index := waiting.pop()) not in shaky:
            shaky.add(index)
            waiting += users.get(index, ())
    return shaky
