"""Gate 2: what a browser says happened on the globe, and the repair that may follow."""

from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone
from rest_framework.exceptions import APIException

from storage import jobs
from team import limits, policy
from workspace.models import Generation
from workspace.services import approvals, generations, scenes
from workspace.services.changes import changing_item, note

Status = Generation.Status

# No rewrite mends these, so they are explained to the user and the layer stays in the scene.
OUTSIDE_CAUSES = ("network", "ion")
CAUSES = ("script", "render", "limit", *OUTSIDE_CAUSES)
# A layer that has worked for this long is past its approval, however early in a later visit it fails.
SETTLED_AFTER = timedelta(minutes=1)
NEEDS_REVIEWER = "A reviewer must approve its repair."


def report(
    generation: Generation, *, build: int, late: bool, thumbnail: str, ms: float, **run: Any
) -> Generation:
    """`run` holds ok, entity_count, error, line and cause. Reports that add nothing new are dropped."""
    with changing_item(generation) as conversation:
        if generation.status != Status.VERIFIED or build != generation.build:
            return generation
        now = timezone.now()
        late = not run["ok"] and (late or now - (generation.ran_at or now) > SETTLED_AFTER)
        at_fault = (
            not run["ok"] and run["cause"] not in OUTSIDE_CAUSES and scenes.shows(conversation, generation)
        )
        if at_fault and late and run["cause"] != "script":
            conversation.scene = scenes.with_visibility(conversation.scene, generation.layer, False)
        if not _is_news(generation.run, run):
            return generation
        obstacle = _obstacle_to_repair(generation, run["error"]) if at_fault and not late else None
        generation.update(conversation, run={**run, "late": late}, ran_at=generation.ran_at or now)
        note(generation, "generation.ran", actor=conversation.owner, ms=ms, thumbnail=thumbnail, **run)
        if at_fault and not late:
            scenes.withdraw(conversation, generation)
            _repair_or_fail(generation, run, obstacle)
    return generation


def _is_news(known: dict[str, Any] | None, run: dict[str, Any]) -> bool:
    if known and run["ok"]:
        # Loading in another tab shows that a download or a frame works now, but not that a callback does.
        return not known["ok"] and known["cause"] != "script"
    return not known or known["ok"] or known["error"] != run["error"]


def _obstacle_to_repair(generation: Generation, error: str) -> str | None:
    if not generation.uses_model:
        return "Edit its source and run it again."
    if error == generation.repaired_error:
        return "The repair met the same error."
    if generation.attempt >= generation.max_attempts:
        return "No attempts are left to repair it."
    if not generations.is_enabled(generations.TOOL_OF_KIND[generation.kind], policy.current()):
        return "Its tool has been disabled, so it was not repaired."
    try:
        approvals.admit(generation.conversation.owner)
    except limits.LimitExceeded as limit:
        return f"It was not repaired. {limit}"
    # The error is the browser's own text, and could say anything to the generator.
    return NEEDS_REVIEWER if policy.current().reviewer_approval else None


def _repair_or_fail(generation: Generation, run: dict[str, Any], obstacle: str | None) -> None:
    error = run["error"]
    if obstacle:
        generations.finish(
            generation, Status.FAILED, error=f"It failed on the globe: {error.rstrip('.')}. {obstacle}"
        )
        if obstacle == NEEDS_REVIEWER:
            with suppress(APIException, limits.LimitExceeded), transaction.atomic():
                approvals.propose_fix(generation, run)
    else:
        repairing = {"status": Status.RUNNING, "stage": "repairing", "repaired_error": error}
        generation.update(generation.conversation, **repairing, job=jobs.start(approvals.JOB))
