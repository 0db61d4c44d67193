"""Blocking database work, from async code."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, ParamSpec, TypeVar

from django.db import close_old_connections, connection

P = ParamSpec("P")
T = TypeVar("T")

# Their own threads, so that a slow verification never delays a write. SQLite gets one: it has one writer
# anyway, and each write by another connection empties a connection's page cache.
_threads = ThreadPoolExecutor(1 if connection.vendor == "sqlite" else 4, thread_name_prefix="database")


async def in_database(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    work = partial(contextvars.copy_context().run, with_connection, partial(function, *args, **kwargs))
    return await asyncio.get_running_loop().run_in_executor(_threads, work)


def with_connection(work: Callable[[], Any]) -> Any:
    try:
        return work()
    finally:
        # A SQLite connection cannot go stale, and reopening one costs more than most queries.
        if connection.vendor != "sqlite":
            close_old_connections()
