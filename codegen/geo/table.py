"""An upload's columns, and the rows of it that an author asks for."""

import operator
import re
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from codegen.geo.errors import BAD_DATA, GeoError, quote
from codegen.geo.spec import amount, is_number, plain

if TYPE_CHECKING:
    from codegen.data import Dataset

Record = dict[str, Any]
Test = Callable[[Any], bool]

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
SIGN = r"(>=|<=|!=|<>|==|=|>|<)"
WHERE_HINT = (
    'Write {"type":"A","size":{">":10}}. Tests are =, !=, >, >=, <, <= and contains; a list means any of.'
)
MAX_TESTS = 20


class Table:
    def __init__(self, dataset: "Dataset") -> None:
        self.dataset, self.name, self.records = dataset, dataset.name, dataset.records

    @cached_property
    def columns(self) -> list[str]:
        return self.dataset.columns

    def find(self, name: Any) -> str | None:
        """The column of that name, whatever its letter case and spacing."""
        if name in self.columns:
            return name
        similar = [column for column in self.columns if plain(column) == plain(name) != ""]
        return similar[0] if len(similar) == 1 else None

    def column(self, name: Any) -> str:
        column = self.find(name)
        if column is None:
            hint = f"Its columns are {', '.join(map(quote, self.columns[:40]))}."
            raise GeoError(f"{self.name} has no column {quote(name)}.", hint, BAD_DATA)
        return column

    def select(self, where: Any = None, sort: Any = None, limit: Any = None) -> list[int]:
        """The indexes of the chosen rows."""
        records, rows = self.records, list(range(len(self.records)))
        for column, test in self._tests(where or {}):
            kept = [row for row in rows if test(records[row].get(column))]
            if rows and not kept:
                values = list(dict.fromkeys(quote(records[row].get(column)) for row in rows[:500]))[:8]
                hint = f"Values of {quote(column)} include {', '.join(values)}."
                raise GeoError(f"No row of {self.name} passes the filter.", hint, BAD_DATA)
            rows = kept
        if sort is not None:
            rows = self._sorted(rows, str(sort))
        return rows if limit is None else rows[: round(amount(limit, "limit", 1, 1e9))]

    def _sorted(self, rows: list[int], order: str) -> list[int]:
        """Numbers first, then text, then empty cells, in either direction."""
        whole = self.find(order)
        descending = order.startswith("-") or (not whole and order.lower().endswith(" desc"))
        column = whole or self.column(re.sub(r"(?i) (asc|desc)$", "", order))
        cells = [(self.records[row].get(column), row) for row in rows]
        numbers = [(cell, row) for cell, row in cells if is_number(cell)]
        texts = [(_folded(cell), row) for cell, row in cells if cell is not None and not is_number(cell)]
        groups: list[list[Any]] = [numbers, texts]
        filled = [row for group in groups for _, row in sorted(group, key=lambda c: c[0], reverse=descending)]
        return filled + [row for cell, row in cells if cell is None]

    def _tests(self, where: Any) -> list[tuple[str, Test]]:
        clauses = _parse_where(where) if isinstance(where, str) else where
        if not isinstance(clauses, dict):
            raise GeoError(f"A filter is an object, not {quote(where)}.", WHERE_HINT)
        tests = [(name, sign, value) for name, wanted in clauses.items() for sign, value in _signed(wanted)]
        if len(tests) > MAX_TESTS:
            raise GeoError(f"A filter may have at most {MAX_TESTS} tests.")
        return [(self.column(name), _test(sign, value)) for name, sign, value in tests]


def text_of(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return str(cell).lower() if isinstance(cell, bool) else "" if cell is None else str(cell)


def _folded(cell: Any) -> str:
    return text_of(cell).strip().casefold()


def _parse_where(text: str) -> dict[str, dict[str, str]]:
    """Reads "size > 10 and type = 'A'"."""
    clauses: dict[str, dict[str, str]] = {}
    for clause in re.split(r"(?i) and | && ", text):
        parts = re.split(SIGN, clause.replace("===", "=").replace("!==", "!="))
        if len(parts) != 3:
            raise GeoError(f"The filter {quote(text)} cannot be read.", WHERE_HINT)
        clauses.setdefault(parts[0].strip(" {}\"'"), {})[parts[1]] = parts[2].strip(" \"'")
    return clauses


def _signed(wanted: Any) -> list[tuple[str, Any]]:
    if isinstance(wanted, dict):
        return list(wanted.items())
    match = isinstance(wanted, str) and re.fullmatch(rf"{SIGN}\s*(\S.*)", wanted)
    return [(match[1], match[2])] if match else [("=", wanted)]


def _test(sign: str, value: Any) -> Test:
    compare = COMPARISONS.get(sign.lstrip("$").lower())
    values = value if isinstance(value, list) else [value]
    listable = compare in (operator.eq, operator.ne)
    if (
        not compare
        or any(isinstance(each, list | dict) for each in values)
        or (value is values and not listable)
    ):
        raise GeoError(f"The filter's test {quote(sign)} cannot be used so.", WHERE_HINT)
    if listable:
        wanted = set(map(_folded, values))
        return lambda cell: (_folded(cell) in wanted) == (compare is operator.eq)
    if compare is not operator.contains and (is_number(value) or re.fullmatch(r"-?\d*\.?\d+", str(value))):
        number = amount(value, "A filter's value", -1e300, 1e300)
        # Text is compared with a number only if it is a date, and the number a year.
        return lambda cell: compare(cell, number) if is_number(cell) else _is_year(cell, compare, number)
    text = _folded(value)
    # A date stands for all of its times: "<= 2030-01-31" takes in the whole day.
    length = len(text) if re.match(r"\d{4}-", text) and compare is not operator.contains else None
    return lambda cell: cell is not None and compare(_folded(cell)[:length], text)


def _is_year(cell: Any, compare: Callable[[Any, Any], bool], year: float) -> bool:
    match = re.match(r"(\d{4})-\d\d-\d\d", str(cell))
    return bool(match and compare(int(match[1]), year))
