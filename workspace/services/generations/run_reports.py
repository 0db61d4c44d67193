"""Gate 2: what a browser says happened on the globe, and the repair that may follow."""

from contextlib import suppress
from datetime import timedelta
from typing import Unpack

from django.db import transaction
from django.utils import timezone
from rest_framework.exceptions import APIException

from storage import jobs
from team import limits, policy
from workspace.errors import TooLarge
from workspace.models import Generation, RunReport
from workspace.services.changes import changing_item, note
from workspace.services.generations import approvals, lifecycle
from workspace.services.layers import scenes

Status = Generation.Status

# No rewrite mends these, so they are explained to the user and the layer stays in the scene.
OUTSIDE_CAUSES = ("network", "ion")
CAUSES = ("script", "render", "limit", *OUTSIDE_CAUSES)
# A failure counts as late once a version has worked for this long, even at the start of a later visit.
SETTLED_AFTER = timedelta(minutes=1)
NEEDS_REVIEWER = "A reviewer must approve its repair."


def report(
    generation: Generation, *, build: int, thumbnail: str, ms: float, **run: Unpack[RunReport]
) -> Generation:
    """Reports that add nothing new are dropped."""
    with changing_item(generation) as conversation:
        version, layer = generation.version, generation.layer
        if generation.status != Status.VERIFIED or not version or build != version.build:
            return generation
        now = timezone.now()
        late = run.pop("late") or now - (version.ran_at or now) > SETTLED_AFTER
        late = late and not run["ok"]
        at_fault = not run["ok"] and run["cause"] not in OUTSIDE_CAUSES and layer.shown_id == version.id
        if at_fault and late and run["cause"] != "script":
            layer.change(visible=False)
        if not _is_news(version.run, run):
            return generation
        obstacle = _obstacle_to_repair(generation, run["error"]) if at_fault and not late else None
        version.change(run={**run, "late": late}, ran_at=version.ran_at or now)
        generation.update(conversation)
        note(generation, "generation.ran", actor=conversation.owner, ms=ms, thumbnail=thumbnail, **run)
        if at_fault and not late:
            scenes.withdraw(conversation, {version.id: version.displaced})
            _repair_or_fail(generation, run, obstacle)
    return generation


def _is_news(known: RunReport | None, run: RunReport) -> bool:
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
    if not lifecycle.is_enabled(generation.target.tool.name, policy.current()):
        return "Its tool has been disabled, so it was not repaired."
    try:
        approvals.admit(generation.conversation.owner)
    except (limits.LimitExceeded, TooLarge) as limit:
        return f"It was not repaired. {limit}"
    # The error is the browser's own text, and could say anything to the generator.
    return NEEDS_REVIEWER if policy.current().reviewer_approval else None


def _repair_or_fail(generation: Generation, run: RunReport, obstacle: str | None) -> None:
    error = run["error"]
    if obstacle:
        lifecycle.finish(
            generation, Status.FAILED, error=f"It failed on the globe: {error.rstrip('.')}. {obstacle}"
        )
        if obstacle == NEEDS_REVIEWER:
            with suppress(APIException, limits.LimitExceeded), transaction.atomic():
                approvals.propose_fix(generation, run)
    else:
        repairing = {"status": Status.RUNNING, "stage": "repairing", "repaired_error": error}
        generation.update(generation.conversation, **repairing, job=jobs.start(approvals.JOB))
