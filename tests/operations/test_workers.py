"""The server with real input, and with workers that are killed, stopped or over their limits."""

import json
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support import heavy
from tests.support.samples import POINT
from tests.support.server import Server, has_ended, wait_for
from tests.support.shared import SHARED

pytestmark = pytest.mark.faults

# Seconds of work, nearly all of it in computing passes.
SLOW = heavy.orbits(1000, access="Paris, FR")
CRASHED = "stopped unexpectedly"


@pytest.fixture(scope="module")
def server(model, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("workers"), model.env()) as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def client(server, model):
    model.reset(default=POINT)
    return server.client()


def busy_worker(server):
    """The worker for large jobs, once it is well into one."""

    def seconds():
        own = psutil.Process(server.process.pid).nice()
        return {each: sum(each.cpu_times()[:2]) for each in server.workers() if each.nice() > own}

    before = seconds()
    return wait_for(lambda: [each for each, now in seconds().items() if now > before.get(each, 0) + 0.5])[0]


def start(client, model, reply):
    model.script(reply)
    id = client.call("generations", intent="satellites", kind="czml")["id"]
    client.call(f"generations/{id}/approve")
    return id


def test_real_input_works_from_the_first_second_with_no_v8_in_the_server(model, tmp_path):
    files = {"big.czml": heavy.tracks(10.6), "line.geojson": heavy.line(30_000), "a.csv": heavy.table(23_000)}
    if (real := SHARED / "data/real/plotly_earthquakes-23k.csv").exists():
        files[real.name] = real.read_bytes()
    with Server(tmp_path, model.env()) as server, ThreadPoolExecutor() as threads:
        client = server.client()
        conversation = client.call("conversations")["id"]
        uploads = [threads.submit(client.upload, conversation, *file) for file in files.items()]
        year = client.settled(start(client, model, heavy.orbits(1, days=365)))
        layers = [year, *(upload.result().json()["generation"] for upload in uploads)]
        assert [layer["status"] for layer in layers] == ["verified"] * (len(files) + 1)
        assert (
            len(client.get(f"/api/generations/{layers[1]['id']}/artifact/").json())
            == layers[1]["entity_count"] + 1
        )

        libraries = [each.path for each in psutil.Process(server.process.pid).memory_maps()]
        assert [path for path in libraries if "mini_racer" in path] == []
        workers = server.workers()
        server.process.terminate()
        assert server.process.wait(60) == 0
    assert all(map(has_ended, workers))
    assert server.command("audit", "verify").returncode == 0


def test_a_worker_killed_under_a_generation_fails_only_that_one(server, client, model):
    killed = start(client, model, SLOW)
    worker = busy_worker(server)
    waiting = start(client, model, heavy.orbits(200))
    worker.kill()

    failed = client.settled(killed)
    assert (failed["status"], CRASHED in failed["error"]) == ("error", True)
    assert client.settled(waiting)["status"] == "verified"
    assert dict(server.events(generation_id=killed))["attempt.replied"]["reply"] == SLOW
    model.script(heavy.orbits(200))
    assert client.settled(client.call(f"generations/{killed}/retry")["id"])["status"] == "verified"


@pytest.mark.parametrize("job", ["paste", "verify", "upload", "geo"])
def test_a_worker_killed_under_a_request_fails_only_that_one(server, client, job):
    layer = client.generate("a point")
    path = f"/api/conversations/{layer['conversation']}"
    orbit = json.loads(SLOW)[1]["position"]["$orbit"] | {"walker": "300/10/1"}
    requests = {
        "paste": (f"{path}/sources/", {"json": {"kind": "czml", "source": SLOW}}),
        "verify": ("/api/verify/", {"json": {"kind": "czml", "source": SLOW}}),
        "upload": (f"{path}/uploads/", {"files": {"file": ("a.csv", heavy.table(99_000, 30)[: 24 * 10**6])}}),
        "geo": (f"/api/generations/{layer['id']}/geo/", {"json": {"function": "orbit", "args": [orbit]}}),
    }
    with ThreadPoolExecutor() as threads:
        answer = threads.submit(client.post, requests[job][0], **requests[job][1])
        busy_worker(server).kill()
    response, conversation = answer.result(), client.get(f"{path}/").json()

    assert (response.status_code, CRASHED in response.text) == (201 if job == "paste" else 503, True)
    if job == "paste":
        assert client.read(f"generations/{response.json()['id']}")["source"] == SLOW
    assert ([entry["version"] for entry in conversation["scene"]], conversation["uploads"]) == (
        [layer["id"]],
        [],
    )
    assert (
        client.upload(layer["conversation"], "b.csv", heavy.table(9000)).json()["generation"]["entity_count"]
        == 9000
    )


