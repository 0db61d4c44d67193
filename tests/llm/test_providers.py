"""Current models at each provider, against servers that keep that provider's documented rules."""

import json
import os
import ssl
import subprocess
import sys
from dataclasses import replace

import pytest
import trustme

from codegen.llm import pricing
from codegen.llm.providers import REASONING_ROOM
from codegen.model import Call, ModelError, Usage
from codegen.pipeline import generate
from codegen.targets import TARGETS
from tests.support.cloud_formats import OpenRouter
from tests.support.scripted_model import FORMATS, Fail, Say, ScriptedModel
from tests.support.shared import ROOT
from tests.support.wire_formats import signature

CLOCK = {"type": "object", "properties": {"playing": {"type": "boolean"}, "multiplier": {"type": "number"}}}
TOOLS = [{"type": "function", "function": {"name": "setClock", "description": "Clock.", "parameters": CLOCK}}]
CALL = Call([{"role": "system", "content": "The rules."}, {"role": "user", "content": "Pause."}], 4096)
CHAT = replace(CALL, tools=TOOLS)
PAUSE = ("setClock", {"playing": False})
#: Each with the way that it is asked for a low effort.
CURRENT = {
    "openai/gpt-6.2-sol": '"effort": "low"',
    "azure/gpt-6.2-sol": '"effort": "low"',
    "anthropic/claude-sonnet-5-5": '"effort": "low"',
    "bedrock/global.anthropic.claude-sonnet-5-5": '"effort": "low"',
    "vertex_ai/claude-sonnet-5-5": '"effort": "low"',
    "openrouter/anthropic/claude-sonnet-5.5": '"effort": "low"',
    "gemini/gemini-3.8-flash": '"thinkingLevel": "low"',
    "vertex_ai/gemini-3.8-flash": '"thinkingLevel": "low"',
    "openrouter/google/gemini-3.8-flash": '"effort": "low"',
}
CLAUDES = [name for name in CURRENT if "claude" in name and "openrouter" not in name]


def client(server, name, **options):
    return server.client(name.partition("/")[0], name, **options)


def answered(call, reply):
    results = [{"role": "tool", "tool_call_id": each.id, "content": "Paused."} for each in reply.tool_calls]
    # As JSON, which is how a conversation keeps it.
    return replace(call, messages=json.loads(json.dumps([*call.messages, reply.as_message(), *results])))


def objections(server):
    return [request.objection for request in server.requests if request.objection]


@pytest.mark.parametrize("name", CURRENT)
async def test_a_current_model_calls_a_tool_and_gets_its_reasoning_back(server, heard, name):
    model = client(server, name)
    server.script(Say(tools=[PAUSE], thinking="They want it still.", thinking_tokens=6000), "Paused.")
    reply = await model.complete(CHAT, heard)
    assert [(call.name, json.loads(call.arguments)) for call in reply.tool_calls] == [PAUSE]
    assert (await model.complete(answered(CHAT, reply), heard)).text == "Paused."
    assert (objections(server), heard.retries, heard.thought) == ([], [], True)
    first, second = (json.dumps(request.body) for request in server.requests)
    assert CURRENT[name] in first
    if "gpt" not in name:
        assert (
            signature("They want it still.") if name.endswith("flash") else "They want it still."
        ) in second


@pytest.mark.parametrize("name", CURRENT)
async def test_a_current_model_writes_a_free_form_document_and_is_priced(server, heard, name):
    server.script(Say("{}", thinking="Easy.", thinking_tokens=9000, usage=(1000, 10_000)))
    reply = await client(server, name).complete(
        replace(CALL, response_schema=TARGETS["czml"].response_schema), heard
    )
    facts = pricing.listed(name)
    listed = 1000 * facts["input_cost_per_token"] + 10_000 * facts["output_cost_per_token"]
    assert reply.usage == Usage(
        1000, 10_000, 0, pytest.approx(OpenRouter.charge if "router" in name else listed)
    )
    assert (reply.text, objections(server), heard.retries) == ("{}", [], [])
    assert '"additionalProperties": false' not in json.dumps(server.requests[0].body)


