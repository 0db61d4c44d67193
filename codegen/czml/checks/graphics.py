"""Graphics and materials whose properties are each sound, but do not fit together."""

from collections.abc import Callable
from operator import gt
from typing import Any

from codegen.czml import rules
from codegen.czml.checks.polygons import check_polygon
from codegen.czml.checks.visibility import check_visible
from codegen.czml.document import Path
from codegen.czml.report import Report
from codegen.czml.vocabulary.packet import GRAPHICS, LINE_MATERIAL, MATERIAL, Group
from codegen.czml.vocabulary.values import PLACES, Value
from codegen.czml.walk import Entry, constant, constant_number, constant_numbers, sampled_key
from codegen.czml.wording import label, show

Data = dict[str, Any]


def check_group(entry: Entry, report: Report) -> None:
    path, group, data = entry
    for key, items in data.items():
        if type(items) is list and isinstance(kind := group.fields.get(key), Value | Group):
            _check_listed((*path, key), kind, items, report)
    if group is MATERIAL or group is LINE_MATERIAL:
        kinds = [key for key in data if key in group.fields]
        if len(kinds) > 1:
            message = f"{label(path)} has both {kinds[0]} and {kinds[1]}; Cesium uses only one."
            report.fault(rules.IGNORED, (*path, kinds[1]), message, "Keep one of them.")
    elif group.name == "image" and "image" not in data and not report.cause(path):
        message = f"{label(path)} has no image, so it is plain white."
        report.fault(rules.INCOMPLETE, (*path, "image"), message, f"Write it like {show(group.example)}.")
    elif group.name in GRAPHICS:
        check_visible(path, data, report)
        if check := CHECKS.get(group.name):
            check(path, data, report)


def _check_listed(path: Path, kind: Value | Group, items: list[Any], report: Report) -> None:
    """Reports listed values that replace each other. Cesium merges samples, but keeps one constant."""
    seen = set()
    for item in items:
        if type(item) is dict:
            interval = str(item.get("interval", ""))
            replaces = interval in seen and not (isinstance(kind, Value) and sampled_key(kind, item))
            if replaces and not report.cause(path):
                when = f"the same interval, {interval}" if interval else "no interval"
                message = f"{label(path)} lists several values with {when}; Cesium keeps only the last."
                report.fault(rules.IGNORED, path, message, 'Give each its own "interval": "START/STOP".')
            seen.add(interval)


def _ellipse(path: Path, data: Data, report: Report) -> None:
    major, minor = constant_number(data, "semiMajorAxis"), constant_number(data, "semiMinorAxis")
    if major is not None and minor is not None and 0 < major < minor:
        message = f"semiMinorAxis, {show(minor)}, is longer than semiMajorAxis, {show(major)}."
        hint = "Swap them, and turn the ellipse with rotation."
        report.fault(rules.GEOMETRY, (*path, "semiMinorAxis"), message, hint)


def _ellipsoid(path: Path, data: Data, report: Report) -> None:
    outer, inner = (constant_numbers(data, key, "cartesian") for key in ("radii", "innerRadii"))
    if len(outer) == len(inner) == 3 and any(map(gt, inner, outer)) and not report.cause(path):
        message = f"innerRadii, {show(inner)}, reach beyond radii, {show(outer)}."
        report.fault(rules.UNITS, (*path, "innerRadii"), message, "Swap them.")


def _wall(path: Path, data: Data, report: Report) -> None:
    references = constant(data.get("positions"), "references")
    positions = (
        references if isinstance(references, list) else constant_numbers(data, "positions", *PLACES)[::3]
    )
    if not positions or report.cause((*path, "positions")):
        return
    given = {key: constant_numbers(data, key, "array") for key in WALL_HEIGHTS if key in data}
    for key, heights in given.items():
        if heights and len(heights) != len(positions):
            message = f"The wall has {len(positions)} positions but {len(heights)} {key}."
            report.fault(rules.GEOMETRY, (*path, key), message, "Give one height for each position.")
    own = constant_numbers(data, "positions", "cartographicDegrees", "cartographicRadians")[2::3]
    tops, feet = given.get("maximumHeights", own), given.get("minimumHeights", [0] * len(positions))
    if tops and tops == feet and not report.cause(path):
        message = "The wall's top is level with its foot, so nothing is drawn."
        hint = 'Give its positions a height, or add "maximumHeights": {"array": [one for each position]}.'
        report.fault(rules.INVISIBLE, (*path, "positions"), message, hint)


WALL_HEIGHTS = ("minimumHeights", "maximumHeights")
CHECKS: dict[str, Callable[[Path, Data, Report], None]] = {
    "ellipse": _ellipse,
    "ellipsoid": _ellipsoid,
    "polygon": check_polygon,
    "wall": _wall,
}
