"""An upload's columns, and the rows of it that an author asks for."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from codegen.geo import filters
from codegen.geo.errors import BAD_DATA, GeoError, quote
from codegen.geo.spec import amount, folded, is_number, plain

if TYPE_CHECKING:
    from codegen.data import Dataset

Record = dict[str, Any]


class Table:
    def __init__(self, dataset: "Dataset") -> None:
        self.dataset, self.name, self.records = dataset, dataset.name, dataset.records()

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
        texts = [(folded(cell), row) for cell, row in cells if cell is not None and not is_number(cell)]
        groups: list[list[Any]] = [numbers, texts]
        filled = [row for group in groups for _, row in sorted(group, key=lambda c: c[0], reverse=descending)]
        return filled + [row for cell, row in cells if cell is None]

    def _tests(self, where: Any) -> list[tuple[str, filters.Test]]:
        clauses = [(self.column(name), sign, value) for name, sign, value in filters.clauses(where)]
        return [
            (column, filters.test(sign, value, column, [record.get(column) for record in self.records]))
            for column, sign, value in clauses
        ]
