"""Large values in the record. The event holds their hash, which the chain then covers, and their start."""

import hashlib
import json
import zlib
from dataclasses import dataclass
from typing import Any

from audit.listings import search
from audit.models import ATTACHED, MAX_LISTED_CONTENT, Attachment, Event
from audit.redaction import redact
from storage.models import Content

#: What reading raises when stored bytes, a recipe or its parts have been altered.
DAMAGED = (Content.DoesNotExist, EOFError, OSError, LookupError, TypeError, ValueError, zlib.error)


@dataclass(frozen=True)
class Attached:
    content: Content
    #: As much as search covers.
    start: str
    is_json: bool


def attach(text: str, packed: Content | None = None, *, is_json: bool = False) -> Any:
    """What to give `record` for a text that may be large. Call it before the transaction begins.

    `packed` is the same text, if the caller has that already. With `is_json`, the text is the value's JSON.
    """
    if len(text) <= MAX_LISTED_CONTENT:
        return json.loads(text) if is_json else text
    if (clean := redact(text)) != text:
        # A key may also occur among a document's digits, where replacing it would break the JSON.
        clean, packed = json.dumps(redact(json.loads(text))) if is_json else clean, None
    return Attached(packed or Content.of(clean), "" if is_json else clean[: search.MAX_CHARACTERS], is_json)


def inline(data: dict[str, Any]) -> dict[str, Any]:
    """An event's data as it is stored."""
    attached = {key: value for key, value in data.items() if isinstance(value, Attached)}
    if not attached:
        return data
    references = {key: {"hash": each.content.hash, "json": each.is_json} for key, each in attached.items()}
    return data | {key: each.start for key, each in attached.items()} | {ATTACHED: references}


def store(event: Event, data: dict[str, Any]) -> None:
    for key in event.inline.get(ATTACHED, ()):
        Attachment.objects.create(seq=event.seq, content=data[key].content.store())


def are_whole(event: Event, checked: set[str]) -> bool:
    """`checked` gathers the hashes that were found whole, so that shared content is read once."""
    if ATTACHED not in event.content:
        return True
    for wanted in {reference["hash"] for reference in event.inline.get(ATTACHED, {}).values()} - checked:
        try:
            if hashlib.sha256(Content.objects.get(hash=wanted).data).hexdigest() != wanted:
                return False
        except DAMAGED:
            return False
        checked.add(wanted)
    return True
