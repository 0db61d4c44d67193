import asyncio
import json
import subprocess
import sys
import threading
from dataclasses import replace

import pytest

from codegen.llm import LiteLLMModel, pricing
from codegen.llm.providers import DEFAULT_MODELS
from codegen.model import Call, Listener, ModelError, Usage
from codegen.targets import TARGETS
from tests.support.cloud_formats import ACCESS_TOKEN, OpenRouter
from tests.support.scripted_model import FORMATS, Fail, Say
from tests.support.shared import ROOT

CALL = Call([{"role": "system", "content": "The rules."}, {"role": "user", "content": "A point."}], 100)
CZML_CALL = replace(CALL, response_schema=TARGETS["czml"].response_schema)
PLACE = {"type": "object", "properties": {"place": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "flyTo", "description": "Fly.", "parameters": PLACE}}]
DOCUMENT = '{"description": "One.", "czml": [{"id": "document", "version": "1.0"}]}'


async def test_text_streams_and_usage_is_the_providers(model, server, heard, provider):
    server.script(Say("Zürich 🌍 and back", chunk_size=4, seconds=0.5, usage=(30, 7)))
    reply = await model.complete(CALL, heard)
    assert "".join(heard.chunks) == "Zürich 🌍 and back" and len(heard.chunks) > 1
    costs = {"openrouter": OpenRouter.charge, "openai/responses": model.cost(30, 7)}
    usage = Usage(30, 7, 0, costs.get(provider))
    assert (reply.text, reply.truncated, reply.usage) == ("Zürich 🌍 and back", False, usage)
    assert len(server.requests) == 1
    assert (ACCESS_TOKEN if provider == "vertex_ai" else model.api_key) in str(server.requests[0].headers)


async def test_several_tool_calls_arrive_whole(model, server, heard):
    server.script(Say("Going.", tools=[("flyTo", {"place": "Lyon"}), ("flyTo", {})]))
    reply = await model.complete(replace(CALL, tools=TOOLS), heard)
    calls = [(call.name, json.loads(call.arguments)) for call in reply.tool_calls]
    assert calls == [("flyTo", {"place": "Lyon"}), ("flyTo", {})]
    assert len({call.id for call in reply.tool_calls}) == 2
    assert (reply.text, reply.truncated) == ("Going.", False)


async def test_a_tool_result_goes_back_and_the_callers_messages_are_untouched(model, server, heard):
    function = {"name": "flyTo", "arguments": '{"place": "Lyon"}'}
    history = [
        *CALL.messages,
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "c1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "c1", "content": "Arrived in Lyon."},
    ]
    before = json.dumps([history, TOOLS])
    server.script("Done.")
    await model.complete(Call(history, 100, tools=TOOLS), heard)
    assert "Arrived in Lyon." in json.dumps(server.requests[0].body)
    assert json.dumps([history, TOOLS]) == before


@pytest.mark.parametrize("finish", ["length", "content_filter"])
@pytest.mark.parametrize("call", [CALL, CZML_CALL], ids=["text", "structured"])
async def test_a_reply_that_was_ended_for_it_is_truncated(model, server, heard, call, finish):
    server.script(Say("{}", finish=finish))
    assert (await model.complete(call, heard)).truncated


async def test_structured_output_leaves_packets_free_form(model, server, heard, provider):
    if provider == "anthropic":
        model = replace(model, name="anthropic/claude-haiku-4-5")
    server.script(DOCUMENT)
    reply = await model.complete(CZML_CALL, heard)
    assert (reply.text, reply.tool_calls, reply.truncated) == (DOCUMENT, (), False)
    sent = json.dumps(server.requests[0].body)
    assert "json" in sent or provider == "bedrock"
    assert '"additionalProperties": false' not in sent
    assert '"strict": true' not in sent


@pytest.mark.parametrize("provider", ["anthropic"])
async def test_an_unlisted_anthropic_snapshot_is_not_given_a_closed_schema(model, server, heard):
    server.script(DOCUMENT)
    await replace(model, name="anthropic/claude-sonnet-5-5-20991231").complete(CZML_CALL, heard)
    assert "additionalProperties" not in json.dumps(server.requests[0].body)


@pytest.mark.parametrize("provider", DEFAULT_MODELS)
async def test_each_default_model_is_current_priced_and_leaves_packets_free_form(server, provider):
    name = f"{provider}/{DEFAULT_MODELS[provider]}"
    server.script(Say(DOCUMENT, usage=(1000, 100), cached_tokens=400))
    reply = await LiteLLMModel(name, base_url=server.url(provider)).complete(CZML_CALL, Listener())
    facts = pricing.listed(name)
    assert facts["supports_function_calling"]
    assert "deprecation_date" not in facts
    assert reply.usage.cached_tokens == 400
    assert reply.usage.cost == pytest.approx(
        600 * facts["input_cost_per_token"]
        + 400 * facts["cache_read_input_token_cost"]
        + 100 * facts["output_cost_per_token"]
    )
    assert '"additionalProperties": false' not in json.dumps(server.requests[0].body)


