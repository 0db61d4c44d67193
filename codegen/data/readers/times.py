"""A column of times, however they are spelt, as ISO 8601 in UTC. A time with no zone is taken as UTC."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from typing import Any

from codegen.constants import DAY, UNIX_EPOCH
from codegen.data.errors import choose, quoted

NUMERIC_DATE = re.compile(r"(\d{1,4})[-/.](\d{1,2})[-/.](\d{4}|\d{1,2})(?![\d.])[ ,T]*(.*)", re.S)
CLOCK = re.compile(r"\d{1,2}:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?( ?(z|utc|gmt|[+-]\d\d:?\d\d))?", re.I)
CLOCK_FACE = re.compile(r"(\d{1,2}):(\d\d)(?::(\d\d))?(?: ?([ap])m)?", re.I)
MONTH = re.compile(r"(?<![a-z])(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.I)
# Unix times are recognised from 1973 to 2286. Smaller numbers are taken for counts or years.
UNIX_SECONDS = (1e8, 1e10)
SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# From 1954 to 2064, as the days that a spreadsheet shows when a date has lost its format.
SERIAL_DAYS = (20_000, 60_000)


def looks_like_time(value: Any) -> bool:
    return bool(_parse(value, day_first=True) or _parse(value, day_first=False))


def is_serial(value: Any) -> bool:
    return type(value) in (int, float) and SERIAL_DAYS[0] <= value < SERIAL_DAYS[1]


def read_times(column: str, values: list[Any], choices: Mapping[str, str]) -> list[str | None]:
    distinct = dict.fromkeys(values)
    day_first = _day_first(column, [value for value in distinct if isinstance(value, str)], choices)
    moments = {value: _parse(value, day_first=day_first) for value in distinct}
    texts = {value: moment.isoformat()[:-6] + "Z" for value, moment in moments.items() if moment}
    return list(map(texts.get, values))


def _day_first(column: str, texts: list[str], choices: Mapping[str, str]) -> bool:
    dates = [date for date in map(NUMERIC_DATE.fullmatch, texts) if date and len(date[1]) < 3]
    days, months = (any(int(date[group]) > 12 for date in dates) for group in (1, 2))
    unclear = next((date for date in dates if int(date[1]) != int(date[2])), None)
    # Nobody writes the month first with full stops.
    if days != months or unclear is None or all("." in date[0][:3] for date in dates):
        return not months
    question = f"In the column {quoted(column)}, does {quoted(unclear[0])} give the day or the month first?"
    return choose(choices, "date_order", question, {"day": "Day first", "month": "Month first"}) == "day"


def _parse(value: Any, *, day_first: bool) -> datetime | None:
    try:
        moment = _from_text(value, day_first) if isinstance(value, str) else _from_number(value)
        # Databases write the year 1 for a date that they do not have.
        if moment is None or moment.year < 1000:
            return None
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def _from_number(value: Any) -> datetime | None:
    if type(value) is int and 18000101 <= value <= 22001231:
        return datetime.fromisoformat(str(value))
    if is_serial(value):
        return SPREADSHEET_EPOCH + timedelta(seconds=round(value * DAY))
    for per_second in (1, 1e3, 1e6) if type(value) in (int, float) else ():
        if UNIX_SECONDS[0] <= value / per_second < UNIX_SECONDS[1]:
            return UNIX_EPOCH + timedelta(seconds=value / per_second)
    return None


def _from_text(text: str, day_first: bool) -> datetime | None:
    if text[4:5] == "-" or text[8:9] == "T":
        with suppress(ValueError):
            return datetime.fromisoformat(text.removesuffix(" UTC"))
    if match := NUMERIC_DATE.fullmatch(text):
        first, second, third = map(int, match.groups()[:3])
        if len(match[1]) == 4:
            return _at(datetime(first, second, third), match[4])
        # Two-digit years are read as POSIX reads them.
        year = third if len(match[3]) == 4 else third + (1900 if third > 68 else 2000)
        return _at(datetime(year, *((second, first) if day_first else (first, second))), match[4])
    if len(text) < 60 and MONTH.search(text) and re.search(r"\d{4}|\d-\w{3}-\d\d", text):
        return _loosely(text, datetime(2000, 1, 1))
    return None


def _at(day: datetime, clock: str) -> datetime:
    try:
        return datetime.combine(day, time.fromisoformat(clock or "00:00"))
    except ValueError:
        return datetime.combine(day, _time_of_day(clock[:60]))


def _time_of_day(clock: str) -> time:
    """The general parser is slow, so what spreadsheets write, such as "9:05 PM", is read here."""
    if match := CLOCK_FACE.fullmatch(clock):
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        return time(hour % 12 + 12 * (match[4].lower() == "p") if match[4] else hour, minute, second)
    return _loosely(clock, UNIX_EPOCH).timetz()


def _loosely(text: str, default: datetime) -> datetime:
    from dateutil import parser

    return parser.parse(text, default=default, tzinfos=_zone)


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"{name} names several zones")
    return offset
