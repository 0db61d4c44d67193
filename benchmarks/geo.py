"""Computed values: place lookups, orbits, routes and uploads, and how close an orbit is to the truth.

Lookups are of 1,000 names drawn at random from the whole gazetteer, each asked once, after a warm-up with
other names; the first lookup is timed in a new process. Expansions are the best of three, without
verification. An orbit's error is the greatest distance over 24 hours between skyfield's position and the one
that Cesium interpolates from the samples. Tokens are cl100k, of the whole reply.
"""

import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from codegen.geo import Geo, GeoError
from codegen.geo.places import gazetteer
from codegen.prompts import count_tokens
from tests.geo.support import (
    DOCUMENT,
    GEOSTATIONARY,
    ISS,
    MOLNIYA,
    as_cesium_sees,
    as_skyfield_sees,
    expanded,
    points_file,
)

DAY = "2030-01-01T00:00:00Z/2030-01-02T00:00:00Z"
FIRST_LOOKUP = (
    "import time; start = time.perf_counter(); from codegen.geo import Geo; Geo().locate('Lyon'); "
    "print((time.perf_counter() - start) * 1000)"
)
Line = tuple[str, str, str]


def milliseconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    with suppress(GeoError):
        run()
    return (time.perf_counter() - start) * 1000


def lookups() -> Iterator[Line]:
    first = subprocess.run([sys.executable, "-c", FIRST_LOOKUP], capture_output=True, check=True).stdout
    yield "First place lookup, with imports", f"{float(first):.0f} ms", ""
    rows = [line.split("\t") for line in (gazetteer.FOLDER / "places.tsv").read_text().splitlines()]
    chosen = random.Random(1).sample(rows, 1000)
    for name in ("Heathrow", "Nowhere at all"):
        milliseconds(partial(Geo().locate, name))
    for title, ask, names in (
        ("Place by name", Geo().locate, [row[0] for row in chosen[:500]]),
        ("Place by name and country", Geo().locate, [f"{row[0]}, {row[5]}" for row in chosen[500:]]),
        ("Unknown place, with suggestions", Geo().locate, [f"{row[0]}qx" for row in chosen[:200]]),
        ("Search box, three letters", Geo().search, [row[0][:3] for row in chosen[:200]]),
    ):
        times = sorted(milliseconds(partial(ask, name)) for name in names)
        figure = f"median {statistics.median(times):.2f} ms, p99 {times[len(times) * 99 // 100]:.2f} ms"
        yield title, figure, "5 ms"


def expansion(packet: dict[str, Any], **world: Any) -> str:
    def run() -> None:
        expanded(packet, interval=DAY, **world)

    return f"{min(milliseconds(run) for _ in range(3)):,.0f} ms"


def expansions() -> Iterator[Line]:
    for count, target in ((100, "1,000 ms"), (1000, "")):
        orbit = {"walker": f"{count}/10/1", "altitude": 550, "inclination": 53}
        yield f"{count:,} satellites for 24 hours", expansion({"position": {"$orbit": orbit}}), target
    route = {"via": ["JFK", "LHR", "DXB", "SYD"], "speed": 250}
    yield "Flight of three legs", expansion({"position": {"$route": route}}), ""
    yield "Outline of Canada", expansion({"polygon": {"positions": {"$boundary": "Canada"}}}), ""
    point = {"color": {"$scale": "value"}, "pixelSize": {"$scale": "value"}}
    for count in (5000, 50000):
        records = [{"name": f"S{n}", "x": n % 360 - 180, "y": n % 170 - 85, "value": n} for n in range(count)]
        template = {"id": "s", "$each": "rows.csv", "name": "{name}", "point": point}
        yield f"{count:,} rows, coloured and sized", expansion(template, files=points_file(records)), ""


def orbits() -> Iterator[Line]:
    seconds = np.arange(0, 86401, 10)
    for name, lines in (("low", ISS), ("geostationary", GEOSTATIONARY), ("Molniya", MOLNIYA)):
        packets = expanded({"id": "sat", "position": {"$orbit": {"tle": list(lines)}}})
        [seen] = as_cesium_sees([(packets, "sat", seconds)])
        truth = as_skyfield_sees(lines, packets[0]["clock"]["currentTime"], seconds)
        yield f"Error of a {name} orbit", f"{np.linalg.norm(seen - truth, axis=1).max():.0f} m", "1,000 m"
    orbit = {"$orbit": {"altitude": 700, "over": "Europe"}}
    packet = {"id": "sat", "name": "Satellite", "position": orbit, "point": {"pixelSize": 10}, "path": {}}
    reply = {"description": "A satellite orbiting over Europe for 24 hours.", "czml": [DOCUMENT, packet]}
    yield "Orbit over Europe, as written", f"{count_tokens(json.dumps(reply))} tokens", "200 tokens"


if __name__ == "__main__":
    print(f"{'':36}{'measured':36}target")
    for part in (lookups, expansions, orbits):
        for title, figure, target in part():
            print(f"{title:36}{figure:36}{target}", flush=True)
