"""The review pages, exports and commands over a record of 100,000 generations on SQLite.

The record is made up and seeded: a year's work by 50 users with 3 models and 25 skills, with 4,000-character
prompts, 1.3 attempts a generation, and a chat exchange for every second one. It is sealed and projected by
the code that the server uses, but inserted in bulk. That takes a few minutes, so `--keep DIR` reuses it.

Times are medians of 7 requests to a real server, over HTTP, after one to warm up, beside the server's mean
processor time. Queries are counted in this process and include those for the session and the user. Memory is
the growth of the server's resident size while the whole record streams to a client that first stalls.
`--commands` also times `audit verify`.
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from datetime import UTC, datetime, timedelta
from uuid import UUID

import django
import psutil

from tests.support.server import Server, wait_for

THINGS = [
    "polygon",
    "orbit",
    "route",
    "billboard",
    "wall",
    "corridor",
    "label",
    "heatmap",
    "cylinder",
    "path",
]
COLOURS = ["red", "green", "blue", "yellow", "orange", "purple"]
RULES = ["unknown-member", "wrong-argument", "unknown-option", "angle-unit", "removed-api", "banned-global"]
MODELS = {"openai/small": 0.0007, "anthropic/large": 0.012, "ollama/local": None}
STALL_SECONDS = 5
PAGES = {
    "list": "/review/",
    "list, last page": "/review/?page=1000000",
    "search, rare word": "/review/?q=place1234",
    "search, word in all": "/review/?q=viewer",
    "search and filters": "/review/?q=red+poly&user=user7&kind=script&outcome=verified",
    "search, rule and skill": "/review/?q=cesium&rule=banned-global&skill=skill3&review=unreviewed",
    "filters, no match": "/review/?model=none&since=2000-01-01",
    "queue": "/review/queue/",
    "generation": "/review/{id}/",
    "dashboard, 30 days": "/review/dashboard/",
    "dashboard, all time": "/review/dashboard/?days=all",
    "events": "/review/events/",
    "events of a type": "/review/events/?type=chat&actor=user7",
    "API list": "/api/audit/generations/?outcome=failed",
    "API generation": "/api/audit/generations/{id}/",
}


def made_up_story(rng):
    from tests.audit.stories import SKILLS, story, violation
    from tests.support.samples import POINT

    def source():
        spot = f"{rng.uniform(-180, 180):.4f}, {rng.uniform(-90, 90):.4f}"
        return POINT.replace("2.2945, 48.8584", spot).replace("Eiffel Tower", place)

    place, model = f"place{rng.randrange(20_000)}", rng.choice(list(MODELS))
    mistakes = rng.choices([0, 1, 2, 3], [78, 14, 5, 3])[0]
    faults = [[violation(rule)] for rule in rng.choices(RULES, [9, 6, 4, 3, 2, 1], k=mistakes)]
    skills = [{**SKILLS[1], "name": f"skill{number}"} for number in rng.sample(range(25), 2)]
    events = story(
        f"draw a {rng.choice(COLOURS)} {rng.choice(THINGS)} over {place} and fly the camera there",
        attempts=[("\n".join(source() for _ in range(4)), found) for found in [*faults, []][:3]],
        model=model,
        cost=MODELS[model],
        skills=[SKILLS[0], *skills],
        guidance="Guidance for the model. " * 170,
        ms=rng.lognormvariate(8.5, 0.6),
        globe=None if mistakes == 3 else rng.random() < 0.96,
        rating=rng.choices([None, "up", "down"], [90, 7, 3])[0],
    )
    computed = ("generation.computed", {"function": "place", "args": [place], "answer": {"height": 0}})
    return [*events, computed] if rng.random() < 0.3 else events


def build(count):
    from django.db import transaction

    from audit import chain
    from audit.listings import projection, search, tallies
    from audit.models import Event, Listing, SearchText

    rng, head, now = random.Random(1), chain.current_head(), datetime.now(UTC)
    for first in range(0, count, 1000):
        events, rows, texts, totals = [], [], [], tallies.Totals()
        for index in range(first, min(first + 1000, count)):
            at, user = now - timedelta(days=365) * (1 - index / count), rng.randrange(50)
            who = {"actor_id": 1000 + user, "actor_name": f"user{user}"}
            steps = chain.seal(
                made_up_story(rng), head, at, generation_id=UUID(int=rng.getrandbits(128)), **who
            )
            row, change = tallies.replay(steps)
            rows.append(row)
            texts.append(SearchText(row.seq, search.stored_form(projection.search_terms(steps))))
            totals.update(change)
            events += steps
            if index % 2:
                reply = {"model": "openai/small", "reply": "On it.", "input_tokens": 900, "cost": 0.0002}
                chat = [("chat.message", {"text": row.title}), ("chat.replied", reply)]
                events += chain.seal(chat, chain.Head(steps[-1].seq, steps[-1].hash), at, **who)
                for event in events[-2:]:
                    totals.update(tallies.of_event(event, None))
            head = chain.Head(events[-1].seq, events[-1].hash)
        with transaction.atomic():
            for model, batch in [(Event, events), (Listing, rows), (SearchText, texts)]:
                model.objects.bulk_create(batch)
            tallies.add(totals)


def time_pages(server):
    from django.contrib.auth.models import User
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from audit.models import Listing

    id = Listing.objects.filter(attempts=3).latest("seq").id
    remote, local = server.client(), Client(headers={"Host": "localhost"})
    local.force_login(User.objects.get(username="admin"))
    process = psutil.Process(server.process.pid)
    wait_for(lambda: process.cpu_percent(1) < 2)  # The server loads its verifiers after it starts.
    print(f"{'':24} {'ms':>6} {'CPU ms':>8} {'queries':>8}")
    for name, path in PAGES.items():
        with CaptureQueriesContext(connection) as queries:
            local.get(path.format(id=id))
        remote.get(path.format(id=id))
        start = sum(process.cpu_times()[:2])
        times = [remote.get(path.format(id=id)).raise_for_status().elapsed.total_seconds() for _ in range(7)]
        cpu = (sum(process.cpu_times()[:2]) - start) / len(times)
        print(f"{name:24} {statistics.median(times) * 1000:6.0f} {cpu * 1000:8.0f} {len(queries):8}")


def time_export(server, extension):
    process, client = psutil.Process(server.process.pid), server.client()
    before = peak = process.memory_info().rss
    size, start = 0, time.perf_counter()
    with client.stream("GET", f"/api/audit/export.{extension}") as response:
        time.sleep(STALL_SECONDS)
        for chunk in response.raise_for_status().iter_raw(1 << 20):
            size += len(chunk)
            peak = max(peak, process.memory_info().rss)
    seconds, growth = time.perf_counter() - start - STALL_SECONDS, (peak - before) / 1e6
    print(f"export as {extension}: {size / 1e6:.0f} MB in {seconds:.0f} s, memory +{growth:.0f} MB")


def time_recording():
    from django.db import transaction

    from audit.record import record_all

    rng = random.Random(2)
    stories = [(UUID(int=rng.getrandbits(128)), made_up_story(rng)) for _ in range(200)]
    with transaction.atomic():
        start = time.process_time()
        for id, events in stories:
            for event in events:
                record_all([event], generation=id)
        each = (time.process_time() - start) / sum(len(events) for _, events in stories)
        transaction.set_rollback(True)
    print(f"recording: {each * 1000:.2f} ms of processor time an event, before its commit")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--generations", type=int, default=100_000)
    parser.add_argument("--keep", metavar="DIR")
    parser.add_argument("--commands", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        server = Server(options.keep or scratch)
        server.shell("pass")
        os.environ.clear()
        os.environ.update(server.env, DJANGO_SETTINGS_MODULE="config.settings")
        django.setup()
        from audit.models import Listing

        if not Listing.objects.exists():
            build(options.generations)
        print(f"{Listing.objects.count():,} generations")
        time_recording()
        with server:
            time_pages(server)
            for extension in ("csv", "jsonl"):
                time_export(server, extension)
        if options.commands:
            start = time.perf_counter()
            server.command("audit", "verify").check_returncode()
            print(f"audit verify: {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    main()
