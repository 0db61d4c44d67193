import threading
from collections import Counter

import httpx
import pytest

from tests.support.samples import BANNED, POINT
from tests.support.scripted_model import FOREVER, Say
from tests.support.server import Server, frame, wait_for

pytestmark = pytest.mark.faults

# Verification cannot be held as a model can, so this gives it seconds of work.
SLOW_TO_VERIFY = Say("Cesium.Cartesian3.fromDegrees(2, 1).x;\n" * 4500, chunk_size=10**6)
ROOM = {"CODEGEN_MAX_CODE_LENGTH": "1000000", "CODEGEN_MAX_CODE_LINES": "10000"}


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("restarts"), model.env() | ROOM) as server:
        yield server


def start(client, model, *replies):
    """A generation that has been sent all of `replies`, or is waiting on the last."""
    expected = len(model.requests) + len(replies)
    model.script(*replies)
    id = client.call("generations", intent="a point", kind="script")["id"]
    client.call(f"generations/{id}/approve")
    model.wait_for_requests(expected)
    return id


def test_kill_9_at_every_stage_loses_nothing_and_runs_nothing_twice(server, model):
    client, hanging = server.client(), Say(POINT, hold=threading.Event())
    proposed = client.call("generations", intent="a point", kind="script")["id"]
    unreported = client.settled(start(client, model, POINT))["id"]
    repairing = client.settled(start(client, model, POINT))["id"]
    model.script(hanging, hanging)
    client.call(f"generations/{repairing}/outcome", build=1, ok=False, error="boom", cause="script")
    chat = client.call("conversations")["id"]
    client.call(f"conversations/{chat}/messages", text="acknowledged")
    model.wait_for_requests(4)
    waiting, writing = start(client, model, Say(delay=FOREVER)), start(client, model, hanging)
    correcting = start(client, model, BANNED, hanging)
    matching = client.call("generations", intent="a point", kind="script")["id"]
    verifying = start(client, model, SLOW_TO_VERIFY)
    wait_for(lambda: client.read(f"generations/{verifying}")["stage"] == "verifying")
    model.default = hanging
    client.call(f"generations/{matching}/approve")

    server.kill()
    assert list(dict(server.events(generation_id=verifying)))[-1] == "attempt.replied"
    server.start()

    interrupted = [matching, waiting, writing, correcting, repairing, verifying]
    for id in interrupted:
        generation = client.settled(id)
        assert (generation["status"], "Retry" in generation["error"]) == ("error", True)
    assert [(m["state"], m["text"][:18]) for m in client.quiet(chat)["messages"]] == [
        ("done", "acknowledged"),
        ("failed", "The server stopped"),
    ]
    assert [client.read(f"generations/{id}")["status"] for id in (proposed, unreported)] == [
        "proposed",
        "verified",
    ]
    for id in interrupted:
        starts = Counter(
            data["number"] for type, data in server.events(generation_id=id) if type == "attempt.started"
        )
        assert max(starts.values(), default=0) <= 1

    # Every call that was cut off is on the record, with no cost known.
    failures = [
        data["code"]
        for id in interrupted[1:]
        for type, data in server.events(generation_id=id)
        if type == "attempt.call_failed"
    ]
    assert (failures, dict(server.events(conversation_id=chat))["chat.call_failed"]["code"]) == (
        ["interrupted"] * 4,
        "interrupted",
    )
    assert client.read(f"audit/generations/{waiting}")["cost"] is None

    model.reset(default=POINT)
    client.call(f"generations/{proposed}/approve")
    assert client.settled(proposed)["status"] == "verified"
    assert client.settled(client.call(f"generations/{writing}/retry")["id"])["status"] == "verified"
    assert (len(model.requests), server.command("audit", "verify").returncode) == (2, 0)


def test_a_graceful_stop_lets_generations_finish_and_a_second_signal_ends_the_rest(server, model):
    model.reset()
    client, release = server.client(), threading.Event()
    finishing = start(client, model, Say(POINT, hold=release))
    stuck = start(client, model, Say(POINT, hold=threading.Event()))
    conversation = client.read(f"generations/{finishing}")["conversation"]

    with client.socket(f"conversations/{conversation}") as socket:
        frame(socket, type="changed")
        server.process.terminate()
        wait_for(lambda: not server.is_up())
        release.set()
        frame(socket, type="changed")
        wait_for(lambda: "generation.finished" in dict(server.events(generation_id=finishing)))
    server.process.terminate()
    assert server.process.wait(60) == 0

    assert dict(server.events(generation_id=stuck))["generation.finished"]["outcome"] == "error"
    server.start()
    assert [client.read(f"generations/{id}")["status"] for id in (finishing, stuck)] == ["verified", "error"]
    assert (server.command("audit", "verify").returncode, "Traceback" in server.log) == (0, False)


def test_a_backup_of_a_running_server_is_a_data_folder_that_verifies(server, model, tmp_path):
    id = server.client().settled(start(server.client(), model, POINT))["id"]
    assert server.command("backup", tmp_path / "backup").returncode == 0
    with Server(tmp_path / "backup") as restored:
        assert restored.client().get(f"/api/generations/{id}/artifact/").text == POINT
        assert restored.command("audit", "verify").returncode == 0


def test_an_oversized_request_is_refused_without_being_kept(server):
    body = (b"a" * 2**20 for _ in range(70))
    response = httpx.post(f"{server.url}/login/", content=body, timeout=90)
    assert (response.status_code, "64" in response.json()["detail"], server.is_up()) == (413, True, True)
