"""The workers of one process, in two lanes, so that small jobs never wait behind large ones.

How large a job is often shows only while it runs. So each begins in the quick lane, and starts again in
the large lane if it calls `expect` or outlasts its trial. Jobs must therefore have no side effects.
"""

import atexit
import logging
import math
import pickle
import threading
import time
from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any
from uuid import uuid4

from codegen.workers.job import Job, JobFailed, NotQuick, TooManyJobs, requester
from codegen.workers.queue import FairQueue
from codegen.workers.worker import Limits, NeverStarted, Worker

#: The most that one person may have waiting or running. One script may make 500 jobs.
MAX_JOBS, MAX_BYTES = 500, 10**9
#: A call of more bytes than this goes straight to the large lane.
QUICK_BYTES = 4_000_000
#: Large jobs get the processor time that the server and the quick jobs leave.
LARGE_NICENESS = 15
#: Python seldom gives memory back, so a worker left holding more than this is replaced.
KEPT_MEGABYTES = 700
#: A worker for large jobs ends after this long without one.
IDLE_SECONDS = 300
TENDING_SECONDS = 1

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Lane:
    queue: FairQueue
    niceness: int = 0
    #: What each of a quick lane's workers calls before its first job. None in a large lane.
    warm: Callable[[], None] | None = None


class Pool:
    """Until `serve` is called it has one worker, started by its first job, which is all a command needs."""

    def __init__(
        self,
        limits: Limits = Limits(),  # noqa: B008 (frozen)
        *,
        fetch: Callable[[str], bytes] = lambda key: b"",
        before_waiting: Callable[[], None] = lambda: None,
    ) -> None:
        """`fetch` answers the jobs' calls to `workers.fetch`. A thread that blocks calls `before_waiting`."""
        self.limits, self._fetch, self._before_waiting = limits, fetch, before_waiting
        self.is_closed = False
        self._lock = threading.RLock()
        self._jobs: Counter[Hashable] = Counter()
        self._bytes: Counter[Hashable] = Counter()
        self._offered: dict[str, Callable[[], bytes]] = {}
        self._slots: list[_Slot] = []
        self._quick: Lane | None = None
        self._large: Lane | None = None

    def serve(self, warm: Callable[[], None]) -> None:
        """Opens both lanes. The quick workers start now and call `warm`; the others start when needed."""
        count = self.limits.count
        with self._lock:
            if not self._quick:
                self._large = self._open(Lane(FairQueue(max(1, count - 1)), LARGE_NICENESS), count)
                self._quick = self._open(Lane(FairQueue(max(1, count - 1)), warm=warm), count)

    def call(self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        future = self.submit(function, args, kwargs)
        try:
            self._before_waiting()
            return future.result()
        finally:
            future.cancel()

    def submit(
        self, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Future[Any]:
        """Cancelling the future takes the job from the queue, or kills its worker."""
        person = requester.get()()
        job = Job(pickle.dumps((function, args, kwargs)), person)
        with self._lock:
            if self._jobs[person] >= MAX_JOBS or self._bytes[person] > MAX_BYTES:
                waiting = f"{self._jobs[person]} jobs waiting to be computed"
                raise TooManyJobs(f"You have {waiting}, which is the most at once. Let some finish first.")
            self._count(person, 1, size := len(job.call))
        job.future.add_done_callback(lambda _: self._count(person, -1, -size))
        if self._quick and size <= QUICK_BYTES:
            self._quick.queue.put(job)
        else:
            self.put_large(job, size / 10**6)
        return job.future

    @contextmanager
    def offering(self, read: Callable[[], bytes]) -> Iterator[str]:
        """A key by which a job can fetch bytes that are not read until its turn has come."""
        self._offered[key := uuid4().hex] = read
        try:
            yield key
        finally:
            del self._offered[key]

    def fetch(self, key: str) -> bytes:
        return read() if (read := self._offered.get(key)) else self._fetch(key)

    def put_large(self, job: Job, seconds: float) -> None:
        with self._lock:
            self._large = self._large or self._open(Lane(FairQueue(1)), 1)
        self._large.queue.put(replace(job, seconds=seconds))

    def start_worker(self, slot: "_Slot") -> Worker:
        with self._lock:
            if self.is_closed:
                raise JobFailed("The server is stopping. Try again.")
            try:
                slot.worker = Worker(niceness=slot.lane.niceness, is_quick=bool(slot.lane.warm))
            except OSError as error:
                raise JobFailed(f"The server could not start a worker process: {error.strerror}.") from error
            # `close` is registered last so as to run before multiprocessing's exit, which waits for children.
            atexit.unregister(self.close)
            atexit.register(self.close)
            return slot.worker

    def close(self) -> None:
        with self._lock:
            self.is_closed = True
            for slot in self._slots:
                if worker := slot.worker:
                    worker.kill()

    def _open(self, lane: Lane, count: int) -> Lane:
        for _ in range(count):
            self._slots.append(slot := _Slot(self, lane))
            threading.Thread(target=slot.work, name="worker", daemon=True).start()
        return lane

    def _count(self, person: Hashable, jobs: int, size: int) -> None:
        with self._lock:
            self._jobs[person] += jobs
            self._bytes[person] += size


class _Slot:
    """The thread that gives one worker its jobs, and replaces it."""

    def __init__(self, pool: Pool, lane: Lane) -> None:
        self.pool, self.lane = pool, lane
        self.worker: Worker | None = None
        self.last_used = -math.inf

    def work(self) -> None:
        while not self.pool.is_closed:
            self._tend()
            self._do_next()
        self._drop_worker()

    def _do_next(self) -> None:
        if not (job := self.lane.queue.take(last_used=self.last_used, timeout=TENDING_SECONDS)):
            return
        try:
            job.end(self._run(job))
        except NotQuick as large:
            self.pool.put_large(job, large.seconds)
        except Exception as error:
            job.end(error=error)
        self.last_used = time.monotonic()
        # Replacing a worker counts as part of the job that ended it, so one person cannot end them all.
        self._tend()
        self.lane.queue.release(job)

    def _run(self, job: Job) -> Any:
        arguments = job, self.pool.limits, self.pool.fetch
        try:
            return self._ready_worker().run(*arguments, on_trial=bool(self.lane.warm))
        except NeverStarted:
            return self._ready_worker().run(*arguments, on_trial=bool(self.lane.warm))

    def _ready_worker(self) -> Worker:
        if self.worker and self.worker.is_alive:
            return self.worker
        self._drop_worker()
        worker = self.pool.start_worker(self)
        if self.lane.warm:
            # The default limits apply, since an operator's limits for jobs may be too low for loading.
            warming = Job(pickle.dumps((self.lane.warm, (), {})), None)
            worker.run(warming, Limits(), self.pool.fetch, on_trial=False)
        return worker

    def _tend(self) -> None:
        """Between jobs: lets go of a spent worker, and keeps a quick one ready."""
        is_idle = not self.lane.warm and time.monotonic() > self.last_used + IDLE_SECONDS
        if self.worker and (is_idle or not self.worker.is_alive or self.worker.megabytes > KEPT_MEGABYTES):
            self._drop_worker()
        if self.lane.warm and not self.pool.is_closed:
            try:
                self._ready_worker()
            except Exception as error:
                if not self.pool.is_closed:
                    logger.error("Could not prepare a worker: %s", error)

    def _drop_worker(self) -> None:
        if self.worker:
            self.worker.close()
        self.worker, self.last_used = None, -math.inf
