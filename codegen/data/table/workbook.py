"""XLSX: the values of one sheet, as a table."""

import io
import unicodedata
import warnings
from collections.abc import Iterator, Mapping
from datetime import datetime, time
from itertools import islice
from typing import Any

from codegen.data.dataset import Rows
from codegen.data.errors import MAX_COLUMNS, DataError, choose
from codegen.data.table.places import names_places
from codegen.data.table.rows import HEADER_ROWS, read_table

EXCEL_ROWS = 1_048_576
# Cells that are only formatted count too, and a row of them can reach the last of 16,384 columns.
MAX_SPANNED_CELLS = 50_000_000

# They are about styles and extensions, which are not read.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(content: io.BytesIO, choices: Mapping[str, str]) -> Rows:
    import openpyxl

    try:
        workbook = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
        sheet = _sheet(workbook, choices)
        return read_table("XLSX", enumerate(_rows(sheet), 1), choices, decimal=".")
    except DataError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged workbook.
        raise DataError(f"The workbook is damaged: {str(error)[:200]}.") from error


def _sheet(workbook: Any, choices: Mapping[str, str]) -> Any:
    """The one sheet with coordinates, or else the one with anything; otherwise the user says which."""
    tops = {
        s.title: list(islice(_rows(s), HEADER_ROWS))
        for s in workbook.worksheets
        if s.sheet_state == "visible"
    }
    titles = [title for title, rows in tops.items() if any(map(names_places, rows))]
    titles = titles or [title for title, rows in tops.items() if any(map(any, rows))]
    if not titles:
        raise DataError("The workbook is empty.")
    if len(titles) == 1:
        return workbook[titles[0]]
    return workbook[
        choose(choices, "sheet", "Which sheet should be read?", {title: title for title in titles})
    ]


def _rows(sheet: Any) -> Iterator[list[str]]:
    # The size that a sheet states for itself is often wrong.
    sheet.reset_dimensions()
    cells = 0
    for row in islice(sheet.iter_rows(values_only=True), EXCEL_ROWS):
        cells += len(row)
        if cells > MAX_SPANNED_CELLS:
            raise DataError(
                f"The sheet spans more than {MAX_SPANNED_CELLS:,} cells. Copy its table to a new one."
            )
        yield [_text(value) for value in row[: MAX_COLUMNS + 1]]


def _text(value: Any) -> str:
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    return "" if value is None else unicodedata.normalize("NFC", str(value))
