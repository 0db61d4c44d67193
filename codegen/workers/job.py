"""One call that waits for a worker, and the ways in which it can fail."""

from collections.abc import Callable, Hashable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

#: Says whose jobs these are, so that workers are shared fairly. None is the process's own work.
#: It holds a function because a request's user is known only once its view has authenticated it.
requester: ContextVar[Callable[[], Hashable]] = ContextVar("requester", default=lambda: None)


class JobFailed(Exception):
    """The job gave no result of its own. The message is for users."""


class OverLimit(JobFailed):
    """The job passed its limit of time or memory."""


class TooManyJobs(JobFailed):
    """The job was not queued, because its requester has too many already."""


class NotQuick(BaseException):
    """The job needs a worker for large jobs. It is no Exception, so that the job cannot swallow it."""

    def __init__(self, seconds: float) -> None:
        super().__init__(seconds)
        self.seconds = seconds


@dataclass(eq=False)
class Job:
    #: The pickled function, arguments and keywords.
    call: bytes
    person: Hashable
    #: How long it is expected to take. Of one person's jobs, the shortest goes first.
    seconds: float = 0
    #: It stays pending while the job runs, so that it can be cancelled at any time.
    future: Future[Any] = field(default_factory=Future)

    def end(self, value: Any = None, error: BaseException | None = None) -> None:
        with suppress(InvalidStateError):
            if error:
                self.future.set_exception(error)
            else:
                self.future.set_result(value)
