"""Blocking database work, from async code."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

from django.db import DatabaseError, close_old_connections, connection

from storage import disk

P = ParamSpec("P")
T = TypeVar("T")

RETRY_SECONDS = 1

# Database work has its own threads, so that nothing slow delays a write. SQLite gets one: it has one writer
# anyway, and each write by another connection empties a connection's page cache.
_threads = ThreadPoolExecutor(1 if connection.vendor == "sqlite" else 4, thread_name_prefix="database")
_postponed: set[asyncio.Task[None]] = set()


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """The work is done even if its caller is cancelled while it waits for a thread, so no record is lost."""
    work = partial(contextvars.copy_context().run, with_connection, partial(function, *args, **kwargs))
    future = asyncio.get_running_loop().run_in_executor(_threads, work)
    # A cancelled caller never collects the error, which asyncio would then log.
    future.add_done_callback(asyncio.Future.exception)
    await asyncio.wait([future])
    return future.result()


async def now_or_later(write: Callable[[], object]) -> asyncio.Task[None] | None:
    """As `in_database`. If the disk is full, it returns a task that tries again until there is room."""

    async def attempt() -> bool:
        try:
            await in_database(write)
        except DatabaseError as error:
            if not disk.is_full(error):
                raise
            return False
        return True

    async def persist() -> None:
        while not await attempt():  # noqa: ASYNC110 (nothing announces free space)
            await asyncio.sleep(RETRY_SECONDS)

    if await attempt():
        return None
    _postponed.add(task := asyncio.create_task(persist()))
    task.add_done_callback(_postponed.discard)
    return task


def with_connection(work: Callable[[], Any]) -> Any:
    try:
        return work()
    finally:
        # A SQLite connection cannot go stale, and reopening one costs more than most queries.
        if connection.vendor != "sqlite":
            close_old_connections()


def release_connection() -> None:
    """Call it before a long wait, since PostgreSQL's pool has fewer connections than there are threads."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()
