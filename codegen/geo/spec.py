"""Reads an author's options: keys under any natural spelling, amounts with units, and times."""

import math
import re
from collections.abc import Mapping
from datetime import UTC, timedelta
from typing import Any

from dateutil.parser import isoparse

from codegen.constants import DAY, UNIX_EPOCH
from codegen.geo.errors import GeoError, quote
from codegen.spelling import plain

Units = Mapping[str, float]


def _units(sizes: Mapping[str, float]) -> Units:
    return {name: size for names, size in sizes.items() for name in names.split()}


METRES = _units(
    {
        "m meters metres": 1,
        "km kilometers kilometres": 1000,
        "ft feet": 0.3048,
        "mi miles": 1609.344,
        "nm nmi": 1852,
    }
)
SECONDS = _units(
    {
        "s sec second seconds": 1,
        "m min mins minute minutes": 60,
        "h hr hrs hour hours": 3600,
        "d day days": DAY,
    }
)
SPEED = _units(
    {"ms mps": 1, "kms": 1000, "kmh kph kmph": 1 / 3.6, "mph": 0.44704, "kt kts kn knots": 1852 / 3600}
)
DEGREES = _units({"deg degree degrees": 1})
UNIT_NAMES = {*METRES, *SECONDS, *SPEED, *DEGREES}

AMOUNT = re.compile(r"\s*([+-]?(?:\d[\d,]*\.?\d*|\.\d+)(?:e[+-]?\d+)?)\s*([a-z/°]*)\s*", re.I)
# Straight after the P, an M is months, which have no fixed length.
ISO_DURATION = re.compile(r"P(?![\d.]+M)([\d.]+D)?T?([\d.]+H)?([\d.]+M)?([\d.]+S)?")
TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?Z?")
EARLIEST, LATEST = -6e10, 2.5e11
MAX_SECONDS = 1e9
MAX_DEPTH = 24


class Keys:
    """The options of one form, each written with its other spellings: "altitude height alt"."""

    def __init__(self, form: str, *spellings: str) -> None:
        self.form = form
        self.names = [spelling.split()[0] for spelling in spellings]
        self._meaning = {plain(w): spelling.split()[0] for spelling in spellings for w in spelling.split()}

    def read(self, options: Any) -> "Spec":
        if not isinstance(options, dict):
            raise GeoError(f"{self.form} takes an object, not {quote(options)}.", self._hint())
        return Spec(self._entry(key, value) for key, value in options.items() if value is not None)

    def _entry(self, key: str, value: Any) -> tuple[str, Any]:
        word = plain(key)
        if word in self._meaning:
            return self._meaning[word], value
        # "altitudeKm": 550 and "hours": 24 carry their unit in the key.
        for cut in range(len(word) - 1, max(len(word) - 11, -1), -1):
            stem, unit = word[:cut] or "duration" * (word in SECONDS), word[cut:]
            if stem in self._meaning and unit in UNIT_NAMES and is_number(value):
                return self._meaning[stem], f"{value} {unit}"
        raise GeoError(f"{self.form} has no option {quote(key)}.", self._hint())

    def _hint(self) -> str:
        return f"Its options are {', '.join(self.names)}."


class Spec(dict[str, Any]):
    """Options under their main names."""

    def amount(self, key: str, default: float, low: float, high: float, units: Units = DEGREES) -> float:
        return amount(self[key], key, low, high, units) if key in self else default


def text_of(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(cell).lower() if isinstance(cell, bool) else "" if cell is None else str(cell)


def folded(cell: Any) -> str:
    return text_of(cell).strip().casefold()


def is_number(value: Any) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) and not isinstance(value, bool) and abs(value) < 1e300


def nests_deeper(value: Any, depth: int = MAX_DEPTH) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(nests_deeper(item, depth - 1) for item in items)


def is_list_of_places(value: Any) -> bool:
    """Whether it is a list of places, and not the coordinates of one."""
    return isinstance(value, list) and not any(map(is_number, value))


def amount(value: Any, what: str, low: float, high: float, units: Units = DEGREES) -> float:
    """A number, or text such as "900 km/h", in the first of `units`."""
    number = float(value) if is_number(value) else _parse_amount(value, units)
    if number is None:
        raise GeoError(f"{what} must be a number, not {quote(value)}.")
    if not low <= number <= high:
        raise GeoError(f"{what} must be between {low:,.10g} and {high:,.10g}, not {quote(value)}.")
    return number


def _parse_amount(value: Any, units: Units) -> float | None:
    if not isinstance(value, str) or len(value) > 40:
        return None
    if units is SECONDS and (period := ISO_DURATION.fullmatch(value)):
        parts = [_parse_amount(part, units) for part in period.groups() if part]
        return sum(filter(None, parts)) if parts else None
    match = AMOUNT.fullmatch(re.sub(r",(?=\d{3}\b)", "", value))
    if not match or "," in match[1]:
        return None
    unit = plain(match[2])
    return float(match[1]) * units.get(unit, 1) if not unit or unit in units else None


def instant(value: Any, what: str) -> float:
    """An ISO 8601 time as Unix seconds. Without a zone it is UTC."""
    try:
        time = isoparse(value.strip())
        seconds = (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    except (AttributeError, ValueError, OverflowError):
        seconds = math.nan
    if not EARLIEST < seconds < LATEST:
        raise GeoError(f"{what} must be a time such as 2030-06-01T12:00:00Z, not {quote(value)}.")
    return seconds


def is_date(value: Any) -> bool:
    return isinstance(value, str) and bool(re.match(r"\s*\d{4}-\d\d", value))


def moment(value: Any, what: str, start: float) -> float:
    """A time given as a date, as the next such time of day, or as a duration after `start`."""
    if is_date(value):
        return instant(value, what)
    if isinstance(value, str) and (seconds := time_of_day(value)) is not None:
        return start + (seconds - start) % DAY
    return start + amount(value, what, 0, MAX_SECONDS, SECONDS)


def time_of_day(text: str) -> int | None:
    match = TIME_OF_DAY.fullmatch(text.strip())
    return int(match[1]) * 3600 + int(match[2]) * 60 + int(match[3] or 0) if match else None


def iso(seconds: float) -> str:
    if not EARLIEST < seconds < LATEST:
        raise GeoError("A computed time falls outside the calendar.", "Check the speeds and times.")
    time = UNIX_EPOCH + timedelta(seconds=round(seconds, 3))
    return time.isoformat(timespec="milliseconds" if time.microsecond else "seconds").replace("+00:00", "Z")


def interval(start: float, stop: float) -> str:
    return f"{iso(start)}/{iso(stop)}"
