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
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from operator import itemgetter
from os.path import commonprefix
from typing import Any

import orjson

Node = dict[str, Any]

MAX_CHOICES = 2**16
MAX_KEYS = 20_000
BATCH_BYTES = 50_000
#: A column is stored apart if it is this large, and at least this share of the whole.
PART_BYTES, PART_SHARE = 2000, 1 / 2000
#: Cells such as "Oslo: 12 MW" or [10.7,59.9,0] are cut at these, since their pieces may be columns already.
SEPARATORS = (b"<", b":", b",", b"(", b" ")
MAX_PIECES = 12


def split(data: bytes, keep: Callable[[bytes], str]) -> list[Node] | None:
    """The recipe for `data`, or None if that is not compact JSON for a list of objects.

    `keep` stores a column and returns its key.
    """
    budget, body = _Budget(), _Column()
    head: list[Node] = []
    try:
        for number, rows in enumerate(_batches(data)):
            # A document's first packet holds its title, which would change the whole column of names.
            if number == 0 and rows[0].get("id") == "document":
                head.append({"text": _text(orjson.dumps(rows.pop(0)))})
            body.add(rows, budget)
    except (ValueError, orjson.JSONEncodeError):
        return None
    if not body.picks:
        return None
    return [*head, _Splitter(keep, max(PART_BYTES, len(data) * PART_SHARE)).column(body)]


def join(recipe: list[Node], fetch: Callable[[str], bytes]) -> bytes:
    return b"[%b]" % b",".join([cell for node in recipe for cell in _cells(node, fetch)])


def _batches(data: bytes) -> Iterator[list[Any]]:
    """The list's items, some hundreds at a time, so that they are never all held as objects.

    Raises ValueError unless writing them again would give the same bytes.
    """
    if not (data.startswith(b'[{"') and data.endswith(b"]")):
        raise ValueError
    # Items mostly begin with the same key as the first one, or as the first after a document's own packet.
    first = data.find(b'},{"') + 2 if data.startswith(b'[{"id":"document"') else 1
    boundary, start = b"}," + data[first : data.index(b'":', first) + 2], 1
    while start < len(data):
        end = data.find(boundary, start + BATCH_BYTES) + 1 or len(data) - 1
        try:
            rows = orjson.loads(text := b"[%b]" % data[start:end])
        except ValueError:
            # That boundary was inside an item.
            rows = orjson.loads(text := b"[%b]" % data[start : (end := len(data) - 1)])
        if not rows or orjson.dumps(rows) != text:
            raise ValueError
        yield rows
        start = end + 1


@dataclass
class _Budget:
    #: How many more keys the forms may have. Objects that would need more are kept whole.
    keys: int = MAX_KEYS


class _Column:
    """The values at one place in the items. Objects are taken apart, into a column for each key."""

    def __init__(self) -> None:
        #: The number of each form, by its keys. Form 0 is a value that is kept whole, in `cells`.
        self.forms: dict[tuple[str, ...], int] = {(): 0}
        self.picks: list[int] = []
        self.cells: list[bytes] = []
        self.children: dict[str, _Column] = defaultdict(_Column)

    def add(self, values: list[Any], budget: _Budget, times: int = 1) -> None:
        """`times` repeats a lone value."""
        if len(values) > 1 and values[0] == values[-1] and _are_alike(values):
            values, times = values[:1], len(values)
        if dict not in set(map(type, values)):
            self.picks += [0] * (len(values) * times)
            self.cells += _written(values) * times
            return
        shapes = [tuple(value) if type(value) is dict else () for value in values]
        distinct = dict.fromkeys(shapes)
        for keys in distinct:
            if keys not in self.forms and len(keys) <= budget.keys:
                self.forms[keys], budget.keys = len(self.forms), budget.keys - len(keys)
        picks = [self.forms.get(keys, 0) for keys in shapes]
        self.picks += picks * times
        columns: dict[str, list[Any]] = defaultdict(list)
        if len(distinct) == 1 and picks[0]:
            columns = {key: list(map(itemgetter(key), values)) for key in shapes[0]}
        else:
            for value, pick in zip(values, picks, strict=True):
                self.cells += [] if pick else _written([value]) * times
                for key, item in value.items() if pick else ():
                    columns[key].append(item)
        for key, column in columns.items():
            self.children[key].add(column, budget, times)


class _Splitter:
    """Writes columns as the nodes of a recipe."""

    def __init__(self, keep: Callable[[bytes], str], least: float) -> None:
        self.keep, self.least = keep, least

    def column(self, column: _Column) -> Node:
        if not column.children:
            return self.cells(column.cells)
        places = {key: place for place, key in enumerate(column.children)}
        nodes = [
            *map(self.column, column.children.values()),
            *([self.cells(column.cells)] if column.cells else []),
        ]
        forms: list[list[Any]] = [
            [_text(_form(keys)), [places[key] for key in keys] or [len(places)]]
            for keys in column.forms
            if keys or column.cells
        ]
        if forms[1:]:
            return {
                "forms": forms,
                "columns": nodes,
                "picks": self.picks(column.picks, sorted({*column.picks})),
            }
        if all("repeat" in node for node in nodes):
            cell = _bytes(forms[0][0]) % tuple(_bytes(node["repeat"]) for node in nodes)
            return {"repeat": _text(cell), "count": len(column.picks)}
        return {"forms": forms, "columns": nodes}

    def cells(self, cells: list[bytes]) -> Node:
        distinct = list(dict.fromkeys(cells))
        if len(distinct) == 1 and len(cells[0]) < self.least:
            return {"repeat": _text(cells[0]), "count": len(cells)}
        if sum(map(len, cells)) + len(cells) < self.least:
            return self.whole(cells)
        # What all cells start and end with, such as the "stations-" of an id, is not part of the column.
        start = _common_start(distinct)
        end = _common_start([cell[len(start) :][::-1] for cell in distinct])[::-1]
        if start or end:
            cut = slice(len(start), -len(end) or None)
            return self.filled(_literal(start) + b"%b" + _literal(end), [[cell[cut] for cell in cells]])
        if len(distinct) <= min(MAX_CHOICES, len(cells) // 2):
            # Sorted, they compress better.
            distinct.sort()
            return {"choices": self.whole(distinct), "picks": self.picks(cells, distinct)}
        for separator in SEPARATORS if cells[1:] else ():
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


def _written(values: list[Any]) -> list[bytes]:
    """Each value's JSON. They are copied, because each of orjson's results holds kilobytes of spare room."""
    return [bytes(memoryview(orjson.dumps(value))) for value in values]


def _are_alike(values: list[Any]) -> bool:
    """Whether they are written the same. Equality would take 1, 1.0 and true for one value."""
    return orjson.dumps(values)[1:-1] == b",".join([orjson.dumps(values[0])] * len(values))


def _form(keys: tuple[str, ...]) -> bytes:
    return b"{%b}" % b",".join(_literal(orjson.dumps(key)) + b":%b" for key in keys) if keys else b"%b"


def _common_start(cells: list[bytes]) -> bytes:
    return commonprefix(cells) or b"" if cells[1:] else b""  # noqa: RUF071 (these are not paths)


def _literal(text: bytes) -> bytes:
    return text.replace(b"%", b"%%")


def _text(data: bytes) -> str:
    return data.decode("latin-1")


def _bytes(text: str) -> bytes:
    return text.encode("latin-1")
