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
BATCH_SECONDS = 0.25

logger = logging.getLogger(__name__)


def group_of(conversation_id: UUID) -> str:
    return f"conversation.{conversation_id}"


def changed(group: str, **details: Any) -> None:
    """Announces a change once the current transaction has committed."""
    transaction.on_commit(partial(_post, group, {"type": "changed", **details}))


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
            asyncio.get_running_loop().call_later(BATCH_SECONDS if self.sent else 0, self._flush)
        self.text += chunk

    def _flush(self) -> None:
        if batch := self.text[self.sent :]:
            _post(self.group, {**self.header, "attempt": self.attempt, "offset": self.offset, "text": batch})
            self.sent = len(self.text)
            # Offsets count UTF-16 units, as a browser's strings do.
            self.offset += len(batch.encode("utf-16-le", "surrogatepass")) // 2


def _post(group: str, frame: dict[str, Any]) -> None:
    background.spawn(f"announce.{uuid4()}", partial(_send, group, frame))


async def _send(group: str, frame: dict[str, Any]) -> None:
    try:
        await get_channel_layer().group_send(group, {"type": "relay", "frame": frame})
    except Exception as error:
        logger.warning("Could not announce a change: %s", error)
