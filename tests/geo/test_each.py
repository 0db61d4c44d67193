import numpy as np
import pytest

from codegen.geo import earth
from tests.geo.support import ISS, MOLNIYA, OMM, expand, expanded, fault, points_file
from tests.geo.uploads import HOLE, SHIPS, SQUARE, STATIONS, shapes


def rows(files=STATIONS, **template):
    return expanded({"id": "r", "$each": next(iter(files)), **template}, files=files)[1:]


def test_a_packet_for_each_row():
    packets = rows(
        name="{name}",
        description="<style>b{color:red}</style>{Name}: {capacity_mw:,.0f}",
        cylinder={"length": {"$column": "Capacity MW", "times": 2}, "topRadius": "{x}"},
        properties="$row",
    )
    assert packets[0] == {
        "id": "r-1",
        "name": "A<b>",
        "description": "<style>b{color:red}</style>A&lt;b&gt;: 10",
        "position": {"cartographicDegrees": [1, 2, 0]},
        "cylinder": {"length": 20, "topRadius": 1},
        "properties": STATIONS["rows.csv"].records()[0],
    }
    assert packets[1]["description"].endswith("B: 1,010")
    assert packets[2]["cylinder"] == {"topRadius": 5}


def test_ids_from_a_column_stay_unique_and_empty_labels_go():
    packets = rows(id="{type}", label={"text": "{built}"}, point={}) + rows(
        SHIPS, id="{ship}", **{"$track": False}
    )
    assert [packet["id"] for packet in packets] == ["wind", "Solar", "solar", "a", "b", "a-2", "a-3"]
    assert ["label" in packet for packet in packets[:3]] == [True, True, False]


def test_numeric_scales():
    point = {
        "color": {"$scale": "Capacity MW", "colors": ["blue", "#ff0000"]},
        "pixelSize": {"$scale": {"column": "x", "range": [10, 20]}},
        "outlineWidth": {"$scale": "x", "range": [0, 1], "domain": [1, 9], "log": True},
    }
    points = [packet["point"] for packet in rows(point=point)]
    assert [p["color"]["rgba"] for p in points] == [[0, 0, 255, 255], [255, 0, 0, 255], [153, 153, 153, 255]]
    assert [p["pixelSize"] for p in points] == [10, 15, 20]
    assert points[1]["outlineWidth"] == 0.5


def test_categories_ignore_letter_case_and_have_a_legend():
    template = {"$each": "ROWS", "ellipse": {"material": {"$scale": "type", "colors": {"SOLAR": "gold"}}}}
    expansion = expand(template, files=STATIONS)
    colors = [p["ellipse"]["material"]["solidColor"]["color"]["rgba"] for p in expansion.packets[1:]]
    assert colors == [[153, 153, 153, 255], [255, 215, 0, 255], [255, 215, 0, 255]]
    assert 'Colour by type: "solar" #ffd700.' in expansion.notes


def test_many_categories_all_differ():
    files = points_file([{"k": f"k{i}", "x": 0, "y": 0} for i in range(40)])
    assert (
        len({tuple(p["point"]["color"]["rgba"]) for p in rows(files, point={"color": {"$scale": "k"}})}) == 40
    )


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"$where": {"type": "solar"}}, "BC"),
        ({"$where": {"x": [1, "5"]}}, "AC"),
        ({"$where": {"type": {"!=": "wind"}, "x": {"$gte": 3, "lt": 5}}}, "B"),
        ({"$where": {"Capacity MW": "<100"}}, "A"),
        ({"$where": {"type": {"contains": "IN"}}}, "A"),
        ({"$where": {"built": {"<=": "2010-01-31"}}}, "AB"),
        ({"$where": {"built": {">": 2005}}}, "B"),
        ({"$filter": "x > 1 and type = 'solar'"}, "BC"),
        ({"$where": "Name != 'B' and Name != 'C'"}, "A"),
        ({"$where": "x > 1 AND x > 3"}, "C"),
        ({"$where": "x != 3.0"}, "AC"),
        ({"$where": "x === +3 && y !== 0"}, "B"),
        ({"$where": {"x": ["1.0", "5e0"]}}, "AC"),
        ({"$where": {"x": "> 1 and < 5"}}, "B"),
        ({"$where": "{Capacity MW} >= 1e3"}, "B"),
        ({"$where": "`Capacity MW` != null"}, "AB"),
        ({"$where": "Name = 'A<b>' and type <> 'this and that'"}, "A"),
        ({"$where": "built != 2010-01-31"}, "AC"),
        ({"$where": "built = 2010"}, "B"),
        ({"$where": "built > '2010-01-31 11:00'"}, "B"),
        ({"$where": {"built": {"<": "2010-01-31T12:00:00Z"}}}, "A"),
        ({"$sort": "-Capacity MW"}, "BAC"),
        ({"$sort": "-x", "$limit": 2}, "CB"),
    ],
)
def test_choosing_rows(options, names):
    assert "".join(packet["name"][0] for packet in rows(name="{Name}", point={}, **options)) == names


def test_a_column_may_end_like_a_direction():
    files = points_file([{"Item desc": name, "x": 0, "y": 0} for name in "ba"])
    for order, names in (("Item desc", ["a", "b"]), ("Item desc desc", ["b", "a"])):
        assert [row["name"] for row in rows(files, name="{Item desc}", **{"$sort": order})] == names


