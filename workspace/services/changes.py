"""The one way to change a conversation: under its lock, with a new revision, announced afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from django.contrib.auth.models import User
from django.db import DatabaseError, transaction

from audit.record import record
from storage import jobs
from storage.prepared import create, update
from storage.transactions import writing
from team.sessions import USER
from workspace import announce, monitoring, rows
from workspace.models import Conversation, Generation, Item, Message

ItemT = TypeVar("ItemT", bound=Item)

CHANGEABLE = [f.name for f in Conversation._meta.fields if f.name not in ("id", "owner", "created", "view")]


class Superseded(Exception):
    """The row is no longer this job's to write: it was stopped, erased or given up for dead."""


@contextmanager
def changing(conversation_id: UUID, *, carry: bool = True) -> Iterator[Conversation]:
    """Whatever is read inside is current, in any number of processes. Fields set on it are saved.

    `carry` is False for a change that the announcement cannot hold, so that clients read it.
    """
    with writing():
        conversation = rows.LOCKED_CONVERSATION.get(conversation_id)
        conversation.owner = USER.get(conversation.owner_id)
        conversation.revision += 1
        yield conversation
        update(conversation, CHANGEABLE)
    announce.changed(conversation, carry=carry)


@contextmanager
def changing_item(item: ItemT) -> Iterator[Conversation]:
    """As `changing`, and `item` is read again under the lock."""
    with changing(item.conversation_id) as conversation:
        rows.reload(item)
        item.conversation = conversation
        yield conversation


@contextmanager
def changing_as_job(item: Item) -> Iterator[Conversation]:
    """As `changing`, for the job that holds `item`."""
    job = item.job
    try:
        with changing(item.conversation_id) as conversation:
            if not rows.HELD_BY_JOB[type(item)].tuples(job):
                raise Superseded
            item.conversation = conversation
            yield conversation
    except Conversation.DoesNotExist:
        raise Superseded from None
    except Exception:
        # The change was rolled back, so the job still holds the row and can report its failure.
        item.job = job
        raise


def enter_stage(item: Item, stage: str) -> None:
    """For the job that holds `item`. A stage is only for show, so failing to store it costs no reply."""
    item.stage = stage
    with suppress(Superseded, DatabaseError), changing_as_job(item) as conversation:
        item.update(conversation, stage=stage)


def post(conversation: Conversation, role: str, text: str = "", **fields: Any) -> Message:
    return create(
        Message(conversation=conversation, revision=conversation.revision, role=role, text=text, **fields)
    )


def note(generation: Generation, type: str, *, actor: User | None = None, **data: Any) -> None:
    """Puts a step of a generation on the record."""
    record(type, actor=actor, generation=generation.id, conversation=generation.conversation_id, **data)
    transaction.on_commit(partial(monitoring.observe, type, data, generation=generation.id))


def note_in(conversation: Conversation, type: str, **data: Any) -> None:
    """Puts on the record something that a conversation's owner did, or that was done for them."""
    record(type, actor=conversation.owner, conversation=conversation.id, **data)


def load_job(model: type[ItemT], job: UUID) -> ItemT | None:
    if item := rows.OF_JOB[model].first(job):
        item.conversation = rows.CONVERSATION.get(item.conversation_id)
        item.conversation.owner = USER.get(item.conversation.owner_id)
    return item


def end_job(item: Item) -> dict[str, Any]:
    """Ends the row's job, and returns the field that takes the row from it."""
    jobs.end(item.job)
    return {"job": None}
