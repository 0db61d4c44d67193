"""Graphics that cannot be drawn or seen, as far as their written values tell."""

from collections.abc import Callable
from operator import gt
from typing import Any

from codegen.czml import rules
from codegen.czml.document import Path
from codegen.czml.report import Report
from codegen.czml.rings import check_polygon
from codegen.czml.vocabulary import values as v
from codegen.czml.vocabulary.packet import GRAPHICS, LINE_MATERIAL, MATERIAL, Group
from codegen.czml.walk import NUMBERS, Entry, constant, constant_numbers, sampled_key
from codegen.czml.wording import label, show

Data = dict[str, Any]

SIZES = ("pixelSize", "scale", "width", "length", "semiMajorAxis", "semiMinorAxis")
FEWEST_POSITIONS = {"polygon": 3, "holes": 3, "shape": 3}


def check_group(entry: Entry, report: Report) -> None:
    path, group, data = entry
    _check_lists(entry, report)
    if group is MATERIAL or group is LINE_MATERIAL:
        kinds = [key for key in data if key in group.fields]
        if len(kinds) > 1:
            message = f"{label(path)} has both {kinds[0]} and {kinds[1]}; Cesium uses only one."
            report.fault(rules.IGNORED, (*path, kinds[1]), message, "Keep one of them.")
    elif group.name == "image" and "image" not in data and not report.cause(path):
        message = f"{label(path)} has no image, so it is plain white."
        report.fault(rules.INCOMPLETE, (*path, "image"), message, f"Write it like {show(group.example)}.")
    elif group.name in GRAPHICS:
        _check_sizes(path, data, report)
        _check_paint(path, data, report)
        if check := CHECKS.get(group.name):
            check(path, data, report)


def _check_lists(entry: Entry, report: Report) -> None:
    """Of several constants in a list, Cesium keeps only the last unless each has its interval."""
    for key, items in entry.data.items():
        if type(items) is list and isinstance(kind := entry.kind.fields.get(key), v.Value | Group):
            untimed = [item for item in items if type(item) is dict and "interval" not in item]
            if any(not _is_sampled(item, kind) for item in untimed[1:]) and not report.cause(
                (*entry.path, key)
            ):
                message = (
                    f"{label((*entry.path, key))} lists values with no interval; Cesium keeps only the last."
                )
                report.fault(
                    rules.IGNORED, (*entry.path, key), message, 'Give each an "interval": "START/STOP".'
                )


def _is_sampled(item: Data, kind: v.Value | Group) -> bool:
    return isinstance(kind, v.Value) and sampled_key(kind, item) is not None


def check_count(entry: Entry, report: Report) -> None:
    """A list of positions has enough of them."""
    path, kind, data = entry
    if kind not in (v.POSITIONS, v.HOLES, v.SHAPE) or not isinstance(data, dict) or report.cause(path):
        return
    fewest = FEWEST_POSITIONS.get(path[2]) or FEWEST_POSITIONS.get(path[1], 2)
    for key, items in data.items():
        if (key in kind.carriers or key == "references") and isinstance(items, list):
            for ring in items if kind is v.HOLES else [items]:
                width = len(kind.carriers.get(key, "1"))
                if isinstance(ring, list) and (count := _distinct(ring, width, fewest)) < fewest:
                    message = f"{label(path)} has {count} distinct positions, but needs at least {fewest}."
                    report.fault(
                        rules.INVISIBLE, (*path, key), message, f"Write it like {show(kind.example)}."
                    )


def _distinct(items: list[Any], width: int, enough: int) -> int:
    seen: list[Any] = []
    for start in range(0, len(items), width):
        if items[start : start + width] not in seen:
            seen.append(items[start : start + width])
        if len(seen) == enough:
            break
    return len(seen)


def _number(data: Data, key: str) -> float | None:
    value = constant(data.get(key), "number")
    return value if type(value) in NUMBERS else None


def _flag(data: Data, key: str, default: bool) -> bool | None:
    """None if it varies."""
    return constant(data[key], "boolean") if key in data else default


def _check_sizes(path: Path, data: Data, report: Report) -> None:
    for key in SIZES:
        if key in data and _number(data, key) == 0 and not _number(data, "minimumPixelSize"):
            message = f"{label((*path, key))} is 0, so nothing is drawn."
            report.fault(rules.INVISIBLE, (*path, key), message, "Give it a size above 0.")
    for key, flat_sides in (("radii", 0), ("dimensions", 1)):
        if (
            key in data
            and len(sides := constant_numbers(data, key, "cartesian")) == 3
            and sides.count(0) > flat_sides
        ):
            message = f"{label((*path, key))} is {show(sides)}, so nothing is drawn."
            report.fault(rules.INVISIBLE, (*path, key), message, "Give all three a size above 0.")


