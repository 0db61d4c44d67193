"""The Test button: a tiny real call, and a second with a tool, which chat needs."""

import time
from dataclasses import replace

from asgiref.sync import async_to_sync
from django.contrib.auth.models import User

from audit.record import record
from codegen import llm
from codegen.model import Call, Listener, ModelError
from team import connections

DEADLINE = 60
# Room for a model that thinks before it answers.
CALL = Call([{"role": "user", "content": "Reply with the word OK."}], max_tokens=1000)
PARAMETERS = {"type": "object", "properties": {"text": {"type": "string"}}}
TOOL = {
    "type": "function",
    "function": {"name": "note", "description": "Not needed.", "parameters": PARAMETERS},
}


def run(endpoint: connections.Endpoint, *, actor: User) -> tuple[bool, str]:
    """Whether the model answered, and a sentence or two about it."""
    try:
        worked, message = True, async_to_sync(_describe)(endpoint)
    except ModelError as error:
        worked, message = False, f"The model {endpoint.name} failed the test. {error}"
    record("model.tested", actor=actor, model=endpoint.name, ok=worked, result=message)
    return worked, message


async def _describe(endpoint: connections.Endpoint) -> str:
    if endpoint.api_key is None:
        raise ModelError(connections.UNREADABLE_KEY)
    model = replace(connections.client(endpoint), max_retries=0, deadline=DEADLINE)
    await llm.ready()
    start = time.perf_counter()
    reply = await model.complete(CALL, Listener())
    message = f"The model {endpoint.name} answered in {time.perf_counter() - start:.1f} s."
    if reply.usage.cost is None:
        message += " Its price is unknown."
    try:
        await model.complete(replace(CALL, tools=[TOOL]), Listener())
    except ModelError as error:
        message += f" It can generate but not chat, as a request with a tool failed: {error}"
    return message
