from datetime import datetime

import pytest

from codegen.data import DataError
from codegen.data.first_layer import first_layer
from tests.data.samples import geojson_of, read, workbook

CLEAN = "name,lat,lon,load\nZürich,47.375,8.541,1200.5\nLyon,45.764,-4.835,-7\n"
RECORDS = [["Zürich", 47.375, 8.541, 1200.5], ["Lyon", 45.764, -4.835, -7]]
PLACES = [[8.541, 47.375], [-4.835, 45.764]]
EUROPEAN = "name;lat;lon;load\r\nZürich;47,375;8,541;1.200,5\r\nLyon;45,764;-4,835;-7\r\n"


def values(dataset):
    return [list(record.values()) for record in dataset.records()]


def places(dataset):
    return [geometry["coordinates"] for geometry in geojson_of(dataset)]


def question(content):
    with pytest.raises(DataError) as error:
        read(content)
    asked = error.value.question
    return asked["key"], [option["value"] for option in asked["options"]]


SAVED = {
    "clean": CLEAN,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252, semicolons, decimal commas": EUROPEAN.encode("cp1252"),
    "separator line": f"sep=;\n{EUROPEAN}",
    "pipes": CLEAN.replace(",", " | "),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "title rows": f"Stations, by load\nExported,2026\n\n{CLEAN}",
    "blank rows": CLEAN.replace("\n", "\n,,,\n \n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "joined exports": CLEAN.replace("Lyon", "name,lat,lon,load\nLyon"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "grouped thousands": CLEAN.replace("1200.5", '"1,200.5"'),
    "other minus signs": CLEAN.replace("-4", "−4").replace("-7", "(7)"),
    "decomposed accents": CLEAN.replace("ü", "u\u0308"),
    "long names": CLEAN.replace("lat,lon", "Latitude (deg),LONGITUDE (deg)"),
    "prefixed names": CLEAN.replace("lat,lon", "stop_lat,stop_lng"),
    "camel case": CLEAN.replace("lat,lon", "decimalLatitude,decimalLongitude"),
    "german": CLEAN.replace("lat,lon", "Breite,Länge"),
    "x and y": CLEAN.replace("lat,lon", "Y,X"),
    "workbook": workbook(
        Notes=[["Read me"]], Data=[["Stations"], [], ["name", "lat", "lon", "load"], *RECORDS]
    ),
    "json records": '[{"n": "Zürich", "lat": 47.375, "lon": 8.541, "v": 1200.5}, '
    '{"n": "Lyon", "lat": 45.764, "lon": -4.835, "v": -7}]',
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(form):
    dataset = read(SAVED[form])
    assert (values(dataset), places(dataset), dataset.skipped) == (RECORDS, PLACES, [])


@pytest.mark.parametrize(
    ("table", "place"),
    [
        ("lat;lon\n33°52′30″S;151°12'E", [151.2, -33.875]),
        ("lat,lon\n40.5 N,W 74.25", [-74.25, 40.5]),
        ("lat,lon\n10,350", [-10, 10]),
        ("lat,lon,Altitude (ft)\n10,20,1000", [20, 10, 304.8]),
        ("lat,lon,tree_height\n10,20,30", [20, 10]),
        ('name,lat/lon\nA,"10.5, 20.5"', [20.5, 10.5]),
        ('name,location\nA,"(139.7, 35.6)"', [139.7, 35.6]),
        ("name,coordinates\nA,10.5N 20.5W", [-20.5, 10.5]),
        ("name,WKT\nA,POINT Z (20 10 5)", [20, 10, 5]),
        ("name,WKT\nA,POINT M (20 10 5)", [20, 10]),
        ('name,WKT\nA,"SRID=4326;polygon((0 0,1 0,1 1))"', [[[0, 0], [1, 0], [1, 1], [0, 0]]]),
        ("lat,lon\n40.5º,3º30'W", [-3.5, 40.5]),
        ('[{"type": "Point", "lat": 10, "lon": 20}]', [20, 10]),
        ('[{"geometry": "POINT (20 10)"}]', [20, 10]),
        ('name,geom\nA,"MULTIPOINT ((1 2), (3 4))"', [[1, 2], [3, 4]]),
        ('name,geom\nA,"POLYGON((0 0, 1 0, 1 1))"', [[[0, 0], [1, 0], [1, 1], [0, 0]]]),
    ],
)
def test_ways_to_write_a_place(table, place):
    assert places(read(table)) == [place]


def test_values_keep_their_meaning():
    table = "lat,lon,zip,open,country,size,big\n1,2,01234,TRUE,NA,n/a,12345678901234567890\n"
    table += "1,3,75001,false,FR,3,1\n"
    assert [row[2:] for row in values(read(table + "1,4,,,,4,x\n1,5,,,,about 5,y"))] == [
        ["01234", True, "NA", None, "12345678901234567890"],
        ["75001", False, "FR", 3, "1"],
        [None, None, None, 4, "x"],
        [None, None, None, "about 5", "y"],
    ]


def test_skipped_rows_have_their_number_and_reason():
    dataset = read("name,lat,lon\nA,1,2\n\nB,,2\nC,north,2\nD,95,2\nE,1,2,3\nF,3,4\nTotal,4,6")
    assert values(dataset) == [["A", 1, 2], ["F", 3, 4]]
    assert dataset.skipped == [
        "Row 4 has no latitude.",
        'Row 5 has the latitude "north", which is not a number.',
        "Row 6 has the latitude 95, outside -90 to 90 degrees.",
        "Row 7 has 4 values, but the header has 3 columns.",
        "Row 9 is a row of totals.",
    ]


def test_a_table_without_coordinates_is_kept_for_the_model():
    dataset = read("Sales\n\ncity,2025,2026\nLyon,1,2\nOslo,3,4")
    assert (dataset.records()[0], geojson_of(dataset)) == (
        {"city": "Lyon", "2025": 1, "2026": 2},
        [None, None],
    )
    assert first_layer(dataset) is None


def test_ambiguous_places_get_a_question():
    trips = "from_lat,from_lon,to_lat,to_lon\n1,2,3,4"
    assert question(trips) == ("latitude", ["from_lat", "to_lat"])
    assert places(read(trips, latitude="to_lat")) == [[4, 3]]
    pair = 'name,location\nA,"10.5, 20.5"'
    assert question(pair) == ("order", ["latitude", "longitude"])
    assert places(read(pair, order="longitude")) == [[10.5, 20.5]]
    swapped = "lat,lon\n139.7,35.6"
    assert question(swapped) == ("swap", ["yes", "no"])
    assert places(read(swapped, swap="yes")) == [[139.7, 35.6]]
    headless = "10.5,20.5\n11.5,21.5"
    assert question(headless) == ("latitude", ["column 1", "column 2"])
    assert places(read(headless, latitude="column 1")) == [[20.5, 10.5], [21.5, 11.5]]


def test_an_ambiguous_number_gets_a_question_unless_the_file_settles_it():
    table = "city;size\nLyon;1.234\nOslo;12"
    assert question(table) == ("decimal", [".", ","])
    assert values(read(table, decimal=","))[0] == ["Lyon", 1234]
    assert values(read("lat;lon;size\n1,5;2,5;1.234")) == [[1.5, 2.5, 1234]]


def test_several_sheets_of_places_get_a_question():
    content = workbook(
        North=[["lat", "lon", "seen"], [60, 1, datetime(2026, 5, 4, 12)]], South=[["lat", "lon"], [-60, 1]]
    )
    assert question(content) == ("sheet", ["North", "South"])
    assert values(read(content, sheet="North")) == [[60, 1, "2026-05-04T12:00:00Z"]]


@pytest.mark.parametrize(
    ("table", "words"),
    [
        ("easting,northing\n530000,180000", "WGS 84"),
        ('name,lat,lon\n"A,1,2\nB,3,4', "Row 2 has a stray or unclosed quotation mark"),
        ("lat,lon\nx,y", "Row 2 has the longitude"),
        ("latitud,longitud\n40.4 N,3.7 O", 'the longitude "3.7 O"'),
        ("lat,lon\n", "no rows"),
        (" \n", "empty"),
    ],
)
def test_an_unusable_table_gets_its_cause(table, words):
    with pytest.raises(DataError, match=words):
        read(table)
