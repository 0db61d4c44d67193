"""Runs eval cases through the real pipeline, one at a time so that their times compare."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from django.contrib.auth.models import User
from django.db import DatabaseError

from audit.record import record
from codegen import llm, workers
from codegen.pipeline import Sink, generate
from skills_app import effective, library, schemas
from skills_app.evals import runs
from skills_app.models import EvalCase, EvalResult, EvalRun
from storage.threads import in_database

HEARTBEAT_SECONDS = 1.0
#: Model errors that every later case would meet too.
FATAL_CODES = ("budget", "auth", "forbidden", "quota", "certificate", "tls")

logger = logging.getLogger(__name__)


class Runner:
    """Begins a run, with the skills and settings as they are now. Raises CannotRun."""

    def __init__(self, cases: Iterable[EvalCase], *, drafts: bool, actor: User | None) -> None:
        self.cases, self.actor = list(cases), actor
        if not self.cases:
            raise runs.CannotRun("There are no enabled cases to run.")
        if not (model := effective.model(actor)):
            raise runs.CannotRun("No model is configured. Add a model connection, or set AI_MODEL and a key.")
        self.generate = partial(
            generate,
            model=model,
            library=library.current(drafts=drafts),
            schema=schemas.current(),
            options=effective.options(),
        )
        self.run = runs.begin(model=model.name, total=len(self.cases), drafts=drafts, actor=actor)

    def start(self) -> None:
        """Runs in the background."""
        threading.Thread(target=self.work, name=f"eval-{self.run.pk}", daemon=True).start()

    def work(self, on_result: Callable[[EvalResult], object] = lambda result: None) -> None:
        asyncio.run(self._supervise(on_result))

    async def _supervise(self, on_result: Callable[[EvalResult], object]) -> None:
        cases = asyncio.create_task(self._run_cases(on_result))
        while not (await asyncio.wait([cases], timeout=HEARTBEAT_SECONDS))[0]:
            # A run outlives a short loss of the database.
            with suppress(DatabaseError):
                if not await in_database(runs.beat, self.run):
                    cases.cancel()
        if cases.cancelled():
            return
        if unexpected := cases.exception():
            logger.error("The eval run failed.", exc_info=unexpected)
        error = (
            "Something went wrong on the server, and it has been logged." if unexpected else cases.result()
        )
        await in_database(
            runs.end, self.run, EvalRun.Status.FAILED if error else EvalRun.Status.FINISHED, error=error
        )

    async def _run_cases(self, on_result: Callable[[EvalResult], object]) -> str:
        """Returns the error that cut the run short, if one did."""
        workers.requester.set(lambda: self.actor and self.actor.pk)
        await asyncio.to_thread(llm.warm)  # Or the first case would be timed with litellm's import.
        for case in self.cases:
            if not (row := await in_database(runs.begin_case, self.run, case, actor=self.actor)):
                break
            geo, sink = await in_database(effective.geo, case.request), _Recorder(row)
            start = time.perf_counter()
            result = await self.generate(case.request, kind=case.kind, geo=geo, sink=sink)
            if sink.error_code in FATAL_CODES:
                return result.error
            await in_database(runs.end_case, row, case, result, time.perf_counter() - start)
            if row.passed is not None:
                on_result(row)
        return ""


class _Recorder(Sink):
    def __init__(self, row: EvalResult) -> None:
        self.generation, self.error_code = row.generation, ""

    async def event(self, type: str, data: dict[str, Any]) -> None:
        if type == "attempt.call_failed":
            self.error_code = data["code"]
        await in_database(record, type, generation=self.generation, **data)
