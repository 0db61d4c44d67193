"""Scripts and documents that no model wrote, sent through the same gate and onto the same record."""

import time
from uuid import UUID

from codegen import targets
from codegen.geo import Geo
from codegen.pipeline import judgement, milliseconds_since
from codegen.violations import Kind, Verdict
from skills_app import schemas
from team import limits, policy
from workspace.models import Conversation, Generation
from workspace.services import generations, geography, scenes
from workspace.services.changes import changing, note

LABELS = {"paste": "Pasted source", "example": "An example from the skills", "edit": "Edited by hand"}


def verify(*, kind: Kind, source: str, geo: Geo, strict: bool = False) -> Verdict:
    """Gate 1 under the team's settings and schema."""
    schema = schemas.current() if kind == "czml" else None
    return targets.verify(kind, source, policy.current().options, strict=strict, schema=schema, geo=geo)


def submit(
    conversation: Conversation,
    *,
    kind: Kind,
    source: str,
    origin: str,
    words: str = "",
    name: str = "",
    revises: UUID | None = None,
) -> Generation:
    limits.admit(conversation.owner)
    base = scenes.version_to_revise(conversation, revises) if revises else None
    intent = words or LABELS[origin]
    start = time.perf_counter()
    verdict = verify(kind=kind, source=source, geo=geography.geo_in(conversation))
    ms = milliseconds_since(start)
    with changing(conversation.id) as conversation:
        return store(
            conversation,
            source,
            verdict,
            ms=ms,
            kind=kind,
            origin=origin,
            intent=intent,
            words=words,
            name=name,
            revises=base,
        )


def store(
    conversation: Conversation,
    source: str,
    verdict: Verdict,
    *,
    ms: float,
    kind: str,
    origin: str,
    intent: str,
    words: str,
    revises: Generation | None = None,
    name: str = "",
) -> Generation:
    generation = generations.begin(
        conversation,
        kind=kind,
        origin=origin,
        intent=intent,
        words=words,
        name=name,
        revises=revises,
        uses_model=False,
        status=Generation.Status.RUNNING,
        attempt=1,
        max_attempts=1,
    )
    note(generation, "attempt.judged", **judgement(1, source, verdict, ms))
    generations.conclude(generation, source, verdict, error="It did not pass verification.", ms=ms)
    return generation
