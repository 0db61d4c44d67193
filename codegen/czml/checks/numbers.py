"""Lists of numbers: whole values and samples, in range, and in the unit that their key stands for."""

import re
from math import inf
from typing import Any

from codegen.czml import rules
from codegen.czml.checks.units import check_units
from codegen.czml.document import Path
from codegen.czml.report import Report
from codegen.czml.vocabulary import values as v
from codegen.czml.vocabulary.values import Component
from codegen.czml.walk import NUMBERS, Entry
from codegen.czml.wording import label, listing, show

FONT = re.compile(r"(\d(px|pt|pc|r?em|ex|in|cm|mm|%)|small|medium|large)(\s*/\s*\S+)?\s+\S", re.I)
RANGE_HINTS = {
    "cartographicDegrees": "The order is longitude, latitude, height, with a height for every position.",
    "cartographicRadians": "For degrees use cartographicDegrees.",
    "wsenDegrees": "The order is west, south, east, north; to cross the antimeridian give a negative east.",
    "wsen": "For degrees use wsenDegrees.",
    "rgbaf": "For 0 to 255 use rgba.",
    "unitQuaternion": 'These are not angles. To face forwards use {"velocityReference": "#position"}.',
    "nearFarScalar": "The order is near distance, near value, far distance, far value.",
}


def check_value(entry: Entry, report: Report) -> None:
    path, kind, data = entry
    if type(data) is not dict:
        if kind.literal == "number" and type(data) in NUMBERS:
            _check_columns(entry, path, "number", [[data]], report)
        elif kind is v.FONT:
            _check_font(path, data, report)
        return
    keys = [key for key in data if key in kind.carriers or key in kind.links]
    if len(keys) > 1 and kind is not v.CUSTOM:
        message = f"{label(path)} has both {keys[0]} and {keys[1]}; Cesium reads only one."
        report.fault(rules.IGNORED, (*path, keys[1]), message, "Keep one of them.")
    for key in keys:
        if kind is v.FONT and key != "reference":
            _check_font(path, data[key] if key == "string" else data, report)
        elif kind.carriers.get(key):
            _check_carrier(entry, key, report)


def _check_font(path: Path, font: Any, report: Report) -> None:
    if isinstance(font, dict) or (isinstance(font, str) and not FONT.search(font[:200])):
        message = f"{label(path)} is {show(font)}, which Cesium cannot read as a CSS font."
        report.fault(
            rules.SHAPE, path, message, 'Give a size with its unit, then a family: "16px sans-serif".'
        )


def _check_carrier(entry: Entry, key: str, report: Report) -> None:
    path, items = (*entry.path, key), entry.data[key]
    if key == "number" and type(items) in NUMBERS:
        _check_columns(entry, path, key, [[items]], report)
    elif type(items) is not list:
        return
    elif entry.kind.layout != "lists":
        _check_list(entry, path, key, items, report)
    elif all(type(ring) is list for ring in items):
        for number, ring in enumerate(items):
            _check_list(entry, (*path, number), key, ring, report)
    else:
        message = f"{label(path)} is {show(items)}, but it must be a list of rings, each a flat list."
        report.fault(rules.SHAPE, path, message, f"Write it like {show(entry.kind.example)}.")


def _check_list(entry: Entry, path: Path, key: str, items: list[Any], report: Report) -> None:
    parts = entry.kind.carriers[key]
    width = len(parts)
    sampled = entry.kind.layout == "sampled" and (len(items) > width or key == "number")
    stride = width + sampled
    whole = bool(items) and len(items) % stride == 0
    columns = [items[start::stride] for start in range(sampled, stride)]
    if whole and all(NUMBERS.issuperset(map(type, column)) for column in columns):
        if not sampled or _check_sample_times(entry, path, items[::stride], report):
            _check_columns(entry, path, key, columns, report)
        return
    form = _form(entry.kind, parts)
    odd = [item for item in items if type(item) not in NUMBERS and not (sampled and _looks_like_time(item))]
    if odd:
        message = f"{label(path)} holds {show(odd[0])}, but it must be one flat list of numbers."
        report.fault(rules.SHAPE, path, message, form)
    elif whole:
        report.fault(
            rules.ARITY, path, f"The samples of {label(path)} are out of step with their times.", form
        )
    else:
        wanted = f"a multiple of {stride}"
        if entry.kind.layout == "sampled" and key != "number":
            wanted = f"{width}, or a multiple of {width + 1} for samples"
        message = f"{label(path)} has {len(items)} values, {show(items, 60)}, but needs {wanted}."
        report.fault(rules.ARITY, path, message, form)


def _looks_like_time(item: Any) -> bool:
    return type(item) is str and ("T" in item or item.count("-") > 1)


def _form(kind: v.Value, parts: tuple[Component, ...]) -> str:
    names = listing(part.name for part in parts)
    if kind.layout != "sampled":
        return f"Write [{names}, {names}, ...]."
    return (
        f"Write {f'[{names}]' if parts[1:] else 'a number'}, or samples [time, {names}, time, {names}, ...]."
    )


def _check_sample_times(entry: Entry, path: Path, times: list[Any], report: Report) -> bool:
    """Whether the first column can be times. If it cannot, checking the other columns would mislead."""
    types = set(map(type, times))
    form = _form(entry.kind, entry.kind.carriers[path[-1]])
    if not types <= {str, *NUMBERS}:
        report.fault(
            rules.SHAPE, path, f"{label(path)} has a time that is neither a number nor a string.", form
        )
    elif types != {str} and "epoch" not in entry.data:
        if report.cause(entry.path):
            return False
        report.fault(
            rules.ARITY,
            path,
            f"{label(path)} is read as samples timed in seconds, {show(times, 60)}, but it has no epoch.",
            f'Add "epoch" with the time that they count from. {form}',
            about=[(*entry.path, "epoch")],
        )
    elif str not in types and times != sorted(times):
        message = f"The sample times of {label(path)} do not increase: {show(times)}."
        report.fault(rules.ORDER, path, message, f"Is a value missing from the samples? {form}")
    else:
        return True
    return False


def _check_columns(entry: Entry, path: Path, key: str, columns: list[list[float]], report: Report) -> None:
    for part, column in zip(entry.kind.carriers[key], columns, strict=True):
        if min(column) < part.low or max(column) > part.high:
            first = next(number for number in column if not part.low <= number <= part.high)
            subject = label(path) if key == "number" else f"The {part.name} in {label(path)}"
            message = f"{subject} is {show(first)}, but must be {_range(part)}."
            report.fault(rules.RANGE, path, message, RANGE_HINTS.get(key, ""))
            return
    check_units(entry, path, key, columns, report)


def _range(part: Component) -> str:
    span = f"at least {part.low:g}" if part.high == inf else f"from {part.low:.7g} to {part.high:.7g}"
    return f"{span} {part.unit}".strip()
