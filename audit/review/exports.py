"""Streams generations as JSON Lines or CSV, one at a time."""

import csv
import io
import json
import re
from collections.abc import AsyncIterator, Iterable, Iterator
from typing import Any

from asgiref.sync import sync_to_async

from audit import documents
from audit.models import Event, ListingQuerySet
from audit.record import Actor, record
from storage.threads import with_connection

CONTENT_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8"}
COLUMNS = [
    *("id", "created", "user", "kind", "origin", "model", "outcome", "words", "intent", "approved_by"),
    *("attempt_count", "first_pass", "globe_ok", "broke_policy", "rules", "skill_names", "error"),
    *("entity_count", "tokens", "cost", "ms", "rating", "review", "review_comment", "erased"),
]
CSV_EVENTS = ("generation.proposed", "generation.approved", "generation.finished", "review.recorded")
#: Excel's limit on a cell's length, less one for the apostrophe that `_cell` may add.
MAX_CELL = 32_766
#: What a spreadsheet would take for a formula, or for a number or date.
NOT_TEXT = re.compile(r"[\t\r\n]|\s*[=+\-@＝＋－＠]|[\s$(.]*\d[\d\s.,:/%eE+\-)]*$")
CHUNK_CHARACTERS = 256 * 1024


def export(
    generations: ListingQuerySet, format: str, *, actor: Actor, filters: dict[str, Any]
) -> Iterator[str]:
    """Records the export at once, and returns its lines. Generations that begin later are left out."""
    # Search words are apart from the other filters, because they must be erasable.
    search = {"search": filters["q"]} if "q" in filters else {}
    others = {name: value for name, value in filters.items() if name != "q"}
    event = record(
        "audit.exported", actor=actor, format=format, filters=others, count=generations.count(), **search
    )
    generations = generations.filter(seq__lt=event.seq)
    return _csv(generations) if format == "csv" else _json_lines(generations)


async def in_chunks(lines: Iterator[str]) -> AsyncIterator[str]:
    """Makes the lines asynchronous. Django would read a plain iterator to its end before sending any."""

    def next_chunk() -> str:
        chunk = io.StringIO()
        for line in lines:
            chunk.write(line)
            if chunk.tell() >= CHUNK_CHARACTERS:
                break
        return chunk.getvalue()

    while chunk := await sync_to_async(with_connection)(next_chunk):
        yield chunk


def _json_lines(generations: ListingQuerySet) -> Iterator[str]:
    for generation in generations.in_order():
        # The JSON is ASCII, so that no reader takes U+2028 or the like for the end of a line.
        yield json.dumps(documents.whole(generation, Event.objects.of(generation.id))) + "\n"


def _csv(generations: ListingQuerySet) -> Iterator[str]:
    # Without the byte order mark, Excel does not read the file as UTF-8.
    yield "\ufeff" + _row(COLUMNS)
    for generation in generations.in_order():
        events = (event for event in Event.objects.of(generation.id) if event.type in CSV_EVENTS)
        document = documents.whole(generation, events)
        document["review_comment"] = document["reviews"][-1].get("comment") if document["reviews"] else ""
        if generation.cost is None:
            document["cost"] = "unknown"
        yield _row(document[column] for column in COLUMNS)


def _row(values: Iterable[Any]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, values))
    return line.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = " ".join(value)
    if not isinstance(value, str):
        return value
    text = value[:MAX_CELL].replace("\0", "\ufffd")
    return "'" + text if NOT_TEXT.match(text) else text
