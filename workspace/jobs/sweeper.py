"""Keeps this process's jobs alive, and closes what a dead process or an absent approver left open."""

import asyncio
import logging
from typing import Any
from uuid import UUID

from django.db import DatabaseError
from django.db.models import Q
from django.utils import timezone

from audit import calls
from audit.record import record
from codegen.constants import UNIX_EPOCH
from skills_app.evals import runs
from storage.prepared import Prepared
from storage.threads import in_database
from storage.transactions import writing
from team import connections
from workspace import background
from workspace.models import Generation, Item, Message
from workspace.services import approvals, generations, messages
from workspace.services.changes import JOB_PREFIX, LEASE, changing_item, lease_end

INTERVAL_SECONDS = 0.5
NAME = "sweeper"
# SQLite reads a whole table to find what is not null, so leases are found as those after 1970.
LEASED: dict[type[Item], Prepared[Any]] = {
    model: Prepared(model.objects.order_by().values_list("job", "lease"), "lease__gt")
    for model in (Generation, Message)
}

logger = logging.getLogger(__name__)


def start() -> None:
    """Makes the running loop the one that jobs run on."""
    if background.attach():
        background.spawn(NAME, _sweep_for_ever)


async def drain() -> None:
    """Waits until this process has no jobs."""
    while jobs := _own_jobs():
        await asyncio.wait(jobs.values())


async def shut_down() -> None:
    """Ends this process's jobs, and tells their users so."""
    jobs = _own_jobs()
    for task in jobs.values():
        task.cancel()
    await asyncio.gather(*jobs.values(), return_exceptions=True)
    await in_database(_interrupt, Q(job__in=jobs))
    background.cancel(NAME)


async def _sweep_for_ever() -> None:
    while True:
        jobs = set(_own_jobs())
        try:
            for job in jobs - await in_database(sweep, jobs):
                background.cancel(f"{JOB_PREFIX}{job}")
        except Exception as error:
            logger.warning("Could not sweep: %s", error, exc_info=not isinstance(error, DatabaseError))
        await asyncio.sleep(INTERVAL_SECONDS)


def sweep(jobs: set[UUID]) -> set[UUID]:
    """Renews the leases of `jobs`, and returns those that still hold their rows."""
    held: set[UUID] = set()
    lapsed: list[UUID] = []
    now = timezone.now()
    for model, leased in LEASED.items():
        leases = dict(leased.tuples(UNIX_EPOCH))
        own = jobs & leases.keys()
        if due := [job for job in own if leases[job] < now + LEASE * 2 / 3]:
            _renew(model, due)
        held |= own
        lapsed += [job for job in leases.keys() - own if leases[job] < now]
    if lapsed:
        _interrupt(Q(job__in=lapsed, lease__lt=now))
    approvals.expire_unanswered()
    runs.close_silent()
    return held


def _renew(model: type[Item], jobs: list[UUID]) -> None:
    """A locked row waits for the next sweep, so that this never holds one lock while waiting for another."""
    rows = model._default_manager.order_by()
    with writing():
        free = rows.filter(job__in=jobs).select_for_update(skip_locked=True).values_list("pk", flat=True)
        rows.filter(pk__in=list(free)).update(lease=lease_end())


def _own_jobs() -> dict[UUID, asyncio.Task[None]]:
    return {
        UUID(name.removeprefix(JOB_PREFIX)): task for name, task in background.running(JOB_PREFIX).items()
    }


def _interrupt(which: Q) -> None:
    """An interrupted job is never run again by itself: its model call may have been paid for."""
    for generation in Generation.objects.filter(which).order_by():
        with changing_item(generation):
            if Generation.objects.filter(which, pk=generation.pk).exists():
                calls.close_attempt(generation.id, generations.INTERRUPTED)
                generations.finish(generation, Generation.Status.ERROR, error=generations.INTERRUPTED)
    for reply in Message.objects.filter(which).order_by():
        with changing_item(reply) as conversation:
            if Message.objects.filter(which, pk=reply.pk).exists():
                messages.end_reply(reply, Message.State.FAILED, generations.INTERRUPTED)
                model = connections.model_for("chat", conversation.owner)
                calls.close_chat(
                    conversation.id, reply.created, conversation.owner, model.name if model else ""
                )
                record("chat.interrupted", conversation=conversation.id)
