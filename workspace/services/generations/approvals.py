"""The gate between an intent and the tokens that it would spend."""

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone
from rest_framework.exceptions import NotFound, PermissionDenied

from storage import jobs
from team import connections, limits, policy
from workspace import announce
from workspace.errors import Conflict
from workspace.models import Generation, RunReport
from workspace.services import messages, quota
from workspace.services.changes import changing_item, note
from workspace.services.generations import lifecycle
from workspace.services.layers import scenes

Status = Generation.Status

JOB = "generation"
EXPIRED = "Nobody approved this in time. Retry to ask again."


def approve(generation: Generation, user: User, *, intent: str = "") -> Generation:
    """Starts the generation, once. `intent` replaces the proposed one."""
    with changing_item(generation) as conversation:
        rules = policy.current()
        _require_decider(generation, user, rules)
        if rules.reviewer_approval and user.pk == conversation.owner_id:
            raise PermissionDenied("A reviewer other than you must approve this request.")
        if not conversation.owner.is_active:
            raise Conflict("Whoever asked for this is suspended, so it cannot be approved.")
        is_unseen = _rebase(generation) and rules.reviewer_approval
        if not is_unseen:
            admit(conversation.owner)
            _start(generation, user, rules, intent or generation.request.intent)
    # It is raised after the transaction, so that the new base is saved and the queue shows it.
    if is_unseen:
        raise Conflict("The layer has been edited since this was asked. Read its new source, then approve.")
    return generation


def reject(generation: Generation, user: User, *, reason: str = "") -> Generation:
    """If the chat model proposed it, the chat model hears of the refusal and answers."""
    with changing_item(generation) as conversation:
        _require_decider(generation, user, policy.current())
        generation.request.change(decided_by=_other_than_owner(user, generation))
        lifecycle.finish(generation, Status.REJECTED, error=reason, actor=user)
        is_heard = generation.request.origin == "chat" and conversation.owner.is_active
        if is_heard and not messages.reply_under_way(conversation):
            messages.start_reply(conversation)
    return generation


def retry(generation: Generation) -> Generation:
    """Asks again for what ended with no result."""
    with changing_item(generation):
        # A full disk kept its job from storing this failure, though its page shows it.
        if error := generation.unsaved_errors.get(generation.job):
            lifecycle.finish(generation, Status.ERROR, error=error)
        if not generation.uses_model or generation.status in (*Generation.UNFINISHED, Status.VERIFIED):
            raise Conflict("Only a model's generation that ended with no result can be retried.")
        request = generation.request
        return _follow(generation, intent=request.intent, revises=generation.revises, origin=request.origin)


def fix(generation: Generation) -> Generation:
    """Asks for a new version without the error that this one met on the globe."""
    with changing_item(generation):
        run = generation.run
        if not run or run["ok"]:
            raise Conflict("This layer has reported no error.")
        return propose_fix(generation, run)


def propose_fix(generation: Generation, run: RunReport) -> Generation:
    """The browser's error is part of the intent, where whoever approves it can read it."""
    place = f" at line {run['line']}" if run["line"] else ""
    intent = f"Keep what this layer does, and fix the error that it raised{place}: {run['error']}"
    return _follow(generation, intent=intent, revises=generation, origin="fix")


def waiting_for(reviewer: User) -> QuerySet[Generation]:
    if not policy.current().reviewer_approval:
        return Generation.objects.none()
    waiting = Generation.whole().filter(
        status=Status.PROPOSED, request__expires__gt=timezone.now(), conversation__owner__is_active=True
    )
    return waiting.exclude(conversation__owner=reviewer).select_related(
        "conversation__owner", "revises__source"
    )


def expire_unanswered() -> None:
    overdue = Generation.objects.filter(status=Status.PROPOSED, request__expires__lte=timezone.now())
    for generation in overdue.order_by():
        with changing_item(generation):
            if generation.status == Status.PROPOSED:
                lifecycle.finish(generation, Status.EXPIRED, error=EXPIRED)


def admit(requester: User) -> None:
    """Call it before recording anything: it locks the user, and the record's lock must be taken last."""
    running = Generation.objects.filter(status=Status.RUNNING, conversation__owner=requester)
    limits.admit(requester, running=running.count)
    quota.require_room(requester)


def _require_decider(generation: Generation, user: User, rules: policy.Policy) -> None:
    if user.pk != generation.conversation.owner_id and not rules.reviewer_approval:
        raise NotFound
    if generation.status != Status.PROPOSED:
        raise Conflict(f"This request is no longer waiting for approval: it is {generation.status}.")
    if (expires := generation.request.expires) and expires <= timezone.now():
        raise Conflict(EXPIRED)


def _start(generation: Generation, approver: User, rules: policy.Policy, intent: str) -> None:
    conversation, request = generation.conversation, generation.request
    lifecycle.require_generator(generation.kind, rules)
    if decided_by := _other_than_owner(approver, generation):
        request.change(
            decided_by=decided_by, proposed_intent=request.intent if intent != request.intent else ""
        )
    if intent != request.intent:
        _adopt_edit(generation, intent)
    attempts = rules.options.max_attempts
    generation.update(
        conversation, status=Status.RUNNING, stage="matching", max_attempts=attempts, job=jobs.start(JOB)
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
    conversation, layer = generation.conversation, generation.layer
    if not generation.revises_id:
        return False
    if layer.generations.filter(status=Status.RUNNING).exists():
        raise Conflict("Another change to this layer is running. Approve this one when it has finished.")
    if generation.request.origin == "fix":
        return False
    layer.refresh_from_db(fields=["shown"])
    if layer.shown_id in (None, generation.revises_id):
        return False
    base, shown = generation.revises, scenes.generation_to_revise(conversation, layer.id)
    lifecycle.require_rewritable(shown, policy.current())
    generation.update(conversation, revises=shown)
    announce.queue_changed()
    return not shown.uses_model and not (base and base.source_id == shown.source_id)


def _adopt_edit(generation: Generation, intent: str) -> None:
    """Lines that the approver added are a person's own words, and may hold a TLE."""
    request, proposed = generation.request, generation.request.intent.splitlines()
    added = (line for line in intent.splitlines() if line not in proposed)
    request.change(intent=intent, words="\n".join([request.words, *added]))
    if not generation.revises_id:
        generation.layer.change(name=lifecycle.headline(intent))


def _follow(generation: Generation, *, intent: str, revises: Generation | None, origin: str) -> Generation:
    """The click on Retry or Fix is the owner's approval; if a reviewer must approve, it is queued."""
    conversation = generation.conversation
    if generation.successor:
        return conversation.generations.get(pk=generation.successor)
    admit(conversation.owner)
    successor = lifecycle.propose(
        conversation,
        kind=generation.kind,
        intent=intent,
        words=generation.request.words,
        name=generation.layer.name,
        revises=revises,
        origin=origin,
    )
    generation.update(conversation, successor=successor.id)
    rules = policy.current()
    if not rules.reviewer_approval:
        _rebase(successor)
        _start(successor, conversation.owner, rules, intent)
    return successor
