"""What the user says, and the starting and stopping of the chat model's reply."""

from typing import Any
from uuid import UUID

from storage import jobs
from team import connections, limits
from workspace.errors import Conflict
from workspace.models import Conversation, Generation, Message
from workspace.services.changes import changing, end_job, note_in, post
from workspace.services.generations import lifecycle
from workspace.services.layers import scenes

JOB = "reply"


def send(
    conversation: Conversation,
    *,
    text: str,
    kind: str = "",
    revises: UUID | None = None,
    client_id: str = "",
    context: dict[str, Any] | None = None,
    origin: str = "direct",
) -> Message:
    """With a `kind`, the words are the intent and the chat model is skipped."""
    with changing(conversation.id) as conversation:
        if client_id and (sent := conversation.messages.filter(client_id=client_id).first()):
            return sent
        base = scenes.generation_to_revise(conversation, revises) if revises else None
        kind = kind or (base.kind if base else "")
        if not kind:
            _require_free_chat(conversation)
        limits.admit(conversation.owner)
        message = post(conversation, Message.Role.USER, text, client_id=client_id, context=context)
        conversation.title = conversation.title or lifecycle.headline(text)
        note_in(conversation, "chat.message", text=text)
        if kind:
            proposal = lifecycle.propose(
                conversation, kind=kind, intent=text, words=text, revises=base, origin=origin
            )
            # For the caller only: the stored message has no card of its own.
            message.generation = proposal
        else:
            conversation.messages.exclude(model="").update(model="", transcript="")
            start_reply(conversation)
    return message


def retry_reply(conversation: Conversation) -> None:
    with changing(conversation.id) as conversation:
        _require_free_chat(conversation)
        last = conversation.messages.exclude(role=Message.Role.NOTICE).last()
        if not last or last.state == Message.State.DONE:
            raise Conflict("The last reply did not fail, so there is nothing to retry.")
        limits.admit(conversation.owner)
        start_reply(conversation)


def stop_all(conversation: Conversation) -> None:
    with changing(conversation.id) as conversation:
        if reply := reply_under_way(conversation):
            jobs.end(reply.job, cancel=True)
            end_reply(reply, Message.State.STOPPED, reply.text)
            note_in(conversation, "chat.stopped")
        for generation in conversation.generations.filter(status=Generation.Status.RUNNING):
            lifecycle.halt(generation)


def reply_under_way(conversation: Conversation) -> Message | None:
    return conversation.messages.filter(job__isnull=False).first()


def start_reply(conversation: Conversation) -> None:
    post(conversation, Message.Role.ASSISTANT, state=Message.State.STREAMING, job=jobs.start(JOB))


def end_reply(reply: Message, state: str, text: str, **fields: Any) -> None:
    reply.update(reply.conversation, state=state, stage="", text=text, **fields, **end_job(reply))


def _require_free_chat(conversation: Conversation) -> None:
    if not connections.configured():
        raise Conflict(lifecycle.NO_MODEL)
    if reply_under_way(conversation):
        raise Conflict("A reply is still being written. Wait for it, or stop it.")
