"""One worker process, as the server sees it.

loky starts it without importing the program's `__main__`. loky's executor is not used: its workers share
pipes whose both ends the parent holds, so killing one while it sends a result hangs the executor for good.
"""

import logging
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import psutil

from codegen.workers import inside
from codegen.workers.job import Job, JobFailed, NotQuick, OverLimit

WATCH_SECONDS = 0.05
#: Processor time after which a quick worker gives up a job that did not say how large it is.
TRIAL_SECONDS = 2
ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1", "PYTHONSAFEPATH": "1"}
SMALLER = "Use less data, fewer satellites or a shorter clock."
CRASHED = "The worker process that was computing this stopped unexpectedly. Try again."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    #: Workers for large jobs. A server has as many again for quick ones.
    count: int = 2
    #: The wall-clock time that one job may take.
    seconds: float = 120
    #: The resident memory of one worker.
    megabytes: int = 3000


class NeverStarted(JobFailed):
    """The worker had died before it was given the job, so another may take it."""


class Worker:
    def __init__(self, *, niceness: int, is_quick: bool) -> None:
        from loky.backend import get_context

        context = get_context("loky")
        self._pipe, theirs = context.Pipe()
        arguments = (theirs, os.getpid(), niceness, is_quick)
        self._process = context.Process(target=inside.main, args=arguments, daemon=True, env=ENVIRONMENT)
        with theirs:
            self._process.start()
        self._usage = psutil.Process(self._process.pid)
        self._was_killed = False

    @property
    def is_alive(self) -> bool:
        return not self._pipe.closed and self._process.is_alive()

    @property
    def megabytes(self) -> float:
        with suppress(psutil.Error):
            return self._usage.memory_info().rss / 10**6
        return 0

    def kill(self) -> None:
        """Any thread may call this. The thread that runs the worker's jobs then calls `close`."""
        self._was_killed = True
        with suppress(psutil.Error):
            self._usage.kill()

    def close(self) -> None:
        self.kill()
        self._process.join()
        self._pipe.close()

    def run(self, job: Job, limits: Limits, fetch: Callable[[str], bytes], *, on_trial: bool) -> Any:
        """Returns or raises what the job does. If the job does not end by itself, the worker is closed."""
        try:
            how, value = self._converse(job, limits, fetch, on_trial)
        except BaseException:
            self.close()
            raise
        if how == "returned":
            return value
        if isinstance(value, MemoryError):
            self.close()
            raise OverLimit(f"This needed more memory than the server has free. {SMALLER}")
        raise value

    def _converse(
        self, job: Job, limits: Limits, fetch: Callable[[str], bytes], on_trial: bool
    ) -> tuple[str, Any]:
        deadline = time.monotonic() + limits.seconds
        trial_end = self._processor_seconds() + TRIAL_SECONDS if on_trial else math.inf
        message, how = job.call, ""
        while how not in ("returned", "raised"):
            try:
                if message:
                    self._pipe.send_bytes(message)
                while not self._pipe.poll(WATCH_SECONDS):
                    self._check(job, limits, deadline, trial_end)
                how, value = self._pipe.recv()
            except (EOFError, OSError):
                self._process.join(1)
                if not self._was_killed:
                    logger.warning("A worker process ended with status %s.", self._process.exitcode)
                raise (JobFailed if how else NeverStarted)(CRASHED) from None
            message = fetch(value) if how == "fetch" else b""
        return how, value

    def _check(self, job: Job, limits: Limits, deadline: float, trial_end: float) -> None:
        if job.future.cancelled():
            raise JobFailed("The job was stopped.")
        if time.monotonic() > deadline:
            raise OverLimit(f"This took more than {limits.seconds:g} seconds, which is the limit. {SMALLER}")
        if self.megabytes > limits.megabytes:
            needed = f"more than {limits.megabytes:,} MB of memory"
            raise OverLimit(f"This needed {needed}, which is the limit. {SMALLER}")
        if self._processor_seconds() > trial_end:
            raise NotQuick(math.inf)

    def _processor_seconds(self) -> float:
        with suppress(psutil.Error):
            return sum(self._usage.cpu_times()[:2])
        return 0
