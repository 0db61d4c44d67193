import json
import subprocess

import numpy as np
import pytest
from geographiclib.geodesic import Geodesic

from codegen.czml import verify_czml
from codegen.geo import Geo, Site, earth
from codegen.options import Options
from codegen.script import verify_script
from codegen.skills import builtin_library
from tests.geo.support import DOCUMENT, expand, expanded, fault, points_file
from tests.geo.test_answers import declared
from tests.support.shared import ROOT

CIRCLES = {
    "small": ([10.75, 59.91], 50),
    "ordinary": ([10.75, 59.91], 200e3),
    "across the antimeridian": ([179, -17], 900e3),
    "round a pole": ([15, 78], 2500e3),
    "centred on a pole": ([0, -90], 1000e3),
    "touching a pole": ([0, 81], 1005e3),
    "near a pole": ([100, -70], 2000e3),
    "a hemisphere": ([0, 0], 10_000e3),
    "beyond a hemisphere": ([-74, 41], 15_000e3),
    "nearly everything": ([151, -34], 19_900e3),
}
MESHED_AREA = """
import { readFileSync } from "node:fs";
import { Cartesian3 as V, PolygonGeometry } from "cesium";
let area = 0;
for (const ring of JSON.parse(readFileSync(0, "utf8"))) {
  const polygon = PolygonGeometry.fromPositions({ positions: V.fromDegreesArrayHeights(ring) });
  const { attributes, indices } = PolygonGeometry.createGeometry(polygon);
  for (let i = 0; i < indices.length; i += 3) {
    const [a, b, c] = [0, 1, 2].map((k) => V.fromArray(attributes.position.values, 3 * indices[i + k]));
    area += V.magnitude(V.cross(V.subtract(b, a, b), V.subtract(c, a, c), a)) / 2;
  }
}
console.log(area);
"""
every_circle = pytest.mark.parametrize(("centre", "radius"), CIRCLES.values(), ids=CIRCLES)


def drawn(graphic, circle, **more):
    return {"id": "c", graphic: {"positions": {"$circle": circle}}, **more}


def points(packet, graphic):
    return np.reshape(packet[graphic]["positions"]["cartographicDegrees"], (-1, 3))


def distances(centre, ring):
    return [Geodesic.WGS84.Inverse(centre[1], centre[0], y, x)["s12"] for x, y, *_ in ring]


def area(ring):
    """The area of the smaller side, which is the one that Cesium fills."""
    polygon = Geodesic.WGS84.Polygon()
    for x, y, *_ in ring:
        polygon.AddPoint(y, x)
    return abs(polygon.Compute()[2])


@every_circle
def test_a_ring_is_closed_and_at_the_true_distance(centre, radius):
    [_, packet] = expanded(drawn("polyline", {"center": centre, "radius": radius}))
    ring = points(packet, "polyline")
    assert ring[0].tolist() == ring[-1].tolist()
    assert distances(centre, ring) == pytest.approx([radius] * len(ring), abs=0.05)
    middles = earth.between(ring, np.arange(len(ring)), np.arange(len(ring) - 1) + 0.5)
    assert distances(centre, middles) == pytest.approx([radius] * len(middles), rel=0.0005)


@every_circle
def test_cesium_fills_the_area_of_a_disc_exactly_once(centre, radius):
    verdict = verify_czml(json.dumps([DOCUMENT, drawn("polygon", {"center": centre, "radius": radius})]))
    assert (verdict.violations, verdict.warnings) == ((), ())
    pieces = [points(packet, "polygon") for packet in json.loads(verdict.artifact)[1:]]
    ends = [Geodesic.WGS84.Direct(*centre[::-1], bearing, radius) for bearing in range(360)]
    smaller = area([(end["lon2"], end["lat2"]) for end in ends])
    expected = smaller if radius < 10_001e3 else 5.100656217e14 - smaller
    assert sum(map(area, pieces)) == pytest.approx(expected, rel=0.001)
    assert max(max(distances(centre, piece)) for piece in pieces) == pytest.approx(radius, rel=0.0005)
    rings = json.dumps([piece.ravel().tolist() for piece in pieces])
    command = ["node", "--input-type=module", "--eval", MESHED_AREA]
    meshed = subprocess.run(command, input=rings, capture_output=True, text=True, cwd=ROOT, check=True).stdout
    assert float(meshed) == pytest.approx(expected, rel=0.002)


