import json
import re
import tracemalloc
from datetime import date, datetime, time, timedelta

import pytest

from codegen.data import DataError
from codegen.data.readers.archive import unpack
from tests.data.samples import read, workbook, zipped

SHEET, STRINGS = "xl/worksheets/sheet2.xml", "xl/strings.xml"
STRINGS_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
NAMESPACE = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
HEADER = ["lat", "lon", "value"]


def edited(content, part, old, new):
    members = unpack(content)
    members[part], count = re.subn(old.encode(), lambda _: new.encode(), members[part], count=1)
    assert count
    return zipped(members)


def written(rows, strings=""):
    """A workbook with these rows of XML below its header, and these shared strings."""
    content = edited(workbook(Data=[HEADER]), SHEET, "</sheetData>", f"{rows}</sheetData>")
    part = f'<Override PartName="/{STRINGS}" ContentType="{STRINGS_TYPE}"/><Override'
    members = unpack(edited(content, "[Content_Types].xml", "<Override", part))
    return zipped(members | {STRINGS: f'<sst xmlns="{NAMESPACE}">{strings}</sst>'})


def as_json(header, *rows):
    return json.dumps([dict(zip(header, each, strict=True)) for each in rows]).encode()


def row(cell=""):
    return f"<row><c><v>1</v></c><c><v>2</v></c>{cell}</row>"


def read_in_little_memory(content):
    read(written(row()))  # Imports are not counted.
    tracemalloc.start()
    try:
        dataset = read(content)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
    return dataset


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (7, 7),
        (1e-7, 1e-7),
        (True, True),
        ("007", "007"),
        ("Zu\u0308rich", "Zürich"),
        (datetime(2026, 5, 4, 12, 30), "2026-05-04T12:30:00Z"),
        (date(2026, 5, 4), "2026-05-04T00:00:00Z"),
        (time(9, 5), "09:05:00"),
        (timedelta(hours=26), "1 day, 2:00:00"),
    ],
)
def test_a_value_keeps_its_meaning(value, expected):
    assert read(workbook(Data=[HEADER, [1, 2, value]])).records()[0]["value"] == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<c><f>A2+B2</f><v>3</v></c>", 3),
        ("<c><f>A2+B2</f></c>", None),
        ('<c t="str"><f>LOWER("A")</f><v>a</v></c>', "a"),
        ('<c t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
        ("<c><v>8.5410000000000004</v></c>", 8.541),
        ('<c t="d"><v>2026-05-04T12:30:00</v></c>', "2026-05-04T12:30:00Z"),
        ('<c t="inlineStr"><is><r><t>a</t></r><r><t>b</t></r></is></c>', "ab"),
        ('<c r="C2" t="s"><v>1</v></c>', "東京"),
    ],
)
def test_each_way_to_store_a_cell(cell, expected):
    strings = "<si><t>x</t></si><si><r><t>東</t></r><r><t>京</t></r><rPh><t>とうきょう</t></rPh></si>"
    assert read(written(row(cell), strings)).records() == [{"lat": 1, "lon": 2, "value": expected}]


@pytest.mark.parametrize("write", [lambda *rows: workbook(Data=rows), as_json], ids=["XLSX", "JSON"])
def test_a_stored_number_beside_decimal_commas_is_not_taken_for_thousands(write):
    with pytest.raises(DataError, match=r"1\.234"):
        read(write(HEADER, ["48,85", "2,35", 1.234]))
    for value, expected in ((1.25, 1.25), ("1,234", 1.234)):
        assert read(write(HEADER, ["48,85", "2,35", value])).records()[0]["value"] == expected


def test_dates_may_count_from_1904():
    content = workbook(Data=[HEADER, [1, 2, date(2026, 5, 4)]])
    content = edited(content, "xl/workbook.xml", "<workbookPr", '<workbookPr date1904="1"')
    assert read(content).records()[0]["value"] == "2030-05-05T00:00:00Z"


def test_a_hidden_sheet_is_passed_over():
    content = workbook(Old=[HEADER, [1, 2]], New=[HEADER, [3, 4]])
    content = edited(content, "xl/workbook.xml", 'sheetId="2" state="visible"', 'sheetId="2" state="hidden"')
    assert [record["lat"] for record in read(content).records()] == [3]


def test_far_off_cells_take_no_room():
    far = '<row r="1048576"><c r="J1048576"><v>1</v></c><c r="XFD1048576"/></row>'
    dataset = read_in_little_memory(written(row() + far))
    assert dataset.skipped == ["Row 1048576 has 10 values, but the header has 3 columns."]


def test_a_text_that_many_cells_share_is_held_once():
    content = written(row('<c t="s"><v>0</v></c>') * 1000, f"<si><t>{'x' * 32_000} </t></si>")
    assert len(read_in_little_memory(content).records()) == 1000


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: workbook(Data=[]), "empty"),
        (lambda: workbook(Data=[["x"] * 501]), "500 columns"),
        (lambda: written(row('<c r="XFD2"><v>1</v></c>')), "Row 2 has more than 500 columns"),
        (lambda: written('<row><c r="XFD1"/></row>' * 3100), "spans more than 50,000,000 cells"),
        (lambda: written(row('<c t="s"><v>9</v></c>')), "damaged"),
        (lambda: written("<row>"), "damaged"),
        (lambda: edited(written(row()), SHEET, "^", '<!DOCTYPE a [<!ENTITY b "c">]>'), "Entities"),
        (lambda: edited(written(row()), STRINGS, "^", '<!DOCTYPE a [<!ENTITY b "c">]>'), "Entities"),
    ],
)
def test_a_refusal_names_its_cause(content, words):
    with pytest.raises(DataError, match=words):
        read(content())
