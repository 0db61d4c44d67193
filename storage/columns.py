"""Cuts a JSON list of objects into columns, so that lists which differ in one property share the others.

Restyling a layer changes a colour in every packet and leaves its positions and properties alone. Stored as
columns, each under its own hash, only the colours are new.

A recipe says how to put the columns together again. That takes only the joining of bytes, and no JSON
library, so the text is the same to the byte after any upgrade. Each node of a recipe gives a list of cells:

    {"text": TEXT}, {"part": KEY}             the lines of a text, which is in the recipe or stored apart
    {"repeat": TEXT, "count": N}              one cell, N times
    {"choices": NODE, "picks": KEY}           cells picked from a few
    {"forms": [[FORM, [COLUMN, ...]], ...],   each cell is a form whose %b slots are filled with the next
     "columns": [NODE, ...], "picks": KEY}    cells of its columns; with no picks, there is one form

Texts in a recipe are bytes, read as Latin-1. Picks are 16-bit numbers: all the low bytes, then all the high.
Stored recipes must keep their meaning, so add a kind of node rather than change one.
"""

import struct
from collections import defaultdict
from collections.abc import Callable, Sequence
from os.path import commonprefix
from typing import Any

import orjson

Node = dict[str, Any]

MAX_CHOICES = 2**16
MAX_FORMS = 1000
#: A column is stored apart if it is this large, and at least this share of the whole.
PART_BYTES, PART_SHARE = 2000, 1 / 2000
#: Cells such as "Oslo: 12 MW" or [10.7,59.9,0] are cut at these, since their pieces may be columns already.
SEPARATORS = (b"<", b":", b",", b"(", b" ")
MAX_PIECES = 12


def split(data: bytes, keep: Callable[[bytes], str]) -> list[Node] | None:
    """The recipe for `data`, or None if that is not compact JSON for a list of two or more objects.

    `keep` stores a column and returns its key.
    """
    try:
        rows = orjson.loads(data) if data.startswith(b"[{") else []
        if len(rows) < 2 or orjson.dumps(rows) != data:
            return None
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return None
    splitter = _Splitter(keep, max(PART_BYTES, len(data) * PART_SHARE))
    # A document's first packet holds its title, which would change the whole column of names.
    groups = [rows[:1], rows[1:]] if rows[0].get("id") == "document" else [rows]
    return [splitter.values(group) for group in groups]


def join(recipe: list[Node], fetch: Callable[[str], bytes]) -> bytes:
    return b"[%b]" % b",".join([cell for node in recipe for cell in _cells(node, fetch)])


class _Splitter:
    def __init__(self, keep: Callable[[bytes], str], least: float) -> None:
        self.keep, self.least = keep, least

    def values(self, values: list[Any]) -> Node:
        text, first = orjson.dumps(values), orjson.dumps(values[0])
        is_even = len(text) == (len(first) + 1) * len(values) + 1
        if values[1:] and is_even and text[1:-1] == b",".join([first] * len(values)):
            return {"repeat": _text(first), "count": len(values)}
        if len(text) >= self.least and set(map(type, values)) == {dict} and (node := self.objects(values)):
            return node
        return self.cells(list(map(orjson.dumps, values)))

    def objects(self, objects: list[dict[str, Any]]) -> Node | None:
        shapes = list(map(tuple, objects))
        distinct = list(dict.fromkeys(shapes))
        if len(distinct) > MAX_FORMS or distinct == [()]:
            return None
        columns = defaultdict(list)
        for each in objects:
            for key, value in each.items():
                columns[key].append(value)
        places = {key: place for place, key in enumerate(columns)}
        forms = [
            (b"{%b}" % b",".join(_literal(orjson.dumps(key)) + b":%b" for key in keys), keys)
            for keys in distinct
        ]
        node: Node = {
            "forms": [[_text(form), [places[key] for key in keys]] for form, keys in forms],
            "columns": [self.values(column) for column in columns.values()],
        }
        return node | {"picks": self.picks(shapes, distinct)} if distinct[1:] else node

    def cells(self, cells: list[bytes]) -> Node:
        if sum(map(len, cells)) + len(cells) < self.least:
            return {"text": _text(b"\n".join(cells))}
        distinct = list(dict.fromkeys(cells))
        if len(distinct) == 1 < len(cells):
            return {"repeat": _text(cells[0]), "count": len(cells)}
        # What all cells start and end with, such as the "stations-" of an id, is not part of the column.
        start = _common_start(distinct)
        end = _common_start([cell[len(start) :][::-1] for cell in distinct])[::-1]
        if start or end:
            cut = slice(len(start), -len(end) or None)
            return self.filled(_literal(start) + b"%b" + _literal(end), [[cell[cut] for cell in cells]])
        if len(distinct) <= min(MAX_CHOICES, len(cells) // 2):
            return {"choices": self.whole(distinct), "picks": self.picks(cells, distinct)}
        for separator in SEPARATORS:
            count = cells[0].count(separator)
            if 0 < count < MAX_PIECES and all(cell.count(separator) == count for cell in cells):
                pieces = separator.join(cells).split(separator)
                columns = [pieces[index :: count + 1] for index in range(count + 1)]
                return self.filled(separator.join([b"%b"] * len(columns)), columns)
        return self.whole(cells)

    def filled(self, form: bytes, columns: list[list[bytes]]) -> Node:
        return {"forms": [[_text(form), list(range(len(columns)))]], "columns": [*map(self.cells, columns)]}

    def whole(self, cells: list[bytes]) -> Node:
        lines = b"\n".join(cells)
        return {"text": _text(lines)} if len(lines) < self.least else {"part": self.keep(lines)}

    def picks(self, items: Sequence[Any], distinct: Sequence[Any]) -> str:
        places = {item: place for place, item in enumerate(distinct)}
        numbers = struct.pack(f"<{len(items)}H", *map(places.__getitem__, items))
        return self.keep(numbers[0::2] + numbers[1::2])


def _cells(node: Node, fetch: Callable[[str], bytes]) -> list[bytes]:
    if "repeat" in node:
        return [_bytes(node["repeat"])] * node["count"]
    if "choices" in node:
        return list(map(_cells(node["choices"], fetch).__getitem__, _picks(fetch(node["picks"]))))
    if "forms" not in node:
        return (fetch(node["part"]) if "part" in node else _bytes(node["text"])).split(b"\n")
    columns = [iter(_cells(column, fetch)) for column in node["columns"]]
    forms = [(_bytes(form), [columns[place] for place in places]) for form, places in node["forms"]]
    if "picks" not in node:
        [(form, used)] = forms
        return [form % row for row in zip(*used, strict=True)]
    picked = map(forms.__getitem__, _picks(fetch(node["picks"])))
    return [form % tuple(map(next, used)) for form, used in picked]


def _picks(data: bytes) -> tuple[int, ...]:
    count, numbers = len(data) // 2, bytearray(len(data))
    numbers[0::2], numbers[1::2] = data[:count], data[count:]
    return struct.unpack(f"<{count}H", numbers)


def _common_start(cells: list[bytes]) -> bytes:
    return commonprefix(cells) or b"" if cells[1:] else b""  # noqa: RUF071 (these are not paths)


def _literal(text: bytes) -> bytes:
    return text.replace(b"%", b"%%")


def _text(data: bytes) -> str:
    return data.decode("latin-1")


def _bytes(text: str) -> bytes:
    return text.encode("latin-1")
