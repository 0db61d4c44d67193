"""Records the model calls whose process died before it could. Their cost is unknown."""

from datetime import datetime
from typing import Any
from uuid import UUID

from audit.models import Event
from audit.record import Actor, record

CUT_OFF: dict[str, Any] = {"code": "interrupted", "retry_in": None, "billed": True}


def close_attempt(generation: UUID, error: str) -> None:
    """Does nothing unless the record shows a call under way."""
    last = Event.objects.of(generation, "attempt.").abridged().last()
    if last and (last.type == "attempt.started" or last.inline.get("retry_in") is not None):
        where: dict[str, Any] = {"generation": generation, "conversation": last.conversation_id}
        record("attempt.call_failed", **where, number=last.inline["number"], error=error, **CUT_OFF)


def close_chat(conversation: UUID, began: datetime, user: Actor, model: str) -> None:
    if not Event.objects.filter(conversation_id=conversation, type="chat.replied", at__gte=began).exists():
        record("chat.call_failed", actor=user, conversation=conversation, model=model, **CUT_OFF)
