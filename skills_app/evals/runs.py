"""How an eval run and its cases begin and end, in the database and in the record."""

from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from audit import calls
from audit.attachments import attach
from audit.record import record, record_all
from codegen.pipeline import Result
from skills_app.models import EvalCase, EvalResult, EvalRun

Status = EvalRun.Status

INTERRUPTED = "The server stopped while this was running."


class CannotRun(Exception):
    """The message says why."""


def begin(*, model: str, total: int, drafts: bool, actor: User | None) -> EvalRun:
    close_silent()
    try:
        with transaction.atomic():
            name = actor.get_username() if actor else ""
            run = EvalRun.objects.create(model=model, total=total, drafts=drafts, started_by=name)
            record("eval.started", actor=actor, run=run.pk, model=model, cases=total, drafts=drafts)
    except IntegrityError:
        raise CannotRun("Another run is in progress. Wait for it, or stop it.") from None
    return run


def beat(run: EvalRun) -> bool:
    """Shows that the run's process is alive. False if the run has been ended."""
    return bool(EvalRun.objects.filter(pk=run.pk, status=Status.RUNNING).update(heartbeat=timezone.now()))


@transaction.atomic
def begin_case(run: EvalRun, case: EvalCase, *, actor: User | None) -> EvalResult | None:
    """None if the run has been ended. Starting the run was the approval of each of its cases."""
    if not beat(run):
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


@transaction.atomic
def end_case(row: EvalResult, case: EvalCase, result: Result, seconds: float) -> None:
    if not beat(row.run):
        return
    missing = case.missing_from(f"{result.source}\n{result.artifact}") if result.verified else []
    row.passed = result.verified and not missing
    row.problem = f"It lacks: {', '.join(missing)}" if missing else result.error
    row.attempts, row.seconds, row.cost = result.attempts, seconds, result.usage.cost
    row.tokens = result.usage.input_tokens + result.usage.output_tokens
    row.save()
    record("generation.finished", generation=row.generation, ms=round(seconds * 1000), **_ending(result))


@transaction.atomic
def end(run: EvalRun, status: str, *, error: str = "", actor: User | None = None) -> None:
    """Ending what has already ended changes nothing. A case in progress is dropped from the figures."""
    if not EvalRun.objects.filter(pk=run.pk, status=Status.RUNNING).update(status=status, error=error):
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


def close_silent() -> None:
    """Ends a run whose process has died."""
    for run in EvalRun.objects.filter(status=Status.RUNNING, heartbeat__lt=timezone.now() - EvalRun.SILENCE):
        end(run, Status.INTERRUPTED, error=INTERRUPTED)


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
