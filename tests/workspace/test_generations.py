import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.samples import BANNED, DOCUMENT, PACKETS, POINT
from tests.support.scripted_model import FOREVER, Fail, Say
from tests.support.server import act, frame, wait_for


def propose(client, **body):
    return client.call("generations", **{"intent": "a red point", "kind": "script", **body})["id"]


def test_nothing_is_spent_until_the_intent_is_approved_and_all_of_it_is_recorded(member, model, server):
    model.script(BANNED, POINT)
    id = propose(member)
    assert (member.read(f"generations/{id}")["status"], model.requests) == ("proposed", [])

    member.call(f"generations/{id}/approve", intent="a red point in Paris")
    assert (member.settled(id)["status"], member.get(f"/api/generations/{id}/artifact/").text) == (
        "verified",
        POINT,
    )

    events = server.events(generation_id=id)
    attempt = ["attempt.started", "attempt.replied", "attempt.judged"]
    opening = ["generation.proposed", "generation.approved", "generation.matched"]
    assert [type for type, _ in events] == [*opening, *attempt, *attempt, "generation.finished"]
    assert [data["intent"] for _, data in events[:2]] == ["a red point", "a red point in Paris"]
    assert [data["messages"] for type, data in events if type == "attempt.started"] == [
        request.messages for request in model.requests
    ]


def test_a_document_downloads_as_plain_czml(member, model):
    model.script(DOCUMENT)
    generation = member.generate("a point", "czml")
    download = member.get(f"/api/generations/{generation['id']}/artifact/?download=1")
    assert (generation["description"], generation["entity_count"]) == ("A point in Paris.", 1)
    assert (download.json(), download.headers["Content-Disposition"]) == (
        PACKETS,
        'attachment; filename="a-point.czml"',
    )


def test_many_approvals_at_once_start_one_generation(member, model):
    model.default = POINT
    id = propose(member)
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda _: member.post(f"/api/generations/{id}/approve/").status_code, range(6))
    assert sorted(statuses) == [200] + [409] * 5
    assert (member.settled(id)["status"], len(model.requests)) == ("verified", 1)


def test_exhausted_attempts_leave_nothing_to_run(member, model):
    model.default = BANNED
    generation = member.generate("a red point")
    assert (generation["status"], generation["attempt"], generation["violations"][0]["line"]) == (
        "failed",
        3,
        1,
    )
    assert member.get(f"/api/generations/{generation['id']}/artifact/").status_code == 404
    assert member.read(f"conversations/{generation['conversation']}")["scene"] == []


def test_a_provider_error_can_be_retried_once(member, model):
    model.script(Fail(401), POINT)
    failed = member.generate("a red point")
    assert failed["status"] == "error"
    assert "key" in failed["error"]
    retries = {member.call(f"generations/{failed['id']}/retry")["id"] for _ in range(2)}
    assert [member.settled(id)["status"] for id in retries] == ["verified"]


def test_a_transient_error_uses_no_attempt(member, model, server):
    model.script(Fail(429, retry_after=0.1), POINT)
    generation = member.generate("a red point")
    assert (generation["status"], generation["attempt"], generation["error"]) == ("verified", 1, "")
    assert "attempt.call_failed" in dict(server.events(generation_id=generation["id"]))


def test_the_output_streams_and_stop_ends_the_call(member, model, conversation, server):
    model.script(Say(POINT, hold=threading.Event()))
    with member.socket(f"conversations/{conversation}") as socket:
        id = act(socket, "message", text="a red point", kind="script")["result"]["generation"]
        act(socket, "approve", generation=id)
        assert POINT.startswith(frame(socket, type="delta", id=id, offset=0)["text"])
        assert act(socket, "stop", generation=id)["result"]["status"] == "stopped"
    assert model.requests[0].abandoned.wait(30)
    stopped = wait_for(lambda: dict(server.events(generation_id=id)).get("attempt.call_failed"))
    assert stopped["code"] == "stopped"
    assert stopped["partial"]
    assert member.read(f"generations/{id}")["status"] == "stopped"


