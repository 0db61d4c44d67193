"""Scripts and documents that no model wrote, sent through the same gate and onto the same record."""

import time
from typing import Any
from uuid import UUID

from codegen import targets, workers
from codegen.geo import Geo
from codegen.inputs import Used
from codegen.pipeline import judgement, milliseconds_since
from codegen.violations import Verdict, unchecked
from skills_app import schemas
from team import limits, policy
from workspace.errors import TooLarge
from workspace.models import Conversation, Generation
from workspace.services import quota
from workspace.services.changes import changing
from workspace.services.generations import lifecycle
from workspace.services.generations.outputs import Output
from workspace.services.layers import inputs, scenes

LABELS = {"paste": "Pasted source", "example": "An example from the skills", "edit": "Edited by hand"}


def verify(*, kind: str, source: str, geo: Geo, strict: bool = False) -> Verdict:
    """Gate 1 under the team's settings and schema. Raises JobFailed."""
    options, target = policy.current().options, targets.TARGETS[kind]
    if len(source) > target.max_length:
        # Its length alone refuses it, so it need not wait for a worker.
        return targets.verify(kind, source, options, strict=strict)
    schema = schemas.current() if target.uses_schema else None
    needed_geo = None if target.computes_while_running else geo
    return workers.run(targets.verify, kind, source, options, strict=strict, schema=schema, geo=needed_geo)


def check(kind: str, source: str, given: inputs.Inputs, *, known: Used | None = None) -> tuple[Output, float]:
    """A person's source, verified and ready to store, and the milliseconds that verifying took."""
    start = time.perf_counter()
    try:
        verdict = verify(kind=kind, source=source, geo=given.geo())
    except workers.TooManyJobs:
        raise
    except workers.JobFailed as failure:
        verdict = Verdict(violations=(unchecked(failure),))
    ms = milliseconds_since(start)
    return Output.of(source, verdict, given, known), ms


def submit(conversation: Conversation, *, kind: str, source: str, **request: Any) -> Generation:
    """As `add`, within the user's limits."""
    if len(source) > (limit := targets.TARGETS[kind].max_length):
        raise TooLarge(f"The source has {len(source):,} characters, and the limit is {limit:,}.")
    limits.admit(conversation.owner)
    # A third is about what a long source takes once it is compressed.
    quota.require_room(conversation.owner, len(source) // 3)
    return add(conversation, kind=kind, source=source, **request)


def add(
    conversation: Conversation,
    *,
    kind: str,
    source: str,
    origin: str,
    words: str = "",
    name: str = "",
    revises: UUID | None = None,
) -> Generation:
    """Verifies the source and shows it, as a new layer or as a new version of the layer `revises`."""
    base = scenes.generation_to_revise(conversation, revises) if revises else None
    output, ms = check(kind, source, given := inputs.for_source(conversation, base))
    if name and not base:
        output = output.titled("")
    request = {"intent": words or LABELS[origin], "words": words, "name": " ".join(name.split())}
    with changing(conversation.id) as conversation:
        conversation.scenario_time = conversation.scenario_time or given.time
        if base:
            # Raises DoesNotExist if its file has been deleted meanwhile, and it with the file.
            base.refresh_from_db(fields=["status"])
        generation = store(conversation, output, ms=ms, kind=kind, origin=origin, revises=base, **request)
        if generation.version:
            scenes.place(conversation, generation.version)
            generation.layer.refresh_from_db(fields=["name"])
    return generation


def store(conversation: Conversation, output: Output, *, ms: float, **request: Any) -> Generation:
    """`request` is for `lifecycle.begin`."""
    generation = lifecycle.begin(conversation, **request)
    judged = ("attempt.judged", judgement(1, output.source.recorded, output.verdict, ms))
    lifecycle.conclude(generation, output, error="It did not pass verification.", ms=ms, steps=[judged])
    return generation
