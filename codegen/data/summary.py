"""A file in a few lines: its columns, their types and ranges, and some rows."""

import re
from collections import Counter
from typing import Any

import numpy as np
import shapely

from codegen.data.dataset import Dataset
from codegen.data.errors import quoted

UTC_TIME = re.compile(r"\d{4}-[\d-]{5}T[\d:.]{8,15}Z")
DESCRIBED_COLUMNS = 20
NAMED_COLUMNS = 60
SHOWN_ROWS = 3
SHOWN_COLUMNS = 10
# Enough for the model to give each kind of thing its own colour.
SHOWN_CATEGORIES = 8


def summarise(dataset: Dataset) -> str:
    """What the model is told of the file. Its length does not grow with the number of rows."""
    columns = dataset.columns
    title = f"File {quoted(dataset.name, 255)} ({dataset.format}): {len(dataset):,} rows."
    lines = [f"{title} {_shapes(dataset)}"]
    if dataset.id_column and dataset.time_column:
        who, when = quoted(dataset.id_column), quoted(dataset.time_column)
        lines.append(f"Points with the same {who} are a track, timed by {when}.")
    for column in columns[:DESCRIBED_COLUMNS]:
        lines.append(
            f"- {quoted(column, 80)}: {_describe(dataset.cells(column), column == dataset.time_column)}"
        )
    if rest := columns[DESCRIBED_COLUMNS:]:
        lines.append(f"{len(rest)} more columns: {', '.join(map(quoted, rest[:NAMED_COLUMNS]))}")
    if columns:
        lines.append("First rows:")
        lines += [
            f"[{', '.join(quoted(dataset.cells(column)[row]) for column in columns[:SHOWN_COLUMNS])}]"
            for row in range(min(len(dataset), SHOWN_ROWS))
        ]
    return "\n".join(lines)


def _shapes(dataset: Dataset) -> str:
    geometries = dataset.geometries[shapely.is_geometry(dataset.geometries)]
    if not len(geometries):
        return (
            "Each row is a satellite with its orbit." if dataset.format == "TLE" else "It has no coordinates."
        )
    _, firsts, counts = np.unique(shapely.get_type_id(geometries), return_index=True, return_counts=True)
    kinds = ", ".join(
        f"{n:,} {geometries[row].geom_type}" for row, n in sorted(zip(firsts, counts, strict=True))
    )
    west, south, east, north = shapely.total_bounds(geometries)
    return f"Geometry: {kinds}; longitude {west:.6g} to {east:.6g}, latitude {south:.6g} to {north:.6g}."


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
