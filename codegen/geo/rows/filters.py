"""Reads `$where`, as an object or as text. What it cannot compare rightly, it refuses."""

import operator
import re
from collections.abc import Callable
from typing import Any

from codegen.geo.errors import BAD_DATA, GeoError, quote
from codegen.geo.spec import folded, is_number

Test = Callable[[Any], bool]
Compare = Callable[[Any, Any], bool]
#: A column's name, a sign and a value.
Clause = tuple[str, str, Any]

COMPARISONS: dict[str, Any] = {
    name: compare
    for names, compare in {
        "= == eq is equals in": operator.eq,
        "!= <> ne not nin notin": operator.ne,
        "> gt above after": operator.gt,
        ">= gte ge min from": operator.ge,
        "< lt below before": operator.lt,
        "<= lte le max to": operator.le,
        "contains includes like": operator.contains,
    }.items()
    for name in names.split()
}
SIGN = r"(>=|<=|!==?|<>|={1,3}|>|<)"
QUOTED = r"""'(?:[^']|'')*'|"[^"]*"|`[^`]*`"""
AND = r"\s+and\s+|\s*&&\s*"
#: Words with no quotes round them, which stop at a sign or at "and" or "or".
BARE = rf"""(?!["'`])(?:(?!{AND}|\s+or\s|\|\||!=)[^<>=])+"""
CLAUSE = re.compile(rf"({QUOTED}|{BARE}) ?{SIGN} ?(?! )({QUOTED}|{BARE})(?:{AND}|$)", re.IGNORECASE)
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?")
DATE = re.compile(r"\d{4}-\d\d(-\d\d([t ]\d\d(:\d\d(:[\d.]+)?)?)?)?(?=z?$)")
HINT = 'Write {"type":"A","size":{">":10}}. Tests are =, !=, >, >=, <, <= and contains; a list means any of.'
MAX_TESTS = 20
MAX_TEXT_LENGTH = 2000


def clauses(where: Any) -> list[Clause]:
    if isinstance(where, str):
        found = _parsed(where)
    elif isinstance(where, dict):
        found = [(name, sign, value) for name, wanted in where.items() for sign, value in _signed(wanted)]
    else:
        raise GeoError(f"A filter is an object, not {quote(where)}.", HINT)
    if len(found) > MAX_TESTS:
        raise GeoError(f"A filter may have at most {MAX_TESTS} tests.")
    return found


def test(sign: str, value: Any, column: str, cells: list[Any]) -> Test:
    """`cells` are all of the column's, which tell whether it holds numbers, times or text."""
    compare = COMPARISONS.get(sign.lstrip("$").lower())
    values = value if isinstance(value, list) else [value]
    is_equality = compare in (operator.eq, operator.ne)
    is_nested = any(isinstance(each, list | dict) for each in values)
    if not compare or is_nested or (value is values and not is_equality):
        raise GeoError(f"The filter's test {quote(sign)} cannot be used so.", HINT)
    if compare is operator.contains:
        text = folded(value)
        return lambda cell: cell is not None and text in folded(cell)
    _require_comparable(values, column, cells, is_equality)
    if is_equality:
        is_listed = _membership(values)
        return lambda cell: is_listed(cell) == (compare is operator.eq)
    return _ordering(compare, value)


def _parsed(text: str) -> list[Clause]:
    """Reads "size > 10 and type = 'A'"."""
    rest, found = (
        re.sub(rf"({QUOTED})|\s+", lambda match: match[1] or " ", text[:MAX_TEXT_LENGTH].strip()),
        [],
    )
    while rest:
        if len(text) > MAX_TEXT_LENGTH or not (match := CLAUSE.match(rest)):
            raise GeoError(f"The filter {quote(text)} cannot be read.", HINT)
        found.append((_unquoted(match[1]).strip("{}"), match[2][:2], _literal(match[3])))
        rest = rest[match.end() :]
    return found


def _signed(wanted: Any) -> list[tuple[str, Any]]:
    if isinstance(wanted, dict):
        return list(wanted.items())
    if isinstance(wanted, str) and re.match(rf"{SIGN}\s*\S", wanted):
        # It may go on, as in "> 5 and < 7".
        return [clause[1:] for clause in _parsed(re.sub(rf"(?i)(^|{AND})(?=[<>=!])", r"\1_", wanted))]
    return [("=", wanted)]


def _unquoted(text: str) -> str:
    return text[1:-1].replace("''", "'") if re.fullmatch(QUOTED, text) else text.strip()


def _literal(text: str) -> str | None:
    return None if text.strip().lower() == "null" else _unquoted(text)


def _number(value: Any) -> float | None:
    if is_number(value):
        return value
    if not NUMBER.fullmatch(text := folded(value)):
        return None
    # A long id would lose its last digits as a float.
    return int(text) if text.isdecimal() and len(text) < 100 else float(text)


def _date(value: Any) -> str | None:
    """A date as a prefix of stored times. It matches all of them, so "<= 2030-01-31" includes that day."""
    return match[0].replace(" ", "t") if (match := DATE.match(folded(value))) else None


def _require_comparable(values: list[Any], column: str, cells: list[Any], is_equality: bool) -> None:
    """Refuses a value such as "5 km" or "1/2/2030", which compared as text would keep the wrong rows."""
    filled = [cell for cell in cells if cell is not None]
    # Equality is refused only if every cell is a number or time, but ordering is refused if half of them are.
    least = len(filled) if is_equality else len(filled) / 2
    for holds, is_one, is_fit in (
        ("numbers", is_number, lambda value: _number(value) is not None),
        (
            "times, such as 2030-01-31",
            _date,
            lambda value: _date(value) or re.fullmatch(r"\d{4}", folded(value)),
        ),
    ):
        unfit = [value for value in values if not is_fit(value) and not (is_equality and not folded(value))]
        if unfit and filled and sum(bool(is_one(cell)) for cell in filled) >= least:
            message = f"{quote(column)} holds {holds}, which cannot be compared with {quote(unfit[0])}."
            raise GeoError(message, HINT, BAD_DATA)


def _membership(values: list[Any]) -> Test:
    texts, numbers, dates = set(map(folded, values)), set(map(_number, values)), set(map(_date, values))
    periods = tuple(filter(None, dates | {f"{text}-" for text in texts if re.fullmatch(r"\d{4}", text)}))

    def is_listed(cell: Any) -> bool:
        if is_number(cell):
            return cell in numbers
        return folded(cell) in texts or bool(periods and (_date(cell) or "").startswith(periods))

    return is_listed


def _ordering(compare: Compare, value: Any) -> Test:
    if (number := _number(value)) is not None:
        return lambda cell: (found := _number_or_year(cell)) is not None and compare(found, number)
    if date := _date(value):
        return lambda cell: (found := _date(cell)) is not None and compare(found[: len(date)], date)
    text = folded(value)
    return lambda cell: cell is not None and compare(folded(cell), text)


def _number_or_year(cell: Any) -> float | None:
    """Text is compared with a number if it spells one, or if it is a date and the number a year."""
    if (number := _number(cell)) is not None:
        return number
    return int(date[:4]) if (date := _date(cell)) else None
