"""Reading uploads, and turning them into a verified layer.

Each file is made here from seeded random values: nine columns with quoted text, times and gaps, written in
each format. "read" is read_file and summarise; "layer" verifies first_layer, which expands every row. The
first rows show how the time grows with size. Each figure is one run, after a small file has warmed the code.
"""

import io
import json
import random
import time
from datetime import UTC, datetime, timedelta
from typing import Any

import openpyxl

from codegen.czml import verify_czml
from codegen.data import read_file
from codegen.data.first_layer import first_layer
from codegen.data.summary import summarise
from codegen.geo import Geo

COLUMNS = ["id", "name", "lat", "lon", "time", "capacity", "load", "kind", "note"]
START = datetime(2026, 5, 4, tzinfo=UTC)


def rows(count: int, ids: int) -> list[list[Any]]:
    chance = random.Random(count)
    return [
        [
            f"V{n % ids}",
            f"Station {n % ids}, north",
            round(n % ids % 120 - 60 + chance.random() / 10, 5),
            round(n % ids % 337 - 170 + chance.random() / 10, 5),
            START + timedelta(seconds=37 * n),
            chance.randrange(5000),
            round(chance.random(), 4),
            chance.choice(["hub", "depot", "stop"]),
            chance.choice(["", "checked"]),
        ]
        for n in range(count)
    ]


def comma(table: list[list[Any]]) -> bytes:
    lines = (
        ",".join(f'"{cell}"' if "," in str(cell) else str(cell) for cell in row) for row in [COLUMNS, *table]
    )
    return "\n".join(lines).encode()


def european(table: list[list[Any]]) -> bytes:
    def cell(value: Any) -> str:
        return f"{value:%d.%m.%Y %H:%M:%S}" if isinstance(value, datetime) else str(value).replace(".", ",")

    return "\r\n".join(["Export", "", *(";".join(map(cell, row)) for row in [COLUMNS, *table])]).encode(
        "cp1252"
    )


def workbook(table: list[list[Any]]) -> bytes:
    book, content = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in [COLUMNS, *table]:
        sheet.append([cell.replace(tzinfo=None) if isinstance(cell, datetime) else cell for cell in row])
    book.save(content)
    return content.getvalue()


def geojson(table: list[list[Any]]) -> bytes:
    features = [
        {
            "properties": dict(zip(COLUMNS, row, strict=True)),
            "geometry": {"type": "Point", "coordinates": row[3:1:-1]},
        }
        for row in table
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, default=str).encode()


def gpx(table: list[list[Any]]) -> bytes:
    points = (
        f'<trkpt lat="{row[2]}" lon="{row[3]}"><time>{row[4].isoformat()}</time></trkpt>' for row in table
    )
    return f"<gpx><trk><trkseg>{''.join(points)}</trkseg></trk></gpx>".encode()


def measure(name: str, content: bytes) -> str:
    start = time.perf_counter()
    dataset = read_file(name, content)
    summary = summarise(dataset)
    read = time.perf_counter()
    verdict = verify_czml(json.dumps(first_layer(dataset)), strict=False, geo=Geo(files={name: dataset}))
    if not verdict.verified:
        raise SystemExit(f"{name} was refused: {verdict.violations[0]}")
    return (
        f"{name:<14}{len(dataset.records()):>8,}{len(content) / 1e6:>7.1f}{read - start:>8.2f}"
        f"{time.perf_counter() - read:>9.2f}{verdict.entity_count:>10,}{len(summary):>9,}"
    )


def main() -> None:
    measure("warm.csv", comma(rows(10, 10)))
    print(f"{'file':<14}{'rows':>8}{'MB':>7}{'read s':>8}{'layer s':>9}{'entities':>10}{'summary':>9}")
    for count in (500, 5000, 50_000):
        print(measure("places.csv", comma(rows(count, count))))
    print(measure("track.gpx", gpx(rows(50_000, 1))))
    moving = rows(50_000, 100)
    for name, write in {"tracks.csv": european, "tracks.json": geojson, "tracks.xlsx": workbook}.items():
        print(measure(name, write(moving)))


if __name__ == "__main__":
    main()
