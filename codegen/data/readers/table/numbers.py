"""Numbers as people type them: with a decimal point or comma, grouped thousands, and any minus sign."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import islice
from math import isfinite
from typing import Any

import orjson

from codegen.data.errors import choose, quoted


def _pattern(mark: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|\d{{1,15}}"
    return re.compile(rf"[+-]?(?:(?:{whole})(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d{{1,3}})?", re.A)


PATTERNS = {".": _pattern(".", ","), ",": _pattern(",", ".")}
BARE = {mark: re.compile(rf"[-0-9\n{mark}]+") for mark in PATTERNS}
UNGROUP = {".": str.maketrans("", "", ", '’"), ",": str.maketrans(",", ".", ". '’")}
NEGATIVE = re.compile(r"\((.+)\)|(.+)-")
PLAIN = re.compile(r"[+-]?(0|[1-9]\d{0,14})(\.\d+)?([eE][+-]?\d\d?)?", re.A)
CODE = re.compile(r"0\d+")
MISSING = frozenset({"", "-", "--", "?", "na", "n/a", "nan", "null", "none", "#n/a"})
BOOLEANS = {"true": True, "false": False}
SAMPLED_VALUES = 2000


def tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    negative = text.endswith((")", "-")) and NEGATIVE.fullmatch(text)
    return f"-{negative[1] or negative[2]}" if negative else text


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(tidy(text)) for pattern in PATTERNS.values())


def to_number(text: str, mark: str) -> float | None:
    text = tidy(text)
    if not PATTERNS[mark].fullmatch(text):
        return None
    digits = text.translate(UNGROUP[mark])
    number = int(digits) if len(digits) < 17 and digits.lstrip("+-").isdigit() else float(digits)
    return number if isfinite(number) else None


def type_numbers(records: list[dict[str, Any]]) -> None:
    """In place, turns into numbers the text of each column that holds nothing but plainly written ones."""
    texts: dict[str, set[str]] = defaultdict(set)
    for record in records:
        for key, value in record.items():
            if type(value) is str and value:
                texts[key].add(value)
    numeric = {key for key, values in texts.items() if all(map(PLAIN.fullmatch, values))}
    for record in records if numeric else ():
        for key in numeric & record.keys():
            if type(record[key]) is str:
                record[key] = to_number(record[key], ".")


def _evident_mark(values: Collection[str]) -> str | None:
    """The decimal mark under which more of the values are numbers."""
    marked = [tidy(value) for value in islice((v for v in values if "." in v or "," in v), SAMPLED_VALUES)]
    points, commas = (sum(map(bool, map(PATTERNS[mark].fullmatch, marked))) for mark in ".,")
    return None if points == commas else "." if points > commas else ","


def decimal_mark(columns: Mapping[str, list[str]], coordinates: Collection[str]) -> str | None:
    """The table's decimal mark, if its numbers agree. Coordinates have no thousands, so they decide."""
    marks = {
        mark
        for name in coordinates
        for value in columns[name][:100]
        if is_number(value)
        for mark in ".,"
        if mark in value
    }
    marks = marks or {_evident_mark(values[:SAMPLED_VALUES]) or "" for values in columns.values()} - {""}
    return marks.pop() if len(marks) == 1 else None


def typed(name: str, values: list[str], decimal: str | None, choices: Mapping[str, str]) -> list[Any]:
    """Numbers or booleans if most values are; the rest stay as they were written."""
    distinct = dict.fromkeys(values)
    given = [value for value in distinct if value.lower() not in MISSING]
    sample = given[:: max(1, len(given) // 200)]
    if given and all(value.lower() in BOOLEANS for value in given):
        return [BOOLEANS.get(value.lower()) for value in values]
    # Postcodes and the like would lose their leading zeros.
    if 2 * sum(map(is_number, sample)) <= len(sample) or any(map(CODE.fullmatch, given)):
        return [value or None for value in values]
    mark = _evident_mark(given) or decimal or _ask(name, given, choices)
    numbers = dict(
        zip(given, _plain_numbers(given, mark) or (_any(value, mark) for value in given), strict=True)
    )
    return list(map(numbers.get, values))


def _plain_numbers(values: list[str], mark: str) -> list[float] | None:
    """Reads a column of bare digits all at once with a JSON parser, or gives None if it is not one."""
    lines = "\n".join(values)
    if not BARE[mark].fullmatch(lines) or lines.count("\n") >= len(values) or max(map(len, values)) > 15:
        return None
    try:
        return list(orjson.loads("[" + lines.replace(mark, ".").replace("\n", ",") + "]"))
    except orjson.JSONDecodeError:
        return None


def _any(text: str, mark: str) -> float | str:
    number = to_number(text, mark)
    return text if number is None else number


def _ask(name: str, values: list[str], choices: Mapping[str, str]) -> str:
    unclear = next((value for value in values if to_number(value, ".") != to_number(value, ",")), None)
    if unclear is None:
        return "."
    question = f"In the column {quoted(name)}, what does {quoted(unclear)} mean?"
    options = {".": "The point is the decimal mark (1,234.5)", ",": "The comma is the decimal mark (1.234,5)"}
    return choose(choices, "decimal", question, options)
