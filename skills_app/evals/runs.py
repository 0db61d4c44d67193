"""How an eval run and its cases begin and end, in the database and in the record."""

from collections.abc import Iterable
from typing import Any
from uuid import UUID, uuid4

from django.contrib.auth.models import User
from django.db import IntegrityError

from audit import calls
from audit.attachments import attach
from audit.record import record, record_all
from codegen.model import Model
from codegen.pipeline import Result
from skills_app.models import EvalCase, EvalResult, EvalRun
from storage import jobs
from storage.transactions import writing
from team import connections

Status = EvalRun.Status

JOB = "eval"


class CannotRun(Exception):
    """The message says why."""


def begin(cases: Iterable[EvalCase], *, drafts: bool, actor: User | None) -> EvalRun:
    """Starts the run's job in this process. Raises CannotRun."""
    if not (ids := [case.pk for case in cases]):
        raise CannotRun("There are no enabled cases to run.")
    model, name = model_for(actor).name, actor.get_username() if actor else ""
    try:
        with writing():
            run = EvalRun.objects.create(
                model=model, case_ids=ids, total=len(ids), drafts=drafts, started_by=name, job=jobs.start(JOB)
            )
            record("eval.started", actor=actor, run=run.pk, model=model, cases=len(ids), drafts=drafts)
    except IntegrityError:
        raise CannotRun("Another run is in progress. Wait for it, or stop it.") from None
    return run


def model_for(actor: User | None) -> Model:
    if not (model := connections.model_for("generation", actor)):
        raise CannotRun("No model is configured. Add a model connection, or set AI_MODEL and a key.")
    return model


@writing()
def begin_case(run: EvalRun, case: EvalCase, *, actor: User | None) -> EvalResult | None:
    """None if the run has been ended. Starting the run was the approval of each of its cases."""
    if not _lock_if_running(run):
        return None
    result = run.results.create(
        request=case.request, kind=case.kind, must_contain=case.must_contain, generation=uuid4()
    )
    proposal = {"kind": case.kind, "words": case.request, "intent": case.request, "revises": None}
    events: list[tuple[str, dict[str, Any]]] = [
        ("generation.proposed", {**proposal, "origin": "eval", "uses_model": True}),
        ("generation.approved", {"intent": case.request, "model": run.model}),
    ]
    record_all(events, actor=actor, generation=result.generation)
    return result


@writing()
def end_case(row: EvalResult, case: EvalCase, result: Result, seconds: float) -> None:
    if not _lock_if_running(row.run):
        return
    missing = case.missing_from(f"{result.source}\n{result.artifact}") if result.verified else []
    row.passed = result.verified and not missing
    row.problem = f"It lacks: {', '.join(missing)}" if missing else result.error
    row.attempts, row.seconds, row.cost = result.attempts, seconds, result.usage.cost
    row.tokens = result.usage.input_tokens + result.usage.output_tokens
    row.save()
    record("generation.finished", generation=row.generation, ms=round(seconds * 1000), **_ending(result))


@writing()
def end(run: EvalRun, status: str, *, error: str = "", actor: User | None = None) -> None:
    """Ending what has already ended changes nothing. A case in progress is dropped from the figures."""
    running = EvalRun.objects.filter(pk=run.pk, status=Status.RUNNING)
    if not running.update(status=status, error=error, job=None):
        return
    outcome = "stopped" if status == Status.STOPPED else "error"
    for row in run.results.filter(passed=None):
        if status == Status.INTERRUPTED:
            calls.close_attempt(row.generation, error)
        record(
            "generation.finished", actor=actor, generation=row.generation, outcome=outcome, error=error, ms=0
        )
        row.delete()
    record("eval.finished", actor=actor, run=run.pk, status=status)
    jobs.end(run.job, cancel=status == Status.STOPPED)


def interrupt(job: UUID) -> None:
    """Ends a run whose process has stopped."""
    for run in EvalRun.objects.filter(job=job):
        end(run, Status.INTERRUPTED, error=jobs.INTERRUPTED)


def _lock_if_running(run: EvalRun) -> bool:
    return EvalRun.objects.select_for_update().filter(pk=run.pk, status=Status.RUNNING).exists()


def _ending(result: Result) -> dict[str, Any]:
    if not (result.verdict and result.verified):
        return {"outcome": "failed" if result.verdict else "error", "error": result.error}
    return {
        "outcome": "verified",
        "error": "",
        "artifact": attach(result.artifact),
        "description": result.verdict.description,
        "entity_count": result.verdict.entity_count,
        "notes": list(result.verdict.notes),
    }