@pytest.mark.parametrize(
    "packet",
    [
        drawn("wall", {"center": "HQ", "radius": "2 km"}),
        drawn("wall", {"around": {"$place": "HQ"}, "radiusKm": 2}),
        {"wall": {"positions": {"$circle": [5, 6], "radius": 2000}}},
        drawn("wall", "2 km", position={"$place": "HQ"}),
        drawn("wall", 2000, position={"cartographicDegrees": [5, 6, 0]}),
    ],
)
def test_the_centre_is_any_place_and_the_radius_has_units(packet):
    ring = points(expanded(packet, sites=[Site("HQ", 5, 6)])[1], "wall")
    assert distances([5, 6], ring) == pytest.approx([2000] * len(ring), abs=0.05)


@pytest.mark.parametrize("radius", ["{km} km", {"$column": "km", "times": 1000}])
def test_each_row_gets_a_circle_with_its_own_radius(radius):
    rows = [{"x": 1, "y": 2, "km": 30}, {"x": 179.9, "y": -4, "km": 55.5}, {"x": 0, "y": 0, "km": None}]
    expansion = expand(drawn("polygon", {"radius": radius}, **{"$each": "rows"}), files=points_file(rows))
    for packet, row in zip(expansion.packets[1:], rows[:2], strict=True):
        found = distances([row["x"], row["y"]], points(packet, "polygon"))
        assert found == pytest.approx([row["km"] * 1000] * len(found), abs=0.05)
    assert expansion.warnings[0].message.startswith("Rows left out: 1. Row 3")


@pytest.mark.parametrize(
    ("circle", "words"),
    [
        ("Oslo", "needs a radius"),
        ({"radius": 5}, "needs a center"),
        ({"center": "Oslo", "radius": "25000 km"}, "between 1 and 19,900,000"),
        ({"center": "Oslo", "radius": "far"}, "must be a number"),
        ({"center": "Oslo", "diameter": 5}, "Its options are center, radius, height"),
    ],
)
def test_a_circle_that_cannot_be_is_explained(circle, words):
    assert words in str(fault(drawn("polyline", circle)))


def test_a_script_gets_what_is_declared():
    geo = Geo()
    circle = geo.answer("circle", [geo.answer("place", ["Oslo"]), {"radius": "200 km"}])
    assert circle.keys() == declared("GeoCircle")
    assert (len(circle["polygons"]), len(circle["lines"]), circle["radius"]) == (1, 1, 200_000)
    assert geo.answer("circle", [{"center": "Oslo", "radius": 2e5}])["lines"] == circle["lines"]
    [violation] = verify_script('console.log((await geo.circle("Oslo", { radius: 5 })).line);').violations
    assert "`lines`" in violation.hint


@pytest.mark.parametrize(
    ("centre", "radius", "box"),
    [
        ([179, 0], 1113e3, [169, -10.06, -171, 10.06]),
        ([0, 85], 1116e3, [-180, 75, 180, 90]),
        ([0, 0], 15_000e3, [-180, -90, 180, 90]),
    ],
)
def test_the_rectangle_holds_the_circle(centre, radius, box):
    assert Geo().answer("circle", [centre, {"radius": radius}])["rectangle"] == pytest.approx(box, abs=0.02)


@pytest.mark.parametrize("kind", ["czml", "script"])
@pytest.mark.parametrize(
    ("intent", "is_chosen"),
    [
        ("a 200 km range ring around Oslo", True),
        ("show everything within 50 miles of Denver", True),
        ("draw a circle of radius 5000 km around Tokyo", True),
        ("a satellite circling the Earth", False),
        ("fly from Oslo to Rome", False),
    ],
)
def test_a_request_for_a_ring_selects_the_skill(kind, intent, is_chosen):
    addons = builtin_library().select(kind, intent, Options()).addons
    assert any(match.skill.name.endswith("computed-circles") for match in addons) == is_chosen
