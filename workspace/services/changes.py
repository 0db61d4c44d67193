"""The one way to change a conversation: under its lock, with a new revision, announced afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from typing import Any, TypeVar
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.module_loading import import_string

from audit.record import record
from workspace import announce, background, monitoring
from workspace.models import Conversation, Generation, Item, Message

ItemT = TypeVar("ItemT", bound=Item)

LEASE = timedelta(seconds=15)
JOB_PREFIX = "job."


class Superseded(Exception):
    """The row is no longer this job's to write: it was stopped, or given up for dead."""


@contextmanager
def changing(conversation_id: UUID, *, urgent: bool = True) -> Iterator[Conversation]:
    """Whatever is read inside is current, in any number of processes. Fields set on it are saved."""
    with transaction.atomic():
        # SQLite has no row locks; there, the IMMEDIATE transaction does the same work.
        rows = Conversation.objects.select_for_update(of=["self"]).select_related("owner")
        conversation = rows.defer("undo", "redo", "view").get(pk=conversation_id)
        conversation.revision += 1
        yield conversation
        conversation.save()
        announce.changed(announce.group_of(conversation.id), urgent=urgent, revision=conversation.revision)


@contextmanager
def changing_item(item: ItemT) -> Iterator[Conversation]:
    """As `changing`, and `item` is read again under the lock."""
    with changing(item.conversation_id) as conversation:
        item.refresh_from_db()
        item.conversation = conversation
        yield conversation


@contextmanager
def changing_as_job(item: Item, *, urgent: bool = True) -> Iterator[Conversation]:
    """As `changing`, for the job that holds `item`."""
    job = item.job
    try:
        with changing(item.conversation_id, urgent=urgent) as conversation:
            if not type(item)._default_manager.filter(pk=item.pk, job=job).exists():
                raise Superseded
            item.conversation = conversation
            yield conversation
    except Exception:
        # The change was rolled back, so the job still holds the row and can report its failure.
        item.job = job
        raise


def post(conversation: Conversation, role: str, text: str = "", **fields: Any) -> Message:
    return conversation.messages.create(revision=conversation.revision, role=role, text=text, **fields)


def note(generation: Generation, type: str, *, actor: User | None = None, **data: Any) -> None:
    """Puts a step of a generation on the record."""
    record(type, actor=actor, generation=generation.id, conversation=generation.conversation_id, **data)
    transaction.on_commit(partial(monitoring.observe, type, data, generation=generation.id))


def note_in(conversation: Conversation, type: str, **data: Any) -> None:
    """Puts on the record something that a conversation's owner did, or that was done for them."""
    record(type, actor=conversation.owner, conversation=conversation.id, **data)


def start_job(runner: str) -> dict[str, Any]:
    """The fields that hand a row to a new job, which starts in this process after the commit.

    `runner` is the dotted path of a coroutine function that takes the job's id.
    """
    job = uuid4()
    transaction.on_commit(
        partial(background.spawn, f"{JOB_PREFIX}{job}", partial(import_string(runner), job))
    )
    return {"job": job, "lease": lease_end()}


def load_job(model: type[ItemT], job: UUID) -> ItemT | None:
    rows = model._default_manager.filter(job=job).select_related("conversation__owner")
    return rows.defer("conversation__undo", "conversation__redo").first()


def end_job(item: Item, *, cancel: bool = False) -> dict[str, Any]:
    """The fields that take a row from its job. A job in another process learns of it at its next sweep."""
    if cancel and item.job:
        transaction.on_commit(partial(background.cancel, f"{JOB_PREFIX}{item.job}"))
    return {"job": None, "lease": None}


def lease_end() -> datetime:
    return timezone.now() + LEASE
