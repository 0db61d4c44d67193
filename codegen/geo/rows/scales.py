"""Turns a column's values into colours or sizes."""

import colorsys
import math
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, Literal

import webcolors

from codegen.geo.errors import BAD_DATA, GeoError, quote
from codegen.geo.results import Legend, LegendEntry
from codegen.geo.rows.selection import ChosenRows
from codegen.geo.spec import Keys, Spec, amount, instant, is_date, is_number, text_of

Color = tuple[int, ...]
#: A colour, or a size alone.
Output = tuple[float, ...]
#: Gives a cell's output, or None if the scale has none for it.
Lookup = Callable[[Any], Output | None]

SCALE = Keys(
    "A scale", "column by field", "range colors colours sizes to palette map", "domain from", "log", "default"
)
RAMP = ("#2c7bb6", "#abd9e9", "#ffffbf", "#fdae61", "#d7191c")
#: Okabe and Ito's colours, which stay distinct with colour blindness.
CATEGORIES = ("#e69f00", "#56b4e9", "#009e73", "#f0e442", "#0072b2", "#d55e00", "#cc79a7")
NO_VALUE = "#999999"
GOLDEN_TURN = 0.381966
#: A column is numeric if this share of its cells are numbers; the rest, such as "n/a", count as empty.
MOSTLY = 0.8
MAX_LISTED = 8


def color(value: Any) -> Color:
    """Red, green, blue and alpha from a CSS colour, a list of them, or CZML's {"rgba": [...]}."""
    channels = value.get("rgba") if isinstance(value, dict) else value
    if isinstance(channels, str):
        channels = _css_channels(channels.strip().lower())
    if (
        isinstance(channels, list)
        and len(channels) in (3, 4)
        and all(is_number(c) and 0 <= c <= 255 for c in channels)
    ):
        return tuple(round(channel) for channel in [*channels, 255][:4])
    raise GeoError(
        f"{quote(value)} is not a colour.", 'Write a CSS name, "#rrggbb" or [r,g,b,a] from 0 to 255.'
    )


def _css_channels(text: str) -> list[float] | None:
    if re.fullmatch(r"#[\da-f]{8}", text):
        return list(bytes.fromhex(text[1:]))
    if match := re.fullmatch(r"rgba?\((\d{1,3}), *(\d{1,3}), *(\d{1,3})(?:, *(\d?\.?\d{1,9}))?\)", text):
        return [*map(int, match.groups()[:3]), float(match[4] or 1) * 255]
    try:
        return list(webcolors.hex_to_rgb(text) if text.startswith("#") else webcolors.name_to_rgb(text))
    except ValueError:
        return None


def css(rgba: Sequence[float]) -> str:
    return "#" + bytes(map(round, rgba[:3] if rgba[3] == 255 else rgba)).hex()


def _blend(stops: list[Output], share: float) -> list[float]:
    index, rest = divmod(share * (len(stops) - 1), 1)
    before, after = stops[int(index)], stops[min(int(index) + 1, len(stops) - 1)]
    return [a + (b - a) * rest for a, b in zip(before, after, strict=True)]


