"""From a violation's JSON Pointer to its line in the text."""

import json
import re

from codegen import workers

SEPARATORS = re.compile(r"[\s,:\ufeff]*")
DECODER = json.JSONDecoder()
CHARACTERS_PER_SECOND = 30_000_000


def line_of(text: str, pointer: str) -> int | None:
    """The line, from 1, of the value or its nearest existing ancestor; None if the text is not JSON."""
    keys = [key.replace("~1", "/").replace("~0", "~") for key in pointer.split("/")[1:]]
    try:
        position = _skip(text, 0)
        if text.startswith("{", position):
            wrapped = _child(text, position, "czml")
            position, keys = (position, keys[1:]) if wrapped is None else (wrapped, keys)
        for key in keys:
            child = _child(text, position, key)
            if child is None:
                break
            position = child
    except (ValueError, IndexError, RecursionError):
        return None
    return text.count("\n", 0, position) + 1


def lines_of(text: str, pointers: list[str]) -> list[int | None]:
    workers.expect(len(pointers) * len(text) / CHARACTERS_PER_SECOND)
    return [line_of(text, pointer) for pointer in pointers]


def _skip(text: str, position: int) -> int:
    separators = SEPARATORS.match(text, position)
    return separators.end() if separators else position


def _child(text: str, position: int, wanted: str) -> int | None:
    """Where the value under a key or index starts, in the object or list that starts at `position`."""
    opening, index = text[position], 0
    if opening not in "[{":
        return None
    position = _skip(text, position + 1)
    while text[position] not in "]}":
        key = str(index)
        if opening == "{":
            key, end = DECODER.raw_decode(text, position)
            position = _skip(text, end)
        if key == wanted:
            return position
        position, index = _skip(text, DECODER.raw_decode(text, position)[1]), index + 1
    return None
