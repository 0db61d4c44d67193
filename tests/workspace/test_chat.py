import json
import threading

import pytest

from team.policy import TOOLS
from tests.support.samples import BLUE_POINT, DOCUMENT, POINT
from tests.support.scripted_model import Fail, Say
from tests.support.server import act, frame, wait_for

TLE = (
    "1 25544U 98067A   19343.69339541  .00001764  00000-0  38792-4 0  9991\n"
    "2 25544  51.6439 211.2001 0007417  17.6667  85.6398 15.50103472202482"
)


def calls(name, /, **arguments):
    return Say(tools=[(name, arguments)])


@pytest.fixture
def say(member, conversation):
    def say(text, **body):
        member.call(f"conversations/{conversation}/messages", text=text, **body)
        return member.quiet(conversation)

    return say


@pytest.fixture
def layer(member, model, say):
    model.script(calls("executeCesiumCode", intent="a red point"), POINT)
    id = say("put a dot on the tower")["generations"][0]["id"]
    member.call(f"generations/{id}/approve")
    member.settled(id)
    return id


def test_an_answer_streams_and_its_markdown_is_safe(member, model, conversation):
    model.script(
        Say("**Hi** <img src=x onerror=a()> ![](http://127.0.0.1/a) [x](javascript:a())", seconds=0.2)
    )
    with member.socket(f"conversations/{conversation}") as socket:
        act(socket, "message", text="hello")
        assert frame(socket, type="delta")["text"].startswith("**Hi**")
    html = member.quiet(conversation)["messages"][1]["html"]
    assert "<strong>Hi</strong>" in html
    assert not any(markup in html for markup in ("<img", 'href="javascript'))
    assert model.requests[0].tools == list(TOOLS)


def test_a_scene_costs_two_calls_and_its_outcome_reaches_the_chat_without_the_code(member, model, say, layer):
    assert len(model.requests) == 2
    member.call(f"generations/{layer}/outcome", build=1, ok=True, entity_count=7)
    model.script("Seven.")
    say(
        "how many?",
        context={"selected": {"layer": layer, "id": "a", "name": "Tower"}, "camera": {"height": 1234.5}},
    )
    prompt = model.requests[2]
    assert [message["role"] for message in prompt.messages] == ["system", "user", "assistant", "tool", "user"]
    for expected in ("with 7 entities", "Tower", "1234.5", layer[:6]):
        assert expected in prompt.text
    assert "pixelSize" not in json.dumps(prompt.body)


def test_a_follow_up_revises_the_layer(member, model, say, layer, conversation):
    model.script(calls("executeCesiumCode", intent="make it blue", revises=layer[:6]), BLUE_POINT)
    revision = say("make it blue")["generations"][1]["id"]
    member.call(f"generations/{revision}/approve")
    member.settled(revision)
    assert POINT in model.requests[-1].text
    assert member.quiet(conversation)["scene"] == [{"layer": layer, "version": revision, "visible": True}]


def test_a_rejection_goes_back_to_the_chat_model(member, model, say, conversation):
    model.script(calls("generateCzml", intent="an orbit"), "What would you like instead?")
    id = say("orbit")["generations"][0]["id"]
    member.call(f"generations/{id}/reject", reason="Too high")
    assert member.quiet(conversation)["messages"][-1]["text"] == "What would you like instead?"
    assert model.requests[1].messages[-1]["role"] == "tool"
    assert "Too high" in model.requests[1].last


def test_a_pasted_tle_is_not_taken_from_the_model(member, model, say):
    orbit = {
        "id": "iss",
        "position": {"$orbit": {"tle": TLE.replace("51.6439", "15.6439").split("\n")}},
        "point": {},
    }
    document = json.dumps([{"id": "document", "version": "1.0"}, orbit])
    model.script(calls("generateCzml", intent="the pasted satellite"), document, DOCUMENT)
    id = say(f"show this\n{TLE}")["generations"][0]["id"]
    member.call(f"generations/{id}/approve")
    assert member.settled(id)["attempt"] == 1
    samples = member.read(f"generations/{id}/artifact")[1]["position"]["cartesian"]
    assert max(samples[3::4]) > 5_000_000


@pytest.mark.parametrize(
    ("call", "args"),
    [
        (calls("flyTo", longitude=2, latitude=48), {"longitude": 2, "latitude": 48}),
        (calls("flyTo", place="Lyon"), {"longitude": pytest.approx(4.85, abs=0.1)}),
        (calls("flyTo", place="Zzyzx Folly", longitude=2, latitude=48), {"longitude": 2}),
        (calls("setClock", playing=True, multiplier=60), {"playing": True, "multiplier": 60}),
        (calls("setLighting", enabled=True), {"enabled": True}),
        (calls("setBaseMap", name="natural earth"), {"name": "Natural Earth"}),
    ],
)
def test_a_small_action_takes_one_call_and_is_recorded(model, say, server, conversation, call, args):
    model.script(call)
    action = say("do it")["messages"][-1]["action"]
    assert (action["name"], {key: action["args"][key] for key in args}) == (call.tools[0][0], args)
    assert (len(model.requests), "tool.ran" in dict(server.events(conversation_id=conversation))) == (1, True)


