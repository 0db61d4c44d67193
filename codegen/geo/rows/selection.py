"""The rows of a dataset that an author asks for, and its columns under the author's spelling."""

import re
from typing import TYPE_CHECKING, Any

from codegen.geo.errors import BAD_DATA, GeoError, quote
from codegen.geo.rows import filters
from codegen.geo.spec import Spec, amount, folded, is_number, text_of
from codegen.spelling import plain

if TYPE_CHECKING:
    from codegen.data import Dataset

#: The options that choose rows, each with its other spellings.
CHOOSING = ("where filter", "sort orderBy sortBy", "limit top")


class ChosenRows:
    def __init__(self, dataset: "Dataset", spec: Spec) -> None:
        self.dataset, self.name, self.columns = dataset, dataset.name, dataset.columns
        rows = self._filtered(spec.get("where") or {})
        rows = self._sorted(rows, str(spec["sort"])) if "sort" in spec else rows
        #: The indexes of the chosen rows, in the chosen order.
        self.rows = rows[: round(amount(spec["limit"], "limit", 1, 1e9))] if "limit" in spec else rows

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

    def text(self, row: int, column: str | None) -> str:
        return text_of(self.dataset.cells(column)[row]) if column else ""

    def _filtered(self, where: Any) -> list[int]:
        clauses = [(self.column(name), sign, value) for name, sign, value in filters.clauses(where)]
        tests = [(c, filters.test(sign, value, c, self.dataset.cells(c))) for c, sign, value in clauses]
        rows = list(range(len(self.dataset)))
        for column, test in tests:
            cells = self.dataset.cells(column)
            kept = [row for row in rows if test(cells[row])]
            if rows and not kept:
                values = list(dict.fromkeys(quote(cells[row]) for row in rows[:500]))[:8]
                hint = f"Values of {quote(column)} include {', '.join(values)}."
                raise GeoError(f"No row of {self.name} passes the filter.", hint, BAD_DATA)
            rows = kept
        return rows

    def _sorted(self, rows: list[int], order: str) -> list[int]:
        """Numbers come first, then text, then empty cells, whatever the direction."""
        whole = self.find(order)
        descending = order.startswith("-") or (not whole and order.lower().endswith(" desc"))
        cells = self.dataset.cells(whole or self.column(re.sub(r"(?i)^-| (asc|desc)$", "", order)))
        numbers = [row for row in rows if is_number(cells[row])]
        texts = [row for row in rows if cells[row] is not None and not is_number(cells[row])]
        numbers.sort(key=cells.__getitem__, reverse=descending)
        texts.sort(key=lambda row: folded(cells[row]), reverse=descending)
        return numbers + texts + [row for row in rows if cells[row] is None]
