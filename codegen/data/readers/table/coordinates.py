"""A place in one cell: decimal degrees, degrees with minutes and seconds, a pair, or well-known text."""

import re
from math import isfinite
from typing import Any

import numpy as np
import orjson
import shapely

from codegen.data.errors import Skip, quoted
from codegen.data.readers.table.numbers import tidy, to_number

_PART = r"(\d{1,3}(?:\.\d+)?)"
_SECONDS = rf"{_PART} ?(?:[\"”]|''|′′)?"
_MINUTES = rf"{_PART}(?: ?['′’: ] ?(?:{_SECONDS})?)?"
# A small "o" stands in for the degree sign. A capital is west in Spanish and French, but east in German.
ANGLE = re.compile(rf"([NSEW-]?) ?{_PART}(?: ?(?-i:[°o: ]) ?(?:{_MINUTES})?)? ?([NSEW]?)", re.I)
PAIR = re.compile(r"(.+?[NSEW])[,; ]+(.+)|([^;]+);(.+)|(.+?), (.+)|([^,]+),([^,]+)|(\S+) (\S+)")
WKT = re.compile(r"(?:SRID=\d+;)?((?:MULTI)?(?:POINT|LINESTRING|POLYGON)) ?(ZM|Z|M)? ?(?=\()", re.I)


def degrees(text: str) -> float | None:
    """Reads an angle. A coordinate has no thousands, so a comma in it is a decimal comma."""
    text = text.replace(",", ".")
    try:
        number = float(text)
    except ValueError:
        return _angle(tidy(text))
    return number if isfinite(number) else None


def _angle(text: str) -> float | None:
    if (number := to_number(text, ".")) is not None:
        return number
    match = ANGLE.fullmatch(text)
    if not match:
        return None
    before, whole, minutes, seconds, after = match.groups("0")
    if float(minutes) >= 60 or float(seconds) > 60:
        return None
    size = float(whole) + float(minutes) / 60 + float(seconds) / 3600
    return -size if set((before + after).upper()) & set("SW-") else size


def split_pair(text: str) -> tuple[str, str]:
    match = PAIR.fullmatch(text[:100].strip("()[] "))
    first, second = [part.strip() for part in match.groups() if part] if match else (text, "")
    return first, second


def from_wkt(text: str) -> dict[str, Any]:
    """Well-known text as GeoJSON, which `geometry.clean` has yet to check."""
    match = WKT.match(text)
    if not match:
        raise Skip(
            f"has the geometry {quoted(text)}, which is not well-known text" if text else "has no geometry"
        )
    with np.errstate(all="ignore"):
        geometry = shapely.from_wkt(text[match.start(1) :], on_invalid="fix")
    if geometry is None:
        raise Skip(f"has the malformed geometry {quoted(text)}")
    return orjson.loads(shapely.to_geojson(geometry))
