"""Background jobs, and the leases that show whether their processes are alive.

A job is an asyncio task in the process that started it, with a `Job` row for as long as it may write. The
row that it works on holds the job's id, so any process can stop the job with `end`.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any
from uuid import UUID

from django.db import DatabaseError, transaction
from django.utils import timezone

from storage import background
from storage.models import Job
from storage.threads import in_database
from storage.transactions import writing

LEASE = timedelta(seconds=15)
SWEEP_SECONDS = 0.5
TASK_PREFIX, SWEEPER = "job.", "sweeper"
INTERRUPTED = "The server stopped while this was running."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Handler:
    run: Callable[[UUID], Coroutine[Any, Any, None]]
    #: Closes what the job left open when its process stopped. The job is never run again by itself, since
    #: its model call may have been paid for.
    interrupt: Callable[[UUID], None]


#: By kind of job. Each app adds its own when it is ready.
handlers: dict[str, Handler] = {}
#: Other upkeep that each sweep does.
chores: list[Callable[[], None]] = []


def start(kind: str) -> UUID:
    """Call it in the transaction that gives a row to the job. The task starts here after the commit."""
    job = Job.objects.create(kind=kind, lease=timezone.now() + LEASE).id
    transaction.on_commit(partial(background.spawn, f"{TASK_PREFIX}{job}", partial(handlers[kind].run, job)))
    return job


def end(job: UUID | None, *, cancel: bool = False) -> None:
    """Call it in the transaction that takes the row from the job.

    `cancel` ends the job's task at once if it runs here. Another process ends its own at its next sweep.
    """
    if job:
        Job.objects.filter(id=job).delete()
        if cancel:
            transaction.on_commit(partial(background.cancel, f"{TASK_PREFIX}{job}"))


def serve() -> None:
    """Makes the running loop the one that this process's jobs run on, and begins to sweep."""
    if background.attach():
        background.spawn(SWEEPER, _sweep_for_ever)


async def drain() -> None:
    """Waits until this process has no jobs."""
    while tasks := _own_tasks():
        await asyncio.wait(tasks.values())


async def shut_down() -> None:
    """Ends this process's jobs, and tells their users so."""
    tasks = _own_tasks()
    for task in tasks.values():
        task.cancel()
    await asyncio.gather(*tasks.values(), return_exceptions=True)
    await in_database(lambda: _interrupt(list(Job.objects.filter(id__in=tasks))))
    background.cancel(SWEEPER)


def sweep(own: set[UUID]) -> set[UUID]:
    """Renews the leases of `own` and closes other jobs whose lease has run out. Returns those still held."""
    now, jobs = timezone.now(), list(Job.objects.all())
    if due := [job.id for job in jobs if job.id in own and job.lease < now + LEASE * 2 / 3]:
        _renew(due)
    _interrupt([job for job in jobs if job.id not in own and job.lease < now])
    for chore in chores:
        chore()
    return own & {job.id for job in jobs}


async def _sweep_for_ever() -> None:
    while True:
        own = set(_own_tasks())
        try:
            for job in own - await in_database(sweep, own):
                background.cancel(f"{TASK_PREFIX}{job}")
        except Exception as error:
            logger.warning("Could not sweep: %s", error, exc_info=not isinstance(error, DatabaseError))
        await asyncio.sleep(SWEEP_SECONDS)


def _renew(jobs: list[UUID]) -> None:
    """A locked row is left for the next sweep, so that this never holds one lock and waits for another."""
    with writing():
        free = Job.objects.filter(id__in=jobs).select_for_update(skip_locked=True)
        Job.objects.filter(id__in=[job.id for job in free]).update(lease=timezone.now() + LEASE)


def _interrupt(jobs: list[Job]) -> None:
    for job in jobs:
        with writing():
            handlers[job.kind].interrupt(job.id)
            end(job.id)


def _own_tasks() -> dict[UUID, asyncio.Task[None]]:
    tasks = background.running(TASK_PREFIX)
    return {UUID(name.removeprefix(TASK_PREFIX)): task for name, task in tasks.items()}
