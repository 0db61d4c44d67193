"""A file in a few lines: its columns, their types and ranges, and some rows."""

import re
from collections import Counter
from itertools import chain
from typing import TYPE_CHECKING, Any

from codegen.data.errors import quoted
from codegen.data.geometry import positions_of

if TYPE_CHECKING:
    from codegen.data.dataset import Dataset

UTC_TIME = re.compile(r"\d{4}-[\d-]{5}T[\d:.]{8,15}Z")
DESCRIBED_COLUMNS = 20
NAMED_COLUMNS = 60
SHOWN_ROWS = 3
SHOWN_COLUMNS = 10
# Enough for the model to give each kind of thing its own colour.
SHOWN_CATEGORIES = 8


def summarise(dataset: "Dataset") -> str:
    columns = dataset.columns
    title = f"File {quoted(dataset.name, 255)} ({dataset.format}): {len(dataset.records):,} rows."
    lines = [f"{title} {_shapes(dataset)}"]
    if dataset.id_column and dataset.time_column:
        who, when = quoted(dataset.id_column), quoted(dataset.time_column)
        lines.append(f"Points with the same {who} are a track, timed by {when}.")
    for column in columns[:DESCRIBED_COLUMNS]:
        values = [record.get(column) for record in dataset.records]
        lines.append(f"- {quoted(column, 80)}: {_describe(values, column == dataset.time_column)}")
    if rest := columns[DESCRIBED_COLUMNS:]:
        lines.append(f"{len(rest)} more columns: {', '.join(map(quoted, rest[:NAMED_COLUMNS]))}")
    if columns:
        lines.append("First rows:")
        lines += [
            f"[{', '.join(quoted(record.get(column)) for column in columns[:SHOWN_COLUMNS])}]"
            for record in dataset.records[:SHOWN_ROWS]
        ]
    return "\n".join(lines)


def _shapes(dataset: "Dataset") -> str:
    geometries = [geometry for geometry in dataset.geometries if geometry]
    if not geometries:
        return (
            "Each row is a satellite with its orbit." if dataset.format == "TLE" else "It has no coordinates."
        )
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in Counter(g["type"] for g in geometries).items())
    positions = list(chain.from_iterable(map(positions_of, geometries)))
    longitudes, latitudes = ([position[axis] for position in positions] for axis in (0, 1))
    return (
        f"Geometry: {kinds}; longitude {min(longitudes):.6g} to {max(longitudes):.6g}, "
        f"latitude {min(latitudes):.6g} to {max(latitudes):.6g}."
    )


def _describe(values: list[Any], is_time: bool) -> str:
    given = [value for value in values if value is not None]
    numbers = [value for value in given if type(value) in (int, float)]
    gaps = f", {len(values) - len(given):,} empty" if len(given) < len(values) else ""
    if not given:
        return "empty"
    if is_time:
        times = list(filter(UTC_TIME.fullmatch, map(str, given)))
        return f"time, {min(times, default='?')} to {max(times, default='?')}{gaps}"
    if 2 * len(numbers) > len(given):
        others = f", {len(given) - len(numbers):,} not numbers" if len(numbers) < len(given) else ""
        return f"number, {min(numbers):.8g} to {max(numbers):.8g}{gaps}{others}"
    counts = Counter(given)
    kind = "true or false" if all(type(value) is bool for value in counts) else "text"
    if len(counts) == len(given):
        return f"{kind}, all different{gaps}"
    commonest = ", ".join(quoted(value, 30) for value, _ in counts.most_common(SHOWN_CATEGORIES))
    more = ", ..." if len(counts) > SHOWN_CATEGORIES else ""
    return f"{kind}, {len(counts):,} distinct{gaps}: {commonest}{more}"
