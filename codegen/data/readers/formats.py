"""Tells a file's format from its content, and hands it to the reader for it."""

import re
import unicodedata
from collections.abc import Mapping

from codegen.data.columns import columns_of
from codegen.data.dataset import Dataset
from codegen.data.errors import MAX_BYTES, MAX_COLUMNS, DataError, quoted
from codegen.data.readers import geojson, satellites, xml_files
from codegen.data.readers.archive import repack, unpack
from codegen.data.readers.rows import Rows
from codegen.data.readers.table.delimited import read_delimited
from codegen.data.readers.table.numbers import type_numbers
from codegen.data.readers.table.workbook import read_workbook
from codegen.data.readers.tracks import find_tracks

FORMATS = "CSV, TSV, XLSX, GeoJSON, TopoJSON, KML, KMZ, GPX, CZML and TLE"
#: The encodings to try if there is no byte-order mark. Excel saves "CSV" in the second in western languages.
ENCODINGS = ["utf-8", "windows-1252"]
#: Formats in which numbers are, or often are, written as text.
UNTYPED = ("GeoJSON", "TopoJSON", "KML", "KMZ", "GPX")
FENCE = re.compile(r"\A```\w*[ \t]*\r?\n|```\Z")
CONTROL = re.compile(r"[\x01-\x08\x0e-\x19]")
JSON_START = re.compile(r"\{|\[\s*[\[{\]]|//")


def read_file(name: str, content: bytes, choices: Mapping[str, str] | None = None) -> Dataset:
    """Raises DataError. If that has a question, call again with its answer in `choices`."""
    if len(content) > MAX_BYTES:
        raise DataError(f"The file is larger than {MAX_BYTES // 10**6} MB, which is the limit.")
    choices = choices or {}
    rows = (
        _read_archive(content, choices)
        if content.startswith(b"PK\3\4")
        else _read_text(name, content, choices)
    )
    if not rows.records and not rows.packets:
        if rows.skipped:
            raise DataError(f"None of the file's {len(rows.skipped):,} rows can be used. {rows.skipped[0]}")
        raise DataError("The file has no rows or features.")
    if len(columns_of(rows.records)) > MAX_COLUMNS:
        raise DataError(f"The file has more than {MAX_COLUMNS} columns, which is the limit.")
    if rows.format in UNTYPED:
        type_numbers(rows.records)
    id_column, time_column = find_tracks(rows, choices)
    return Dataset.from_records(
        name,
        rows.format,
        rows.records,
        rows.geometries,
        id_column=id_column,
        time_column=time_column,
        skipped=rows.skipped,
        packets=rows.packets,
    )


def _read_archive(content: bytes, choices: Mapping[str, str]) -> Rows:
    members = unpack(content)
    if "xl/workbook.xml" in members:
        return read_workbook(repack(members), choices)
    documents = [member for name, member in members.items() if name.lower().endswith(".kml")]
    if not documents:
        raise DataError(f"The zip archive is neither XLSX nor KMZ. The formats are {FORMATS}.")
    # The main document of a KMZ often only links to the others.
    rows = Rows("KMZ")
    for document in documents:
        xml_files.read_xml(_decode(document), rows)
    return rows


def _read_text(name: str, content: bytes, choices: Mapping[str, str]) -> Rows:
    if not content.strip():
        raise DataError("The file is empty.")
    text = _decode(content)
    if "MEAN_MOTION" in text[:5000] and (found := satellites.read_satellites(text)):
        return found
    start = text.lstrip()[:100]
    if JSON_START.match(start):
        return geojson.read_json(text, choices)
    if start.startswith("<"):
        return xml_files.read_xml(text)
    if satellites.LINE.search(text[:5000]) and (found := satellites.read_satellites(text)):
        return found
    if name.lower().endswith(
        (".json", ".geojson", ".topojson", ".czml", ".kml", ".kmz", ".gpx", ".tle", ".xlsx")
    ):
        raise DataError(f"The file is not {name.rpartition('.')[2].upper()}: it starts with {quoted(start)}.")
    return read_delimited(text, choices)


def _decode(content: bytes) -> str:
    from bs4.dammit import UnicodeDammit

    text = (UnicodeDammit(content, user_encodings=ENCODINGS).unicode_markup or "").replace("\0", "")
    if text.startswith("%PDF") or len(CONTROL.findall(text[:2000])) > 2:
        raise DataError(f"The file is in a format that cannot be read. The formats are {FORMATS}.")
    return FENCE.sub("", unicodedata.normalize("NFC", text).rstrip())