def test_each_shape_gets_the_graphics_that_fit_it():
    files = shapes(
        {"type": "MultiPoint", "coordinates": [[1, 1], [2, 2, 9]]},
        {"type": "GeometryCollection", "geometries": [{"type": "LineString", "coordinates": SQUARE[:2]}]},
        {"type": "MultiPolygon", "coordinates": [[SQUARE, HOLE], [HOLE]]},
    )
    packets = rows(files, point={}, polyline={}, polygon={}, path={})
    assert [sorted(packet.keys() - {"id"}) for packet in packets] == [
        *[["point", "position"]] * 2,
        ["polyline"],
        *[["polygon"]] * 2,
    ]
    assert packets[1]["position"]["cartographicDegrees"] == [2, 2, 9]
    assert packets[3]["polygon"]["holes"] == {"cartographicDegrees": [[1, 1, 0, 2, 1, 0, 2, 2, 0]]}


def test_a_polygon_can_be_outlined_labelled_or_marked():
    files = shapes({"type": "Polygon", "coordinates": [SQUARE]})
    fill, border = rows(files, polygon={}, polyline={}, label={"text": "{n}"})
    assert fill["label"] == {"text": "0"}
    assert fill["position"] == {"cartographicDegrees": pytest.approx([2, 2, 0], abs=0.001)}
    assert len(border["polyline"]["positions"]["cartographicDegrees"]) == 15
    assert rows(files, point={}) == [{"id": "r-1", "point": {}, "position": fill["position"]}]


def test_a_polyline_alone_joins_points_in_the_order_of_their_times():
    [line] = rows(SHIPS, polyline={})
    assert line["polyline"]["positions"]["cartographicDegrees"][0::3] == [0, 0, 10]


def test_rows_with_an_id_and_a_time_move():
    template = {"$each": "rows.csv", "point": {"pixelSize": {"$scale": "knots"}}, "path": {}}
    document, moving, still = expanded(template, files=SHIPS)
    assert (
        document["clock"]["interval"] == moving["availability"] == "2031-01-01T00:00:00Z/2031-01-01T02:00:00Z"
    )
    assert moving["point"]["pixelSize"] == {"epoch": "2031-01-01T00:00:00Z", "number": [0, 6, 7200, 24]}
    table = np.reshape(moving["position"]["cartographicDegrees"], (-1, 4))
    assert table[[0, -1], :3].tolist() == [[0, 0, 0], [7200, 10, 0]]
    fixed = earth.cartesian(table[:, 1:])
    assert earth.geodetic((fixed[1:] + fixed[:-1]) / 2)[:, 2].min() >= 0
    assert still.keys() == {"id", "position", "point"}


def test_rows_without_coordinates_are_placed_by_name_and_failures_are_counted():
    files = points_file([{"land": "Lesotho", "v": 1}, {"land": "Narnia", "v": 2}, {"land": None, "v": 3}])
    polygon = {"positions": {"$boundary": "{land}"}, "material": {"$scale": "v"}}
    expansion = expand({"id": "c", "$each": "rows.csv", "polygon": polygon}, files=files)
    assert (expansion.violations, expansion.sources) == ([], [0, 1])
    assert expansion.packets[1]["name"] == "Lesotho"
    [warning] = expansion.warnings
    assert warning.message.startswith('Rows left out: 2. Row 2: No place called "Narnia"')
    assert "no coordinates" in fault({"$each": "rows.csv", "point": {}}, files=files).message


def test_a_file_of_satellites_gives_each_its_orbit():
    records = [
        {"name": "M", "line1": MOLNIYA[0], "line2": MOLNIYA[1]},
        {"name": "I", "line1": ISS[0], "line2": ISS[1]},
    ]
    for files, names in ((points_file(records[1:]), ["I"]), (points_file([OMM]), ["ISS (ZARYA)"])):
        assert [packet["name"] for packet in rows(files, point={})] == names
    expansion = expand({"$each": "rows.csv", "point": {}}, files=points_file(records))
    assert expansion.packets[0]["clock"]["currentTime"].startswith("2019-12-09")
    assert [warning.rule for warning in expansion.warnings] == ["stale-epoch"]


@pytest.mark.parametrize(
    ("template", "words"),
    [
        ({"$each": "other.csv"}, 'The files are "rows.csv"'),
        ({"name": "{Nmae}"}, 'Its columns are "Name"'),
        ({"$where": {"type": "coal"}}, 'include "wind"'),
        ({"$where": "type != 'wind' or 'solar'"}, "cannot be read"),
        ({"$where": "type != wind or solar"}, "cannot be read"),
        ({"$where": "1 < x < 5"}, "cannot be read"),
        ({"$where": "x > 2 km"}, "holds numbers"),
        ({"$where": {"x": {"!=": "3,0"}}}, "holds numbers"),
        ({"$where": "built > 1/2/2005"}, "holds times"),
        ({"$where": {"x": {"near": 1}}}, "Tests are"),
        ({"point": {"color": {"$scale": "x", "colors": ["bleu"]}}}, "not a colour"),
        ({"cylinder": {"length": {"$scale": "x"}}}, "needs a range"),
        ({"position": {"$place": "{type} farm"}}, "No place called"),
        ({"$track": True}, "no column of times"),
        ({"$track": {"time": "type"}}, "type must be a time"),
    ],
)
def test_what_cannot_be_is_explained(template, words):
    assert words in str(fault({"$each": "rows.csv", "point": {}} | template, files=STATIONS))
