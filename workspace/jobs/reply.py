"""One reply of the chat model, and the tool calls that it makes."""

import asyncio
import time
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any
from uuid import UUID

from django.core.exceptions import ObjectDoesNotExist

from audit import calls
from audit.models import Event
from audit.record import record, record_all
from codegen.model import Call, Listener, Model, ModelError, Reply, Usage
from codegen.pipeline import milliseconds_since
from storage.threads import in_database, now_or_later
from storage.transactions import writing
from team import connections, policy
from workspace import announce, monitoring
from workspace.chat import history, tools
from workspace.jobs import failure
from workspace.models import Message
from workspace.services import messages
from workspace.services.changes import (
    Superseded,
    changing_as_job,
    changing_item,
    enter_stage,
    load_job,
    locked,
    post,
)
from workspace.services.generations import lifecycle

State = Message.State

MAX_REPLY_TOKENS = 4096
# The most replies in a row with no word from the user, so that a model cannot call tools for ever.
MAX_ROUNDS = 5
MAX_TOOL_CALLS = 10
TOO_LONG = "The reply reached its length limit and was cut off. Ask for one part at a time."
FILTERED = "The model provider's content filter stopped the reply before its end."


async def run(job: UUID) -> None:
    message = await in_database(load_job, Message, job)
    if not message:
        return
    monitoring.subject.set({"conversation": str(message.conversation_id)})
    try:
        model, call = await in_database(_request, message)
        reply = await RecordedCall(message, model, call).ask()
        await in_database(_end, message, model, call, reply)
    except Superseded:
        pass
    except Exception as error:
        text = str(error) if isinstance(error, ModelError) else failure.explain(error)
        await failure.report(message, text, partial(_fail, message, text))


def interrupt(job: UUID) -> None:
    if message := load_job(Message, job):
        with suppress(Superseded), changing_as_job(message) as conversation:
            messages.end_reply(message, State.FAILED, lifecycle.INTERRUPTED)
            model = connections.model_for("chat", conversation.owner)
            calls.close_chat(
                conversation.id, message.created, conversation.owner, model.name if model else ""
            )
            record("chat.interrupted", conversation=conversation.id)


class RecordedCall(Listener):
    """Streams the reply to the conversation, and records the call however it ends."""

    def __init__(self, message: Message, model: Model, call: Call) -> None:
        self.message, self.model, self.call = message, model, call
        self.stream = announce.TextStream(message.conversation_id, message.id)
        self.start = time.perf_counter()

    async def ask(self) -> Reply:
        try:
            reply = await self.model.complete(self.call, self)
        except ModelError as error:
            failed = Reply(self.stream.text, finish_reason="error", usage=error.usage or Usage())
            await self._record(failed, str(error), billed=error.billed)
            raise
        except asyncio.CancelledError:
            await self._record(Reply(self.stream.text, finish_reason="stopped"), "The call was stopped.")
            await in_database(_keep_partial, self.message, self.stream.text)
            raise
        await self._record(reply, "")
        return reply

    async def thinking(self) -> None:
        await in_database(enter_stage, self.message, "thinking")

    async def text(self, chunk: str) -> None:
        self.stream.add(chunk)
        if self.message.stage:
            await in_database(enter_stage, self.message, "")

    async def retry(self, error: ModelError, delay: float) -> None:
        await self._note(
            "chat.call_failed", error=str(error), code=error.code, retry_in=delay, **error.charges
        )
        self.stream.restart(1)

    async def _record(self, reply: Reply, error: str, **more: Any) -> None:
        await self._note(
            "chat.replied",
            messages=self.call.messages,
            tools=[tool["function"]["name"] for tool in self.call.tools or []],
            reply=reply.text,
            tool_calls=[asdict(each) for each in reply.tool_calls],
            finish_reason=reply.finish_reason,
            ms=milliseconds_since(self.start),
            error=error,
            **asdict(reply.usage),
            **more,
        )

    async def _note(self, type: str, **data: Any) -> None:
        await now_or_later(partial(_record, self.message, type, {"model": self.model.name, **data}))
        monitoring.observe(type, data)


def _request(message: Message) -> tuple[Model, Call]:
    model = connections.model_for("chat", message.conversation.owner)
    if not model:
        raise ModelError(lifecycle.NO_MODEL)
    offered = tools.definitions(policy.current())
    prompt = history.prompt(message.conversation, model.name)
    return model, Call(prompt, MAX_REPLY_TOKENS, tools=offered or None)


def _record(message: Message, type: str, data: dict[str, Any]) -> None:
    """If an admin erased the reply while it ran, what it cost is recorded and its words are not."""
    with writing():
        locked(message.conversation_id).first()
        deleted_by_owner = Event.objects.filter(
            conversation_id=message.conversation_id, type="conversation.deleted"
        )
        is_erased = not (Message.objects.filter(pk=message.pk).exists() or deleted_by_owner.exists())
        actor = message.conversation.owner
        record_all([(type, data)], actor=actor, conversation=message.conversation_id, facts_only=is_erased)


def _end(message: Message, model: Model, call: Call, reply: Reply) -> None:
    """The model is asked again only if a tool gave it something to act on."""
    reply = replace(reply, tool_calls=reply.tool_calls[:MAX_TOOL_CALLS])
    kept = {"model": model.name, "transcript": history.transcript(call, reply)} if reply.reasoning else {}
    with changing_as_job(message) as conversation:
        messages.end_reply(message, State.DONE, reply.text, **kept)
        results = [tools.carry_out(conversation, each) for each in reply.tool_calls]
        if reply.truncated:
            post(conversation, Message.Role.NOTICE, TOO_LONG if reply.finish_reason == "length" else FILTERED)
        if not any(result.needs_reply for result in results):
            return
        if history.replies_since_user(conversation) < MAX_ROUNDS:
            messages.start_reply(conversation)
        else:
            error = "The model kept calling tools without an answer. Retry, or put it another way."
            post(conversation, Message.Role.ASSISTANT, error, state=State.FAILED)


def _keep_partial(message: Message, text: str) -> None:
    with suppress(ObjectDoesNotExist), changing_item(message) as conversation:
        if message.state == State.STOPPED:
            message.update(conversation, text=text)


def _fail(message: Message, error: str) -> None:
    with changing_as_job(message):
        messages.end_reply(message, State.FAILED, error)
