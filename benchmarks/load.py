"""Many open sockets, and users who generate without pause against a model that streams for 5 to 15 s.

    python -m benchmarks.load [--cluster] [--reread] [--minutes 10] [--users 30] [--sockets 1000]

Each user acts as the page does: proposes and approves over the socket, follows the announcements, fetches
the artifact, reports an outcome with a thumbnail and saves the view. Idle sockets ping every 20 s. Overhead
is the time from sending the approval to knowing `verified`, less the time that the model took. The model
sends ten pieces a second. The load generator and the scripted model share the machine with the server.
--cluster runs two processes on throwaway PostgreSQL and Redis servers.
--reread ignores the changes that announcements carry, and reads each one over REST.
"""

import argparse
import asyncio
import json
import random
import re
import resource
import statistics
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass, field

import aiohttp
import psutil

from benchmarks.latency import document, script
from tests.support import services
from tests.support.scripted_model import Say, ScriptedModel
from tests.support.server import Server

COMPLAINT = re.compile("WARNING|ERROR|CRITICAL|Traceback")
PING_SECONDS = 20
CHUNKS_PER_SECOND = 10
OUTCOME = {"build": 1, "ok": True, "entity_count": 5, "thumbnail": "data:image/jpeg;base64," + "A" * 20_000}
# Logging in is slow by design, so the sessions are made directly.
MAKE_SESSIONS = """
import json
from django.contrib.auth.models import User
from django.test import Client
clients = [Client() for _ in range({users})]
for number, client in enumerate(clients):
    client.force_login(User.objects.create(username=f"user{{number}}"))
print(json.dumps([client.session.session_key for client in clients]))
"""


@dataclass
class Run:
    ends: float = float("inf")
    model_seconds: dict[str, float] = field(default_factory=dict)
    overheads: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    #: What the server processes used while the users generated, without their workers.
    processor_seconds: float = 0

    def reply(self, request) -> Say:
        intent = next(word for word in reversed(request.text.split()) if word.startswith("request-"))
        text = document(5) if "response_format" in request.body else script(5)
        seconds = self.model_seconds[intent]
        return Say(text, seconds=seconds, chunk_size=max(1, int(len(text) / seconds / CHUNKS_PER_SECOND)))


class Tab:
    def __init__(self, http: aiohttp.ClientSession, rereads: bool) -> None:
        self.http, self.rereads, self.revision = http, rereads, 0

    async def create(self) -> "Tab":
        self.id = (await self.fetch("POST", "conversations/"))["id"]
        return self

    async def connect(self) -> None:
        self.socket = await self.http.ws_connect(f"/ws/conversations/{self.id}/")

    async def fetch(self, method: str, path: str, **body):
        async with self.http.request(method, f"/api/{path}", json=body or None) as response:
            assert response.ok, await response.text()
            return await (response.json() if response.content_type.endswith("json") else response.text())

    async def receive(self) -> dict:
        """The next frame, once what it announces has been taken in."""
        frame = await self.socket.receive_json(timeout=120)
        assert frame.get("ok", True), frame
        if frame["type"] == "changed" and frame["revision"] > self.revision:
            follows = frame["revision"] == self.revision + 1 and not self.rereads
            await self.take(follows and frame.get("changes"))
        return frame

    async def take(self, changes: dict | None) -> None:
        changes = changes or await self.fetch("GET", f"conversations/{self.id}/?since={self.revision}")
        self.revision = changes["revision"]
        for self.generation in changes["generations"]:
            assert self.generation["status"] in ("proposed", "running", "verified"), self.generation["error"]

    async def act(self, action: str, **body) -> dict:
        """The result, once the change that it made has been taken in."""
        await self.socket.send_json({"action": action, **body})
        while (reply := await self.receive())["type"] != "reply":
            pass
        while self.revision < reply.get("revision", 0):
            await self.receive()
        return reply["result"]

    async def generate(self, run: Run) -> None:
        await asyncio.sleep(random.uniform(0, 10))
        while time.monotonic() < run.ends:
            intent = f"request-{len(run.model_seconds)}"
            run.model_seconds[intent] = random.uniform(5, 15)
            kind = random.choice(["script", "czml"])
            id = (await self.act("message", text=f"points for {intent} now", kind=kind))["generation"]
            start = time.monotonic()
            await self.act("approve", generation=id)
            while self.generation["status"] != "verified":
                await self.receive()
            run.overheads.append(time.monotonic() - start - run.model_seconds[intent])
            await self.fetch("GET", f"generations/{id}/artifact/")
            await self.act("outcome", generation=id, **OUTCOME)
            await self.act("edit", view={"camera": {"height": start}})

    async def idle(self, run: Run) -> None:
        await asyncio.sleep(random.uniform(0, PING_SECONDS))
        while time.monotonic() < run.ends:
            await self.act("ping")
            await asyncio.sleep(PING_SECONDS)


