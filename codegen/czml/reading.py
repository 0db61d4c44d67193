"""From text to packets, within the limits."""

from dataclasses import dataclass
from typing import Any

import orjson

from codegen.czml import rules
from codegen.czml.wording import show
from codegen.nesting import MAX_OBJECTS, deeper_than
from codegen.options import MAX_DOCUMENT_CHARACTERS, Options
from codegen.violations import Violation

MAX_FILE_PACKETS = 100_000
MAX_DEPTH = 32
FORM = 'Write {"description": "...", "czml": [{"id": "document", "version": "1.0"}, ...]} and nothing else.'
SHORTER = (
    'Use fewer samples or packets; computed values such as "$orbit" and "$each" write long lists for you.'
)


class Unreadable(Exception):
    """Nothing more can be checked."""

    def __init__(self, violation: Violation) -> None:
        super().__init__(violation.message)
        self.violation = violation


@dataclass(frozen=True)
class Written:
    packets: list[Any]
    description: str


def read(text: str, options: Options, *, strict: bool) -> Written:
    _limit(len(text), MAX_DOCUMENT_CHARACTERS, "characters")
    _limit(text.count("{"), MAX_OBJECTS, "objects")
    try:
        data = orjson.loads(text.removeprefix("\ufeff"))
    except orjson.JSONDecodeError as error:
        near = ascii(error.doc[max(error.pos - 20, 0) : error.pos + 20])
        message = f"This is not JSON: {error.msg}, at line {error.lineno}, column {error.colno}, near {near}."
        hint = "JSON has no comments, trailing commas, arithmetic, NaN or Infinity."
        raise Unreadable(
            rules.JSON.violation(message, hint, line=error.lineno, column=error.colno, path="")
        ) from None
    _check_depth(text)
    written = _unwrap(data)
    if not strict:
        _quote_ids(written.packets)
    _limit(len(written.packets), options.czml_max_packets if strict else MAX_FILE_PACKETS, "packets")
    if strict:
        # The limit is for the content, so indentation is not counted.
        _limit(len(orjson.dumps(written.packets).decode()), options.czml_max_length, "characters")
    return written


def _unwrap(data: Any) -> Written:
    description = ""
    if isinstance(data, dict) and "czml" in data:
        data, description = data["czml"], data.get("description")
    elif isinstance(data, dict) and data.get("id") == "document":
        data = [data]
    if not isinstance(data, list) or not data:
        message = f"The CZML is {show(data)}, not an array of packets that starts with the document packet."
        raise Unreadable(rules.JSON.violation(message, FORM, path=""))
    return Written(data, description.replace("\0", "") if isinstance(description, str) else "")


def _quote_ids(packets: list[Any]) -> None:
    """Turns ids into strings. Cesium takes 7 and "7" for one id, and so must the checks of references."""
    for packet in packets:
        if isinstance(packet, dict) and not isinstance(packet.get("id"), str | None):
            packet["id"] = orjson.dumps(packet["id"]).decode()


def _limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        message = f"The document has {count:,} {unit}; the limit is {limit:,}."
        raise Unreadable(rules.SIZE.violation(message, SHORTER, path=""))


def _check_depth(text: str) -> None:
    if deeper_than(text, MAX_DEPTH):
        message = f"The document is nested more than {MAX_DEPTH} levels deep."
        raise Unreadable(rules.SIZE.violation(message, "CZML needs about ten.", path=""))
