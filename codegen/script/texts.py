"""Strings that Cesium parses: dates, colours, material types and shaders."""

import calendar
import re

from codegen.script import catalogue, hints, rules
from codegen.script.catalogue import Slot, title
from codegen.script.findings import Findings
from codegen.script.syntax import Node
from codegen.script.value import Value

DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?|(\d\d)(\d\d)|-?\d{3}|-?W\d\d(?:-?\d)?)?")
TIME = re.compile(r"(\d\d)(?::?(\d\d)(?::?(\d\d))?)?(?:[.,]\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?")
CSS_COLOUR = re.compile(r"#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})|(rgb|hsl)a?\s*\(.*\)", re.I)
#: Cesium has compiled shaders as GLSL 3.00 since 1.102.
OLD_GLSL = {
    "gl_FragColor": "out_FragColor",
    "varying": "in or out",
    "attribute": "in",
    "texture2D": "texture",
}
SHADER_MAINS = {"fragmentShaderText": "fragmentMain", "vertexShaderText": "vertexMain"}


def check_text(at: Node, value: Value, slot: Slot, findings: Findings) -> None:
    if not isinstance(text := value.constant, str):
        return
    shown, place = f'"{text[:60]}"', f"`{slot.name}` of {title(slot.owner)}"
    if slot.name.startswith("iso8601"):
        is_interval = slot.name == "iso8601"
        dates = text.split("/") if is_interval else [text]
        if not all(map(is_iso_date, dates)) or (slot.owner.startswith("TimeInterval.") and len(dates) != 2):
            example = "2025-06-21T12:00:00Z" + ("/2025-06-22T12:00:00Z" if is_interval else "")
            findings.add(
                rules.INVALID_TEXT,
                at,
                f"{shown} in {title(slot.owner)} is not valid ISO 8601.",
                f'Write it like "{example}".',
            )
    elif slot.owner == "Color.fromCssColorString" and not is_css_colour(text):
        names = [name.lower() for name in catalogue.members("typeof Color") if name.isupper()]
        hint = f'Use a name such as "{next(iter(hints.nearest(text[:60], names)), "red")}", "#rrggbb" or "rgb(r, g, b)".'
        findings.add(
            rules.INVALID_TEXT,
            at,
            f"{shown} is not a CSS colour, so fromCssColorString gives undefined.",
            hint,
        )
    elif slot.owner.startswith("Material.fromType") and slot.name == "type" and text not in material_types():
        findings.add(
            rules.INVALID_TEXT,
            at,
            f"There is no material of type {shown}.",
            f"Use one of: {', '.join(material_types())}.",
        )
    elif slot.name in SHADER_MAINS and SHADER_MAINS[slot.name] not in text:
        findings.add(
            rules.INVALID_TEXT,
            at,
            f"{place} does not define `{SHADER_MAINS[slot.name]}`.",
            "Cesium writes `main` itself.",
        )
    elif "Shader" in slot.name or (slot.owner, slot.name) == ("Material.fabric", "source"):
        code = re.sub(r"//.*|/\*[\s\S]*?(\*/|$)", "", text)
        if old := [word for word in OLD_GLSL if re.search(rf"\b{word}\b", code)]:
            hint = f"Write {', '.join(f'`{OLD_GLSL[word]}` for `{word}`' for word in old)}."
            findings.add(
                rules.REMOVED_API, at, f"{place} uses {', '.join(old)}, which GLSL 3.00 does not have.", hint
            )


def is_iso_date(text: str) -> bool:
    """The forms that JulianDate.fromIso8601 reads."""
    day, separator, clock = text.partition("T")
    date, time = DATE.fullmatch(day), TIME.fullmatch(clock if separator else "00")
    if not date or not time:
        return False
    year, month, day_of_month = int(date[1]), int(date[2] or date[4] or 1), int(date[3] or date[5] or 1)
    hour, minute, second = (int(part or 0) for part in time.groups())
    if not 1 <= month <= 12 or not 1 <= day_of_month <= calendar.monthrange(year or 4, month)[1]:
        return False
    return (hour < 24 and minute < 60 and second <= 60) or (hour, minute, second) == (24, 0, 0)


def is_css_colour(text: str) -> bool:
    text = text.strip()
    return text.upper() in catalogue.members("typeof Color") or bool(CSS_COLOUR.fullmatch(text))


def material_types() -> list[str]:
    return [
        name.split(".")[1]
        for name in catalogue.names("options")
        if re.fullmatch(r"Material\.\w+\.uniforms", name)
    ]
