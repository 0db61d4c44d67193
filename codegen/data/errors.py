"""Why a file cannot be read, and the limits that it is held to."""

import json
from collections.abc import Mapping
from typing import Any

MAX_BYTES = 25_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_ROWS = 100_000
MAX_COLUMNS = 500
MAX_DEPTH = 64


class DataError(Exception):
    """The message names the cause. With a `question`, the file can be read again with its answer."""

    def __init__(self, message: str, question: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.question = question


def choose(choices: Mapping[str, str], key: str, text: str, options: Mapping[str, str]) -> str:
    """The user's answer, or else a DataError that asks for it. `options` maps answers to labels."""
    if choices.get(key) in options:
        return choices[key]
    listed = [{"value": value, "label": label} for value, label in options.items()]
    raise DataError(text, {"key": key, "text": text, "options": listed})


def check_rows(count: int) -> None:
    if count > MAX_ROWS:
        raise DataError(f"The file has more than {MAX_ROWS:,} rows, which is the limit. Split or filter it.")


class Skip(Exception):
    """One row cannot be used. The message reads on from "Row 7 ..."."""


def quoted(value: Any, limit: int = 40) -> str:
    """A value from the file as short, one-line JSON, so that it reads as data wherever it is shown."""
    text = value[: limit - 3] + "..." if isinstance(value, str) and len(value) > limit else value
    return json.dumps(text, ensure_ascii=False, default=str)[: 2 * limit]
