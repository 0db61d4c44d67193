"""The keyed hash chain: each event's hash covers the one before it, its own columns and its content."""

import hmac
import json
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import connection
from django.utils import timezone

from audit.facts import divide
from audit.models import Event
from storage.prepared import one_row

ADVISORY_LOCK = 0x61756474


class Head(NamedTuple):
    """The end of the chain at some moment."""

    seq: int = 0
    hash: str = ""

    def __str__(self) -> str:
        return f"{self.seq}:{self.hash}"


def lock() -> None:
    """Holds the end of the chain until the transaction ends. On SQLite every transaction already does."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])


def current_head() -> Head:
    return Head(*one_row("SELECT seq, hash FROM audit_event ORDER BY seq DESC LIMIT 1"))


def seal(
    entries: list[tuple[str, dict[str, Any]]],
    head: Head,
    at: datetime,
    *,
    actor_id: int | None = None,
    actor_name: str = "",
    generation_id: UUID | None = None,
    conversation_id: UUID | None = None,
) -> list[Event]:
    """The unsaved events that follow `head`."""
    # Whole milliseconds, because dumpdata keeps no more.
    at = at.replace(microsecond=at.microsecond // 1000 * 1000)
    day = timezone.localdate(at)
    events = []
    for type, data in entries:
        facts, content = divide(type, data)
        event = Event(
            seq=head.seq + 1,
            at=at,
            day=day,
            type=type,
            actor_id=actor_id,
            actor_name=actor_name,
            generation_id=generation_id,
            conversation_id=conversation_id,
            facts=_json(facts),
            content=_json(content) if content else "",
        )
        event.data = facts | content
        event.digest = digest(event)
        event.hash = link(event, head.hash)
        head = Head(event.seq, event.hash)
        events.append(event)
    return events


def digest(event: Event) -> str:
    """Keyed and numbered, so that erased content cannot be guessed or matched with another event's."""
    return _mac(f"content {event.seq} {event.content}") if event.content else ""


def link(event: Event, previous: str) -> str:
    columns = [
        event.seq,
        event.at.astimezone(UTC).isoformat(),
        event.day.isoformat(),
        event.type,
        event.actor_id,
        event.actor_name,
        str(event.generation_id),
        str(event.conversation_id),
        event.facts,
        event.digest,
    ]
    return _mac(f"link {previous} {_json(columns)}")


_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def _mac(text: str) -> str:
    return hmac.digest(settings.AUDIT_KEY.encode(), text.encode(), "sha256").hex()