def session(server: Server, key: str) -> aiohttp.ClientSession:
    token = "t" * 32
    headers = {"Cookie": f"sessionid={key}; csrftoken={token}", "X-CSRFToken": token, "Origin": server.url}
    return aiohttp.ClientSession(server.url, headers=headers, connector=aiohttp.TCPConnector(limit=0))


def megabytes(processes: list[psutil.Process]) -> int:
    return sum(process.memory_info().rss for process in processes) // 2**20


def processor_seconds(servers: list[Server]) -> float:
    return sum(sum(psutil.Process(server.process.pid).cpu_times()[:2]) for server in servers)


async def watch(servers: list[Server], run: Run) -> None:
    processes = [psutil.Process(server.process.pid) for server in servers]
    for process in processes:
        process.cpu_percent()
    print(f"{'minute':>6}{'finished':>10}{'MB: server+workers':>20}{'CPU % each':>16}")
    minute = 0
    while time.monotonic() < run.ends - 1:
        await asyncio.sleep(60)
        memory = " ".join(f"{megabytes([each])}+{megabytes(each.children())}" for each in processes)
        cpu = " ".join(f"{process.cpu_percent():.0f}" for process in processes)
        print(f"{(minute := minute + 1):>6}{len(run.overheads):>10}{memory:>20}{cpu:>16}", flush=True)


async def drive(servers: list[Server], keys: list[str], run: Run, options: argparse.Namespace) -> None:
    sessions = [session(servers[n % len(servers)], key) for n, key in enumerate(keys)]
    tabs = [await Tab(sessions[n % len(keys)], options.reread).create() for n in range(options.sockets)]
    # The sockets open last, because the server closes one whose pings go unread for half a minute.
    for tab in tabs:
        await tab.connect()
    run.ends = time.monotonic() + options.minutes * 60
    work = [tab.generate(run) if n < len(keys) else tab.idle(run) for n, tab in enumerate(tabs)]
    before = processor_seconds(servers)
    results = await asyncio.gather(watch(servers, run), *work, return_exceptions=True)
    run.processor_seconds = processor_seconds(servers) - before
    run.errors = [repr(result) for result in results if result]
    await asyncio.gather(*(each.close() for each in sessions))


def report(servers: list[Server], run: Run) -> None:
    server = servers[0]
    recorded = int(
        server.shell(
            "from audit.models import Event; print(Event.objects.filter(type='generation.ran').count())"
        )
    )
    cuts = statistics.quantiles(run.overheads, n=100)
    print(f"generations {len(run.model_seconds)}, wholly recorded {recorded}")
    logged = [line for each in servers for line in each.log.splitlines() if COMPLAINT.search(line)]
    print(f"errors: {len(run.errors)} seen by clients, {len(logged)} logged", *(run.errors + logged)[:3])
    print(f"overhead ms: median {cuts[49] * 1000:.0f}, p95 {cuts[94] * 1000:.0f}, p99 {cuts[98] * 1000:.0f}")
    print(f"server processor ms for each generation: {run.processor_seconds / len(run.overheads) * 1000:.0f}")
    print("chain verifies:", server.command("audit", "verify").returncode == 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cluster", action="store_true")
    parser.add_argument("--reread", action="store_true")
    for name, default in (("minutes", 10), ("users", 30), ("sockets", 1000)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options, run = parser.parse_args(), Run()
    random.seed(1)
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        env = stack.enter_context(ScriptedModel(default=run.reply)).env()
        if options.cluster:
            env["DATABASE_URL"] = stack.enter_context(services.Postgres()).create("load")
            env["REDIS_URL"] = stack.enter_context(services.Redis()).url
        servers = [stack.enter_context(Server(folder, env)) for _ in range(1 + options.cluster)]
        keys = json.loads(servers[0].shell(MAKE_SESSIONS.format(users=options.users)))
        asyncio.run(drive(servers, keys, run, options))
        report(servers, run)


if __name__ == "__main__":
    main()
