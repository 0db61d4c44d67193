"""Time from approval to a verified, recorded result, with a scripted model that answers at once.

One real server on SQLite, called through real litellm. Over the socket, the clock stops when the change
that verified the generation is announced; over REST, when a poll first reads `verified`. Each request is
different, so that nothing is served from a cache. Other calls are timed whole, as a client sees them.
"""

import json
import statistics
import tempfile
import time
from itertools import count

from tests.support.scripted_model import Say, ScriptedModel
from tests.support.server import Client, Server, act, frame

ROUNDS, WARM_UP = 40, 5
serial = count()


def script(points: int) -> str:
    line = "viewer.entities.add({{position: Cesium.Cartesian3.fromDegrees({}, 48), point: {{}}}});"
    return "\n".join(line.format(next(serial) % 1000 / 10) for _ in range(points))


def document(points: int) -> str:
    packets = [
        {"id": f"p{next(serial)}", "position": {"cartographicDegrees": [n, 48, 0]}, "point": {"pixelSize": 9}}
        for n in range(points)
    ]
    return json.dumps({"description": "Points.", "czml": [{"id": "document", "version": "1.0"}, *packets]})


def over_socket(client: Client, kind: str) -> float:
    conversation = client.call("conversations")["id"]
    with client.socket(f"conversations/{conversation}") as socket:
        id = act(socket, "message", text=f"some points {next(serial)}", kind=kind)["result"]["generation"]
        start = time.perf_counter()
        socket.send(json.dumps({"action": "approve", "generation": id}))
        # Proposed, approved, writing, verifying, verified.
        frame(socket, type="changed", revision=5)
        seconds = time.perf_counter() - start
    assert client.read(f"generations/{id}")["status"] == "verified"
    return seconds


def over_rest(client: Client, kind: str) -> float:
    id = client.call("generations", intent=f"some points {next(serial)}", kind=kind)["id"]
    start = time.perf_counter()
    status = client.call(f"generations/{id}/approve")["status"]
    while status == "running":
        time.sleep(0.01)
        status = client.read(f"generations/{id}")["status"]
    assert status == "verified"
    return time.perf_counter() - start


def row(name: str, measure, rounds: int = ROUNDS) -> None:
    times = sorted([measure() * 1000 for _ in range(rounds + min(WARM_UP, rounds))][-rounds:])
    print(f"{name:<52}{statistics.median(times):>10.0f}{times[int(len(times) * 0.95)]:>10.0f}", flush=True)


def timed(call):
    def measure() -> float:
        start = time.perf_counter()
        call()
        return time.perf_counter() - start

    return measure


def other_calls(server: Server, client: Client, model: ScriptedModel) -> None:
    path = f"conversations/{client.call('conversations')['id']}"
    model.default = "An answer."

    def chat() -> None:
        client.call(f"{path}/messages", text="A question?")
        client.quiet(path.split("/")[1])

    def upload(rows: int) -> None:
        table = "name,lat,lon,size\n" + "".join(
            f"s{n},{n % 170 - 85},{n % 359 - 179},{n}\n" for n in range(rows)
        )
        added = client.post(f"/api/{path}/uploads/", files={"file": ("stations.csv", table)}).json()
        assert added["generation"]["status"] == "verified"

    row("chat message to finished reply", timed(chat), 100)
    row("open a conversation of 210 messages", timed(lambda: client.read(path)))
    row("search conversations", timed(lambda: client.read("conversations", search="question")))
    row("paste a script", timed(lambda: client.call(f"{path}/sources", kind="script", source=script(3))))
    row("find examples", timed(lambda: client.read("examples", q="a polygon over France")))
    row("find a place", timed(lambda: client.read("places", q="Lyon")))
    row("upload 40 rows, to a verified layer", timed(lambda: upload(40)), 10)
    row("upload 50,000 rows, to a verified layer", timed(lambda: upload(50_000)), 1)
    model.default = script(3)
    row(
        "command: generate",
        timed(lambda: server.command("generate", "--kind=script", "--yes", "a").check_returncode()),
        2,
    )


def main() -> None:
    print(f"{'ms':<52}{'median':>10}{'p95':>10}")
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as model,
        Server(folder, model.env()) as server,
    ):
        server.shell("from team.models import TeamPolicy; TeamPolicy(requests_per_minute=None).save()")
        client = server.client()
        for kind, write, sizes in (("script", script, (3, 45)), ("czml", document, (3, 170))):
            for size in sizes:
                model.default = lambda request, write=write, size=size: Say(write(size), chunk_size=10**6)
                for name, way in (("socket", over_socket), ("REST", over_rest)):
                    row(
                        f"approval to verified: {kind}, {size} points, {name}",
                        lambda w=way, k=kind: w(client, k),
                    )
        other_calls(server, client, model)


if __name__ == "__main__":
    main()
