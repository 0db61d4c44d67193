"""This process's event loop, for work that outlives the request or socket that asked for it."""

import asyncio
import contextvars
import logging
from collections.abc import Callable, Coroutine
from typing import Any

logger = logging.getLogger(__name__)

_loop: asyncio.AbstractEventLoop | None = None
_tasks: dict[str, asyncio.Task[None]] = {}


def attach() -> bool:
    """Adopts the running loop, and says whether it is a new one."""
    global _loop
    previous, _loop = _loop, asyncio.get_running_loop()
    return previous is not _loop


def soon(function: Callable[..., None], *args: Any) -> None:
    """Calls it on the loop, from any thread. A process with no loop has no sockets or jobs, and skips it."""
    # The context is empty because a task would otherwise inherit its request's connection and thread.
    if _loop and not _loop.is_closed():
        _loop.call_soon_threadsafe(function, *args, context=contextvars.Context())


def spawn(name: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    soon(_start, name, work)


def count() -> int:
    return len(_tasks)


def cancel(name: str) -> None:
    """Ends the named task if it runs in this process, from any thread."""
    if _loop and (task := _tasks.get(name)):
        _loop.call_soon_threadsafe(lambda: task.cancelling() or task.cancel())


def running(prefix: str = "") -> dict[str, asyncio.Task[None]]:
    return {name: task for name, task in _tasks.items() if name.startswith(prefix)}


def _start(name: str, work: Callable[[], Coroutine[Any, Any, None]]) -> None:
    _tasks[name] = task = asyncio.create_task(work(), name=name)
    task.add_done_callback(_forget)


def _forget(task: asyncio.Task[None]) -> None:
    del _tasks[task.get_name()]
    if not task.cancelled() and task.exception():
        logger.error("The task %s failed.", task.get_name(), exc_info=task.exception())
