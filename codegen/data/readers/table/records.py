"""From rows of text to typed records: the header, the rows that have a place, and each column's values."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice, zip_longest

from codegen.data.errors import MAX_COLUMNS, MAX_ROWS, DataError, Skip, check_rows
from codegen.data.readers.rows import Rows
from codegen.data.readers.table.geometry_columns import find_places, names_places
from codegen.data.readers.table.numbers import decimal_mark, is_number, typed

Row = tuple[int, list[str]]

# How far down the header may be, below titles and export details.
HEADER_ROWS = 30
MAX_CELLS = 5_000_000
TOTAL = re.compile(r"((grand )?totals?|sum|summe|gesamt|average|mean):?", re.I)


def read_table(
    format: str, numbered: Iterable[Row], choices: Mapping[str, str], *, decimal: str | None
) -> Rows:
    """`decimal` is the mark to assume where the numbers themselves do not tell."""
    header, body = _split(_filled(numbered))
    check_rows(len(body))
    rows = Rows(format)
    totals = body.pop()[0] if _ends_with_totals(body) else None
    cells = _columns(header, body)
    places = find_places(cells, choices) if body else None
    kept, geometries = [], []
    for index, (number, row) in enumerate(body):
        try:
            if len(row) > len(header):
                raise Skip(f"has {len(row)} values, but the header has {len(header)} columns")
            geometries.append(places.read(index) if places else None)
            kept.append(index)
        except Skip as reason:
            rows.skip(f"Row {number}", reason)
    if totals:
        rows.skip(f"Row {totals}", "is a row of totals")
    if len(kept) < len(body):
        cells = {name: [values[index] for index in kept] for name, values in cells.items()}
    decimal = decimal_mark(cells, coordinates=places.columns if places else ()) or decimal
    columns = [
        typed(name, values, None if _may_be_stored(format, decimal, values) else decimal, choices)
        for name, values in cells.items()
    ]
    rows.records = [dict(zip(cells, values, strict=True)) for values in zip(*columns, strict=True)]
    rows.geometries = geometries
    rows.places = [f"Row {body[index][0]}" for index in kept]
    return rows


def _may_be_stored(format: str, decimal: str | None, values: list[str]) -> bool:
    """Whether "1.234" may be a number that the file stores, although its typed text has decimal commas."""
    return format in ("XLSX", "JSON") and decimal == "," and any("." in value for value in values)


def _filled(numbered: Iterable[Row]) -> list[Row]:
    """Rows with anything in them, trimmed, without their empty cells at the end."""
    rows: list[Row] = []
    for number, row in numbered:
        if not any(row):
            continue
        cells = list(map(str.strip, row))
        while cells and not cells[-1]:
            cells.pop()
        if len(cells) > MAX_COLUMNS:
            raise DataError(f"Row {number} has more than {MAX_COLUMNS} columns, which is the limit.")
        if cells:
            rows.append((number, cells))
        if len(rows) > MAX_ROWS + HEADER_ROWS:
            check_rows(len(rows))
    return rows


def _split(rows: list[Row]) -> tuple[list[str], list[Row]]:
    top = [cells for _, cells in rows[:HEADER_ROWS]]
    if not top:
        return [], []
    at = next((index for index, cells in enumerate(top) if names_places(cells)), None)
    usual = Counter(len(cells) for _, cells in rows[-200:]).most_common(1)[0][0]
    if at is None:
        at = next((index for index, cells in enumerate(top) if sum(map(bool, cells)) > usual * 0.6), 0)
        if sum(is_number(cell) and not cell.isdigit() for cell in top[at]) >= 2:
            return [""] * usual, rows[at:]
    # Exports that were joined end to end repeat their header.
    return top[at], [row for row in rows[at + 1 :] if row[1] != top[at]]


def _ends_with_totals(body: list[Row]) -> bool:
    """Whether the last row is totals. A real place called "Total" would have other text, or namesakes."""
    words = [cell for cell in body[-1][1] if cell and not is_number(cell)] if body[1:] else []
    return (
        len(words) == 1
        and bool(TOTAL.fullmatch(words[0]))
        and all(words[0] not in row for _, row in body[:-1])
    )


def _columns(header: list[str], body: list[Row]) -> dict[str, list[str]]:
    if len(header) * len(body) > MAX_CELLS:
        raise DataError(f"The table has more than {MAX_CELLS:,} cells, which is the limit.")
    columns: dict[str, list[str]] = {}
    transposed = zip_longest(header, *(row for _, row in body), fillvalue="")
    for index, (title, *values) in enumerate(islice(transposed, len(header))):
        name = " ".join(title.split()) or f"column {index + 1}"
        while name in columns:
            name += f" {index + 1}"
        if title or any(values):
            columns[name] = values
    return columns
