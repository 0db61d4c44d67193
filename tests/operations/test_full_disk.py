import resource
import subprocess
import sys
import threading

import httpx
import pytest

from storage.disk import FULL
from tests.support.forms import fields_of
from tests.support.samples import POINT
from tests.support.scripted_model import Say
from tests.support.server import Server, frame, wait_for

pytestmark = [pytest.mark.faults, pytest.mark.skipif(sys.platform != "linux", reason="needs prlimit")]


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("full"), model.env()) as server:
        yield server


def test_a_full_disk_is_named_everywhere_and_what_was_spent_is_recorded_later(server, model):
    client, release = server.client(), threading.Event()
    model.reset(default=Say(POINT, thinking="Hm.", ponder=release, usage=(700, 70)))
    generation = client.call("generations", intent="a point", kind="script")
    id, conversation = generation["id"], generation["conversation"]
    client.call(f"generations/{id}/approve")
    client.call(f"conversations/{conversation}/messages", text="Hello")
    model.wait_for_requests(2)

    with client.socket(f"conversations/{conversation}") as socket, server.full_disk():
        frame(socket, type="changed")
        release.set()
        frame(socket, reread=True)
        assert (client.settled(id)["status"], client.settled(id)["error"]) == ("error", FULL)
        assert client.quiet(conversation)["messages"][-1]["text"] == FULL
        health = httpx.get(f"{server.url}/healthz")
        assert (health.status_code, health.json()["failing"]) == (503, ["disk"])
        refused = client.post(
            f"/api/conversations/{conversation}/sources/", json={"kind": "script", "source": POINT}
        )
        assert (refused.status_code, refused.json()["detail"]) == (503, FULL)
        action, values = fields_of(client.get("/account/").text, "name")
        page = client.post(action, data=values | {"name": "nightly"})
        assert (page.status_code, "disk is full" in page.text) == (503, True)

    wait_for(lambda: "generation.finished" in dict(server.events(generation_id=id)))
    events = dict(server.events(generation_id=id))
    assert (events["attempt.replied"]["reply"], events["generation.finished"]["error"]) == (POINT, FULL)
    wait_for(lambda: "chat.replied" in dict(server.events()))
    wait_for(lambda: client.read("account")["tokens"] == 2 * 770)
    assert server.is_up()
    assert client.settled(client.call(f"generations/{id}/retry")["id"])["status"] == "verified"
    assert server.command("audit", "verify").returncode == 0


def test_an_erasure_on_a_full_disk_says_so_and_can_be_run_again(server, model):
    model.reset(default=POINT)
    server.client().generate("a confidential site")
    done = subprocess.run(
        [*server.program, "audit", "erase", "--user", "admin", "--yes"],
        env=server.env,
        text=True,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (done.returncode, done.stderr.strip()[:16]) == (1, "The disk is full")
    assert server.command("audit", "erase", "--user", "admin", "--yes").returncode == 0
    assert (server.holds("confidential"), server.command("audit", "verify").returncode) == ([], 0)
