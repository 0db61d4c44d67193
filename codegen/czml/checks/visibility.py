"""Graphics whose written size or paint leaves nothing to see."""

from typing import Any

from codegen.czml import rules
from codegen.czml.document import Path
from codegen.czml.report import Report
from codegen.czml.vocabulary import values as v
from codegen.czml.vocabulary.packet import GRAPHICS
from codegen.czml.walk import Entry, constant, constant_number, constant_numbers
from codegen.czml.wording import label, show

Data = dict[str, Any]

SIZES = ("pixelSize", "scale", "width", "length", "semiMajorAxis", "semiMinorAxis")
#: For each size, the property that keeps its graphic visible when the size is 0.
PROPS = {"scale": "minimumPixelSize", "pixelSize": "outlineWidth"}
#: With any of these a point or label shows without its main colour.
MARKED = frozenset({"outlineWidth", "showBackground", "style"})
#: Sizes of which one may be 0, but not both.
PAIRED_SIZES = (("topRadius", "bottomRadius"), ("leadTime", "trailTime"))
#: How many of a solid's three sizes may be 0.
FLAT_SIDES = {"radii": 0, "dimensions": 1}
MAIN_COLOURS = (("color",), ("fillColor",), ("material", "solidColor", "color"))
#: With any of these a shape is not draped over the terrain.
RAISING = frozenset({"height", "extrudedHeight", "perPositionHeight"})


def is_hidden(graphic: Any) -> bool:
    return isinstance(graphic, dict) and _flag(graphic, "show", True) is False


def check_visible(path: Path, data: Data, report: Report) -> None:
    if is_hidden(data):
        report.doubt(rules.INVISIBLE, (*path, "show"), f"{path[1]}.show is false, so it is never drawn.")
    elif constant(data.get("text"), "string") == "":
        report.fault(rules.INVISIBLE, (*path, "text"), "label.text is empty, so nothing is drawn.")
    else:
        _check_show(path, data, report)
        _check_sizes(path, data, report)
        _check_paint(path, data, report)


def check_count(entry: Entry, report: Report) -> None:
    """Reports a list that has too few distinct positions to draw."""
    path, kind, data = entry
    if kind not in (v.POSITIONS, v.HOLES, v.SHAPE) or not isinstance(data, dict) or report.cause(path):
        return
    fewest = 3 if path[1] == "polygon" or kind is v.SHAPE else 2
    widths = {key: len(parts) for key, parts in kind.carriers.items()} | {"references": 1}
    for key in (key for key in widths if isinstance(data.get(key), list)):
        for ring in data[key] if kind is v.HOLES else [data[key]]:
            if isinstance(ring, list) and (count := _distinct(ring, widths[key], fewest)) < fewest:
                message = f"{label(path)} has {count} distinct positions, but needs at least {fewest}."
                report.fault(rules.INVISIBLE, (*path, key), message, f"Write it like {show(kind.example)}.")


def _distinct(items: list[Any], width: int, enough: int) -> int:
    seen: list[Any] = []
    for start in range(0, len(items), width):
        if items[start : start + width] not in seen:
            seen.append(items[start : start + width])
        if len(seen) == enough:
            break
    return len(seen)


def _flag(data: Data, key: str, default: bool) -> bool | None:
    """A boolean property's constant value, or None if it varies."""
    return constant(data[key], "boolean") if key in data else default


def _check_show(path: Path, data: Data, report: Report) -> None:
    entries = data.get("show")
    if "fill" in GRAPHICS[path[1]].fields or path[1] == "polyline" or not isinstance(entries, list):
        return
    if entries[1:] and all(isinstance(entry, dict) and entry.get("boolean") is True for entry in entries):
        message = f"{path[1]}.show is never false, and between its intervals Cesium takes it as true."
        report.doubt(
            rules.IGNORED, (*path, "show"), message, "Add intervals that are false, or use availability."
        )


def _check_sizes(path: Path, data: Data, report: Report) -> None:
    def refuse(key: str, what: str) -> None:
        message = f"{label((*path, key))} is {what}, so nothing is drawn."
        report.fault(rules.INVISIBLE, (*path, key), message, "Give it a size above 0.")

    for key in data:
        if key in SIZES and constant_number(data, key) == 0 and PROPS.get(key) not in data:
            refuse(key, "0")
        elif key in FLAT_SIDES:
            sides = constant_numbers(data, key, "cartesian")
            if len(sides) == 3 and sides.count(0) > FLAT_SIDES[key]:
                refuse(key, show(sides))
    for first, second in PAIRED_SIZES:
        if first in data and constant_number(data, first) == 0 == constant_number(data, second):
            refuse(second, f"0, as is {first}")


def _check_paint(path: Path, data: Data, report: Report) -> None:
    name, fields = path[1], GRAPHICS[path[1]].fields
    filled = _flag(data, "fill", True) is not False
    if "outline" in fields:
        outlined = _flag(data, "outline", False) is not False
    else:
        outlined = not MARKED.isdisjoint(data)
    if outlined and filled and "extrudedHeight" in fields and RAISING.isdisjoint(data):
        message = f"The {name} lies on the terrain, where Cesium draws no outline."
        report.doubt(rules.IGNORED, (*path, "outline"), message, 'Add "height": 0 to see it.')
        outlined = False
    if not outlined and not filled:
        message = f"The {name} has fill false and no outline, so nothing is drawn."
        report.fault(rules.INVISIBLE, (*path, "fill"), message, 'Add "outline": true, or drop fill.')
    elif not outlined:
        _check_alpha(path, data, report)


def _check_alpha(path: Path, data: Data, report: Report) -> None:
    for keys in MAIN_COLOURS:
        holder: Any = data
        for key in keys[:-1]:
            holder = holder.get(key) if isinstance(holder, dict) else None
        colour = constant_numbers(holder, keys[-1], "rgba", "rgbaf") if isinstance(holder, dict) else []
        if colour[3:] == [0] and not report.cause((*path, *keys)):
            message = f"{label((*path, *keys))} is {show(colour)}: with an alpha of 0 it is invisible."
            hint = "The fourth number of rgba is opacity, 255 for solid. For a bare outline use fill: false."
            report.fault(rules.INVISIBLE, (*path, *keys), message, hint)
