"""XLSX: the values of one sheet, as a table."""

import io
from collections.abc import Mapping
from itertools import islice
from typing import TYPE_CHECKING

from codegen.data.errors import DataError, choose
from codegen.data.readers.rows import Rows
from codegen.data.readers.table.geometry_columns import names_places
from codegen.data.readers.table.records import HEADER_ROWS, read_table

if TYPE_CHECKING:
    from codegen.data.readers.table.sheets import Sheets


def read_workbook(content: io.BytesIO, choices: Mapping[str, str]) -> Rows:
    from codegen.data.readers.table.sheets import Sheets  # Loads openpyxl.

    try:
        sheets = Sheets(content)
        return read_table("XLSX", sheets.rows(_title(sheets, choices)), choices, decimal=".")
    except DataError:
        raise
    except Exception as error:  # openpyxl has no error of its own for a damaged workbook.
        raise DataError(f"The workbook is damaged: {str(error)[:200]}.") from error


def _title(sheets: "Sheets", choices: Mapping[str, str]) -> str:
    """The one sheet with coordinates, or else the one with anything; otherwise the user says which."""
    tops = {
        title: [cells for number, cells in islice(sheets.rows(title), HEADER_ROWS) if number <= HEADER_ROWS]
        for title in sheets.visible
    }
    titles = [title for title, rows in tops.items() if any(map(names_places, rows))]
    titles = titles or [title for title, rows in tops.items() if any(map(any, rows))]
    if not titles:
        raise DataError("The workbook is empty.")
    if len(titles) == 1:
        return titles[0]
    return choose(choices, "sheet", "Which sheet should be read?", {title: title for title in titles})
