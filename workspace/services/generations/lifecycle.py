"""How a generation begins and ends, whoever asks for it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypedDict
from uuid import uuid4

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.text import Truncator

from codegen.targets import TARGETS
from codegen.violations import Verdict
from storage import jobs
from storage.models import Content
from team import connections, policy
from workspace import announce
from workspace.errors import Conflict, Invalid
from workspace.models import Conversation, Generation, Layer, Message, Request, Version
from workspace.services.changes import Step, changing_item, end_job, note, note_all, post
from workspace.services.generations.outputs import Output
from workspace.services.layers import inputs, versions

Status = Generation.Status

NO_MODEL = (
    "No model is configured. An admin can add one under Admin, Model connections, or set AI_MODEL and a key."
)
INTERRUPTED = f"{jobs.INTERRUPTED} Retry to run it again."
UNEXPECTED = "Something went wrong on the server, and it has been logged. Retry, or tell an admin."


class Waiting(TypedDict):
    """The fields of a request that needs approval."""

    expires: datetime
    datasets: list[int]


def is_enabled(tool: str, rules: policy.Policy) -> bool:
    return rules.enabled_tools is None or tool in rules.enabled_tools


def require_generator(kind: str, rules: policy.Policy) -> None:
    if not is_enabled((tool := TARGETS[kind].tool).name, rules):
        raise Conflict(f"The tool to {tool.purpose} is disabled. An admin can enable it.")
    if not connections.configured():
        raise Conflict(NO_MODEL)


def require_rewritable(base: Generation, rules: policy.Policy) -> None:
    # Twice the limit, since a model can drop the spaces and comments of a person's own text.
    limit = 2 * base.target.max_generated_length(rules.options)
    source = Content.objects.defer("gzipped").get(pk=base.source_id or "")
    # A character takes at most four bytes, so a large source need not be read.
    if source.size > 4 * limit or len(source.text) > limit:
        raise Invalid(
            f"The layer “{base.layer.name}” is too long for a model to rewrite. Edit its source instead."
        )


def propose(
    conversation: Conversation, *, kind: str, revises: Generation | None = None, **request: Any
) -> Generation:
    """A request that waits for approval. It spends nothing until then. `request` is for `begin`."""
    rules = policy.current()
    require_generator(kind, rules)
    if revises:
        require_rewritable(revises, rules)
    announce.queue_changed()
    waiting: Waiting = {
        "expires": timezone.now() + rules.approval_ttl,
        "datasets": list(conversation.datasets.values_list("current", flat=True)),
    }
    return begin(conversation, kind=kind, revises=revises, waiting=waiting, **request)


def begin(
    conversation: Conversation,
    *,
    kind: str,
    origin: str,
    intent: str,
    words: str,
    revises: Generation | None = None,
    name: str = "",
    call: dict[str, str] | None = None,
    waiting: Waiting | None = None,
) -> Generation:
    """Stores and records a request with its generation, and puts its card in the chat.

    `call` is the tool call behind it. Without `waiting`,
    no model is used, and the generation runs at once.
    """
    id, asked = uuid4(), {"origin": origin, "intent": intent, "words": words}
    state = {} if waiting else {"status": Status.RUNNING, "attempt": 1, "max_attempts": 1}
    generation = conversation.generations.create(
        id=id,
        revision=conversation.revision,
        request=Request.objects.create(conversation=conversation, **asked, **dict(waiting or {})),
        layer=revises.layer
        if revises
        else Layer.objects.create(id=id, conversation=conversation, name=name or headline(intent)),
        kind=kind,
        uses_model=bool(waiting),
        revises=revises,
        **state,
    )
    conversation.title = conversation.title or headline(words or name or intent)
    conversation.scenario_time = conversation.scenario_time or inputs.present()
    post(conversation, Message.Role.NOTICE, generation=generation, call=call)
    facts = {"kind": kind, "uses_model": bool(waiting), "revises": str(revises.id) if revises else None}
    note(generation, "generation.proposed", actor=conversation.owner, **facts, **asked)
    return generation


def finish(
    generation: Generation,
    status: str,
    *,
    error: str = "",
    actor: User | None = None,
    ms: float = 0,
    steps: Sequence[Step] = (),
) -> None:
    """Ends a generation that has nothing to show. `steps` came before, and are recorded with the ending."""
    if generation.status == Status.PROPOSED:
        announce.queue_changed()
    generation.update(generation.conversation, status=status, stage="", error=error, **end_job(generation))
    ending = {"outcome": status, "error": error, "ms": ms}
    note_all(generation, [*steps, ("generation.finished", ending)], actor=actor)


def conclude(
    generation: Generation, output: Output, *, error: str, ms: float, steps: Sequence[Step]
) -> Version | None:
    """Ends a generation with gate 1's verdict on its last output. The caller shows the version, if any."""
    conversation, verdict = generation.conversation, output.verdict
    written = {"source": output.source.content.store(), **_findings(verdict)}
    if not (output.artifact and output.pinned):
        generation.update(conversation, **written)
        finish(generation, Status.FAILED, error=error, ms=ms, steps=steps)
        return None
    version = versions.store(generation, output)
    if verdict.title and not generation.revises_id and generation.request.origin != "fork":
        version.layer.change(name=verdict.title)
    generation.layer = version.layer
    ended = {"status": Status.VERIFIED, "stage": "", "error": "", **end_job(generation)}
    generation.update(conversation, version=version, **written, **ended)
    datasets = [
        {"name": each.dataset.name, "version": each.number, "sha256": each.original_id}
        for each in output.pinned.datasets
    ]
    ending = {
        "outcome": Status.VERIFIED,
        "ms": ms,
        "error": "",
        "artifact": output.artifact.unsearched,
        "description": verdict.description,
        "entity_count": verdict.entity_count,
        "notes": list(verdict.notes),
        "scenario_time": version.scenario_time.isoformat(),
        "datasets": datasets,
    }
    note_all(generation, [*steps, ("generation.finished", ending)])
    return version


def stop(generation: Generation) -> Generation:
    with changing_item(generation):
        halt(generation)
    return generation


def halt(generation: Generation) -> None:
    """Stopping what has already ended changes nothing."""
    if generation.status in Generation.UNFINISHED:
        jobs.end(generation.job, cancel=True)
        finish(generation, Status.STOPPED, actor=generation.conversation.owner)


def rate(generation: Generation, *, rating: str, comment: str = "") -> Generation:
    with changing_item(generation) as conversation:
        generation.update(conversation, rating=rating)
        note(generation, "generation.rated", actor=conversation.owner, rating=rating, comment=comment)
    return generation


def headline(text: str) -> str:
    return Truncator(" ".join(text[:1000].split())).chars(80)


def _findings(verdict: Verdict) -> dict[str, Any]:
    return {
        "violations": [violation.to_json() for violation in verdict.violations],
        "warnings": [warning.to_json() for warning in verdict.warnings],
    }
