"""Gate 2: what a browser says happened on the globe, and the repair that may follow."""

from datetime import timedelta
from typing import Any

from django.utils import timezone

from team import policy
from workspace.models import Generation
from workspace.services import approvals, generations, scenes
from workspace.services.changes import changing_item, note, start_job

Status = Generation.Status

# No rewrite mends these, so they are explained to the user and the layer stays in the scene.
OUTSIDE_CAUSES = ("network", "ion")
CAUSES = ("script", "render", "limit", *OUTSIDE_CAUSES)
# A layer that has worked for this long is past its approval, however early in a later visit it fails.
SETTLED_AFTER = timedelta(minutes=1)


def report(
    generation: Generation, *, build: int, late: bool, thumbnail: str, ms: float, **run: Any
) -> Generation:
    """`run` holds ok, entity_count, error, line and cause. Reports that add nothing new are dropped."""
    with changing_item(generation) as conversation:
        if generation.status != Status.VERIFIED or build != generation.build or not _is_news(generation, run):
            return generation
        now = timezone.now()
        late = not run["ok"] and (late or now - (generation.ran_at or now) > SETTLED_AFTER)
        generation.update(conversation, run={**run, "late": late}, ran_at=generation.ran_at or now)
        note(generation, "generation.ran", actor=conversation.owner, ms=ms, thumbnail=thumbnail, **run)
        if run["ok"] or run["cause"] in OUTSIDE_CAUSES:
            return generation
        if not late:
            scenes.withdraw(conversation, generation)
            _repair_or_fail(generation, run["error"])
        elif run["cause"] != "script":
            conversation.scene = scenes.with_visibility(conversation.scene, generation.layer, False)
    return generation


def _is_news(generation: Generation, run: dict[str, Any]) -> bool:
    return not generation.run or (generation.run["ok"], generation.run["error"]) != (run["ok"], run["error"])


def _repair_or_fail(generation: Generation, error: str) -> None:
    if not generation.uses_model:
        reason = ""
    elif error == generation.repaired_error:
        reason = " The repair met the same error."
    elif generation.attempt >= generation.max_attempts:
        reason = " No attempts are left to repair it."
    elif not generations.is_enabled(generations.TOOL_OF_KIND[generation.kind], policy.current()):
        reason = " Its tool has been disabled, so it was not repaired."
    else:
        repairing = {"status": Status.RUNNING, "stage": "repairing", "repaired_error": error}
        return generation.update(generation.conversation, **repairing, **start_job(approvals.RUNNER))
    generations.finish(
        generation, Status.FAILED, error=f"It failed on the globe: {error.rstrip('.')}.{reason}"
    )
