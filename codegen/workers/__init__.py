"""Runs native code and heavy computation in worker processes.

`run` calls a function in a worker of the pool that was given to `use`. With no pool, as in a program that
uses the Python API, it simply calls the function.
"""

import asyncio
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from codegen.workers.inside import expect, fetch
from codegen.workers.job import JobFailed, OverLimit, TooManyJobs, requester
from codegen.workers.pool import Limits, Pool

__all__ = [
    "JobFailed",
    "Limits",
    "OverLimit",
    "Pool",
    "TooManyJobs",
    "expect",
    "fetch",
    "pool",
    "requester",
    "run",
    "run_async",
    "use",
]

P = ParamSpec("P")
T = TypeVar("T")

pool: Pool | None = None


def use(new: Pool | None) -> None:
    global pool
    pool = new


def run(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """Returns or raises what the function does, or raises JobFailed. Arguments and results are pickled."""
    if not pool:
        return function(*args, **kwargs)
    return pool.call(function, args, kwargs)


async def run_async(function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
    """As `run`. Cancelling it ends the worker's job."""
    if not pool:
        return await asyncio.to_thread(function, *args, **kwargs)
    return await asyncio.wrap_future(pool.submit(function, args, kwargs))
