import json
import random
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest
import shapely

from codegen import workers
from codegen.data import DataError, Dataset, read_file, serialisation
from codegen.data.serialisation import from_bytes, to_bytes
from codegen.data.stored import StoredDataset, StoredDatasets, ingest
from tests.data.samples import FILES, RING, geojson_of
from tests.support.shared import ROOT

RECORDS = [
    {"int": 1, "number": 2, "mixed": "1", "huge": 10**30, "geometry": "é", "flag": True, "empty": None},
    {"int": 2**63 - 1, "number": 2.0, "mixed": 1, "huge": 1, "flag": None, "wide": 2**53 + 1},
    {"int": None, "number": -0.0, "mixed": True, "wide": 0.5},
    {"mixed": 1.0, "marks of mixed": "null"},
    {},
]
GEOMETRIES = [
    {"type": "Point", "coordinates": [1.0, 2.0]},
    {"type": "Point", "coordinates": [1.0, 2.0, 0.1]},
    None,
    {"type": "MultiPolygon", "coordinates": [[RING]]},
    {
        "type": "GeometryCollection",
        "geometries": [
            {"type": "Point", "coordinates": [1, 2, 3]},
            {"type": "LineString", "coordinates": RING},
        ],
    },
]
DETAILS = {
    "id_column": "int",
    "time_column": "mixed",
    "skipped": ["Row 9 is odd."],
    "packets": [{"a": [1, 2.0]}],
}


def contents(dataset):
    """As JSON, because in Python 1, 1.0 and True are all equal."""
    details = {key: getattr(dataset, key) for key in DETAILS}
    return json.dumps([dataset.format, dataset.records(), details], sort_keys=True), geojson_of(dataset)


EXPECTED = json.dumps(["CSV", RECORDS, DETAILS], sort_keys=True), GEOMETRIES


def test_every_cell_comes_back_exactly():
    stored = to_bytes(Dataset.from_records("a", "CSV", RECORDS, GEOMETRIES, **DETAILS))
    loaded = from_bytes("b", stored)
    assert (loaded.name, contents(loaded)) == ("b", EXPECTED)
    assert loaded.table.schema.types[:3] == [pa.int64(), pa.float64(), pa.string()]
    assert to_bytes(loaded) == stored


def test_the_first_version_of_the_format_still_loads():
    stored = Path(__file__).with_name("version-1.arrows.zst").read_bytes()
    assert contents(from_bytes("a", stored)) == EXPECTED


@pytest.mark.parametrize("format", FILES)
def test_a_file_loads_as_it_was_read_under_any_name(format):
    stored = ingest("one", FILES[format], {}).table
    assert stored == ingest("two", FILES[format], {}).table
    assert contents(from_bytes("one", stored)) == contents(read_file("one", FILES[format]))


@pytest.mark.parametrize(
    ("content", "rows"), [(b'{"type": "Point", "coordinates": [1, 2]}', 1), (b'[{"id": "document"}]', 0)]
)
def test_a_dataset_needs_no_columns_or_rows(content, rows):
    assert from_bytes("a", ingest("a", content, {}).table).records() == [{}] * rows


def test_a_line_with_some_heights_gets_zero_for_the_rest():
    dataset = read_file("a", b'{"type": "LineString", "coordinates": [[1, 2], [3, 4, 5]]}')
    assert dataset.geometries[0].equals_exact(shapely.LineString([[1, 2], [3, 4]]), 0)
    assert geojson_of(dataset)[0]["coordinates"] == [[1, 2, 0], [3, 4, 5]]


def test_bytes_that_cannot_be_loaded_say_why(monkeypatch):
    stored = ingest("a", FILES["CSV"], {}).table
    with pytest.raises(DataError, match="damaged"):
        from_bytes("a", stored[:-40])
    monkeypatch.setattr(serialisation, "VERSION", 0)
    with pytest.raises(DataError, match="later version"):
        from_bytes("a", stored)


def test_a_large_table_is_smaller_than_its_file():
    chance = random.Random(1)
    lines = (
        f"Station {n},{chance.uniform(-60, 70):.5f},{chance.uniform(-180, 180):.5f},"
        f"{chance.randrange(5000)},{chance.random():.6f},{chance.choice(['wind', 'solar', 'hydro'])}"
        for n in range(50_000)
    )
    content = "\n".join(["name,lat,lon,capacity,load,type", *lines]).encode()
    assert len(content) > 2_600_000
    assert len(ingest("a.csv", content, {}).table) < 1_800_000


def test_stored_datasets_are_fetched_once_and_only_when_used(monkeypatch):
    fetched = []
    monkeypatch.setattr(
        workers, "fetch", lambda key: fetched.append(key) or ingest("a", FILES[key], {}).table
    )
    stored = [StoredDataset("a.csv", "CSV", 1), StoredDataset("b.gpx", "GPX", 1)]
    assert list(StoredDatasets(stored)) == ["a.csv", "b.gpx"]
    assert [len(StoredDatasets(stored)["a.csv"]) for _ in range(2)] == [3, 3]
    assert fetched == ["CSV"]


def test_what_the_server_imports_loads_no_table_library():
    code = "import sys, codegen.czml, codegen.data.stored, codegen.geo; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT, check=True)
    assert {"numpy", "pyarrow", "shapely"}.isdisjoint(done.stdout.split())
