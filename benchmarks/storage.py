"""How much the database grows when a 50,000-row CSV is uploaded, restyled, replaced and forked.

One real server on SQLite. Growth is that of the database's pages in use, so it includes the indexes and the
audit record: prompts, replies, and a report from the globe with a 20 kB thumbnail for each version. Each
restyling is a model's revision of the last, and the table's digits are random, so they compress badly.
"""

import base64
import json
import random
import sqlite3
import statistics
import tempfile
import time
from contextlib import closing, contextmanager
from itertools import cycle, islice

from tests.support.scripted_model import ScriptedModel
from tests.support.server import Client, Server

ROWS, RESTYLINGS = 50_000, 20
KINDS = ("wind", "solar", "hydro", "gas", "coal", "nuclear", "geothermal", "biomass")
STYLES = [
    {"point": {"color": {"$scale": "type"}, "pixelSize": 6}},
    {"name": "{name}", "point": {"color": {"$scale": "capacity"}, "pixelSize": 6}},
    {"name": "{name}", "point": {"color": {"$scale": "year"}, "pixelSize": {"$scale": "capacity"}}},
    {"description": "<b>{name}</b>: {capacity} MW", "point": {"color": {"$scale": "capacity", "log": True}}},
    {"label": {"text": "{name}"}, "point": {"color": {"$scale": "lat"}, "pixelSize": {"$scale": "lon"}}},
]
SCRIPT = """const points = viewer.scene.primitives.add(new Cesium.PointPrimitiveCollection());
for (const row of await geo.data("stations.csv", { color: "COLUMN" }))
  points.add({ position: row.position });"""


def table(seed: int) -> str:
    dice = random.Random(seed)

    def row(number: int) -> str:
        place = f"{dice.uniform(-60, 70):.5f},{dice.uniform(-180, 180):.5f}"
        facts = f"{dice.choice(KINDS)},{dice.lognormvariate(4, 1.5):.1f},{dice.randint(1950, 2026)}"
        return f"{dice.choice(KINDS)[:3].title()} {dice.randbytes(2).hex()} {number},{place},{facts}"

    return "\n".join(["name,lat,lon,type,capacity,year", *map(row, range(ROWS))])


def restyled(number: int, style: dict) -> str:
    point = {**style["point"], "outlineWidth": number % 3}
    packet = {"id": f"style{number}", "$each": "stations.csv", "properties": "$row", **style, "point": point}
    return json.dumps([{"id": "document", "name": f"Style {number}", "version": "1.0"}, packet])


def show(client: Client, generation: dict) -> None:
    assert generation["status"] == "verified", generation
    thumbnail = "data:image/jpeg;base64," + base64.b64encode(random.randbytes(15_000)).decode()
    client.call(f"generations/{generation['id']}/outcome", build=1, ok=True, thumbnail=thumbnail)


class Meter:
    def __init__(self, server: Server) -> None:
        self.file = server.data_dir / "globewright.sqlite3"
        self.results: dict[str, list[tuple[int, float]]] = {}

    def size(self) -> int:
        with closing(sqlite3.connect(self.file)) as database:
            names = ("page_count", "freelist_count", "page_size")
            pages, free, size = (database.execute(f"PRAGMA {name}").fetchone()[0] for name in names)
        return (pages - free) * size

    @contextmanager
    def __call__(self, name: str):
        size, start = self.size(), time.perf_counter()
        yield
        seconds = time.perf_counter() - start
        self.results.setdefault(name, []).append((self.size() - size, seconds))

    def print(self) -> None:
        print(f"{'':<36}{'times':>6}{'MB, median':>12}{'MB, most':>10}{'s, median':>11}")
        for name, runs in self.results.items():
            sizes, seconds = zip(*runs, strict=True)
            figures = f"{statistics.median(sizes) / 1e6:>12.3f}{max(sizes) / 1e6:>10.3f}"
            print(f"{name:<36}{len(runs):>6}{figures}{statistics.median(seconds):>11.2f}")


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as folder,
        ScriptedModel() as model,
        Server(folder, model.env()) as server,
    ):
        server.set_policy(requests_per_minute=None)
        server.add_user("bo")
        client, other, measure = server.client(), server.client("bo"), Meter(server)
        id, content = client.call("conversations")["id"], table(1)
        path = f"conversations/{id}"
        with measure(f"upload of {len(content) / 1e6:.1f} MB, with its layer"):
            show(client, layer := client.upload(id, "stations.csv", content).json()["generation"])
        for number, style in enumerate(islice(cycle(STYLES), RESTYLINGS)):
            model.script(restyled(number, style))
            with measure("restyling"):
                show(
                    client,
                    layer := client.generate("restyle", "czml", conversation=id, revises=layer["layer"]),
                )
        address = f"/api/generations/{layer['id']}/artifact/"
        for _ in range(3):
            with measure("fork"):
                other.fork(client, id)
            with measure("reading the artifact"):
                sent = client.get(address)
            with measure("reading it again, by its ETag"):
                assert client.get(address, headers={"If-None-Match": sent.headers["ETag"]}).status_code == 304
        for number, column in enumerate(("type", "capacity", "year", "lat")):
            with measure("restyling that script" if number else "a script that reads the file"):
                script = client.call(
                    f"{path}/sources", kind="script", source=SCRIPT.replace("COLUMN", column)
                )
                client.call(
                    f"generations/{script['id']}/geo",
                    function="data",
                    args=["stations.csv", {"color": column}],
                )
        with measure("replacing it, under five layers"):
            files = {"file": ("stations.csv", table(2))}
            client.post(
                f"/api/{path}/uploads/", files=files, data={"same_name": "replace"}
            ).raise_for_status()
        with measure("a refused paste of 59 MB"):
            assert client.post(
                f"/api/{path}/sources/", json={"kind": "czml", "source": "x" * 59_000_000}
            ).is_error
        measure.print()
        print(
            f"Artifact: {len(sent.content) / 1e6:.1f} MB, sent as {sent.num_bytes_downloaded / 1e6:.1f} MB."
        )


if __name__ == "__main__":
    main()
