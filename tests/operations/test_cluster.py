"""Two server processes on one PostgreSQL and one Redis."""

import json
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.exceptions import ConnectionClosed

from tests.support import services
from tests.support.samples import DOCUMENT, PACKETS, POINT
from tests.support.scripted_model import Say, ScriptedModel
from tests.support.server import Installation, Server, act, frame, wait_for

pytestmark = services.NEEDED


@pytest.fixture(scope="module")
def postgres():
    with services.Postgres() as postgres:
        yield postgres


@pytest.fixture(scope="module")
def redis():
    with services.Redis() as redis:
        yield redis


@pytest.fixture(scope="module")
def provider():
    with ScriptedModel() as provider:
        yield provider


@pytest.fixture(scope="module")
def servers(postgres, redis, provider, tmp_path_factory):
    env = {**provider.env(), "DATABASE_URL": postgres.create("cluster"), "REDIS_URL": redis.url}
    folder = tmp_path_factory.mktemp("cluster")
    with Server(folder, env) as one, Server(folder, env) as two:
        yield one, two
        assert one.command("audit", "verify").returncode == 0


@pytest.fixture(scope="module")
def clients(servers):
    return [server.client() for server in servers]


@pytest.fixture
def model(provider):
    provider.reset(default=POINT)
    return provider


def propose(client):
    return client.call("generations", intent="a point", kind="script")


def probe(server, query=""):
    return httpx.get(f"{server.url}/healthz{query}", timeout=60)


def race(clients, paths):
    with ThreadPoolExecutor(len(paths)) as pool:
        return sorted(
            pool.map(lambda n: clients[n % 2].post(f"/api/{paths[n]}/").status_code, range(len(paths)))
        )


def test_approvals_that_race_across_processes_start_one_generation(clients, model):
    id = propose(clients[0])["id"]
    assert race(clients, [f"generations/{id}/approve"] * 8) == [200] + [409] * 7
    assert (clients[1].settled(id)["status"], len(model.requests)) == ("verified", 1)


def test_one_process_streams_and_stops_what_the_other_runs(clients, model):
    model.script(Say(POINT, hold=threading.Event()))
    generation = propose(clients[0])
    with clients[1].socket(f"conversations/{generation['conversation']}") as socket:
        frame(socket, type="changed")
        clients[0].call(f"generations/{generation['id']}/approve")
        frame(socket, type="delta")
        assert act(socket, "stop", generation=generation["id"])["result"]["status"] == "stopped"
    assert model.requests[0].abandoned.wait(30)


def test_the_chain_holds_under_writers_in_both(clients, servers, model):
    with ThreadPoolExecutor(8) as pool:
        statuses = set(pool.map(lambda n: clients[n % 2].generate(f"point {n}")["status"], range(32)))
    assert (statuses, servers[0].command("audit", "verify").returncode) == ({"verified"}, 0)


def test_text_that_postgresql_refuses_does_not_lose_a_result(clients, model):
    model.script(json.dumps({"description": "a\0b", "czml": [*PACKETS[:1], {"id": "x", "a\0": 1}]}), DOCUMENT)
    assert clients[0].generate("a point", "czml")["status"] == "verified"


def test_a_skill_edit_reaches_both(clients, servers, model, tmp_path):
    (tmp_path / "SKILL.md").write_text(
        "---\nname: zeppelins\ndescription: Zeppelin airships\n---\nPaint them silver."
    )
    assert servers[0].command("skills", "import", tmp_path / "SKILL.md").returncode == 0
    for client in clients:
        client.generate("zeppelin airships")
    assert ["Paint them silver." in request.text for request in model.requests] == [True, True]


def test_limits_and_budgets_hold_across_processes(servers, model):
    servers[0].add_users({"busy": "member", "poor": "member"})
    servers[0].shell(
        "from django.contrib.auth.models import User; from team.models import Allowance\n"
        "Allowance.objects.create(user=User.objects.get(username='busy'), concurrent_generations=2)\n"
        "Allowance.objects.create(user=User.objects.get(username='poor'), token_budget=15_000)"
    )
    model.default = Say(POINT, hold=(release := threading.Event()))
    busy, poor = ([server.client(name) for server in servers] for name in ("busy", "poor"))
    paths = [f"generations/{propose(busy[0])['id']}/approve" for _ in range(6)]
    assert race(busy, paths) == [200] * 2 + [429] * 4
    model.wait_for_requests(2)

    model.default = Say(POINT, usage=(2000, 8000), delay=1)
    ids = [propose(poor[0])["id"] for _ in range(6)]
    race(poor, [f"generations/{id}/approve" for id in ids])
    ended = [poor[0].settled(id) for id in ids]
    release.set()
    assert 1 <= sum(generation["status"] == "verified" for generation in ended) <= 2
    assert all("budget" in generation["error"] for generation in ended if generation["status"] != "verified")