def test_a_generation_outlives_its_socket_and_a_client_reads_only_what_it_missed(member, model, conversation):
    model.script(Say(POINT, hold=(release := threading.Event())))
    with member.socket(f"conversations/{conversation}") as socket:
        id = act(socket, "message", text="a red point", kind="script")["result"]["generation"]
        act(socket, "approve", generation=id)
    seen = member.read(f"conversations/{conversation}")["revision"]
    release.set()
    member.settled(id)
    missed = member.read(f"conversations/{conversation}", since=seen)
    assert (missed["messages"], [g["status"] for g in missed["generations"]]) == ([], ["verified"])
    assert missed["scene"] == [{"layer": id, "version": id, "visible": True}]


def test_a_skill_edit_applies_to_the_next_generation(member, model, server, tmp_path):
    model.default = POINT
    (tmp_path / "SKILL.md").write_text(
        "---\nname: zeppelins\ndescription: Zeppelin airships\n---\nPaint them silver."
    )
    member.generate("zeppelin airships")
    assert server.command("skills", "import", tmp_path / "SKILL.md").returncode == 0
    member.generate("zeppelin airships")
    assert ["Paint them silver." in request.text for request in model.requests] == [False, True]


def test_a_reviewer_must_approve_under_that_policy(people, member, model, set_policy, server):
    model.script(POINT)
    set_policy(reviewer_approval=True)
    reviewer = people["reviewer"]
    with reviewer.socket("approvals") as socket:
        frame(socket, type="changed")
        id, own = propose(member), propose(reviewer)
        frame(socket, type="changed")
    waiting = {row["id"]: row["requester"] for row in reviewer.read("approvals", limit=1000)["results"]}
    assert (waiting[id], own in waiting) == ("member", False)
    assert member.post(f"/api/generations/{id}/approve/").status_code == 403
    assert reviewer.post(f"/api/generations/{own}/approve/").status_code == 403
    reviewer.call(f"generations/{id}/approve")
    assert member.settled(id)["status"] == "verified"


def test_an_unanswered_approval_expires(member, server):
    id = propose(member)
    server.shell(
        "from workspace.models import Request as R; from django.utils.timezone import now\n"
        f"R.objects.filter(generations={id!r}).update(expires=now())"
    )
    wait_for(lambda: member.read(f"generations/{id}")["status"] == "expired")
    assert member.post(f"/api/generations/{id}/approve/").status_code == 409


def test_the_concurrency_limit_holds_when_approvals_race(member, model, set_policy):
    model.default = Say(POINT, hold=threading.Event())
    set_policy(concurrent_generations=2)
    ids = [propose(member) for _ in range(5)]
    with ThreadPoolExecutor(5) as pool:
        statuses = sorted(
            pool.map(lambda id: member.post(f"/api/generations/{id}/approve/").status_code, ids)
        )
    for id in ids:
        member.call(f"generations/{id}/stop")
    assert statuses == [200, 200, 429, 429, 429]


def test_characters_that_no_database_holds_do_not_lose_a_result(member, model):
    model.script(
        json.dumps({"description": "a\0b\ud800", "czml": [*PACKETS[:1], {"id": "x", "a\0": 1}]}), DOCUMENT
    )
    assert member.generate("a point", "czml")["status"] == "verified"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"intent": " ", "kind": "script"}, "intent"),
        ({"intent": "a", "kind": "svg"}, "kind"),
        ({"intent": "a" * 20_001, "kind": "czml"}, "20000"),
        ([], "dictionary"),
    ],
)
def test_bad_input_names_its_cause(member, body, cause):
    response = member.post("/api/generations/", json=body)
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_removing_a_user_ends_their_running_generation_on_the_record(people, model, server):
    server.add_user("leaver")
    leaver = server.client("leaver")
    model.script(Say(POINT, delay=FOREVER))
    id = propose(leaver)
    leaver.call(f"generations/{id}/approve")
    wait_for(lambda: model.requests)
    server.shell(
        "from django.contrib.auth.models import User; from team.people import accounts\n"
        "accounts.remove(User.objects.get(username='leaver'), actor=User.objects.get(username='admin'))"
    )
    assert people["reviewer"].read(f"audit/generations/{id}")["outcome"] == "stopped"