def _check_paint(path: Path, data: Data, report: Report) -> None:
    name, fields = path[1], GRAPHICS[path[1]].fields
    if _flag(data, "show", True) is False:
        report.doubt(rules.INVISIBLE, (*path, "show"), f"{name}.show is false, so it is never drawn.")
        return
    filled = _flag(data, "fill", True) is not False
    outlined = "outline" in fields and _flag(data, "outline", False) is not False
    draped = "extrudedHeight" in fields and not {"height", "extrudedHeight", "perPositionHeight"} & set(data)
    if outlined and filled and draped:
        message = f"The {name} lies on the terrain, where Cesium draws no outline."
        report.doubt(rules.IGNORED, (*path, "outline"), message, 'Add "height": 0 to see it.')
        outlined = False
    if not filled and not outlined:
        message = f"The {name} has fill false and no outline, so nothing is drawn."
        report.fault(rules.INVISIBLE, (*path, "fill"), message, 'Add "outline": true, or drop fill.')
    elif not outlined and not {"outlineWidth", "showBackground"} & (
        set(data) if "fill" not in fields else set()
    ):
        _check_alpha(path, data, report)


def _check_alpha(path: Path, data: Data, report: Report) -> None:
    for keys in (("color",), ("fillColor",), ("material", "solidColor", "color")):
        holder: Any = data
        for key in keys[:-1]:
            holder = holder.get(key) if isinstance(holder, dict) else None
        colour = constant_numbers(holder, keys[-1], "rgba", "rgbaf") if isinstance(holder, dict) else []
        if len(colour) == 4 and colour[3] == 0 and not report.cause((*path, *keys)):
            message = f"{label((*path, *keys))} is {show(colour)}: with an alpha of 0 it is invisible."
            hint = (
                "The fourth number of rgba is opacity, 255 for solid. For a bare outline write fill: false."
            )
            report.fault(rules.INVISIBLE, (*path, *keys), message, hint)


def _ellipse(path: Path, data: Data, report: Report) -> None:
    major, minor = _number(data, "semiMajorAxis"), _number(data, "semiMinorAxis")
    if major is not None and minor is not None and 0 < major < minor:
        message = f"semiMinorAxis, {show(minor)}, is longer than semiMajorAxis, {show(major)}."
        report.fault(
            rules.GEOMETRY, (*path, "semiMinorAxis"), message, "Swap them, and turn it with rotation."
        )


def _cylinder(path: Path, data: Data, report: Report) -> None:
    if _number(data, "topRadius") == 0 == _number(data, "bottomRadius"):
        message = "topRadius and bottomRadius are both 0, so nothing is drawn."
        report.fault(rules.INVISIBLE, (*path, "bottomRadius"), message, "Give one of them a size above 0.")


def _ellipsoid(path: Path, data: Data, report: Report) -> None:
    outer, inner = (constant_numbers(data, key, "cartesian") for key in ("radii", "innerRadii"))
    if len(outer) == len(inner) == 3 and any(map(gt, inner, outer)) and not report.cause(path):
        message = f"innerRadii, {show(inner)}, reach beyond radii, {show(outer)}."
        report.fault(rules.UNITS, (*path, "innerRadii"), message, "Swap them.")


def _wall(path: Path, data: Data, report: Report) -> None:
    positions = constant_numbers(data, "positions", *v.PLACES)
    references = constant(data.get("positions"), "references")
    count = len(references) if isinstance(references, list) else len(positions) // 3
    if not count or report.cause((*path, "positions")):
        return
    for key in ("minimumHeights", "maximumHeights"):
        if (heights := constant_numbers(data, key, "array")) and len(heights) != count:
            message = f"The wall has {count} positions but {len(heights)} {key}."
            report.fault(rules.GEOMETRY, (*path, key), message, "Give one height for each position.")
    if report.cause(path) or any(
        key in data and not constant_numbers(data, key, "array") for key in WALL_HEIGHTS
    ):
        return
    tops = (
        constant_numbers(data, "maximumHeights", "array")
        or constant_numbers(data, "positions", *CARTOGRAPHIC)[2::3]
    )
    if tops == (constant_numbers(data, "minimumHeights", "array") or [0] * count):
        message = "The wall's top is level with its foot, so nothing is drawn."
        hint = 'Give its positions a height, or add "maximumHeights": {"array": [one for each position]}.'
        report.fault(rules.INVISIBLE, (*path, "positions"), message, hint)


def _label(path: Path, data: Data, report: Report) -> None:
    if constant(data.get("text"), "string") == "":
        report.fault(rules.INVISIBLE, (*path, "text"), "label.text is empty, so nothing is drawn.")


def _path(path: Path, data: Data, report: Report) -> None:
    if _number(data, "leadTime") == 0 == _number(data, "trailTime"):
        message = "The path's leadTime and trailTime are both 0, so it has no length."
        report.fault(rules.INVISIBLE, (*path, "trailTime"), message, "Give trailTime in seconds.")


WALL_HEIGHTS = ("minimumHeights", "maximumHeights")
CARTOGRAPHIC = ("cartographicDegrees", "cartographicRadians")
CHECKS: dict[str, Callable[[Path, Data, Report], None]] = {
    "ellipse": _ellipse,
    "cylinder": _cylinder,
    "ellipsoid": _ellipsoid,
    "polygon": check_polygon,
    "wall": _wall,
    "label": _label,
    "path": _path,
}
