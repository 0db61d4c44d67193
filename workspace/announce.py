"""Tells open sockets what has changed. The database is the truth, so a lost announcement loses nothing."""

import asyncio
import logging
from functools import partial
from typing import Any
from uuid import UUID, uuid4

from channels.layers import get_channel_layer
from django.db import transaction

from workspace import background

APPROVALS = "approvals"
# Channel layers drop messages that pile up, so streamed text goes out in batches.
BATCH_SECONDS = 0.1
# Across all streams. With many at once, each one's batches grow instead.
BATCHES_PER_SECOND = 100
# A step of progress that is over sooner than this is not worth a read by every client.
PROGRESS_SECONDS = 0.2

_waiting: dict[str, asyncio.TimerHandle] = {}

logger = logging.getLogger(__name__)


def group_of(conversation_id: UUID) -> str:
    return f"conversation.{conversation_id}"


def changed(group: str, *, urgent: bool = True, **details: Any) -> None:
    """Announces a change once the current transaction has committed. A later one replaces any not urgent."""
    transaction.on_commit(partial(background.soon, _announce, group, {"type": "changed", **details}, urgent))


class TextStream:
    """Relays a model's reply to a conversation's sockets as it is written."""

    def __init__(self, conversation_id: UUID, item_id: UUID | int, attempt: int = 1) -> None:
        self.group = group_of(conversation_id)
        self.header = {"type": "delta", "id": item_id if isinstance(item_id, int) else str(item_id)}
        self.restart(attempt)

    def restart(self, attempt: int) -> None:
        self.attempt, self.text, self.sent, self.offset = attempt, "", 0, 0

    def add(self, chunk: str) -> None:
        if len(self.text) == self.sent:
            wait = max(BATCH_SECONDS, background.count() / BATCHES_PER_SECOND)
            asyncio.get_running_loop().call_later(wait if self.sent else 0, self._flush)
        self.text += chunk

    def _flush(self) -> None:
        if batch := self.text[self.sent :]:
            _post(self.group, {**self.header, "attempt": self.attempt, "offset": self.offset, "text": batch})
            self.sent = len(self.text)
            # Offsets count UTF-16 units, as a browser's strings do.
            self.offset += len(batch.encode("utf-16-le", "surrogatepass")) // 2


def _announce(group: str, frame: dict[str, Any], urgent: bool) -> None:
    if timer := _waiting.pop(group, None):
        timer.cancel()
    if urgent:
        _post(group, frame)
    else:
        _waiting[group] = asyncio.get_running_loop().call_later(
            PROGRESS_SECONDS, _announce, group, frame, True
        )


def _post(group: str, frame: dict[str, Any]) -> None:
    background.spawn(f"announce.{uuid4()}", partial(_send, group, frame))


async def _send(group: str, frame: dict[str, Any]) -> None:
    try:
        await get_channel_layer().group_send(group, {"type": "relay", "frame": frame})
    except Exception as error:
        logger.warning("Could not announce a change: %s", error)
