"""The gate between an intent and the tokens that it would spend."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework.exceptions import NotFound, PermissionDenied

from storage import jobs
from storage.prepared import Prepared
from team import connections, limits, policy
from workspace import announce
from workspace.errors import Conflict
from workspace.models import Generation
from workspace.services import generations, messages, scenes
from workspace.services.changes import changing_item, note

Status = Generation.Status

JOB = "generation"
EXPIRED = "Nobody approved this in time. Retry to ask again."

RUNNING = Prepared(
    Generation.objects.filter(status=Status.RUNNING).order_by().values_list("id"), "conversation__owner"
)
UNANSWERED = Prepared(Generation.objects.filter(status=Status.PROPOSED).order_by(), "expires__lte")


def approve(generation: Generation, user: User, *, intent: str = "") -> Generation:
    """Starts the generation, once. `intent` replaces the proposed one."""
    with changing_item(generation):
        rules = policy.current()
        _require_decider(generation, user, rules)
        if rules.reviewer_approval and user.pk == generation.conversation.owner_id:
            raise PermissionDenied("A reviewer other than you must approve this request.")
        if not generation.conversation.owner.is_active:
            raise Conflict("Whoever asked for this is suspended, so it cannot be approved.")
        is_unseen = _rebase(generation) and rules.reviewer_approval
        if not is_unseen:
            admit(generation.conversation.owner)
            _start(generation, user, rules, intent or generation.intent)
    # Out here, so that the new base is saved, and the queue shows it.
    if is_unseen:
        raise Conflict("The layer has been edited since this was asked. Read its new source, then approve.")
    return generation


def reject(generation: Generation, user: User, *, reason: str = "") -> Generation:
    """If the chat model proposed it, the chat model hears of the refusal and answers."""
    with changing_item(generation) as conversation:
        _require_decider(generation, user, policy.current())
        generation.update(conversation, decided_by=_other_than_owner(user, generation))
        generations.finish(generation, Status.REJECTED, error=reason, actor=user)
        is_heard = generation.origin == "chat" and conversation.owner.is_active
        if is_heard and not messages.reply_under_way(conversation):
            messages.start_reply(conversation)
    return generation


def retry(generation: Generation) -> Generation:
    """Asks again for what ended with no result."""
    with changing_item(generation):
        # Its page shows it as ended, though its job has yet to store that.
        if error := generation.unsaved_errors.get(generation.job):
            generations.finish(generation, Status.ERROR, error=error)
        if not generation.uses_model or generation.status in (
            Status.PROPOSED,
            Status.RUNNING,
            Status.VERIFIED,
        ):
            raise Conflict("Only a model's generation that ended with no result can be retried.")
        return _follow(
            generation, intent=generation.intent, revises=generation.revises, origin=generation.origin
        )


def fix(generation: Generation) -> Generation:
    """Asks for a new version without the error that this one met on the globe."""
    with changing_item(generation):
        run = generation.run
        if not run or run["ok"]:
            raise Conflict("This layer has reported no error.")
        return propose_fix(generation, run)


def propose_fix(generation: Generation, run: dict[str, Any]) -> Generation:
    """The browser's error is part of the intent, where whoever approves it can read it."""
    place = f" at line {run['line']}" if run["line"] else ""
    intent = f"Keep what this layer does, and fix the error that it raised{place}: {run['error']}"
    return _follow(generation, intent=intent, revises=generation, origin="fix")


def waiting_for(reviewer: User) -> QuerySet[Generation]:
    if not policy.current().reviewer_approval:
        return Generation.objects.none()
    waiting = Generation.objects.filter(
        status=Status.PROPOSED, expires__gt=timezone.now(), conversation__owner__is_active=True
    )
    return waiting.exclude(conversation__owner=reviewer).select_related(
        "conversation__owner", "revises__source"
    )


def expire_unanswered() -> None:
    for generation in UNANSWERED.all(timezone.now()):
        with changing_item(generation):
            if generation.status == Status.PROPOSED:
                generations.finish(generation, Status.EXPIRED, error=EXPIRED)


def _require_decider(generation: Generation, user: User, rules: policy.Policy) -> None:
    if user.pk != generation.conversation.owner_id and not rules.reviewer_approval:
        raise NotFound
    if generation.status != Status.PROPOSED:
        raise Conflict(f"This request is no longer waiting for approval: it is {generation.status}.")
    if generation.expires and generation.expires <= timezone.now():
        raise Conflict(EXPIRED)


def admit(requester: User) -> None:
    """Locks the user, so it comes before anything that is recorded, which locks the chain."""
    limits.admit(requester, running=lambda: len(RUNNING.tuples(requester.pk)))


def _start(generation: Generation, approver: User, rules: policy.Policy, intent: str) -> None:
    conversation = generation.conversation
    generations.require_generator(generation.kind, rules)
    decided_by = _other_than_owner(approver, generation)
    proposed_intent = generation.intent if decided_by and intent != generation.intent else ""
    if intent != generation.intent:
        _adopt_edit(generation, intent)
    generation.update(
        conversation,
        status=Status.RUNNING,
        stage="matching",
        decided_by=decided_by,
        proposed_intent=proposed_intent,
        max_attempts=rules.options.max_attempts,
        job=jobs.start(JOB),
    )
    model = connections.model_for("generation", conversation.owner)
    note(generation, "generation.approved", actor=approver, intent=intent, model=model.name if model else "")
    announce.queue_changed()


def _other_than_owner(user: User, generation: Generation) -> str:
    return "" if user.pk == generation.conversation.owner_id else user.username


def _rebase(generation: Generation) -> bool:
    """A revision starts from the version shown now, so it undoes no change made since it was proposed.

    Returns whether that is another version, which may hold text that no reviewer has read.
    """
    conversation = generation.conversation
    if not generation.revises_id:
        return False
    if conversation.generations.filter(layer=generation.layer, status=Status.RUNNING).exists():
        raise Conflict("Another change to this layer is running. Approve this one when it has finished.")
    if generation.origin == "fix" or not scenes.entry_of(conversation, generation.layer):
        return False
    shown = scenes.version_to_revise(conversation, generation.layer)
    if shown.id == generation.revises_id:
        return False
    generations.require_rewritable(shown, policy.current())
    generation.update(conversation, revises=shown)
    announce.queue_changed()
    return not shown.uses_model


def _adopt_edit(generation: Generation, intent: str) -> None:
    """Lines that the approver added are a person's own words, and may hold a TLE."""
    proposed = generation.intent.splitlines()
    words = "\n".join([generation.words, *(line for line in intent.splitlines() if line not in proposed)])
    name = generation.name if generation.revises_id else generations.headline(intent)
    generation.update(generation.conversation, intent=intent, words=words, name=name)


def _follow(generation: Generation, *, intent: str, revises: Generation | None, origin: str) -> Generation:
    """The click on Retry or Fix is the owner's approval; if a reviewer must approve, it is queued."""
    conversation = generation.conversation
    if generation.successor:
        return conversation.generations.get(pk=generation.successor)
    admit(conversation.owner)
    successor = generations.propose(
        conversation,
        kind=generation.kind,
        intent=intent,
        words=generation.words,
        name=generation.name,
        revises=revises,
        origin=origin,
    )
    generation.update(conversation, successor=successor.id)
    rules = policy.current()
    if not rules.reviewer_approval:
        _rebase(successor)
        _start(successor, conversation.owner, rules, intent)
    return successor