@pytest.mark.parametrize("refusal", [Fail(400), Fail(422), Fail(500, "response_format must be text")])
async def test_a_server_without_structured_output_is_asked_for_it_only_once(server, heard, refusal):
    server.default = lambda request: refusal if "response_format" in request.body else DOCUMENT
    model = LiteLLMModel(server.name(), base_url=server.url(), max_retries=0)
    assert [(await model.complete(CZML_CALL, heard)).text for _ in range(2)] == [DOCUMENT] * 2
    assert ["response_format" in request.body for request in server.requests] == [True, False, False]


@pytest.mark.parametrize("provider", ["anthropic"])
async def test_anthropic_is_told_to_cache_the_first_message(model, server, heard):
    server.script("ok")
    await model.complete(CALL, heard)
    assert server.requests[0].body["system"][0]["cache_control"] == {"type": "ephemeral"}


@pytest.mark.parametrize("provider", ["ollama"])
async def test_ollamas_context_holds_the_prompt_and_the_reply(model, server, heard):
    server.default = "ok"
    await model.complete(CALL, heard)
    await model.complete(Call([{"role": "user", "content": "word " * 8000}], 8192), heard)
    assert [request.body["options"]["num_ctx"] for request in server.requests] == [16384, 32768]


async def test_missing_usage_is_estimated_and_own_prices_apply(server):
    server.script(Say("x" * 400, usage=False), Say("ok", usage=(2_000_000, 1_000_000)))
    model = LiteLLMModel(server.name(), base_url=server.url(), prices=pricing.Prices(1.5, 4))
    estimated = (await model.complete(CALL, Listener())).usage
    assert (estimated.output_tokens, estimated.input_tokens > 0) == (100, True)
    assert (await model.complete(CALL, Listener())).usage.cost == 7


# Vertex AI with no key would look for the machine's own identity.
@pytest.mark.parametrize("provider", [provider for provider in FORMATS if provider != "vertex_ai"])
async def test_the_environments_key_is_not_sent_to_a_keyless_server(model, server, heard, monkeypatch):
    for variable in ("OPENAI", "ANTHROPIC", "GEMINI", "GOOGLE", "OLLAMA", "AZURE", "OPENROUTER"):
        monkeypatch.setenv(f"{variable}_API_KEY", "sk-from-the-environment")
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "sk-from-the-environment")
    server.script("ok")
    await replace(model, api_key="").complete(CALL, heard)
    assert "sk-from" not in str(server.requests[0])


@pytest.mark.parametrize("name", ["llama-3", "SomeLab/Model-7B"])
async def test_a_compatible_servers_own_name_reaches_it_whole(server, name):
    server.script("ok")
    await LiteLLMModel(name, base_url=f"{server.url()}/chat/completions").complete(CALL, Listener())
    assert (server.requests[0].path, server.requests[0].body["model"]) == ("/v1/chat/completions", name)


async def test_a_name_with_no_provider_and_no_url_is_explained():
    with pytest.raises(ModelError, match="does not start with a known provider"):
        await LiteLLMModel("opnai/x").complete(CALL, Listener())


async def test_a_hundred_streams_are_open_at_once(server):
    release = threading.Event()
    server.default = lambda request: Say(request.last, hold=release)
    model = LiteLLMModel(server.name(), base_url=server.url())
    calls = [Call([{"role": "user", "content": f"number {n}"}], 10) for n in range(100)]
    replies = asyncio.gather(*(model.complete(call, Listener()) for call in calls))
    await asyncio.to_thread(server.wait_for_requests, 100)
    release.set()
    assert [reply.text for reply in await replies] == [f"number {n}" for n in range(100)]


async def test_a_long_run_of_equal_pieces_arrives_whole(model, server):
    server.script(Say("0.0, " * 150, chunk_size=5, usage=(5, 150)))
    reply = await model.complete(CALL, Listener())
    assert (reply.text, reply.usage.output_tokens) == ("0.0, " * 150, 150)


async def test_a_reply_that_quotes_a_providers_own_fields_is_only_text(model, server, heard):
    quoted = '{"finish_reason": "stop", "stopReason": "end", "done": true, "refusal": "no"}'
    server.script(Say(quoted, chunk_size=100, cut="close"), Say(quoted, chunk_size=100))
    assert (await model.complete(CALL, heard)).text == quoted
    assert [code for code, _ in heard.retries] == ["cut"]


def test_a_fresh_process_reaches_only_the_model_and_prints_nothing(server, tmp_path):
    (tmp_path / ".env").write_text("READ_BY_LITELLM=1")
    names = {
        provider: (server.name(provider), server.url(provider))
        for provider in ("anthropic", "gemini", "ollama")
    }
    names["openai"] = ("openai/llama-3-8b", server.url())
    server.default = Say("ok", usage=False)
    program = f"""
import asyncio, os, sys
sys.path.insert(0, {str(ROOT)!r})
def only_the_model(event, args):
    address = args[1] if event == "socket.connect" else args if event == "socket.getaddrinfo" else None
    if address and tuple(address[:2]) != ("127.0.0.1", {server.server_port}):
        print("reached for", address)
        raise OSError
sys.addaudithook(only_the_model)
from codegen.llm import *
assert "litellm" not in sys.modules
for name, url in {list(names.values())!r}:
    asyncio.run(LiteLLMModel(name, base_url=url).complete(Call({CALL.messages!r}, 10), Listener()))
assert "READ_BY_LITELLM" not in os.environ
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr, len(server.requests)) == (0, "", "", 4)
