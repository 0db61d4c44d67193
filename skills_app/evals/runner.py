"""The job that runs eval cases through the real pipeline, one at a time so that their times compare."""

import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User

from audit.record import record
from codegen import llm, workers
from codegen.pipeline import Result, Sink, generate
from skills_app import library, previews, schemas
from skills_app.evals import runs
from skills_app.models import EvalCase, EvalResult, EvalRun
from storage.threads import in_database
from team import policy

#: Model errors that every later case would meet too.
FATAL_CODES = ("budget", "auth", "forbidden", "quota", "certificate", "tls")
UNEXPECTED = "Something went wrong on the server, and it has been logged."

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Setup:
    actor: User | None
    cases: list[EvalCase]
    #: The pipeline, with the model, skills and settings as they were when the run began.
    generate: Callable[..., Awaitable[Result]]


async def run(job: UUID) -> None:
    if not (row := await in_database(EvalRun.objects.filter(job=job).first)):
        return
    try:
        error = await _run_cases(row, await in_database(_set_up, row))
    except runs.CannotRun as refusal:
        error = str(refusal)
    except Exception:
        logger.exception("The eval run failed.")
        error = UNEXPECTED
    await in_database(runs.end, row, EvalRun.Status.FAILED if error else EvalRun.Status.FINISHED, error=error)


def _set_up(run: EvalRun) -> _Setup:
    actor = User.objects.filter(username=run.started_by).first()
    pipeline = partial(
        generate,
        model=runs.model_for(actor),
        library=library.current(drafts=run.drafts),
        schema=schemas.current(),
        options=policy.current().options,
    )
    return _Setup(actor, list(EvalCase.objects.filter(pk__in=run.case_ids)), pipeline)


async def _run_cases(run: EvalRun, setup: _Setup) -> str:
    """Returns the error that cut the run short, if one did."""
    workers.requester.set(lambda: setup.actor and setup.actor.pk)
    # litellm is loaded now, so that its import is not timed as part of the first case.
    await llm.ready()
    for case in setup.cases:
        if not (row := await in_database(runs.begin_case, run, case, actor=setup.actor)):
            break
        geo, sink = await in_database(previews.geo, case.request), _Recorder(row)
        start = time.perf_counter()
        result = await setup.generate(case.request, kind=case.kind, geo=geo, sink=sink)
        if sink.error_code in FATAL_CODES:
            return result.error
        await in_database(runs.end_case, row, case, result, time.perf_counter() - start)
    return ""


class _Recorder(Sink):
    def __init__(self, row: EvalResult) -> None:
        self.generation, self.error_code = row.generation, ""

    async def event(self, type: str, data: dict[str, Any]) -> None:
        if type == "attempt.call_failed":
            self.error_code = data["code"]
        await in_database(record, type, generation=self.generation, **data)