@pytest.mark.parametrize("name", CLAUDES)
async def test_a_thinking_block_with_no_text_goes_back_too(server, heard, name):
    model = client(server, name, effort="default")
    server.script(Say(tools=[PAUSE], thinking=" "), "Paused.")
    await model.complete(answered(CHAT, await model.complete(CHAT, heard)), heard)
    assert objections(server) == []
    assert '"signature"' in json.dumps(server.requests[1].body)
    assert "effort" not in json.dumps(server.requests[0].body)


@pytest.mark.parametrize("name", CLAUDES)
async def test_thinking_that_is_bound_to_other_tools_is_left_out_this_once(server, heard, name):
    model = client(server, name)
    server.script(Say(tools=[PAUSE], thinking="Hm."), "Paused.", "Paused.")
    second = answered(CHAT, await model.complete(CHAT, heard))
    other = [{"type": "function", "function": {**TOOLS[0]["function"], "description": "Changed."}}]
    assert (await model.complete(replace(second, tools=other), heard)).text == "Paused."
    assert len(objections(server)) == 1
    await model.complete(second, heard)
    assert "Hm." in json.dumps(server.requests[-1].body)


async def test_a_compatible_servers_reasoning_goes_back(server, heard):
    model = client(server, "openai/deepseek-next")
    server.script(Say(tools=[PAUSE], thinking="Hm."), "Paused.")
    await model.complete(answered(CHAT, await model.complete(CHAT, heard)), heard)
    assert (objections(server), heard.thought) == ([], True)


@pytest.mark.parametrize("name", ["openai/gpt-4.1", "anthropic/claude-haiku-4-5", "openai/local"])
async def test_a_model_that_does_not_reason_unasked_gets_no_effort_and_no_room(server, heard, name):
    server.script("ok")
    await client(server, name).complete(CHAT, heard)
    [body] = [request.body for request in server.requests]
    assert (body["max_tokens"], {"thinking", "reasoning_effort"} & set(body), heard.thought) == (
        4096,
        set(),
        False,
    )


@pytest.mark.parametrize("effort", ["medium", "high"])
async def test_more_effort_has_more_room(server, heard, effort):
    server.script("ok")
    await client(server, "openai/gpt-6.2-sol", effort=effort).complete(CALL, heard)
    body = server.requests[0].body
    assert (body["reasoning_effort"], body["max_completion_tokens"]) == (
        effort,
        4096 + REASONING_ROOM[effort],
    )


@pytest.mark.parametrize("provider", [provider for provider in FORMATS if provider != "openai/responses"])
async def test_a_model_that_turns_out_to_reason_is_given_room_and_keeps_it(model, server, heard):
    server.default = Say("ok", thinking="At length.", thinking_tokens=9000)
    assert [(await model.complete(CALL, heard)).text for _ in range(2)] == ["ok", "ok"]
    assert ([code for code, _ in heard.retries], len(server.requests)) == (["reasoning"], 3)
    assert heard.errors[0].usage.output_tokens == 4096


async def test_endless_reasoning_is_named_and_never_asked_to_be_shorter(server):
    server.default = Say("viewer;", thinking_tokens=10**6, usage=True)
    result = await generate("a point", kind="script", model=client(server, "openai/gpt-6.2-sol"))
    caps = [request.body["max_completion_tokens"] for request in server.requests]
    assert caps == [8192 + REASONING_ROOM["low"], 8192 + 2 * REASONING_ROOM["low"]]
    assert ("spent its tokens on reasoning" in result.error, result.usage.output_tokens) == (True, sum(caps))
    assert "shorter" not in server.requests[1].text


async def test_pings_and_comments_are_activity(model, server, heard):
    server.script("warm", Say("ok", pings=1.6))
    await model.complete(CALL, heard)
    assert (await replace(model, idle_timeout=0.8).complete(CALL, heard)).text == "ok"
    assert heard.retries == []


