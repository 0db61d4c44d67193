"""Scripts and documents that no model wrote, sent through the same gate and onto the same record."""

import time
from typing import Any
from uuid import UUID

from codegen import targets, workers
from codegen.geo import Geo
from codegen.pipeline import judgement, milliseconds_since
from codegen.violations import Verdict, unchecked
from skills_app import schemas
from team import limits, policy
from workspace.errors import TooLarge
from workspace.models import Conversation, Generation
from workspace.services import generations, geography, scenes
from workspace.services.changes import changing, note
from workspace.services.texts import Output

LABELS = {"paste": "Pasted source", "example": "An example from the skills", "edit": "Edited by hand"}


def verify(*, kind: str, source: str, geo: Geo, strict: bool = False) -> Verdict:
    """Gate 1 under the team's settings and schema. Raises JobFailed."""
    options = policy.current().options
    if len(source) > targets.TARGETS[kind].max_length:
        # Its length alone refuses it, so it need not wait for a worker.
        return targets.verify(kind, source, options, strict=strict)
    needs: dict[str, Any] = {"schema": schemas.current(), "geo": geo} if kind == "czml" else {}
    return workers.run(targets.verify, kind, source, options, strict=strict, **needs)


def submit(
    conversation: Conversation,
    *,
    kind: str,
    source: str,
    origin: str,
    words: str = "",
    name: str = "",
    revises: UUID | None = None,
) -> Generation:
    if len(source) > (limit := targets.TARGETS[kind].max_length):
        raise TooLarge(f"The source has {len(source):,} characters, and the limit is {limit:,}.")
    limits.admit(conversation.owner)
    base = scenes.version_to_revise(conversation, revises) if revises else None
    start = time.perf_counter()
    try:
        verdict = verify(kind=kind, source=source, geo=geography.geo_in(conversation))
    except workers.TooManyJobs:
        raise
    except workers.JobFailed as failure:
        verdict = Verdict(violations=(unchecked(failure),))
    ms, output = milliseconds_since(start), Output.of(source, verdict)
    request = {"intent": words or LABELS[origin], "words": words, "name": name, "revises": base}
    with changing(conversation.id) as conversation:
        return store(conversation, output, ms=ms, kind=kind, origin=origin, **request)


def store(conversation: Conversation, output: Output, *, ms: float, **request: Any) -> Generation:
    """`request` is for `generations.begin`."""
    generation = generations.begin(
        conversation, uses_model=False, status=Generation.Status.RUNNING, attempt=1, max_attempts=1, **request
    )
    note(generation, "attempt.judged", **judgement(1, output.source.recorded, output.verdict, ms))
    generations.conclude(generation, output, error="It did not pass verification.", ms=ms)
    return generation
