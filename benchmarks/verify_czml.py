"""Warm CZML verification, from text to verdict.

Generated documents are the corpus's if it is beside the checkout, else the tests' own; each is verified five
times. Files of 10 MB are verified as a person's own and compared with Cesium's own load: JSON.parse and
CzmlDataSource.load of the same text, in the same embedded V8. Each of the larger cases is the best of three.
"""

import json
import math
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from codegen.czml import verify_czml, warm
from codegen.czml.loading import cesium
from codegen.data import read_file
from codegen.geo import Geo
from tests.czml.cases import OPTIONS, WORKING, packets
from tests.support.shared import corpus

DAY = "2026-05-04T00:00:00Z/2026-05-05T00:00:00Z"
HEADER = {"id": "document", "version": "1.0", "clock": {"interval": DAY, "currentTime": DAY[:20]}}
NO_QUESTIONS: dict[str, Any] = {"moments": [], "references": [], "entities": []}
FILE_BYTES = 10_000_000


def seconds(run: Callable[[], object]) -> float:
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def verified(text: str, **arguments: Any) -> None:
    if violations := verify_czml(text, OPTIONS, **arguments).violations:
        raise SystemExit(f"Refused: {violations[0]}")


def dot(number: int) -> dict[str, Any]:
    place = [number * 7 % 360 - 180, number * 3 % 160 - 80, 0]
    return {"id": f"p{number}", "position": {"cartographicDegrees": place}, "point": {"pixelSize": 6}}


def marker(number: int) -> dict[str, Any]:
    label = {"text": f"Site {number}", "fillColor": {"rgba": [number % 256, 200, 0, 255]}}
    return dot(number) | {"label": label, "description": f"<p>Site <b>{number}</b></p>"}


def track(number: int) -> dict[str, Any]:
    samples = [(60 * n, n / 7 - 100, 60 * math.sin(number + n / 50), 9000.5) for n in range(1441)]
    position = {"epoch": DAY[:20], "cartographicDegrees": [value for sample in samples for value in sample]}
    return dot(number) | {"availability": DAY, "position": position, "path": {"width": 1}}


def area(number: int) -> dict[str, Any]:
    ring = [(number % 300 - 150 + math.cos(n / 48), 40 + math.sin(n / 48), 0) for n in range(300)]
    positions = {"cartographicDegrees": [value for corner in ring for value in corner]}
    return {"id": f"p{number}", "polygon": {"positions": positions}}


def generated() -> None:
    documents = [case["czml"] for case in corpus("documents")] or [packets(text) for text in WORKING.values()]
    times = [seconds(partial(verified, json.dumps(document))) for document in documents * 5]
    median, worst = 1000 * statistics.median(times), 1000 * max(times)
    print(f"{'generated documents':<34}median {median:.1f} ms, worst {worst:.1f} ms")


def best(name: str, run: Callable[[], object], theirs: float | None = None) -> None:
    ours = min(seconds(run) for _ in range(3))
    compared = f", {ours / theirs:.1f} times Cesium's {1000 * theirs:,.0f} ms" if theirs else ""
    print(f"{name:<34}{1000 * ours:,.0f} ms{compared}")


def cesium_load(text: str) -> float:
    """Less the time that it takes to hand V8 the text, as an argument that is ignored."""
    calls = ("examine", text, NO_QUESTIONS), ("parseTimes", [], text)
    load, handover = (
        min(seconds(partial(cesium.BULK_ENGINE.call, *call, seconds=120)) for _ in range(3)) for call in calls
    )
    return load - handover


def computed() -> None:
    walker = {"altitude": 550_000, "inclination": 53, "walker": {"satellites": 100, "planes": 10}}
    satellites = [HEADER, {"id": "sat", "position": {"$orbit": walker}, "point": {"pixelSize": 4}}]
    best("100 satellites for a day", partial(verified, json.dumps(satellites)))
    rows = (f"S{n},{n % 1600 / 10 - 80},{n % 3599 / 10 - 180},{n % 977}" for n in range(50_000))
    geo = Geo(files={"s.csv": read_file("s.csv", "\n".join(["name,lat,lon,load", *rows]).encode())})
    each = {"id": "s", "$each": "s.csv", "name": "{name}", "point": {"color": {"$scale": "load"}}}
    best('50,000 rows through "$each"', partial(verified, json.dumps([HEADER, each]), geo=geo))


def main() -> None:
    print(f"{'start-up':<34}{1000 * seconds(warm):,.0f} ms")
    generated()
    best("200 packets", partial(verified, json.dumps([HEADER, *map(dot, range(199))])))
    for make in (track, area, marker):
        count = FILE_BYTES // len(json.dumps(make(1000)))
        text = json.dumps([HEADER, *map(make, range(count))])
        best(f"10 MB: {count:,} {make.__name__}s", partial(verified, text, strict=False), cesium_load(text))
    computed()


if __name__ == "__main__":
    main()
