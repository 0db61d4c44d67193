"""Which columns of a table say where each row is, and how to read them."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from codegen.data import column_names
from codegen.data.errors import DataError, Skip, choose, quoted
from codegen.data.readers import geometry
from codegen.data.readers.table.coordinates import WKT, degrees, from_wkt, split_pair
from codegen.data.readers.table.numbers import decimal_mark, is_number, to_number

Cells = dict[str, list[str]]

SAMPLED_VALUES = 200
METRES = {"ft": 0.3048, "feet": 0.3048, "km": 1000.0}
UNTITLED = re.compile(r"column \d+")


@dataclass(frozen=True)
class Places:
    columns: tuple[str, ...]
    #: A row's geometry, by its index. Raises Skip if it has none.
    read: Callable[[int], dict[str, Any]]


def names_places(cells: list[str]) -> bool:
    """Whether a row is a header with columns for coordinates."""
    titles = [cell for cell in cells if len(cell) < 60]
    if any(map(is_number, titles)) and not any(cell.isdigit() for cell in titles):
        return False
    return any(_axes(titles)) or any(cell.strip().lower() in ("wkt", "geometry") for cell in titles)


def find_places(cells: Cells, choices: Mapping[str, str]) -> Places | None:
    numeric = [name for name, values in cells.items() if _mostly(values, lambda v: degrees(v) is not None)]
    latitudes, longitudes = _axes(numeric)
    if not latitudes and all(map(UNTITLED.fullmatch, cells)):
        latitudes = longitudes = numeric if numeric[1:] else []
    if latitudes:
        latitude = _pick("latitude", latitudes, cells, choices)
        others = [name for name in longitudes if name != latitude]
        twins = [
            name
            for name in others
            if _rest(name, column_names.LONGITUDE) == _rest(latitude, column_names.LATITUDE)
        ]
        longitude = _pick("longitude", twins or others, cells, choices)
        return _points(cells, (longitude, latitude), cells[longitude], cells[latitude], choices)
    if shapes := next((values for values in cells.values() if _mostly(values, WKT.match)), None):
        return Places((), lambda row: geometry.clean(from_wkt(shapes[row])))
    for name in column_names.named(cells, column_names.LOCATION | column_names.LATITUDE):
        if _mostly(cells[name], lambda value: all(degrees(part) is not None for part in split_pair(value))):
            return _paired(cells, name, choices)
    latitudes, longitudes = _axes(list(cells))
    # The header promises coordinates, so each row should say why it has none.
    if latitudes and column_names.named(latitudes, column_names.LATITUDE):
        return _points(
            cells, (longitudes[0], latitudes[0]), cells[longitudes[0]], cells[latitudes[0]], choices
        )
    return None


def _axes(titles: list[str]) -> tuple[list[str], list[str]]:
    """Columns for latitude and for longitude; both empty unless there is one of each."""
    for north, east in (
        (column_names.LATITUDE, column_names.LONGITUDE),
        (column_names.NORTHING, column_names.EASTING),
    ):
        latitudes = column_names.named(
            [title for title in titles if east.isdisjoint(column_names.words_in(title))], north
        )
        longitudes = column_names.named(
            [title for title in titles if north.isdisjoint(column_names.words_in(title))], east
        )
        if latitudes and longitudes:
            return latitudes, longitudes
    return [], []


def _rest(column: str, words: column_names.Words) -> list[str]:
    return [word for word in column_names.words_in(column) if word not in words]


def _mostly(values: list[str], test: Callable[[str], object]) -> bool:
    given = list(filter(None, values))
    sample = given[:: max(1, len(given) // SAMPLED_VALUES)]
    return bool(sample) and 2 * sum(bool(test(value)) for value in sample) >= len(sample)


def _pick(axis: str, columns: list[str], cells: Cells, choices: Mapping[str, str]) -> str:
    if len(columns) == 1:
        return columns[0]
    options = {name: f"{name} ({cells[name][0][:20]}, ...)" for name in columns}
    return choose(choices, axis, f"Which column has the {axis}?", options)


def _beyond(values: list[str], limit: float) -> bool:
    return _mostly(values, lambda value: abs(degrees(value) or 0) > limit) and not _mostly(
        values, lambda value: (number := degrees(value)) is not None and abs(number) <= limit
    )


def _paired(cells: Cells, name: str, choices: Mapping[str, str]) -> Places:
    first, second = (list(half) for half in zip(*map(split_pair, cells[name]), strict=True))
    title = re.search(r"(lat).*lo?n|lo?n.*lat", name[:200].lower())
    wide = [any(90 < abs(degrees(value) or 0) <= 180 for value in half) for half in (first, second)]
    example = next(filter(None, first), "")
    if example[-1:].upper() in "NSEW":
        order = "latitude" if example[-1:].upper() in "NS" else "longitude"
    elif wide[0] != wide[1]:
        order = "longitude" if wide[0] else "latitude"
    elif title:
        order = "latitude" if title[1] else "longitude"
    else:
        question = (
            f"In the column {quoted(name)}, which comes first in {quoted(next(filter(None, cells[name])))}?"
        )
        order = choose(choices, "order", question, {"latitude": "Latitude", "longitude": "Longitude"})
    longitudes, latitudes = (second, first) if order == "latitude" else (first, second)
    return _points(cells, (), longitudes, latitudes, choices)


def _points(
    cells: Cells,
    columns: tuple[str, ...],
    longitudes: list[str],
    latitudes: list[str],
    choices: Mapping[str, str],
) -> Places:
    titles = " and ".join(map(quoted, columns))
    if _beyond(latitudes, 360) or _beyond(longitudes, 360):
        example = quoted(next(filter(None, latitudes), ""))
        raise DataError(
            f"The columns {titles} hold numbers such as {example}, which are not degrees. "
            "Export the table with longitude and latitude in WGS 84 (EPSG:4326)."
        )
    if _beyond(latitudes, 90) and not _beyond(longitudes, 90):
        question = f"Most latitudes are beyond 90 degrees. Are the columns {titles} swapped?"
        if choose(choices, "swap", question, {"yes": "Yes, swap them", "no": "No, skip those rows"}) == "yes":
            longitudes, latitudes = latitudes, longitudes
    heights = _heights(cells, columns)

    def read(row: int) -> dict[str, Any]:
        position = [_coordinate(longitudes[row], "longitude"), _coordinate(latitudes[row], "latitude")]
        return geometry.point([*position, heights[row]] if heights else position)

    return Places(columns, read)


def _coordinate(text: str, axis: str) -> float:
    number = degrees(text)
    if number is None:
        raise Skip(f"has the {axis} {quoted(text)}, which is not a number" if text else f"has no {axis}")
    return number


def _heights(cells: Cells, coordinates: tuple[str, ...]) -> list[float | None]:
    """The rows' heights in metres, from a column that is plainly that and not "tree_height" or "z_score"."""
    for name, values in cells.items():
        words = column_names.words_in(name)
        unit = next((METRES[word] for word in words if word in METRES), 1)
        subject = set(words) - {*METRES, "m", "meters", "metres", "msl", "gps", "geo", "baro"}
        if len(subject) == 1 and subject <= column_names.HEIGHT:
            mark = decimal_mark({name: values}, ()) or decimal_mark(cells, coordinates) or "."
            return [(number := to_number(value, mark)) and number * unit for value in values]
    return []
