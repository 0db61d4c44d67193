"""Chat and generation on a model that thinks, whose server checks each signed block against its prompt."""

import json
import threading

import pytest

from tests.support.samples import POINT
from tests.support.scripted_model import Say
from tests.support.server import Server, wait_for


@pytest.fixture(scope="module")
def server(provider, tmp_path_factory):
    env = {"AI_MODEL": "anthropic/claude-sonnet-5-5", "AI_BASE_URL": provider.url("anthropic")}
    with Server(tmp_path_factory.mktemp("reasoning"), env) as server:
        yield server


@pytest.fixture
def member(server, model):
    yield server.client()
    assert [request.objection for request in model.requests if request.objection] == []


@pytest.fixture
def say(member, conversation):
    def say(text):
        member.call(f"conversations/{conversation}/messages", text=text)
        return member.quiet(conversation)

    return say


def thinks(thought, *tools, text=""):
    return Say(text, tools=list(tools), thinking=thought)


def thoughts(request):
    blocks = [block for message in request.messages for block in message["content"]]
    return [block["thinking"] for block in blocks if block["type"] == "thinking"]


def test_thinking_goes_back_through_a_tool_loop_though_the_scene_changes(member, model, conversation, say):
    layer = member.call(f"conversations/{conversation}/sources", kind="script", source=POINT)["layer"]
    model.script(
        thinks(
            "First.", ("setLayer", {"layer": layer, "action": "hide"}), ("listEntities", {}), text="a" * 2000
        ),
        thinks("Second.", ("flyTo", '{"place": "Ly')),
        "It is hidden.",
        "Hello.",
    )
    assert say("hide it")["messages"][-1]["text"] == "It is hidden."
    say("hello")
    assert list(map(thoughts, model.requests)) == [[], ["First."], ["First.", "Second."], []]
    assert '\\"hidden\\":true' in json.dumps(model.requests[-1].body)


def test_the_model_hears_of_each_rejection(member, model, conversation, say):
    model.script(
        *(thinks(word, ("generateCzml", {"intent": word})) for word in ("Older.", "Newer.")), "Oh.", "Oh."
    )
    say("one")
    older, newer = say("two")["generations"]
    for generation, reason in ((older, "too old"), (newer, "too new")):
        member.call(f"generations/{generation['id']}/reject", reason=reason)
        member.quiet(conversation)
        assert (thoughts(model.requests[-1]), reason in json.dumps(model.requests[-1].body)) == (
            ["Newer."],
            True,
        )


def test_the_stage_is_thinking_until_the_first_text(member, model, conversation):
    ponder, hold = threading.Event(), threading.Event()
    model.default = Say(POINT, thinking="Hm.", ponder=ponder, hold=hold)
    id = member.call("generations", intent="a point", kind="script", conversation=conversation)["id"]
    member.call(f"generations/{id}/approve")
    member.call(f"conversations/{conversation}/messages", text="hello")

    def stages():
        snapshot = member.read(f"conversations/{conversation}")
        return snapshot["generations"][0]["stage"], snapshot["messages"][-1]["stage"]

    wait_for(lambda: stages() == ("thinking", "thinking"))
    ponder.set()
    wait_for(lambda: stages() == ("writing", ""))
    hold.set()
    assert (member.settled(id)["status"], member.quiet(conversation)["messages"][-1]["state"]) == (
        "verified",
        "done",
    )


@pytest.mark.parametrize(
    ("finish", "words"), [("length", "was cut off"), ("content_filter", "content filter")]
)
def test_a_reply_that_is_cut_off_says_so(model, say, finish, words):
    model.script(Say("A long ans", finish=finish))
    *_, reply, notice = say("explain")["messages"]
    assert (reply["text"], notice["role"], words in notice["text"]) == ("A long ans", "notice", True)


def test_failed_replies_are_on_the_record_with_their_tokens(member, model, say):
    model.script(POINT)
    member.generate("so that there is some spend")
    [before] = member.read("audit/statistics")["spend_by_user"]
    model.default = Say("", finish="content_filter", usage=(17_990, 10))
    say("hello")
    record = member.read(f"audit/generations/{member.generate('a point')['id']}")
    assert (record["tokens"], record["cost"]) == (18_000, pytest.approx(0.03608))
    [after] = member.read("audit/statistics")["spend_by_user"]
    assert (after["tokens"] - before["tokens"], after["unpriced_calls"]) == (36_000, before["unpriced_calls"])