def test_logging_out_on_one_ends_the_socket_on_the_other(servers):
    client = servers[1].client()
    with client.socket(f"conversations/{client.call('conversations')['id']}") as socket:
        frame(socket, type="changed")
        assert client.post(f"{servers[0].url}/logout/", headers={"Origin": servers[0].url}).is_redirect
        with pytest.raises(ConnectionClosed):
            frame(socket, type="never")


@pytest.mark.faults
def test_work_goes_on_while_redis_is_away_and_sockets_hear_again_after(clients, redis, model):
    one, two = clients
    generation = propose(one)
    id, conversation = generation["id"], generation["conversation"]
    with two.socket(f"conversations/{conversation}") as socket:
        seen = frame(socket, type="changed")["revision"]
        redis.stop()
        try:
            assert one.get("/healthz").json()["failing"] == ["channels"]
            assert act(socket, "approve", generation=id)["ok"]
            assert one.settled(id)["status"] == "verified"
            assert act(socket, "ping")["result"]["revision"] > seen
        finally:
            redis.start()

        def hears():
            one.patch(f"/api/conversations/{conversation}/", json={"title": "Back"})
            try:
                return socket.recv(0.5)
            except TimeoutError:
                return None

        wait_for(hears)
    assert one.get("/healthz").status_code == 200


@pytest.mark.faults
def test_a_reply_that_arrives_while_the_database_is_away_is_kept(clients, servers, postgres, model):
    model.script(Say(POINT, hold=(release := threading.Event())))
    id = propose(clients[0])["id"]
    clients[0].call(f"generations/{id}/approve")
    model.wait_for_requests(1)
    postgres.stop()
    try:
        release.set()
        assert probe(servers[0]).json()["failing"] == ["database"]
        assert probe(servers[0], "?live").status_code == 200
    finally:
        postgres.start()
    wait_for(lambda: all(probe(server).is_success for server in servers))
    assert (clients[1].settled(id)["status"], len(model.requests)) == ("verified", 1)
    assert clients[1].generate("another")["status"] == "verified"


@pytest.mark.faults
def test_the_survivor_closes_what_a_killed_process_was_running(clients, servers, model):
    model.script(Say(POINT, hold=threading.Event()))
    id = propose(clients[0])["id"]
    clients[0].call(f"generations/{id}/approve")
    model.wait_for_requests(1)
    servers[0].kill()
    assert (clients[1].settled(id)["status"], len(model.requests)) == ("error", 1)
    assert clients[1].settled(clients[1].call(f"generations/{id}/retry")["id"])["status"] == "verified"
    servers[0].start()


def test_a_sqlite_installation_moves_to_postgresql_and_its_backup_restores(postgres, model, tmp_path):
    with Server(tmp_path / "data", model.env()) as small:
        small.add_user("reviewer", "reviewer")
        client = small.client()
        generation = client.generate("a point in Zürich")
        upload = {"file": ("sites.csv", b"name,lat,lon\nA,1,2\n")}
        client.post(
            f"/api/conversations/{generation['conversation']}/uploads/", files=upload
        ).raise_for_status()
    head = json.loads(small.command("audit", "verify", "--json").stdout)["head"]

    large = Installation(
        small.data_dir, {"DATABASE_URL": postgres.create("moved"), "PATH": services.SEARCH_PATH}
    )
    moved = large.command("move_to_postgres")
    assert moved.returncode == 0, moved.stderr
    assert "already in use" in large.command("move_to_postgres").stderr
    assert large.command("backup", tmp_path / "backup").returncode == 0

    shutil.rmtree(small.data_dir)
    url = postgres.create("restored")
    subprocess.run(
        [services.program("pg_restore"), "--dbname", url, tmp_path / "backup/globewright.pgdump"], check=True
    )
    with Server(tmp_path / "backup", {**model.env(), "DATABASE_URL": url}) as restored:
        client = restored.client()
        rows = client.call(f"generations/{generation['id']}/geo", function="data", args=["sites.csv"])[
            "answer"
        ]
        assert (rows[0]["name"], client.generate("another")["status"]) == ("A", "verified")
        assert generation["id"] in restored.client("reviewer").get("/review/?q=zurich").text
        assert restored.command("audit", "verify", "--head", head).returncode == 0
