"""Compiles the packet that carries "$each" into a function of a row."""

import html
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from codegen.geo import registry
from codegen.geo.context import Context
from codegen.geo.errors import BAD_DATA, GeoError, quote
from codegen.geo.rows.scales import Output, Scale, color
from codegen.geo.rows.selection import ChosenRows
from codegen.geo.spec import Keys, amount, is_number, iso, text_of
from codegen.spelling import plain

COLUMN = Keys("$column", "column", "times multiply scale factor", "default")
PLACEHOLDER = re.compile(r"\{\{?([^{}]{1,100})\}\}?")
NUMBER_FORMAT = re.compile(r"(.+):(,?(?:\.\d[fg%])?)")
TEXT_FIELDS = {"id", "name", "description", "text", "parent"} | {
    key for key, value in registry.FORMS.items() if value.takes_name
}
SIZES = {"pixelSize": (6, 24), "width": (1, 8), "outlineWidth": (1, 4), "scale": (0.5, 2)}


class Row(NamedTuple):
    """A row's index and, for a moving track, the time and index of each of its rows."""

    at: int
    history: tuple[tuple[float, int], ...] = ()


Fill = Callable[[Row], Any]


class Template:
    """What does not depend on the row is shared between the packets, not copied."""

    def __init__(self, packet: dict[str, Any], chosen: ChosenRows, context: Context) -> None:
        self._chosen, self._context = chosen, context
        self._fill: Fill = self._object(packet, "") or (lambda _: dict(packet))

    def fill(self, row: Row) -> dict[str, Any]:
        packet = self._fill(row)
        if isinstance(packet.get("label"), dict) and not str(packet["label"].get("text", "")).strip():
            del packet["label"]
        return packet

    def _compile(self, value: Any, field: str) -> Fill | None:
        """A function of the row, or None if the value is constant. If the function gives None, its key is
        dropped.
        """
        if isinstance(value, str):
            return self._string(value, field)
        if isinstance(value, list):
            return self._list(value, field)
        if not isinstance(value, dict):
            return None
        for key, compile_form in (("$scale", self._scale), ("$column", self._column)):
            if key in value:
                given = value[key] if isinstance(value[key], dict) else {"column": value[key]}
                options = {name: option for name, option in value.items() if name != key} | given
                if isinstance(name := options.get("column"), str) and not self._chosen.find(name):
                    options["column"] = name.strip("{}")
                return compile_form(options, field)
        return self._object(value, field)

    def _object(self, value: dict[str, Any], field: str) -> Fill | None:
        fills = [(key, fill) for key, item in value.items() if (fill := self._compile(item, key))]

        def fill_object(row: Row) -> dict[str, Any]:
            filled = dict(value)
            for key, fill in fills:
                filled[key] = item = fill(row)
                if item is None:
                    if key.startswith("$") or field.startswith("$"):
                        raise GeoError(f"A cell that {key} needs is empty.", rule=BAD_DATA)
                    del filled[key]
            return filled

        return fill_object if fills else None

    def _list(self, value: list[Any], field: str) -> Fill | None:
        fills = [(index, fill) for index, item in enumerate(value) if (fill := self._compile(item, ""))]

        def fill_list(row: Row) -> list[Any]:
            filled = list(value)
            for index, fill in fills:
                filled[index] = fill(row)
                if filled[index] is None:
                    raise GeoError(f"A cell that {field} needs is empty.", rule=BAD_DATA)
            return filled

        return fill_list if fills else None

    def _string(self, text: str, field: str) -> Fill | None:
        if text == "$row":
            return self._whole_record
        pieces = PLACEHOLDER.split(text)
        cells = [(index, cell) for index in range(1, len(pieces), 2) if (cell := self._cell(pieces[index]))]
        if not cells:
            return None
        if len(pieces) == 3 and not pieces[0] + pieces[2] and field not in TEXT_FIELDS and not cells[0][1][1]:
            return self._column({"column": pieces[1]}, field)
        pieces[1::2] = [match[0] for match in PLACEHOLDER.finditer(text)]

        def fill_text(row: Row) -> str:
            filled = list(pieces)
            for index, (column, form) in cells:
                cell = column[row.at]
                words = format(cell, form) if form and is_number(cell) else text_of(cell)
                filled[index] = html.escape(words) if field == "description" else words
            joined = "".join(filled)
            self._context.spend(characters=len(joined))
            return joined

        return fill_text

    def _cell(self, name: str) -> tuple[list[Any], str] | None:
        """The cells and number format that braces name, or None if they hold something else, such as CSS."""
        match = None if name in self._chosen.columns else NUMBER_FORMAT.fullmatch(name)
        if match or self._chosen.find(name) or re.fullmatch(r"[\w .()-]+", name):
            column = self._chosen.column(match[1] if match else name)
            return self._chosen.dataset.cells(column), match[2] if match else ""
        return None

    def _whole_record(self, row: Row) -> dict[str, Any]:
        record = self._chosen.dataset.record(row.at)
        self._context.spend(characters=len(str(record)))
        return {column: cell for column, cell in record.items() if cell is not None}

    def _column(self, options: dict[str, Any], field: str) -> Fill:
        spec = COLUMN.read(options)
        column, default = self._chosen.column(spec.get("column")), spec.get("default")
        cells = self._chosen.dataset.cells(column)
        if _is_color(field):
            return _colors(cells, default, field)
        times = spec.amount("times", 1, -1e12, 1e12)
        numeric = "times" in spec or any(is_number(cells[row]) for row in self._chosen.rows[:200])

        def fill_value(row: Row) -> Any:
            cell = cells[row.at]
            if cell is None:
                return default
            if field in TEXT_FIELDS:
                self._context.spend(characters=len(text := text_of(cell)))
                return html.escape(text) if field == "description" else text
            if is_number(cell):
                return amount(cell * times, column, -1e300, 1e300) if "times" in spec else cell
            return default if numeric else cell

        return fill_value

    def _scale(self, options: dict[str, Any], field: str) -> Fill:
        is_color = _is_color(field)
        if not is_color and any(plain(key) in ("colors", "colours") for key in options):
            raise GeoError(
                f"{quote(field)} is not a colour.", 'Put the scale in a "color", or give a "range".'
            )
        scale = Scale(options, self._chosen, None if is_color else SIZES.get(field, ()))
        self._context.add_legend(scale.legend)

        def fill_scaled(row: Row) -> Any:
            samples = [(time, scale(index)) for time, index in row.history]
            if len({output for _, output in samples}) < 2:
                output = scale(row.at)
                return _paint(output, field) if is_color else output[0]
            start = samples[0][0]
            self._context.spend(numbers=5 * len(samples))
            packed = [value for time, output in samples for value in (round(time - start, 3), *output)]
            return _wrapped({"epoch": iso(start), "rgba" if is_color else "number": packed}, field)

        return fill_scaled


def _is_color(field: str) -> bool:
    return field.lower().endswith(("color", "material"))


def _wrapped(value: dict[str, Any], field: str) -> dict[str, Any]:
    return {"solidColor": {"color": value}} if field.lower().endswith("material") else value


def _paint(rgba: Output, field: str) -> dict[str, Any]:
    return _wrapped({"rgba": list(rgba)}, field)


def _colors(cells: list[Any], default: Any, field: str) -> Fill:
    """A column of CSS colours. A cell that holds none gets the default."""
    fallback = None if default is None else _paint(color(default), field)

    @lru_cache(maxsize=256)
    def painted(text: str) -> dict[str, Any] | None:
        try:
            return _paint(color(text), field)
        except GeoError:
            return fallback

    return lambda row: painted(text_of(cells[row.at]))
