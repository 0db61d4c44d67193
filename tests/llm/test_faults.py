"""Each way that a provider fails, in each wire format, through real litellm."""

import asyncio
import socket
import threading
import traceback
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from codegen import llm
from codegen.model import Call, ModelError
from tests.support.scripted_model import FOREVER, Fail, Say

pytestmark = pytest.mark.faults

CALL = Call([{"role": "system", "content": "The rules."}, {"role": "user", "content": "A point."}], 100)
TRANSIENT = {
    "429": (Fail(429), {"rate_limit"}),
    "500": (Fail(500), {"unavailable"}),
    "529": (Fail(529), {"unavailable"}),
    "proxy page": (Fail(502, body="<html>Bad gateway</html>"), {"unavailable"}),
    "dropped": (Say("half a re", cut="drop"), {"cut"}),
    "closed cleanly": (Say("half a re", cut="close"), {"cut"}),
    "error in the stream": (Say("half a re", cut="error"), {"cut", "unavailable"}),
    "empty": (Say(""), {"empty"}),
    "blank": (Say(" \n"), {"empty"}),
}
PERMANENT = {
    "401": (Fail(401), "auth"),
    "403": (Fail(403), "forbidden"),
    "404": (Fail(404), "not_found"),
    "overflow": (Fail(overflow=True), "context"),
    "400": (Fail(400, "That is not allowed here."), "refused"),
    "filtered": (Say("", finish="content_filter"), "filtered"),
}


async def failure(model, heard, call=CALL):
    with pytest.raises(ModelError) as caught:
        await model.complete(call, heard)
    return caught.value


@pytest.mark.parametrize(("fault", "codes"), TRANSIENT.values(), ids=TRANSIENT)
async def test_a_transient_fault_is_retried_and_its_text_is_void(model, server, heard, fault, codes):
    server.script(fault, "whole")
    reply = await model.complete(CALL, heard)
    assert (reply.text, heard.chunks, len(server.requests)) == ("whole", ["whole"], 2)
    [(code, _)] = heard.retries
    assert code in codes


@pytest.mark.parametrize(("fault", "code"), PERMANENT.values(), ids=PERMANENT)
async def test_a_permanent_fault_is_explained_at_once(model, server, heard, fault, code):
    server.default = fault
    error = await failure(model, heard)
    assert (error.code, len(server.requests), heard.retries) == (code, 1, [])
    assert getattr(fault, "message", "") in str(error)
    assert "litellm" not in str(error)


async def test_retries_back_off_and_each_request_is_reported(model, server, heard):
    server.default = Fail(500)
    error = await failure(replace(model, backoff=0.02), heard)
    delays = [delay for _, delay in heard.retries]
    assert (error.code, len(server.requests), len(delays)) == ("unavailable", 4, 3)
    assert delays[0] < delays[1] < delays[2]


async def test_retry_after_is_honoured(model, server, heard):
    clock, times = asyncio.get_running_loop().time, []
    server.script(
        *(lambda _, step=step: times.append(clock()) or step for step in (Fail(429, retry_after=0.2), "ok"))
    )
    await model.complete(CALL, heard)
    assert heard.retries == [("rate_limit", 0.2)]
    assert times[1] - times[0] >= 0.2


@pytest.mark.parametrize(("deadline", "pause"), [(20, 30), (600, 300)])
async def test_a_pause_that_is_too_long_is_passed_on_to_the_user(model, server, heard, deadline, pause):
    server.default = Fail(429, retry_after=pause)
    error = await failure(replace(model, deadline=deadline), heard)
    assert (error.code, len(server.requests)) == ("rate_limit", 1)
    assert f"a pause of {pause} s" in str(error)


@pytest.mark.parametrize("provider", ["openai"])
async def test_retry_after_may_be_a_date(model, server, heard):
    server.default = Fail(
        503, retry_after=format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    )
    assert 3400 < (await failure(model, heard)).retry_after <= 3600


@pytest.mark.parametrize("provider", ["openai"])
async def test_an_empty_account_is_not_a_rate_limit(model, server, heard):
    server.default = Fail(429, body='{"error": {"message": "No credit.", "code": "insufficient_quota"}}')
    assert ((await failure(model, heard)).code, len(server.requests)) == ("quota", 1)


@pytest.mark.parametrize(
    "hang", [Say(delay=FOREVER), Say("half", hold=threading.Event())], ids=["start", "middle"]
)
async def test_a_hang_times_out_and_is_retried_once(model, server, heard, hang):
    await llm.ready()
    server.default = hang
    error = await failure(replace(model, idle_timeout=0.15), heard)
    assert (error.code, [code for code, _ in heard.retries]) == ("timeout", ["timeout"])


async def test_a_trickle_ends_at_the_deadline(model, server, heard):
    await llm.ready()
    server.default = Say("ab" * 6000, chunk_size=1, seconds=600)
    error = await failure(replace(model, deadline=0.3), heard)
    assert (error.code, heard.retries) == ("timeout", [])


@pytest.mark.parametrize(
    "hang", [Say(delay=FOREVER), Say("half", hold=threading.Event())], ids=["start", "middle"]
)
async def test_cancelling_closes_the_request(model, server, heard, hang):
    arrived = asyncio.Event()

    async def text(chunk):
        arrived.set()

    heard.text = text
    server.default = hang
    task = asyncio.create_task(model.complete(CALL, heard))
    [request] = await asyncio.to_thread(server.wait_for_requests, 1)
    if hang.text:
        await asyncio.wait_for(arrived.wait(), 30)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert await asyncio.to_thread(request.abandoned.wait, 30)


async def test_malformed_tool_arguments_reach_the_caller_or_are_asked_for_again(
    model, server, heard, provider
):
    server.script(Say(tools=[("flyTo", '{"place": "Ly')]), Say(tools=[("flyTo", {"place": "Lyon"})]))
    tools = [{"type": "function", "function": {"name": "flyTo", "parameters": {"type": "object"}}}]
    [call] = (await model.complete(replace(CALL, tools=tools), heard)).tool_calls
    # These two parse the arguments themselves, so the client never sees bad ones.
    if provider in ("gemini", "vertex_ai", "ollama"):
        assert (call.arguments, len(heard.retries)) == ('{"place": "Lyon"}', 1)
    else:
        assert (call.arguments, heard.retries) == ('{"place": "Ly', [])


@pytest.mark.parametrize("status", [400, 401, 500])
async def test_a_key_that_the_provider_quotes_is_in_no_error_or_log(
    model, server, heard, status, caplog, capfd
):
    caplog.set_level("DEBUG")
    server.default = Fail(status, f"Something about {model.api_key} here.")
    error = await failure(replace(model, max_retries=0), heard)
    everything = [*traceback.format_exception(error), repr(model), caplog.text, *capfd.readouterr()]
    assert model.api_key not in "".join(everything)


async def test_a_server_that_is_down_is_named_as_such(model, heard):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        down = replace(model, base_url=f"http://127.0.0.1:{unused.getsockname()[1]}", max_retries=1)
        assert (await failure(down, heard)).code == "connection"
    assert len(heard.retries) == 1


async def test_the_listeners_own_error_is_not_taken_for_the_providers(model, server, heard):
    async def text(chunk):
        raise KeyError(chunk)

    heard.text = text
    server.default = "ok"
    with pytest.raises(KeyError):
        await model.complete(CALL, heard)
    assert len(server.requests) == 1
