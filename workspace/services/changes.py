"""The one way to change a conversation: under its lock, with a new revision, announced afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, TypeVar
from uuid import UUID

from django.contrib.auth.models import User
from django.db import DatabaseError, transaction
from django.db.models import QuerySet

from audit.record import record, record_all
from storage import jobs
from storage.transactions import writing
from workspace import announce, monitoring
from workspace.models import Conversation, Generation, Item, Message

ItemT = TypeVar("ItemT", bound=Item)
#: An event's type and data.
Step = tuple[str, dict[str, Any]]

CHANGEABLE = ("title", "archived", "scenario_time", "can_undo", "can_redo", "share_token")


class Superseded(Exception):
    """The row is no longer this job's to write: it was stopped, deleted or given up for dead."""


def locked(conversation_id: UUID) -> QuerySet[Conversation]:
    """Locks the conversation when it is read. On SQLite, the transaction itself is the lock."""
    found = Conversation.objects.filter(id=conversation_id).order_by()
    return found.select_for_update(of=["self"]).select_related("owner")


@contextmanager
def changing(conversation_id: UUID, *, carry: bool = True) -> Iterator[Conversation]:
    """Whatever is read inside is current, in any number of processes. Fields set on it are saved.

    `carry` is False for a change that the announcement cannot hold, so that clients read it.
    """
    with writing():
        conversation = locked(conversation_id).get()
        before = {name: getattr(conversation, name) for name in CHANGEABLE}
        conversation.revision += 1
        yield conversation
        changed = [name for name, value in before.items() if getattr(conversation, name) != value]
        conversation.save(update_fields=["revision", "updated", *changed])
    announce.changed(conversation, carry=carry)


@contextmanager
def changing_item(item: ItemT) -> Iterator[Conversation]:
    """As `changing`, and `item` is read again under the lock."""
    with changing(item.conversation_id) as conversation:
        item.refresh_from_db(from_queryset=item.whole())
        item.conversation = conversation
        yield conversation


@contextmanager
def changing_as_job(item: Item) -> Iterator[Conversation]:
    """As `changing`, for the job that holds `item`."""
    job = item.job
    try:
        with changing(item.conversation_id) as conversation:
            if not (job and type(item)._default_manager.filter(job=job).exists()):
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
    """For the job that holds `item`. A stage is only shown, so the job goes on if it cannot be stored."""
    item.stage = stage
    with suppress(Superseded, DatabaseError), changing_as_job(item) as conversation:
        item.update(conversation, stage=stage)


def post(conversation: Conversation, role: str, text: str = "", **fields: Any) -> Message:
    return conversation.messages.create(revision=conversation.revision, role=role, text=text, **fields)


def post_removal(conversation: Conversation, text: str) -> None:
    """Says that rows have been deleted. Changes cannot carry that, so clients read the conversation again."""
    conversation.messages.exclude(model="").update(model="", transcript="")
    post(conversation, Message.Role.NOTICE, text, action={"name": "erased", "args": {}})


def note(generation: Generation, type: str, *, actor: User | None = None, **data: Any) -> None:
    """Puts a step of a generation on the record."""
    note_all(generation, [(type, data)], actor=actor)


def note_all(generation: Generation, steps: list[Step], *, actor: User | None = None) -> None:
    record_all(steps, actor=actor, generation=generation.id, conversation=generation.conversation_id)
    for type, data in steps:
        transaction.on_commit(partial(monitoring.observe, type, data, generation=generation.id))


def note_in(conversation: Conversation, type: str, **data: Any) -> None:
    """Puts on the record something that a conversation's owner did, or that was done for them."""
    record(type, actor=conversation.owner, conversation=conversation.id, **data)


def load_job(model: type[ItemT], job: UUID) -> ItemT | None:
    return model.whole().select_related("conversation__owner").filter(job=job).first()


def end_job(item: Item) -> dict[str, Any]:
    """Ends the row's job, and returns the field that takes the row from it."""
    jobs.end(item.job)
    return {"job": None}
