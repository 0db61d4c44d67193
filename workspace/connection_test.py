"""Tests a model connection on a small job, with the real prompts, tools, skills and verifier."""

import asyncio
import time
from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

from asgiref.sync import async_to_sync
from rest_framework.exceptions import APIException

from codegen import llm
from codegen.model import NOTHING_USED, Call, Listener, Model, ModelError, Reply
from codegen.pipeline import Result, generate
from skills_app import library, schemas
from team import policy
from team.connection_test import Step
from workspace.chat import history, tools
from workspace.jobs.reply import MAX_REPLY_TOKENS

CALL, RESULT, SCRIPT, DOCUMENT = "A tool call", "Its result", "A script", "A CZML document"
WORDS = "Draw a red point at Paris."
ANSWER = "On the globe as layer 1a2b3c, with 1 entities."
FLIGHT = "Fly an aircraft from Paris to Rome."


def steps(model: Model) -> list[Step]:
    shared = {"library": library.current(), "schema": schemas.current(), "options": policy.current().options}
    return async_to_sync(_steps)(model, shared)


async def _steps(model: Model, shared: dict[str, Any]) -> list[Step]:
    await llm.ready()
    chat, script, document = await asyncio.gather(
        _chat(model),
        _generation(SCRIPT, generate(WORDS, kind="script", model=model, **shared)),
        _generation(DOCUMENT, generate(FLIGHT, kind="czml", model=model, **shared)),
    )
    return [*chat, script, document]


async def _chat(model: Model) -> list[Step]:
    call = Call(history.opening({}, WORDS), MAX_REPLY_TOKENS, tools=list(tools.DEFINITIONS.values()))
    first, reply = await _ask(CALL, model, call)
    if reply:
        first = _judged(first, reply)
    if not (reply and first.passed):
        return [first, Step(RESULT, None, "There was no call to answer.")]
    results = [{"role": "tool", "tool_call_id": each.id, "content": ANSWER} for each in reply.tool_calls]
    second, _ = await _ask(
        RESULT, model, replace(call, messages=[*call.messages, reply.as_message(), *results])
    )
    return [first, second]


async def _ask(name: str, model: Model, call: Call) -> tuple[Step, Reply | None]:
    start = time.perf_counter()
    try:
        reply = await model.complete(call, Listener())
    except ModelError as error:
        return Step(name, False, str(error), time.perf_counter() - start, error.usage or NOTHING_USED), None
    return Step(name, True, "The model took it and replied.", time.perf_counter() - start, reply.usage), reply


def _judged(step: Step, reply: Reply) -> Step:
    if not reply.tool_calls:
        return replace(
            step, passed=False, detail="Asked to draw a point, it called no tool, so it cannot chat."
        )
    try:
        for call in reply.tool_calls:
            tools.checked(call)
    except APIException as error:
        return replace(step, passed=False, detail=f"Its call was refused. {error.detail}")
    return replace(step, detail="The model made a valid one.")


async def _generation(name: str, running: Awaitable[Result]) -> Step:
    start = time.perf_counter()
    result = await running
    violations = result.verdict.violations[:1] if result.verdict else ()
    detail = " ".join([result.error, *(violation.message for violation in violations)])
    if result.verified:
        detail = f"Verified at attempt {result.attempts}."
    return Step(name, result.verified, detail, time.perf_counter() - start, result.usage)
