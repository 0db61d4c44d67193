"""Converts between a file's cells and Arrow columns, without changing any cell.

An Arrow column has one type, but a file's column can mix them. Such a column is stored as floats if it holds
only numbers, and otherwise as text. One mark for each row then says how to get the original cell back.
"""

import json
from collections.abc import Iterable
from itertools import chain
from typing import Any

import pyarrow as pa

#: A row's cells by column. A cell is text, a number, a boolean or None.
Record = dict[str, Any]

#: The marks. They are stored, so their values must never change.
AS_STORED, ABSENT, INTEGER, JSON = range(4)
ARROW_TYPES = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
#: A float holds every integer up to this size exactly.
EXACT_INTEGER = 2**53


def columns_of(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(records)))


def to_arrow(records: list[Record], column: str) -> tuple[pa.Array, bytes | None]:
    """One column of the records, and its marks if any cell needs one."""
    cells = [record.get(column) for record in records]
    types = set(map(type, cells)) - {type(None)} or {str}
    marks = bytearray(len(cells))
    largest = max(abs(cell) for cell in cells if type(cell) is int) if int in types else 0
    if len(types) == 1 and types <= ARROW_TYPES.keys() and largest < 2**63:
        array = pa.array(cells, ARROW_TYPES[types.pop()])
    elif types == {int, float} and largest <= EXACT_INTEGER:
        marks[:] = [INTEGER if type(cell) is int else AS_STORED for cell in cells]
        array = pa.array(cells, pa.float64())
    else:
        marks[:] = [AS_STORED if cell is None or type(cell) is str else JSON for cell in cells]
        texts = [json.dumps(cell) if mark else cell for cell, mark in zip(cells, marks, strict=True)]
        array = pa.array(texts, pa.string())
    for row, record in enumerate(records if array.null_count else ()):
        if column not in record:
            marks[row] = ABSENT
    return array, bytes(marks) if any(marks) else None


def from_arrow(array: pa.ChunkedArray, marks: bytes | None) -> list[Any]:
    """The original cells. One that its record did not have is None."""
    cells = array.to_pylist()
    for row, mark in enumerate(marks or b""):
        if mark == INTEGER:
            cells[row] = int(cells[row])
        elif mark == JSON:
            cells[row] = json.loads(cells[row])
    return cells
