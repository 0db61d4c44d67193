import pytest

from codegen.data import DataError
from tests.data.samples import read


def times(*written, **choices):
    dataset = read("lat;lon;time\n" + "\n".join(f"1;2;{text}" for text in written), **choices)
    return [record["time"] for record in dataset.records()]


@pytest.mark.parametrize(
    "written",
    [
        "2026-05-14T21:05:00Z",
        "2026-05-14 21:05",
        "2026-05-14T23:05:00+02:00",
        "2026-05-14 21:05:00 UTC",
        "20260514T210500Z",
        "2026/5/14 21:05",
        "14.05.2026 21:05:00",
        "14/05/26 21:05",
        "5/14/2026 9:05 PM",
        "14 May 2026 21:05",
        "Thu, 14 May 2026 16:05:00 -0500",
        "May 14, 2026 9:05pm",
        "1778792700",
        "1778792700000",
    ],
)
def test_ways_to_write_a_time(written):
    assert times(written) == ["2026-05-14T21:05:00Z"]


def test_day_and_month_are_settled_by_the_column_or_by_a_question():
    assert times("01/02/2026", "01/13/2026")[0] == "2026-01-02T00:00:00Z"
    assert times("01/02/2026", "13/01/2026")[0] == "2026-02-01T00:00:00Z"
    with pytest.raises(DataError, match="day or the month"):
        times("01/02/2026")
    assert times("01/02/2026", date_order="month") == ["2026-01-02T00:00:00Z"]


def test_a_date_that_lost_its_format_is_confirmed_unless_its_column_says_so():
    assert read("lat,lon,date\n1,2,46156.5").records()[0]["date"] == "2026-05-14T12:00:00Z"
    with pytest.raises(DataError, match="spreadsheet"):
        times("46156.5")
    assert times("46156.5", **{"serial:time": "no"}) == [46156.5]


@pytest.mark.parametrize("day", ["2026-05-14", "14 May 2026", "20260514", "46156", "5/14/2026 0:00"])
def test_a_date_and_a_time_of_day_are_joined(day):
    dataset = read(f"id,lat,lon,date,time\nA,1,2,{day},9:05\nA,1,3,{day},10:00")
    assert [record[dataset.time_column] for record in dataset.records()] == [
        "2026-05-14T09:05:00Z",
        "2026-05-14T10:00:00Z",
    ]


def test_a_whole_timestamp_outranks_a_time_of_day():
    dataset = read("lat,lon,timestamp,local_time\n1,2,1778792700,23:05")
    assert dataset.records()[0]["timestamp"] == "2026-05-14T21:05:00Z"


@pytest.mark.parametrize(
    ("header", "rows", "id_column"),
    [
        ("id,name", ["1,A", "1,A", "2,B", "2,B"], "id"),
        ("row_id,vehicle", ["1,A", "2,A", "3,B", "4,B"], "vehicle"),
        ("mmsi,callsign", ["1,A", "1,A", "2,B", "2,B"], "mmsi"),
        ("size,name", ["1,A", "2,A", "3,B", "4,B"], "name"),
        ("id,type", ["1,quake", "2,quake", "3,blast", "4,quake"], None),
    ],
)
def test_an_id_that_recurs_makes_tracks(header, rows, id_column):
    lines = [f"{row},1,{n},2026-05-14T0{n}:00Z" for n, row in enumerate(rows)]
    dataset = read("\n".join([f"{header},lat,lon,when", *lines]))
    assert (dataset.id_column, dataset.time_column) == (id_column, "when")


def test_the_text_that_tells_the_rows_of_each_day_apart_is_an_id():
    lines = [f"{who},1,2,2026-05-{day}" for who in ("Ada", "Bo") for day in (14, 15)]
    assert read("\n".join(["who,lat,lon,day", *lines])).id_column == "who"


def test_rival_ids_get_a_question():
    rows = [f"{n // 4},{n // 2},1,{n},2026-05-14T0{n}:00Z" for n in range(8)]
    table = "\n".join(["bus,trip,lat,lon,time", *rows])
    with pytest.raises(DataError, match="one moving thing"):
        read(table)
    assert read(table, id="trip").id_column == "trip"


def test_a_tracks_row_without_a_usable_time_is_skipped():
    written = ["2026-05-14T01:00Z", "", "2026-05-14T02:00Z", "2026-05-14 03:00 CST", "2026-05-14T04:00Z"]
    dataset = read("\n".join(["id,lat,lon,time", *(f"A,1,2,{text}" for text in written)]))
    assert len(dataset.records()) == len(dataset.geometries) == 3
    assert dataset.skipped == [
        "Row 3 has no time.",
        'Row 5 has the time "2026-05-14 03:00 CST", which cannot be read.',
    ]