MANGLED = {
    "no index": lambda part: {key: value for key, value in part.items() if key != "index"},
    "always index 0": lambda part: part | {"index": 0},
    "no index and no id": lambda part: {"function": part["function"]},
    "one index and one id": lambda part: part | {"index": 0, "id": "call_0"},
    "a new id on each piece": lambda part: part | {"id": os.urandom(4).hex()},
    "the name on each piece": lambda part: part | {"function": {"name": "setClock", **part["function"]}},
}


@pytest.mark.parametrize("provider", ["openai", "openrouter"])
@pytest.mark.parametrize("mangle", MANGLED.values(), ids=MANGLED)
async def test_parallel_calls_stay_apart_on_a_careless_server(model, server, heard, mangle):
    wanted = [PAUSE, ("setClock", {"multiplier": {"a": {"b": 2}}}), PAUSE]
    server.script(Say(tools=wanted, mangle=mangle))
    calls = (await model.complete(CHAT, heard)).tool_calls
    assert [(call.name, json.loads(call.arguments)) for call in calls] == wanted
    assert len({call.id for call in calls}) == 3


@pytest.mark.parametrize("provider", ["openai", "azure", "openrouter"])
async def test_a_refusal_is_passed_on_and_not_retried(model, server, heard):
    server.default = Say(refusal="I cannot help with that.", usage=(900, 9))
    with pytest.raises(ModelError, match=r"declined.*I cannot help with that") as caught:
        await model.complete(CALL, heard)
    assert (len(server.requests), caught.value.usage.input_tokens) == (1, 900)


async def test_a_refusal_at_the_responses_api_is_the_reply(server, heard):
    server.default = Say(refusal="I cannot help with that.")
    reply = await client(server, "openai/gpt-6.2-sol").complete(CHAT, heard)
    assert (reply.text, len(server.requests)) == ("I cannot help with that.", 1)


@pytest.mark.parametrize("finish", ["stop", "content_filter"])
async def test_an_empty_or_filtered_reply_costs_what_the_provider_reports(model, server, heard, finish):
    server.default = Say("", finish=finish, usage=(18_000, 0))
    with pytest.raises(ModelError) as caught:
        await replace(model, max_retries=1).complete(CALL, heard)
    assert [error.usage.input_tokens for error in [*heard.errors, caught.value]] == [18_000] * len(
        server.requests
    )


async def test_a_403_is_about_access_and_quotes_the_provider(model, server, heard):
    server.default = Fail(403)
    with pytest.raises(ModelError, match=r"denied access.*does not have access to the model"):
        await model.complete(CALL, heard)


@pytest.mark.parametrize("effort", ["low", "default"])
@pytest.mark.parametrize("name", ["azure/maps", "openai/maps"])
async def test_a_deployment_or_alias_of_a_named_model_is_right_at_once(server, heard, name, effort):
    server.aliases, server.default = {"maps": "gpt-6.2-sol"}, Say("ok", usage=(10**5, 0))
    model = client(server, name, base_model="gpt-6.2-sol", effort=effort)
    assert (await model.complete(CHAT, heard)).usage.cost == pytest.approx(0.2)
    await model.complete(CALL, heard)
    assert [request.path.rpartition("/v1")[2] for request in server.requests] == [
        "/responses",
        "/chat/completions",
    ]
    assert [('"low"' in json.dumps(request.body)) for request in server.requests] == [effort == "low"] * 2


@pytest.mark.parametrize("name", ["azure/unnamed", "openai/unnamed"])
async def test_an_unnamed_model_is_learnt_from_its_refusals(server, heard, name):
    server.aliases, server.default = {"unnamed": "gpt-6.2-sol"}, Say(tools=[PAUSE])
    model = client(server, name)
    assert json.loads((await model.complete(CHAT, heard)).tool_calls[0].arguments) == PAUSE[1]
    learning = len(server.requests)
    for call in (CHAT, CALL):
        await model.complete(call, heard)
    assert len(server.requests) == learning + 2
    assert (await model.complete(CHAT, heard)).usage.cost is None


