"""Makes layers again from their sources, with no model, when their data or the scenario time changes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import UUID

from team import limits
from workspace.errors import Conflict
from workspace.models import Conversation, Generation, Version
from workspace.services import quota
from workspace.services.changes import changing, note_in
from workspace.services.generations import sources
from workspace.services.generations.outputs import Output
from workspace.services.layers import inputs, scenes
from workspace.services.layers.inputs import Inputs


@dataclass(frozen=True)
class Rebuild:
    """A version made again, and not yet stored."""

    base: Version
    output: Output
    ms: float


def prepare(base: Version, given: Inputs, source: str | None = None) -> Rebuild:
    """Verifies the version's source, or another in its place, with new inputs."""
    generation = base.generation
    assert generation.source
    # A script's source does not show all that its calls have used.
    known = inputs.used_by(base) if generation.target.computes_while_running else None
    output, ms = sources.check(generation.kind, source or generation.source.text, given, known=known)
    return Rebuild(base, output.titled(base.title), ms)


def commit(
    conversation: Conversation,
    rebuilds: list[Rebuild],
    edit: Callable[[scenes.Scene], scenes.Scene],
    *,
    affected: list[UUID],
    reason: str,
) -> list[Generation]:
    """Edits the scene and shows the new versions, as one step of undo. A layer that failed stays as it is.

    `affected` are the versions that need rebuilding now, which the caller has read under the lock.
    """
    if set(affected) != {each.base.id for each in rebuilds}:
        raise Conflict("A layer changed while this was being done, so nothing was changed. Try again.")
    before = scenes.read(conversation)
    after, made = edit(before), []
    for each in rebuilds:
        base = each.base.generation
        request = {"kind": base.kind, "origin": "rebuild", "intent": reason, "words": "", "revises": base}
        made.append(generation := sources.store(conversation, each.output, ms=each.ms, **request))
        if generation.version:
            after = after.edited(base.layer_id, version=str(generation.id))
    scenes.push(conversation, before, after)
    return made


def set_time(conversation: Conversation, time: datetime) -> None:
    def timed() -> list[Version]:
        return [
            each for each in scenes.versions(conversation) if each.uses_time and each.scenario_time != time
        ]

    limits.admit(conversation.owner)
    quota.require_room(conversation.owner)
    rebuilds = [prepare(each, replace(inputs.of_version(each), time=time)) for each in timed()]
    with changing(conversation.id) as conversation:
        note_in(conversation, "conversation.edited", scenario_time=time.isoformat())
        reason = f"The scenario time changed to {time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
        affected = [each.id for each in timed()]
        # With no time pinned yet there is none to go back to.
        conversation.scenario_time = conversation.scenario_time or (inputs.present() if rebuilds else time)
        commit(
            conversation, rebuilds, lambda scene: replace(scene, time=time), affected=affected, reason=reason
        )
