"""How a generation begins and ends, whoever asks for it."""

from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User
from django.utils import timezone
from django.utils.text import Truncator

from codegen.violations import Verdict
from storage import jobs
from storage.models import Content
from storage.prepared import create
from team import connections, policy
from workspace import announce
from workspace.errors import Conflict, Invalid
from workspace.models import Conversation, Generation, Message
from workspace.services import scenes
from workspace.services.changes import changing_item, end_job, note, post
from workspace.services.texts import Output

Status = Generation.Status

TOOL_OF_KIND = {"script": "executeCesiumCode", "czml": "generateCzml"}
NO_MODEL = (
    "No model is configured. An admin can add one under Admin, Model connections, or set AI_MODEL and a key."
)
INTERRUPTED = "The server stopped while this was running. Retry to run it again."
UNEXPECTED = "Something went wrong on the server, and it has been logged. Retry, or tell an admin."


def is_enabled(tool: str, rules: policy.Policy) -> bool:
    return rules.enabled_tools is None or tool in rules.enabled_tools


def require_generator(kind: str, rules: policy.Policy) -> None:
    if not is_enabled(TOOL_OF_KIND[kind], rules):
        raise Conflict(f"The tool to {policy.TOOLS[TOOL_OF_KIND[kind]]} is disabled. An admin can enable it.")
    if not connections.configured():
        raise Conflict(NO_MODEL)


def require_rewritable(version: Generation, rules: policy.Policy) -> None:
    # Twice the limit, since a model can drop the spaces and comments of a person's own text.
    limit = 2 * (rules.options.max_code_length if version.kind == "script" else rules.options.czml_max_length)
    source = Content.objects.defer("gzipped").get(pk=version.source_id or "")
    # A character takes at most four bytes, so a large source need not be read.
    if source.size > 4 * limit or len(source.text) > limit:
        raise Invalid(
            f"The layer “{version.name}” is too long for a model to rewrite. Edit its source instead."
        )


def propose(
    conversation: Conversation, *, kind: str, intent: str, revises: Generation | None = None, **fields: Any
) -> Generation:
    """A request that waits for approval. It spends nothing until then."""
    rules = policy.current()
    require_generator(kind, rules)
    if revises:
        require_rewritable(revises, rules)
    announce.queue_changed()
    expires = timezone.now() + rules.approval_ttl
    return begin(conversation, kind=kind, intent=intent, revises=revises, expires=expires, **fields)


def begin(
    conversation: Conversation,
    *,
    intent: str,
    words: str,
    revises: Generation | None = None,
    name: str = "",
    call: dict[str, str] | None = None,
    **fields: Any,
) -> Generation:
    """Stores and records a generation and puts its card in the chat. `call` is the tool call behind it."""
    id = uuid4()
    generation = Generation(
        id=id,
        conversation=conversation,
        revision=conversation.revision,
        layer=revises.layer if revises else id,
        name=revises.name if revises else headline(name or intent),
        intent=intent,
        words=words,
        revises=revises,
        **fields,
    )
    create(generation)
    conversation.title = conversation.title or headline(words or intent)
    post(conversation, Message.Role.NOTICE, generation=generation, call=call)
    note(
        generation,
        "generation.proposed",
        actor=conversation.owner,
        kind=generation.kind,
        words=words,
        intent=intent,
        origin=generation.origin,
        uses_model=generation.uses_model,
        revises=str(revises.id) if revises else None,
    )
    return generation


def finish(
    generation: Generation, status: str, *, error: str = "", actor: User | None = None, ms: float = 0
) -> None:
    """Ends a generation that has nothing to show."""
    if generation.status == Status.PROPOSED:
        announce.queue_changed()
    generation.update(generation.conversation, status=status, stage="", error=error, **end_job(generation))
    note(generation, "generation.finished", actor=actor, outcome=status, error=error, ms=ms)


def conclude(generation: Generation, output: Output, *, error: str, ms: float) -> None:
    """Ends a generation with gate 1's verdict on its last output. If it passed, it joins the scene."""
    conversation, verdict, artifact = generation.conversation, output.verdict, output.artifact
    generation.update(conversation, source=output.source.content.store(), **findings(verdict))
    if not artifact:
        return finish(generation, Status.FAILED, error=error, ms=ms)
    result: dict[str, Any] = {
        "description": verdict.description,
        "entity_count": verdict.entity_count,
        "notes": list(verdict.notes),
        "error": "",
    }
    shown = scenes.entry_of(conversation, generation.layer)
    fresh = {
        "artifact": artifact.content.store(),
        "displaced": shown and shown["version"],
        "build": generation.build + 1,
        "run": None,
        "ran_at": None,
    }
    generation.update(
        conversation, status=Status.VERIFIED, stage="", **result, **fresh, **end_job(generation)
    )
    scenes.place(conversation, generation)
    note(
        generation,
        "generation.finished",
        outcome=Status.VERIFIED,
        ms=ms,
        artifact=artifact.recorded,
        **result,
    )


def findings(verdict: Verdict) -> dict[str, Any]:
    return {
        "violations": [violation.to_json() for violation in verdict.violations],
        "warnings": [warning.to_json() for warning in verdict.warnings],
    }


def stop(generation: Generation) -> Generation:
    with changing_item(generation):
        halt(generation)
    return generation


def halt(generation: Generation) -> None:
    """Stopping what has already ended changes nothing."""
    if generation.status in (Status.PROPOSED, Status.RUNNING):
        jobs.end(generation.job, cancel=True)
        finish(generation, Status.STOPPED, actor=generation.conversation.owner)


def rate(generation: Generation, *, rating: str, comment: str = "") -> Generation:
    with changing_item(generation) as conversation:
        generation.update(conversation, rating=rating)
        note(generation, "generation.rated", actor=conversation.owner, rating=rating, comment=comment)
    return generation


def headline(text: str) -> str:
    return Truncator(" ".join(text[:1000].split())).chars(80)
