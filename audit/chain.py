"""The keyed hash chain: each event's hash covers the one before it, its own columns and its content."""

import hmac
import json
from datetime import UTC, datetime
from typing import Any, NamedTuple
from uuid import UUID

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS
from django.utils import timezone

from audit.facts import divide
from audit.models import Event

KEY_REPLACED = "audit.key_replaced"
#: How many of the newest events `key_fits` tries, so that one altered event is not taken for a wrong key.
TRIED_WITH_KEY = 20


class WrongKey(Exception):
    def __init__(self) -> None:
        super().__init__("AUDIT_KEY is not the key that the record is signed with, so nothing was written.")


class Head(NamedTuple):
    """The end of the chain at some moment."""

    seq: int = 0
    hash: str = ""

    def __str__(self) -> str:
        return f"{self.seq}:{self.hash}"


def current_head() -> Head:
    """Raises WrongKey, since one event signed with another key would break the chain for good."""
    newest = list(Event.objects.defer("content").order_by("-seq")[:2])
    if not newest:
        return Head()
    if newest[0].hash != link(newest[0], newest[1].hash if newest[1:] else "") and not key_fits():
        raise WrongKey
    return Head(newest[0].seq, newest[0].hash)


def key_fits(database: str = DEFAULT_DB_ALIAS) -> bool:
    """Whether the record is empty, or its end is signed with AUDIT_KEY. It reads any release's database."""
    newest = list(Event.objects.using(database).defer("content").order_by("-seq")[: TRIED_WITH_KEY + 1])
    for event, previous in zip(newest, [*(each.hash for each in newest[1:]), ""], strict=False):
        if event.hash == link(event, previous):
            return True
        if event.type == KEY_REPLACED:
            break
    return not newest


def seal(
    entries: list[tuple[str, dict[str, Any]]],
    head: Head,
    at: datetime,
    *,
    actor_id: int | None = None,
    actor_name: str = "",
    generation_id: UUID | None = None,
    conversation_id: UUID | None = None,
    facts_only: bool = False,
) -> list[Event]:
    """The unsaved events that follow `head`."""
    # The time is cut to whole milliseconds, because dumpdata keeps no more.
    at = at.replace(microsecond=at.microsecond // 1000 * 1000)
    day = timezone.localdate(at)
    events = []
    for type, data in entries:
        facts, content = divide(type, data)
        content = {} if facts_only else content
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
        event.inline = facts | content
        event.digest = digest(event)
        event.hash = link(event, head.hash)
        head = Head(event.seq, event.hash)
        events.append(event)
    return events


def digest(event: Event) -> str:
    """The content's hash. It is keyed and numbered, so erased content cannot be guessed or matched."""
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


def countersign(event: Event, content_digest: str) -> str:
    """Covers the event's columns and its own hash, whichever key made that."""
    return _mac(f"seal {link(event, event.hash)} {content_digest}")


def _mac(text: str) -> str:
    return hmac.digest(settings.AUDIT_KEY.encode(), text.encode(), "sha256").hex()
