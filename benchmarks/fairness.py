"""What one member's heaviest work costs another.

    python -m benchmarks.fairness [WORD ...]     # only the loads whose names have one of the words

For each load, one member starts ten jobs at once, each near a stated limit. Until all ten have ended,
another member makes a small generation and a chat turn, one after the other and over REST, against a model
that answers at once. Each is timed from its first request until its result is read. Every heavy job must
succeed, except in the loads that are meant to be refused. The clients share the machine with the server.
"""

import itertools
import json
import multiprocessing
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.latency import document, script
from tests.support import heavy
from tests.support.scripted_model import Say, ScriptedModel
from tests.support.server import Client, Server, wait_for

JOBS = 10
HEAVY = {
    "ACCESS": lambda n: heavy.orbits(300, days=1, access="Paris, FR", altitude=550_000 + n),
    "MOST": lambda n: heavy.orbits(2800, altitude=550_000 + n),
}
serial = itertools.count()


def reply(request) -> Say:
    if request.tools:
        return Say("An answer.")
    if make := next((make for word, make in HEAVY.items() if f"HEAVY-{word}" in request.text), None):
        return Say(make(1000 * next(serial)))
    return Say(document(3) if "response_format" in request.body else script(3))


def generation(word: str):
    def start(client: Client, path: str):
        id = client.call("generations", intent=word, kind="czml")["id"]

        def run() -> None:
            client.call(f"generations/{id}/approve")
            while (found := client.get(f"/api/generations/{id}/").json())["status"] == "running":
                time.sleep(0.5)
            assert found["status"] == "verified", found

        return run

    return start


def request(resource: str, status: int = 201, **content):
    """Each value is a function of the job's number, so that no two jobs store the same bytes."""
    numbers = itertools.count()

    def start(client: Client, path: str):
        body = {name: make(next(numbers)) for name, make in content.items()}

        def run() -> None:
            headers = {"Content-Type": "application/json"} if "content" in body else {}
            response = client.post(f"/api/{path}/{resource}/", headers=headers, timeout=900, **body)
            assert response.status_code == status, response.text[:300]
            result = response.json().get("generation", response.json())
            assert result.get("status", "verified") == "verified", result

        return run

    return start


def source(kind: str, text: str) -> bytes:
    return json.dumps({"kind": kind, "source": text}).encode()


def geo_call(client: Client, path: str):
    id = client.call(f"{path}/sources", kind="script", source=script(1))["id"]
    orbit = {"altitude": 550_000 + int(id[:3], 16), "walker": "300/10/1", "duration": 86_400}
    body = {"function": "orbit", "args": [orbit]}
    return lambda: client.post(f"/api/generations/{id}/geo/", json=body, timeout=900).raise_for_status()


def copy_of_large(resource: str, method: str):
    def start(client: Client, path: str):
        if not hasattr(start, "path"):
            start.path = path
            assert (
                client.call(f"{path}/sources", kind="czml", source=HEAVY["MOST"](0))["status"] == "verified"
            )
        return lambda: client.request(
            method, f"/api/{start.path}/{resource}/", timeout=900
        ).raise_for_status()

    return start


LOADS = {
    "nothing": lambda client, path: lambda: time.sleep(5),
    "generate: 300 satellites with access": generation("HEAVY-ACCESS"),
    "generate: 2,800 satellites, the most": generation("HEAVY-MOST"),
    "paste: 49 MB of CZML": request("sources", content=lambda n: source("czml", heavy.tracks(52, n))),
    "paste: script of 200,000 characters": request(
        "sources", content=lambda n: source("script", heavy.script(199_000 + 40 * n))
    ),
    "refused: script of 59 MB": request(
        "sources", 413, content=lambda n: source("script", heavy.script(59_000_000))
    ),
    "upload: 70,000 rows": request("uploads", files=lambda n: {"file": ("a.csv", heavy.table(70_000, 3, n))}),
    "geo.orbit: 300 satellites": geo_call,
    "fork: the largest layer": copy_of_large("fork", "POST"),
    "export: the largest layer": copy_of_large("export", "GET"),
}


def burden(url: str, name: str, ready) -> None:
    """In a process of its own, so that its large bodies do not hold up the client that is being timed."""
    client = Client(url, "heavy")
    jobs = [LOADS[name](client, f"conversations/{client.call('conversations')['id']}") for _ in range(JOBS)]
    ready.set()
    with ThreadPoolExecutor(JOBS) as threads:
        list(threads.map(lambda job: job(), jobs))


def small_work(client: Client, kind: str) -> tuple[float, float]:
    start = time.perf_counter()
    made = client.generate("some points", kind)
    assert made["status"] == "verified", made
    middle = time.perf_counter()
    client.call(f"conversations/{made['conversation']}/messages", text="A question?")
    assert client.quiet(made["conversation"])["messages"][-1]["text"] == "An answer."
    return middle - start, time.perf_counter() - middle


def measure(server: Server, client: Client, name: str) -> None:
    context = multiprocessing.get_context("spawn")
    process = context.Process(target=burden, args=(server.url, name, ready := context.Event()))
    process.start()
    wait_for(lambda: ready.is_set() or not process.is_alive(), 600)
    start, times, kinds = time.perf_counter(), [], itertools.cycle(["script", "czml"])
    while not times or process.is_alive():
        times.append(small_work(client, next(kinds)))
        time.sleep(0.2)
    figures = "".join(
        f"{statistics.median(each):>8.2f}{max(each):>8.2f}" for each in zip(*times, strict=True)
    )
    outcome = "" if process.exitcode == 0 else "  THE HEAVY JOBS FAILED"
    print(f"{name:<40}{time.perf_counter() - start:>8.1f}{len(times):>8}{figures}{outcome}", flush=True)


def main() -> None:
    print(f"{'seconds':<40}{'all ten':>8}{'rounds':>8}{'generation':>16}{'chat':>16}")
    print(f"{'':<56}" + f"{'median':>8}{'worst':>8}" * 2)
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel(default=reply) as model,
        Server(folder, model.env()) as server,
    ):
        server.add_users({"heavy": "member", "light": "member"})
        client = server.client("light")
        for kind in ("script", "czml"):
            small_work(client, kind)
        for name in LOADS:
            if not sys.argv[1:] or any(word in name for word in sys.argv[1:]):
                measure(server, client, name)


if __name__ == "__main__":
    main()
