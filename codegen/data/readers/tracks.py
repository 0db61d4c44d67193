"""Picks out the columns that turn rows into moving tracks: a time, and an id that recurs."""

from collections.abc import Mapping
from typing import Any

from codegen.data import column_names
from codegen.data.columns import columns_of
from codegen.data.errors import choose, quoted
from codegen.data.readers.rows import Rows
from codegen.data.readers.times import CLOCK, is_serial, looks_like_time, read_times

SAMPLED_VALUES = 20
MIDNIGHT = "T00:00:00Z"
#: In these formats the reader has already named the tracks.
OWN_TRACKS = ("GPX", "KML", "KMZ")


def find_tracks(rows: Rows, choices: Mapping[str, str]) -> tuple[str | None, str | None]:
    """The id and time columns. Times are rewritten in UTC, and a track's rows without one are skipped."""
    if rows.format in ("CZML", "TLE"):
        return None, None
    columns = {key: [record.get(key) for record in rows.records] for key in columns_of(rows.records)}
    candidates = _time_columns(columns, choices)
    if not candidates:
        return None, None
    time_column = candidates[0]
    if len(candidates) > 1 and _recurring(columns, column_names.ID | column_names.MOVER):
        time_column = choose(
            choices, "time", "Which column has the time of each position?", _options(candidates)
        )
    written = _with_clock(time_column, columns, choices)
    times = read_times(time_column, written, choices)
    for record, time in zip(rows.records, times, strict=True):
        if time:
            record[time_column] = time
    if rows.format in OWN_TRACKS and "track" in columns:
        id_column: str | None = "track"
    else:
        others = {key: values for key, values in columns.items() if key not in candidates}
        moves = any(geometry and geometry["type"] == "Point" for geometry in rows.geometries)
        id_column = _id_column(others, times, choices) if moves else None
    if id_column:
        _skip_untimed(rows, columns[id_column], times, written)
    return id_column, time_column


def _options(columns: list[str]) -> dict[str, str]:
    return {column: column for column in columns}


def _sample(values: list[Any]) -> list[Any]:
    given = [value for value in values if value is not None]
    return given[:: max(1, len(given) // SAMPLED_VALUES)]


def _time_columns(columns: dict[str, list[Any]], choices: Mapping[str, str]) -> list[str]:
    def holds_times(column: str) -> bool:
        sample = _sample(columns[column])
        # Any large number could be Unix time, so only a column's name can say that it is.
        called = bool(column_names.named([column], column_names.TIME))
        if called and any(map(is_serial, sample)):
            return all(map(is_serial, sample)) and _are_dates(column, sample[0], choices)
        return 2 * sum((called or type(value) is str) and looks_like_time(value) for value in sample) > len(
            sample
        )

    candidates = list(filter(holds_times, columns))
    return column_names.named(candidates, column_names.TIME) or candidates


def _are_dates(column: str, serial: float, choices: Mapping[str, str]) -> bool:
    """Whether numbers are a spreadsheet's dates. They look like seconds since midnight, so it may ask."""
    question = f"In the column {quoted(column)}, is {serial} a spreadsheet's date?"
    options = {"yes": f"Yes, {read_times(column, [serial], {})[0]}", "no": "No, it is a plain number"}
    return "dat" in column.lower() or choose(choices, f"serial:{column}", question, options) == "yes"


def _with_clock(date_column: str, columns: dict[str, list[Any]], choices: Mapping[str, str]) -> list[Any]:
    """The column's values, joined to the time of day where that has a column of its own."""
    dates = columns[date_column]
    for column in column_names.named([key for key in columns if key != date_column], column_names.TIME):
        sample = _sample(columns[column])
        if 2 * sum(bool(CLOCK.fullmatch(str(value))) for value in sample) <= len(sample):
            continue
        days = read_times(date_column, dates, choices)
        if all(day.endswith(MIDNIGHT) for day in days if day):
            return [
                clock and f"{day.removesuffix(MIDNIGHT)} {clock}" if day else date
                for date, day, clock in zip(dates, days, columns[column], strict=True)
            ]
    return dates


def _recurs(values: list[Any]) -> bool:
    """Whether a fair share of rows repeat a value: one duplicate in a list of places makes no track."""
    given = [value for value in values if value is not None]
    return bool(given) and len(set(given)) <= 0.8 * len(given)


def _recurring(columns: dict[str, list[Any]], words: column_names.Words) -> list[str]:
    return [
        column
        for column, values in columns.items()
        if column_names.named([column], words) and _recurs(values)
    ]


def _id_column(
    columns: dict[str, list[Any]], times: list[str | None], choices: Mapping[str, str]
) -> str | None:
    def one_place_at_a_time(column: str) -> bool:
        return len(set(zip(columns[column], times, strict=True))) >= 0.9 * len(times)

    if len(set(times) - {None}) < 2:
        return None
    candidates = _recurring(columns, column_names.ID | column_names.MOVER) or _recurring(
        columns, column_names.NAME
    )
    if not candidates and _recurs(times):
        # With no name to go by, an id is the text that tells apart the rows of each time.
        texts = [
            key for key, values in columns.items() if all(type(value) is str for value in _sample(values))
        ]
        candidates = [key for key in texts if _recurs(columns[key]) and one_place_at_a_time(key)]
        candidates = candidates if len(texts) == 1 else []
    candidates = list(filter(one_place_at_a_time, candidates)) or candidates[:1]
    candidates = [column for column in candidates if column_names.words_in(column) == ["id"]] or candidates
    # Columns that group the rows alike, such as a ship's number and its call sign, are no real choice.
    groups = len(set(zip(*(columns[column] for column in candidates), strict=True)))
    if all(len(set(columns[column])) == groups for column in candidates):
        return next(iter(candidates), None)
    return choose(choices, "id", "Which column tells one moving thing from another?", _options(candidates))


def _skip_untimed(rows: Rows, ids: list[Any], times: list[str | None], written: list[Any]) -> None:
    kept = []
    for index, time in enumerate(times):
        if time or ids[index] is None:
            kept.append(index)
        elif written[index] is None:
            rows.skip(rows.places[index], "has no time")
        else:
            rows.skip(rows.places[index], f"has the time {quoted(written[index])}, which cannot be read")
    rows.records = [rows.records[index] for index in kept]
    rows.geometries = [rows.geometries[index] for index in kept]
    rows.places = [rows.places[index] for index in kept]
