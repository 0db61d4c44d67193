"""Small files, as they are once read."""

from codegen.data import Dataset
from tests.geo.support import points_file

STATIONS = points_file(
    [
        {"Name": "A<b>", "x": 1, "y": 2, "Capacity MW": 10, "type": "wind", "built": "2001-05-01T00:00:00Z"},
        {
            "Name": "B",
            "x": 3,
            "y": 4,
            "Capacity MW": 1010.5,
            "type": "Solar",
            "built": "2010-01-31T12:00:00Z",
        },
        {"Name": "C", "x": 5, "y": 6, "Capacity MW": None, "type": "solar", "built": None},
    ]
)
SHIPS = points_file(
    [
        {"ship": "a", "t": "2031-01-01T02:00:00Z", "x": 10, "y": 0, "knots": 20},
        {"ship": "b", "t": "2031-01-01T01:00:00Z", "x": 5, "y": 5, "knots": 10},
        {"ship": "a", "t": "2031-01-01T00:00:00Z", "x": 0, "y": 0, "knots": 10},
        {"ship": "a", "t": "2031-01-01T00:00:00Z", "x": 0, "y": 0, "knots": 10},
    ],
    id_column="ship",
    time_column="t",
)
SQUARE, HOLE = [[0, 0], [4, 0], [4, 4], [0, 4], [0, 0]], [[1, 1], [2, 1], [2, 2], [1, 1]]


def shapes(*geometries):
    return {
        "s.json": Dataset.from_records(
            "s.json", "GeoJSON", [{"n": i} for i in range(len(geometries))], list(geometries)
        )
    }