def test_layers_can_be_hidden_and_listed(model, say, layer):
    model.script(calls("setLayer", layer=layer[:6], action="hide"), calls("listEntities"), "One tower.")
    assert say("hide it")["scene"][0]["visible"] is False
    say("what is there?", context={"entities": {layer: {"count": 1, "names": ["Eiffel Tower"]}}})
    assert "Eiffel Tower" in model.requests[-1].last


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (Say(tools=[("flyTo", '{"place": ')]), "JSON"),
        (calls("flyTo", longitude=2, latitude=139), "latitude"),
        (calls("flyTo", place="Zzyzx Folly"), "Zzyzx Folly"),
        (calls("executeCesiumCode"), "intent"),
        (calls("setLayer", layer="nope", action="hide"), "nope"),
        (calls("launch"), "no such tool"),
    ],
)
def test_a_bad_call_goes_back_to_the_model(model, say, call, cause):
    model.script(call, "Sorry.")
    snapshot = say("do it")
    assert (snapshot["messages"][-1]["text"], snapshot["generations"]) == ("Sorry.", [])
    assert cause in model.requests[1].last


def test_a_model_cannot_call_tools_for_ever(model, say):
    model.default = calls("listEntities")
    assert (say("look")["messages"][-1]["state"], len(model.requests)) == ("failed", 5)


def test_a_disabled_tool_is_not_offered_and_a_stale_call_is_refused(member, model, say, set_policy):
    model.script(calls("executeCesiumCode", intent="a"), calls("executeCesiumCode", intent="b"), "I cannot.")
    id = say("one")["generations"][0]["id"]
    set_policy(enabled_tools=["flyTo"])
    assert len(say("two")["generations"]) == 1
    assert (model.requests[1].tools, "disabled" in model.requests[2].last) == (["flyTo"], True)
    assert member.post(f"/api/generations/{id}/approve/").status_code == 409


def test_a_failed_reply_can_be_retried(member, model, say, conversation):
    model.script(Fail(401), "Hello.")
    assert say("hello")["messages"][-1]["state"] == "failed"
    member.call(f"conversations/{conversation}/retry")
    assert member.quiet(conversation)["messages"][-1]["text"] == "Hello."


def test_stop_ends_a_reply_and_a_resent_message_is_stored_once(member, model, conversation):
    model.script(Say("Well", hold=threading.Event()))
    for _ in range(2):
        member.call(f"conversations/{conversation}/messages", text="hello", client_id="a")
    model.wait_for_requests(1)
    assert member.post(f"/api/conversations/{conversation}/messages/", json={"text": "b"}).status_code == 409
    member.call(f"conversations/{conversation}/stop")
    assert [message["state"] for message in member.quiet(conversation)["messages"]] == ["done", "stopped"]
    assert model.requests[0].abandoned.wait(30)


def test_the_prompt_stops_growing(model, say):
    model.default = "An answer of some length."
    for _ in range(30):
        say("A question of some length?")
    assert len(model.requests[29].text) == len(model.requests[19].text)


def test_a_stopped_reply_keeps_what_was_written(member, model, conversation):
    model.script(Say("Well", hold=threading.Event()))
    with member.socket(f"conversations/{conversation}") as socket:
        act(socket, "message", text="hello")
        frame(socket, type="delta")
        act(socket, "stop")
    wait_for(lambda: member.quiet(conversation)["messages"][-1]["text"] == "Well")


def test_a_reply_that_spends_its_tokens_on_nothing_can_be_retried(model, say):
    model.script(Say("", finish="length"))
    assert say("hello")["messages"][-1]["state"] == "failed"


def test_a_call_stays_next_to_its_result_when_something_is_added_during_a_reply(
    member, model, say, conversation
):
    model.script(
        Say("On it.", tools=[("setLighting", {"enabled": True})], hold=(release := threading.Event())), "Yes."
    )
    member.call(f"conversations/{conversation}/messages", text="shade it")
    model.wait_for_requests(1)
    member.call(f"conversations/{conversation}/messages", text="a point", kind="script")
    release.set()
    member.quiet(conversation)
    say("done?")
    turns = [(message["role"], "tool_calls" in message) for message in model.requests[1].messages]
    assert turns[-3:] == [("assistant", True), ("tool", False), ("user", False)]


def test_rejecting_an_older_request_ends_the_prompt_with_that_news(member, model, say, conversation):
    model.script(calls("generateCzml", intent="an orbit"), "It is 400 km up.", "Dropped.")
    id = say("orbit")["generations"][0]["id"]
    say("how high is the ISS?")
    member.call(f"generations/{id}/reject", reason="No need")
    member.quiet(conversation)
    assert (model.requests[2].messages[-1]["role"], "No need" in model.requests[2].last) == ("user", True)


def test_two_changes_to_one_layer_build_on_each_other(member, model, say, layer):
    model.script(Say(BLUE_POINT, hold=(release := threading.Event())), POINT)
    say("blue", revises=layer)
    first, second = (generation["id"] for generation in say("bigger", revises=layer)["generations"][1:])
    member.call(f"generations/{first}/approve")
    assert member.post(f"/api/generations/{second}/approve/").status_code == 409
    release.set()
    member.settled(first)
    member.call(f"generations/{second}/approve")
    assert (member.settled(second)["revises"], BLUE_POINT in model.requests[-1].text) == (first, True)


@pytest.mark.parametrize("search", ["österreich", "ÖSTERREICH", "O\u0308sterr", "ΟΔΌΣ", "(é)"])
def test_conversations_are_found_in_any_letter_case(member, search):
    id = member.call("conversations", title="Österreich, οδός (É)")["id"]
    assert id in [each["id"] for each in member.read("conversations", search=search)["results"]]
    assert member.read("conversations", search="östereich")["results"] == []


def test_a_refusal_names_what_was_typed_and_not_its_field(member, conversation):
    refusal = member.post(f"/api/conversations/{conversation}/messages/", json={"text": "a" * 20_001}).json()
    assert refusal["detail"] == "Ensure the message has no more than 20000 characters."
    assert list(refusal["errors"]) == ["text"]
