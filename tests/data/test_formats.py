import json
import random
from datetime import UTC, datetime

import pytest

from codegen.czml import verify_czml
from codegen.data import MAX_BYTES, DataError, read_file
from codegen.data.first_layer import first_layer
from codegen.data.summary import summarise
from codegen.geo import Geo
from tests.data.samples import CSV, CZML, FILES, GEOJSON, RING, geojson_of, zipped
from tests.support.shared import SHARED, needs_shared


def read(format):
    return read_file("upload", FILES[format])


def layer(dataset):
    geo = Geo(files={dataset.name: dataset}, now=datetime(2008, 9, 20, tzinfo=UTC))
    verdict = verify_czml(json.dumps(first_layer(dataset)), strict=False, geo=geo)
    assert verdict.violations == ()
    return json.loads(verdict.artifact)[1:]


def test_geojson():
    dataset = read("GeoJSON")
    assert dataset.records() == [
        {"id": 1, "name": "Pier", "size": 12, "tags": '["a"]'},
        {"fill": "#ff0000"},
        {},
    ]
    assert [geometry["coordinates"] for geometry in geojson_of(dataset)] == [[1, 2, 3], [[RING]], RING[:2]]
    assert dataset.skipped == ["Feature 4 has no geometry."]
    assert layer(dataset)[1]["polygon"]["material"]["solidColor"]["color"] == {"rgba": [255, 0, 0, 255]}


@pytest.mark.parametrize(
    "data", [GEOJSON["features"][0], GEOJSON["features"][:1], GEOJSON["features"][0]["geometry"]]
)
def test_geojson_that_is_not_a_collection(data):
    assert geojson_of(read_file("a.json", json.dumps(data).encode())) == [
        {"type": "Point", "coordinates": [1, 2, 3]}
    ]


def test_topojson():
    dataset = read("TopoJSON")
    ring = [[10, 20], [11, 20], [11, 22], [10, 22], [10, 20]]
    assert [geometry["coordinates"] for geometry in geojson_of(dataset)] == [[ring], [12, 22]]
    assert dataset.records() == [{"name": "Plot"}, {}]
    assert len(dataset.skipped) == 1


@pytest.mark.parametrize("format", ["KML", "KMZ"])
def test_kml(format):
    dataset = read(format)
    assert dataset.records()[0] == {
        "name": "Yard",
        "folder": "Site",
        "area": 8.5,
        "fill": "#0000ff80",
    }
    assert geojson_of(dataset)[0]["coordinates"] == [RING, [[2, 1], [3, 1], [3, 2], [2, 1]]]
    assert [part["coordinates"] for part in geojson_of(dataset)[1]["geometries"]] == [[1, 2, 30], RING[:2]]
    assert dataset.skipped == ['The GroundOverlay "Scan" is not read: only placemarks are.']
    assert layer(dataset)[0]["position"]["cartographicDegrees"] == [0, 5, 6, 7, 600, 5.01, 6, 7]


def test_gpx():
    dataset = read("GPX")
    assert [geometry["coordinates"] for geometry in geojson_of(dataset)] == [
        [1, 2, 30],
        RING[:2],
        [5, 6],
        [5.01, 6],
    ]
    assert (dataset.records()[2]["hr"], dataset.records()[3]["time"]) == (90, "2026-05-04T12:10:00Z")
    assert dataset.skipped[0].startswith("Waypoint 2 has the position")
    assert {packet["name"]: "path" in packet for packet in layer(dataset)} == {
        "Walk": True,
        "Hut": False,
        "Plan": False,
    }


def test_tle():
    dataset = read("TLE")
    assert [record["name"] for record in dataset.records()] == ["ISS (ZARYA)"]
    assert "checksum" in dataset.skipped[0]
    (satellite,) = layer(dataset)
    assert len(satellite["position"]["cartesian"]) > 100


def test_czml_is_shown_as_it_is():
    dataset = read("CZML")
    assert (first_layer(dataset), dataset.records()) == (CZML, [{"id": "a", "name": "Pier"}])


def test_rows_with_an_id_and_a_time_move():
    moving, still = layer(read("CSV"))
    assert moving["position"]["cartographicDegrees"] == [0, 2, 1, 0, 3600, 2.01, 1, 0]
    assert still["position"] == {"cartographicDegrees": [5, 5, 0]}


