"""Tells open sockets what has changed. The database is the truth, so a lost announcement loses nothing."""

import asyncio
import itertools
import logging
from functools import partial
from typing import Any
from uuid import UUID

from channels.layers import get_channel_layer
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction

from storage import background
from workspace import snapshots
from workspace.api.outgoing import ChangesOut, render
from workspace.models import Conversation

APPROVALS = "approvals"
# Channel layers drop messages that pile up, so streamed text goes out in batches.
BATCH_SECONDS = 0.1
# The limit for all streams together. When many run at once, each sends fewer and longer batches.
BATCHES_PER_SECOND = 50
# Larger changes are left for each client to read, since a frame over 1 MiB would close its socket.
MAX_CARRIED_LENGTH = 200_000

_numbers = itertools.count()
_json = DjangoJSONEncoder(separators=(",", ":")).encode

logger = logging.getLogger(__name__)


def group_of(conversation_id: UUID) -> str:
    return f"conversation.{conversation_id}"


def queue_changed() -> None:
    """Tells reviewers, once the current transaction has committed."""
    transaction.on_commit(partial(_post, APPROVALS, _json({"type": "changed"})))


def changed(conversation: Conversation, *, carry: bool) -> None:
    """Announces a revision once it has committed and, with `carry`, what it changed."""

    # The changes are read after the commit, so that other writers do not wait for that.
    def announce() -> None:
        frame = {"type": "changed", "revision": conversation.revision}
        _post(group_of(conversation.id), (carry and _with_changes(frame, conversation)) or _json(frame))

    transaction.on_commit(announce, robust=True)


def deleted(conversation_id: UUID) -> None:
    transaction.on_commit(partial(_post, group_of(conversation_id), _json({"type": "deleted"})))


def unsaved(conversation: Conversation) -> None:
    """Has pages read the whole conversation again, for a failure that no revision could be stored for."""
    frame = {"type": "changed", "revision": conversation.revision, "reread": True}
    _post(group_of(conversation.id), _json(frame))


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
            delta = {**self.header, "attempt": self.attempt, "offset": self.offset, "text": batch}
            _post(self.group, _json(delta))
            self.sent = len(self.text)
            # Offsets count UTF-16 units, as a browser's strings do.
            self.offset += len(batch.encode("utf-16-le", "surrogatepass")) // 2


def _with_changes(frame: dict[str, Any], conversation: Conversation) -> str | None:
    """The frame with its changes, or None if they are too large or a later change has overtaken them."""
    if (snapshot := snapshots.read(conversation, conversation.revision - 1)).is_overtaken:
        return None
    text = _json({**frame, "changes": render(ChangesOut, snapshot)})
    return text if len(text) <= MAX_CARRIED_LENGTH else None


def _post(group: str, frame: str) -> None:
    background.spawn(f"announce.{next(_numbers)}", partial(_send, group, frame))


async def _send(group: str, frame: str) -> None:
    try:
        await get_channel_layer().group_send(group, {"type": "relay", "frame": frame})
    except Exception as error:
        logger.warning("Could not announce a change: %s", error)