class Scale:
    """Maps a row to a colour or, given default `sizes`, to a size."""

    def __init__(self, options: Any, chosen: ChosenRows, sizes: Sequence[float] | None = None) -> None:
        spec = SCALE.read(options if isinstance(options, dict) else {"column": options})
        self._column = chosen.column(spec.get("column"))
        self._cells = chosen.dataset.cells(self._column)
        self._is_color = sizes is None
        self._outputs: Any = spec.get("range", sizes)
        if not self._outputs and not self._is_color:
            raise GeoError("This scale needs a range.", 'Add "range": [smallest, largest].')
        if self._outputs is not None and not (
            self._outputs and isinstance(self._outputs, list | tuple | dict)
        ):
            raise GeoError("A scale's colors or range must be a list, or an object keyed by category.")
        cells = [cell for row in chosen.rows if (cell := self._cells[row]) is not None]
        if not cells:
            raise GeoError(f"The column {quote(self._column)} is empty.", rule=BAD_DATA)
        self._is_time = sum(map(is_date, cells[:50])) == len(cells[:50])
        numeric = self._is_time or sum(map(is_number, cells)) >= MOSTLY * len(cells)
        spacing: Literal["categories", "linear", "logarithmic"] = "categories"
        if numeric and not isinstance(self._outputs, dict):
            self._map, entries = self._continuous(cells, spec)
            spacing = "logarithmic" if spec.get("log") else "linear"
        else:
            self._map, entries = self._categorical(cells)
        self._default = self._output(spec.get("default", NO_VALUE if self._is_color else self._least()))
        self.legend = Legend(self._column, "colour" if self._is_color else "size", tuple(entries), spacing)

    def __call__(self, row: int) -> Output:
        return self._map(self._cells[row]) or self._default

    def _output(self, value: Any) -> Output:
        return color(value) if self._is_color else (amount(value, "A scale's range", -1e12, 1e12),)

    def _least(self) -> float:
        outputs = self._outputs.values() if isinstance(self._outputs, dict) else self._outputs
        return min(map(self._output, outputs))[0]

    def _entry(self, text: str, output: Output) -> LegendEntry:
        return LegendEntry(text, css(output) if self._is_color else output[0])

    def _number(self, cell: Any) -> float | None:
        if not self._is_time:
            return cell if is_number(cell) else None
        try:
            return instant(cell, "A time")
        except GeoError:
            return None

    def _continuous(self, cells: list[Any], spec: Spec) -> tuple[Lookup, list[LegendEntry]]:
        stops = [self._output(output) for output in self._outputs or RAMP]
        log = bool(spec.get("log"))
        domain = spec.get("domain", cells)
        known = (
            [(n, c) for c in domain if (n := self._number(c)) is not None] if isinstance(domain, list) else []
        )
        known = [(number, cell) for number, cell in known if number > 0 or not log]
        if not known or ("domain" in spec and not len(domain) == len(known) == 2):
            raise GeoError("A scale's domain is [lowest, highest], and above zero if it is logarithmic.")
        (low, first), (high, last) = known if "domain" in spec else (min(known), max(known))
        low, high = (math.log(low), math.log(high)) if log else (low, high)

        @cache
        def shade(share: float) -> Output:
            return tuple(map(round, _blend(stops, share)))

        def output(cell: Any) -> Output | None:
            number = self._number(cell)
            if number is None:
                return None
            if log:
                number = math.log(number) if number > 0 else -math.inf
            share = min(1, max(0, (number - low) / (high - low))) if high != low else 0.5
            return shade(round(share, 3)) if self._is_color else (round(_blend(stops, share)[0], 3),)

        between = [self._entry("", stop) for stop in stops[1:-1]]
        return output, [
            self._entry(text_of(first), stops[0]),
            *between,
            self._entry(text_of(last), stops[-1]),
        ]

    def _categorical(self, cells: list[Any]) -> tuple[Lookup, list[LegendEntry]]:
        names = {text_of(cell).strip().casefold(): text_of(cell) for cell in cells}
        if isinstance(self._outputs, dict):
            outputs = {key.strip().casefold(): self._output(output) for key, output in self._outputs.items()}
            if names.keys().isdisjoint(outputs):
                hint = f"Its values include {', '.join(map(quote, list(names.values())[:MAX_LISTED]))}."
                raise GeoError(f"None of the scale's categories is in {quote(self._column)}.", hint, BAD_DATA)
        else:
            outputs = dict(zip(sorted(names), self._spread(len(names)), strict=False))
        legend = [self._entry(names[key], outputs[key]) for key in outputs if key in names]
        return lambda cell: outputs.get(text_of(cell).strip().casefold()), legend

    def _spread(self, count: int) -> list[Output]:
        """One output for each category, made up where too few were given."""
        given = [self._output(output) for output in self._outputs or CATEGORIES]
        if len(given) == count or (self._is_color and len(given) > count):
            return given
        if not self._is_color:
            low, high = given[0][0], given[-1][0]
            return [(round(low + (high - low) * index / max(count - 1, 1), 3),) for index in range(count)]
        hues = (
            colorsys.hsv_to_rgb(index * GOLDEN_TURN % 1, 0.65, 0.95) for index in range(len(given), count)
        )
        return [*given, *(color([channel * 255 for channel in rgb]) for rgb in hues)]
