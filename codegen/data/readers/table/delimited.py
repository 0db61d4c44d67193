"""CSV and TSV, with whichever separator the file uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from codegen.data.errors import MAX_BYTES, DataError
from codegen.data.readers.rows import Rows
from codegen.data.readers.table.geometry_columns import names_places
from codegen.data.readers.table.records import HEADER_ROWS, read_table

#: The first separator wins a tie. The comma is last, because titles and decimals also have commas.
SEPARATORS = "\t;|,"
EXCEL_HINT = re.compile(r'"?sep=(.)"?(?=[\r\n])')
SAMPLE_CHARACTERS = 200_000

# One cell of well-known text can hold a whole country.
csv.field_size_limit(MAX_BYTES)


def read_delimited(text: str, choices: Mapping[str, str]) -> Rows:
    if hint := EXCEL_HINT.match(text):
        separator, text = hint[1], text[hint.end() :]
    else:
        separator = max(SEPARATORS, key=lambda separator: _fit(text[:SAMPLE_CHARACTERS], separator))
    # Where commas separate fields, a point is a decimal point.
    decimal = "." if separator == "," else None
    return read_table("TSV" if separator == "\t" else "CSV", _rows(text, separator), choices, decimal=decimal)


def _reader(text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    return csv.reader(
        io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True, strict=strict
    )


def _fit(sample: str, separator: str) -> tuple[bool, int]:
    """Whether the separator reveals a header with coordinates, and how many rows it splits alike."""
    rows = [row for row in islice(_reader(sample, separator, strict=False), 2 * HEADER_ROWS) if len(row) > 1]
    return any(map(names_places, rows)), max(
        Counter(map(len, rows)).values(), default=int(separator == ",") - 1
    )


def _rows(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    number = 0
    try:
        # Without strict, a quote that is never closed would quietly swallow the rest of the file.
        for number, row in enumerate(_reader(text, separator, strict=True), 1):
            yield number, row
    except csv.Error as error:
        raise DataError(f"Row {number + 1} has a stray or unclosed quotation mark ({error}).") from None
