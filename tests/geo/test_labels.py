import numpy as np
import pytest
import shapely
from geographiclib.geodesic import Geodesic

from codegen.geo import Geo
from codegen.geo.places import gazetteer
from tests.geo.support import expanded
from tests.geo.uploads import shapes


def box(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def label_of(*polygons):
    files = shapes({"type": "MultiPolygon", "coordinates": list(polygons)})
    packet = expanded({"$each": "s.json", "polygon": {}, "label": {"text": "a"}}, files=files)[1]
    longitude, latitude, _ = packet["position"]["cartographicDegrees"]
    [row] = Geo(files=files).answer("data", ["s.json"])
    assert (row["longitude"], row["latitude"]) == (longitude, latitude)
    return longitude, latitude


def encircles(ring, longitude, latitude):
    """Whether the bearing from the point turns a full circle along the ring's geodesic edges."""
    bearings = [Geodesic.WGS84.Inverse(latitude, longitude, y, x)["azi1"] for x, y in ring]
    return abs(((np.diff(bearings) + 180) % 360 - 180).sum()) > 359


HORSESHOE = [[0, 0], [9, 0], [9, 1], [1, 1], [1, 8], [9, 8], [9, 9], [0, 9], [0, 0]]
WIGGLY_ISLET = [[30 + np.cos(turn) / 9, np.sin(turn) / 9] for turn in np.linspace(0, 6, 50)]
CASES = {
    "concave": [[HORSESHOE]],
    "with a hole": [[box(0, 0, 9, 9), box(1, 1, 8, 8)]],
    "the largest of several parts": [[HORSESHOE], [WIGGLY_ISLET]],
    "concave across the antimeridian": [[[[(x + 355) % 360 - 180, y] for x, y in HORSESHOE]]],
    "with a hole across the antimeridian": [[box(170, -5, -170, 5), box(-171, -4, 171, 4)]],
    "with long edges that curve north": [[box(0, 60, 90, 62)]],
    "round a pole": [[[[x, 70] for x in (0, 90, 180, -90, 0)], [[x, 80] for x in (0, 90, 180, -90, 0)]]],
    "tiny": [[[[10 + x / 1e5, 50 + y / 1e5] for x, y in HORSESHOE]]],
    "wider than a hemisphere": [
        [[*([x, -5] for x in range(-100, 101, 10)), *([x, 15] for x in range(100, -101, -10)), [-100, -5]]]
    ],
}


@pytest.mark.parametrize("polygons", CASES.values(), ids=CASES)
def test_a_label_lies_inside_its_polygon(polygons):
    (outer, *holes), point = polygons[0], label_of(*polygons)
    assert encircles(outer, *point)
    assert not any(encircles(hole, *point) for hole in holes)
    # The point opposite is encircled too.
    assert min(Geodesic.WGS84.Inverse(*point[::-1], y, x)["s12"] for x, y in outer) < 3e6


@pytest.mark.parametrize("ring", [[[0, 0], [1, 0], [2, 0]], [[0, 0], [2, 1], [2, 0], [0, 1]]])
def test_a_flat_or_crossed_polygon_is_still_labelled(ring):
    longitude, latitude = label_of([[*ring, ring[0]]])
    assert (0 <= longitude <= 2, 0 <= latitude <= 1) == (True, True)


def test_the_label_of_every_boundary_lies_inside_it():
    rows = [line.split("\t") for line in (gazetteer.FOLDER / "places.tsv").read_text().splitlines()]
    outlined, outside = [row for row in rows if row[-1]], []
    assert len(outlined) > 250
    for name, _, longitude, latitude, *_, key in outlined:
        parts = [[np.reshape(ring, (-1, 2)) for ring in part.rings] for part in gazetteer.outline(key)]
        areas = [shapely.Polygon(outer, holes) for outer, *holes in parts]
        if not shapely.intersects_xy(areas, float(longitude), float(latitude)).any():
            outside.append(name)
    assert outside == []