def test_stop_ends_the_workers_job(server, client, model):
    id = start(client, model, SLOW)
    worker = busy_worker(server)
    client.call(f"generations/{id}/stop")
    wait_for(lambda: has_ended(worker), 20)
    assert client.read(f"generations/{id}")["status"] == "stopped"


def test_killing_every_idle_worker_fails_nothing(server, client):
    assert client.generate("a point")["status"] == "verified"
    for worker in server.workers():
        worker.kill()
    assert client.generate("a point")["status"] == "verified"


@pytest.mark.parametrize(
    ("limit", "message"), [({"WORKER_SECONDS": "2"}, "2 seconds"), ({"WORKER_MEGABYTES": "150"}, "150 MB")]
)
def test_the_verify_command_goes_on_after_a_file_that_passes_a_limit(server, tmp_path, limit, message):
    (tmp_path / "slow.czml").write_text(SLOW)
    (tmp_path / "broken.czml").write_text("[")
    limited = Server(server.data_dir, limit)
    done = limited.command("verify", "--json", tmp_path / "slow.czml", tmp_path / "broken.czml")
    [slow], [broken] = (json.loads(line)["violations"] for line in done.stdout.splitlines())
    assert (done.returncode, message in slow["message"], broken["rule"]) == (1, True, "czml-json")


def test_what_is_too_large_is_refused_and_not_stored(server, client):
    path = f"/api/conversations/{client.call('conversations')['id']}"
    recorded = len(server.events())
    many_values = b'{"kind": "czml", "source": [' + b"{}," * 2_000_000 + b"{}]}"
    as_json = {"Content-Type": "application/json"}
    refusals = [
        client.post(f"{path}/sources/", json={"kind": "script", "source": heavy.script(59_000_000)}),
        client.post(f"{path}/sources/", content=many_values, headers=as_json),
        client.post(f"{path}/messages/", json={"text": "a" * 5_000_000}),
        client.post("/login/", content=(b"a" * 10**6 for _ in range(5))),
        client.post(f"{path}/uploads/", files={"file": ("a.csv", b"a" * 30_000_000)}),
    ]
    assert [response.status_code for response in refusals] == [413] * 5
    for response, cause in zip(refusals, ["200,000", "too large", "4 MB", "4 MB", "25 MB"], strict=True):
        assert cause in response.json()["detail"]
    assert (len(server.events()), client.get(f"{path}/").json()["generations"]) == (recorded, [])


def test_large_content_is_stored_once_and_read_back_whole(server, client):
    source, conversation = heavy.tracks(5), client.call("conversations")["id"]
    id = client.call(f"conversations/{conversation}/sources", kind="czml", source=source)["id"]
    count = "from storage.models import Content; print(Content.objects.count())"
    stored = server.shell(count)
    [copy] = client.fork(client, conversation)["generations"]

    assert server.shell(count) == stored
    artifact = client.get(f"/api/generations/{id}/artifact/").text
    record = client.read(f"audit/generations/{copy['id']}")
    assert (record["attempts"][0]["source"], record["artifact"]) == (source, artifact)
    assert json.loads(artifact) == json.loads(source)
    assert client.get(f"/review/{id}/").status_code == 200
