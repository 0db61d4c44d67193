"""Which waiting job goes next, and to which worker."""

import itertools
import threading
from collections import Counter
from collections.abc import Hashable

from codegen.workers.job import Job


class FairQueue:
    """People take turns, and nobody holds more than `share` workers, so that one is left for the others."""

    def __init__(self, share: int) -> None:
        self._share = share
        self._changed = threading.Condition()
        self._waiting: list[Job] = []
        self._running: Counter[Hashable] = Counter()
        self._last_turn: dict[Hashable, int] = {}
        self._turns = itertools.count(1)
        self._idle: list[tuple[float, int]] = []

    def put(self, job: Job) -> None:
        with self._changed:
            self._waiting.append(job)
            self._changed.notify_all()

    def take(self, *, last_used: float, timeout: float) -> Job | None:
        """For a worker's thread, which calls `release` afterwards.

        Of the idle workers, the one used last gets the job, since it has the latest files in memory.
        """
        rank = last_used, threading.get_ident()
        with self._changed:
            self._idle.append(rank)
            job = self._changed.wait_for(lambda: self._next() if rank == max(self._idle) else None, timeout)
            self._idle.remove(rank)
            if job:
                self._waiting.remove(job)
                self._running[job.person] += 1
                self._last_turn[job.person] = next(self._turns)
            self._changed.notify_all()
        return job

    def release(self, job: Job) -> None:
        with self._changed:
            self._running[job.person] -= 1
            self._changed.notify_all()

    def _next(self) -> Job | None:
        self._waiting = [job for job in self._waiting if not job.future.cancelled()]
        return min(
            (job for job in self._waiting if self._running[job.person] < self._share),
            key=lambda job: (self._running[job.person], self._last_turn.get(job.person, 0), job.seconds),
            default=None,
        )
