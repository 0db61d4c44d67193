import json

import pytest

from codegen.data import read_file
from codegen.geo import Geo
from tests.czml.cases import verify

ROWS = 500


@pytest.fixture(scope="module")
def geo():
    lines = ["name,lat,lon,size,note,icon"]
    for row in range(ROWS):
        # One odd row, which falls between those that are sampled.
        size, note, icon = (
            (-3, "<img src=x onerror=alert(1)>", "https://tracker.invalid")
            if row == 7
            else (5, "ok", "Assets/Textures/pin.svg")
        )
        lines.append(f"S{row},{row / 10},{row / 5},{size},{note},{icon}")
    return Geo(files={"s.csv": read_file("s.csv", "\n".join(lines).encode())})


def each(graphics):
    return f"STILL, {{id: title, name: Sites}}, {{id: s, $each: s.csv, {graphics}}}"


def test_every_row_is_an_entity(geo):
    verdict = verify(each("point: {pixelSize: 6}"), geo=geo)
    assert (verdict.violations, verdict.warnings, verdict.entity_count) == ((), (), ROWS + 1)
    assert len(json.loads(verdict.artifact)) == ROWS + 2


@pytest.mark.parametrize(
    ("graphics", "rule", "path"),
    [
        ("point: {size: 6}", "unknown-property", "/2/point/size"),
        ("point: {color: {rgba: [1, 2, 3]}}", "sample-arity", "/2/point/color/rgba"),
        ("ellipse: {semiMajorAxis: 500}", "incomplete-graphic", "/2/ellipse"),
        ("point: {pixelSize: '{size}'}", "number-range", "/2/point/pixelSize"),
        ("point: {pixelSize: '{name}'}", "value-shape", "/2/point/pixelSize"),
        ("billboard: {image: '{icon}'}", "czml-asset", "/2/billboard/image"),
    ],
)
def test_one_written_fault_gives_one_violation_at_the_written_path(geo, graphics, rule, path):
    (violation,) = verify(each(graphics), geo=geo).violations
    assert (violation.rule, violation.path) == (rule, path)


def test_a_description_is_sanitised_in_every_row(geo):
    verdict = verify(each("point: {}, description: {$column: note}"), geo=geo)
    assert verdict.verified
    assert "<img src=x" not in verdict.artifact


def test_what_refers_to_a_packet_that_failed_to_expand_is_not_blamed():
    verdict = verify(
        """STILL, {id: a, position: {$place: Xqzzyville}, point: {}},
        {id: b, parent: a, position: {reference: a#position}, label: {text: B, colour: RED}}"""
    )
    assert [violation.path for violation in verdict.violations] == ["/1/position/$place", "/2/label/colour"]


@pytest.mark.parametrize(
    "packet",
    [
        "position: {$orbit: {altitude: 550000, inclination: 53}}, point: {}, path: {}",
        "position: {$route: {via: [London, Sydney], speed: 250}}, point: {}, path: {}",
        "polygon: {positions: {$boundary: France}}",
        "polygon: {positions: {$boundary: Antarctica}}",
        "polyline: {positions: {$boundary: Fiji}}",
    ],
)
def test_computed_values_pass_with_no_warning(packet):
    verdict = verify(f"STILL, {{id: a, {packet}}}")
    assert (verdict.violations, verdict.warnings) == ((), ())
    assert "$" not in verdict.artifact
