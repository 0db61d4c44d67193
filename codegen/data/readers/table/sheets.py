"""The cells of an XLSX as text, a row at a time.

openpyxl reads the workbook's parts, styles and dates, but takes several times as long over the cells. Readers
built on calamine hold a whole sheet as a grid, where one far-off cell takes gigabytes.
"""

import io
import unicodedata
import warnings
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any
from xml.etree.ElementTree import Element, iterparse

from defusedxml import ElementTree as defused
from openpyxl.reader.excel import ExcelReader
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import ARC_STYLE, MAX_ROW, SHARED_STRINGS, SHEET_MAIN_NS

from codegen.data.errors import MAX_COLUMNS, DataError
from codegen.data.readers.table.records import Row

ROW, VALUE, INLINE, SHARED, RUN, TEXT = (
    f"{{{SHEET_MAIN_NS}}}{t}" for t in ("row", "v", "is", "si", "r", "t")
)
# Cells that are only formatted count too, and a row of them can reach the last of 16,384 columns.
MAX_SPANNED_CELLS = 50_000_000

# openpyxl's warnings are about styles and extensions, which are not read.
warnings.filterwarnings("ignore", module="openpyxl")


class Sheets:
    def __init__(self, content: io.BytesIO) -> None:
        reader = ExcelReader(content, read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        self._archive, self._epoch = reader.archive, reader.wb.epoch
        #: Where each visible sheet of cells is in the archive, by its title.
        self.visible: dict[str, str] = {
            sheet.name: link.target
            for sheet, link in reader.parser.find_sheets()
            if sheet.state == "visible"
            and link.target in reader.valid_files
            and "chartsheet" not in link.Type
        }
        strings = reader.package.find(SHARED_STRINGS)
        items = self._elements(strings.PartName[1:], SHARED) if strings else ()
        # Trimmed here, or each of the cells that share a text would get its own trimmed copy.
        self._strings = [_joined(item).replace("x005F_", "").strip() for item in items]
        #: The numbers of the styles that show a date, a time or a duration, and whether it is a duration.
        self._timed: dict[int, bool] = {}
        if ARC_STYLE in reader.valid_files:
            styles = Stylesheet.from_tree(defused.fromstring(self._archive.read(ARC_STYLE)))
            self._timed = {style: style in styles.timedelta_formats for style in styles.date_formats}

    def rows(self, title: str) -> Iterator[Row]:
        number = spanned = 0
        for count, row in enumerate(self._elements(self.visible[title], ROW), 1):
            number = int(float(row.get("r", number + 1)))
            if max(number, count) > MAX_ROW:
                return
            cells, width = self._cells(row)
            spanned += width
            if spanned > MAX_SPANNED_CELLS:
                raise DataError(
                    f"The sheet spans more than {MAX_SPANNED_CELLS:,} cells. Copy its table to a new one."
                )
            yield number, cells

    def _elements(self, part: str, tag: str) -> Iterator[Element]:
        # Entities are declared before the root, so the slow parser that refuses them need go no further.
        with self._archive.open(part) as source:
            next(defused.iterparse(source, ("start",)))
        with self._archive.open(part) as source:
            for _, element in iterparse(source):
                if element.tag == tag:
                    yield element
                    element.clear()

    def _cells(self, row: Element) -> tuple[list[str], int]:
        """A row's texts, and how many columns it spans. All columns past the limit share one last cell."""
        cells: list[str] = []
        column = 0
        for cell in row:
            name = cell.get("r")
            column = column_index_from_string(name.rstrip("0123456789")) if name else column + 1
            if text := self._text(cell):
                place = min(column, MAX_COLUMNS + 1)
                cells += [""] * (place - len(cells))
                cells[place - 1] = text
        return cells, column

    def _text(self, cell: Element) -> str:
        kind = cell.get("t", "n")
        if kind == "inlineStr":
            inline = cell.find(INLINE)
            return "" if inline is None else _joined(inline)
        value = cell.findtext(VALUE)
        if not value:
            return ""
        match kind:
            case "n":
                return self._number(value, int(cell.get("s") or 0))
            case "s":
                return self._strings[int(value)]
            case "b":
                return str(bool(int(value)))
            case "d":
                return _moment(from_ISO8601(value))
        return unicodedata.normalize("NFC", value)

    def _number(self, value: str, style: int) -> str:
        number = float(value) if "." in value or "e" in value or "E" in value else int(value)
        if style not in self._timed:
            return str(number)
        try:
            return _moment(from_excel(number, self._epoch, timedelta=self._timed[style]))
        except (OverflowError, ValueError):
            return "#VALUE!"


def _joined(item: Element) -> str:
    """A string and its formatted runs, without the phonetic guides that may follow them."""
    text = item.findtext(TEXT, "") + "".join([run.findtext(TEXT, "") for run in item.findall(RUN)])
    return unicodedata.normalize("NFC", text)


def _moment(value: Any) -> str:
    if isinstance(value, datetime):
        return (value.date() if value.time() == time() else value).isoformat()
    return str(value)