async def test_a_gateway_with_no_responses_api_still_gets_tools(server, heard):
    server.aliases, server.lacks, server.default = {"gpt-6.2-sol": "translated"}, ["/responses"], "ok"
    model = client(server, "openai/gpt-6.2-sol")
    assert [(await model.complete(CHAT, heard)).text for _ in range(2)] == ["ok", "ok"]
    assert [request.path for request in server.requests] == ["/v1/responses", *["/v1/chat/completions"] * 2]


@pytest.mark.parametrize(
    "path", ["", "/", "/openai/v1/", "/openai/deployments/m/chat/completions?api-version=1"]
)
async def test_any_address_from_azures_portal_reaches_its_v1_api(server, heard, path):
    server.default = "ok"
    await replace(server.client("azure"), base_url=server.origin + path).complete(CALL, heard)
    assert server.requests[0].path == "/openai/v1/chat/completions"


async def test_bedrock_signs_with_an_access_key_and_never_sends_its_secret(server, heard):
    server.default = Fail(400, "Something about wJalrXUtnFEMI/K7MDENG.")
    model = server.client("bedrock", api_key="AKIAEXAMPLE:wJalrXUtnFEMI/K7MDENG", region="eu-west-1")
    with pytest.raises(ModelError) as caught:
        await model.complete(CALL, heard)
    [request] = server.requests
    assert "Credential=AKIAEXAMPLE/" in request.headers["authorization"]
    assert "/eu-west-1/bedrock/" in request.headers["authorization"]
    assert "wJalr" not in f"{request.headers} {caught.value}"


@pytest.mark.parametrize(
    "change",
    [{"type": "external_account"}, {"client_email": "gone@our-project.example"}, {"private_key": "x"}],
)
async def test_vertex_takes_only_a_working_service_account(server, heard, change):
    key = json.dumps(json.loads(server.key("vertex_ai")) | change)
    with pytest.raises(ModelError) as caught:
        await server.client("vertex_ai", api_key=key).complete(CALL, heard)
    assert (caught.value.code, server.requests, heard.retries) == ("auth", [], [])


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


def tls_server(authority, host="127.0.0.1"):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert(host).configure_cert(context)
    return ScriptedModel(default="ok", tls=context)


async def test_an_untrusted_certificate_is_named_and_not_retried(authority, provider, heard):
    with (
        tls_server(authority) as server,
        pytest.raises(ModelError, match=r"certificate is not trusted.*issuer"),
    ):
        await server.client(provider).complete(CALL, heard)
    assert heard.retries == []


async def test_https_to_a_plain_server_is_named(server, heard):
    with pytest.raises(ModelError, match="should start with http://"):
        await replace(server.client(), base_url=server.url().replace("http", "https")).complete(CALL, heard)


def test_the_systems_certificates_are_trusted(authority, tmp_path):
    """OpenSSL finds the system's store by this variable, which litellm by itself ignores."""
    authority.cert_pem.write_to_path(tmp_path / "ours.pem")
    subprocess.run(["openssl", "rehash", tmp_path], check=True)
    env = {name: value for name, value in os.environ.items() if not name.startswith("SSL_")}
    with tls_server(authority) as server, ScriptedModel() as tokens:
        models = [replace(server.client(each), api_key=tokens.key(each)) for each in FORMATS]
        options = [(each.name, each.api_key, each.base_url, each.region) for each in models]
        program = f"""
import asyncio
from codegen.llm import *
for name, key, url, region in {options!r}:
    model = LiteLLMModel(name, api_key=key, base_url=url, region=region)
    print(asyncio.run(model.complete(Call({CALL.messages!r}, 10), Listener())).text)
"""
        env["SSL_CERT_DIR"] = str(tmp_path)
        done = subprocess.run(
            [sys.executable, "-c", program], cwd=ROOT, env=env, capture_output=True, text=True
        )
    assert done.stdout.split() == ["ok"] * len(FORMATS), done.stderr