@pytest.mark.parametrize(
    ("table", "names"),
    [
        ("name,Line 1,Line 2,lat,lon\nShop,1 High St,Leeds,53.8,-1.5", ["Shop"]),
        ("Name {en},lat,lon\nShop,1,2", ["Shop"]),
        (f"{CSV}A,1,2.02,2026-05-04T14:00Z\n,7,7,unknown", ["A", "B", None]),
    ],
    ids=["address lines", "braces in a title", "an unreadable time outside a track"],
)
def test_an_odd_column_or_row_does_not_cost_the_layer(table, names):
    assert [packet.get("name") for packet in layer(read_file("a.csv", table.encode()))] == names


@pytest.mark.parametrize("format", FILES)
def test_the_format_is_told_from_the_content(format):
    assert read(format).format == format


@needs_shared
def test_real_files_become_layers():
    files = [file for file in (SHARED / "data/files").iterdir() if file.suffix not in (".md", ".topojson")]
    counts = {file.name: len(layer(read_file(file.name, file.read_bytes()))) for file in files}
    assert len(counts) == 11
    assert (counts["lat_lon-missing_val.csv"], counts["lat_lon_enum_moving_date_unsorted.csv"]) == (4, 3)


def test_a_summary_gives_types_ranges_and_rows():
    assert summarise(read_file("a.csv", b"lat,lon,kind\n1,2,hub\n3,4.5,hub\n5,6,")).splitlines() == [
        'File "a.csv" (CSV): 3 rows. Geometry: 3 Point; longitude 2 to 6, latitude 1 to 5.',
        '- "lat": number, 1 to 5',
        '- "lon": number, 2 to 6',
        '- "kind": text, 1 distinct, 1 empty: "hub"',
        "First rows:",
        '[1, 2, "hub"]',
        '[3, 4.5, "hub"]',
        "[5, 6, null]",
    ]


def test_a_summary_does_not_grow_with_the_file():
    def length(rows, columns, text):
        header = ",".join(["lat", "lon", *(f"c{n}" for n in range(columns))])
        lines = [",".join(["1", "2", *[f"{text}{row % 20}"] * columns]) for row in range(rows)]
        return len(summarise(read_file("a.csv", "\n".join([header, *lines]).encode())))

    assert length(4000, 3, "x") - length(40, 3, "x") < 10
    assert length(40, 400, "x" * 500) < 10_000


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: b"x" * (MAX_BYTES + 1), "25 MB"),
        (lambda: b"lat,lon\n" + b"1,2\n" * 100_001, "100,000 rows"),
        (lambda: b"a," * 600, "500 columns"),
        (lambda: zipped({"doc.kml": b" " * 100_000_001}), "unpacks to more than 100 MB"),
        (lambda: b"[" + b"{}," * 2_000_001, "2,000,000 JSON objects"),
        (lambda: b"[" * 70 + b"]" * 70, "64 levels"),
        (lambda: b"<kml>" + b"<Folder>" * 100_000, "64 levels"),
        (lambda: b'<!DOCTYPE kml [<!ENTITY a "aa">]><kml>&a;</kml>', "entities"),
        (lambda: b"<kml><Placemark></kml>", "line 1"),
        (lambda: b"<html></html>", "neither KML nor GPX"),
        (lambda: b'{"features": [\n{]}', "line 2"),
        (lambda: b'{"crs": {"properties": {"name": "EPSG:3857"}}, "features": []}', "EPSG:3857"),
        (lambda: b'{"type": "Point", "coordinates": [530000, 180000]}', "projected"),
        (lambda: zipped({"roads.shp": b""}), "neither XLSX nor KMZ"),
        (lambda: zipped({"xl/workbook.xml": b""}), "damaged"),
        (lambda: FILES["KMZ"][:200], "damaged"),
        (lambda: bytes(range(256)), "cannot be read"),
    ],
)
def test_a_refusal_names_its_cause(content, words):
    with pytest.raises(DataError, match=words):
        read_file("upload", content())


def damage(content, chance):
    content = bytearray(content)
    for _ in range(chance.randint(1, 3)):
        start, source = chance.randrange(len(content) + 1), chance.randrange(len(content) + 1)
        patches = [b"", b"null", b"[]", b"0", b"1e400", b'"', b"\\u0000", content[source : source + 12]]
        content[start : start + chance.choice([0, 1, 1, 2, 6])] = chance.choice(patches)
    return bytes(content)


@pytest.mark.parametrize("format", FILES)
def test_a_damaged_file_is_read_or_refused(format):
    chance = random.Random(format)
    for _ in range(200):
        try:
            dataset = read_file("upload", damage(FILES[format], chance))
        except DataError:
            continue
        assert len(dataset.records()) == len(dataset.geometries)
        assert b"\0" not in " ".join([summarise(dataset), *dataset.skipped]).encode()
