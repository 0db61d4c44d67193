import json

import pytest

from codegen.czml import RULES, verify_czml
from codegen.czml.lines import line_of
from codegen.options import Options
from tests.czml.cases import MISTAKES, WORKING, packets, verify
from tests.support.shared import SHARED, needs_shared

DOT = "position: {cartographicDegrees: [10, 50, 0]}, point: {pixelSize: 8}"


def found(violations):
    return [(violation.rule, violation.path) for violation in violations]


def test_the_result_has_the_document_its_description_and_its_entity_count():
    document = packets(WORKING["link"])
    verdict = verify({"description": "A link.", "czml": document})
    assert (json.loads(verdict.artifact), verdict.description, verdict.entity_count) == (
        document,
        "A link.",
        3,
    )


def test_independent_faults_are_reported_together_with_their_paths():
    verdict = verify(
        """{id: document, clock: {interval: HOUR, currentTime: NOON}},
        {id: a, point: {colour: RED}},
        {id: b, position: {cartesian: [10, 50, 0]}, label: {text: B}},
        {id: c, availability: 2020/2021, position: {reference: z#position}, point: {}},
        {id: d, polyline: {positions: {cartographicDegrees: [0, 0, 0, 180, 0, 0]}}}"""
    )
    assert sorted(found(verdict.violations), key=lambda item: item[1]) == [
        ("document-packet", "/0/version"),
        ("unknown-property", "/1/point/colour"),
        ("incomplete-graphic", "/1/position"),
        ("inside-earth", "/2/position"),
        ("misses-clock", "/3/availability"),
        ("broken-reference", "/3/position/reference"),
        ("impossible-geometry", "/4/polyline"),
    ]
    assert verdict.artifact == ""


def test_a_flood_of_faults_is_capped_and_counted():
    verdict = verify("STILL, " + ", ".join(f"{{id: p{n}, point: {{}}}}" for n in range(100)))
    assert len(verdict.violations) == 31
    assert "69 more like it" in verdict.violations[-1].message


@pytest.mark.parametrize(
    ("document", "warning"),
    [
        (WORKING["long-haul"], ("path-underground", "/1/position")),
        (WORKING["quakes"], ("inside-earth", "/1/position")),
        (WORKING["hidden"], ("never-visible", "/1/label/show")),
        (WORKING["zone"].replace("height: 0, ", ""), ("ignored-property", "/1/polygon/outline")),
        (
            f"STILL, {{id: a, availability: 2026-05-04T12:00/2026-05-05, {DOT}}}",
            ("time-zone", "/1/availability"),
        ),
    ],
)
def test_doubts_are_warnings(document, warning):
    verdict = verify(document)
    assert (verdict.violations, found(verdict.warnings)) == ((), [warning])


@pytest.mark.parametrize("name", ["van", "orbit", "submarine", "ground-orbit"])
def test_a_path_that_keeps_to_its_samples_has_no_warning(name):
    assert verify(WORKING[name]).warnings == ()


@pytest.mark.parametrize(
    ("text", "rule", "words"),
    [
        ("Here is your CZML", "czml-json", "line 1"),
        ('[{"id": "document", "version": "1.0"},]', "czml-json", "trailing comma"),
        ('[{"id": NaN}]', "czml-json", "NaN"),
        ('[{"id": 1e999}]', "czml-json", "infinity"),
        ('[{"id": "\\ud800"}]', "czml-json", "surrogate"),
        ('[{"id": "\ud800"}]', "czml-json", "surrogate"),
        ("[]", "czml-json", "document packet"),
        ('{"packets": []}', "czml-json", "packets"),
        ("[" * 40 + "]" * 40, "czml-size", "32 levels"),
        ("[" + "{}," * 2_000_001, "czml-size", "2,000,001 objects"),
        ("[" * 100_000, "czml-json", "not JSON"),
        ("[" + "{}," * 200 + "{}]", "czml-size", "201 packets"),
        (json.dumps([{"name": "x" * 20_000}]), "czml-size", "20,000"),
    ],
    ids=lambda value: ascii(value[:20]),
)
def test_unreadable_text_is_refused(text, rule, words):
    (violation,) = verify_czml(text).violations
    assert violation.rule == rule
    assert words in str(violation)


def test_the_size_limits_follow_the_options_and_ignore_indentation():
    text = json.dumps(packets(WORKING["pin"]), indent=200)
    assert len(text) > Options().czml_max_length
    assert verify_czml(text).verified
    assert not verify_czml(text, Options(czml_max_length=100)).verified
    assert not verify_czml(text, Options(czml_max_packets=1)).verified
    assert verify_czml(text, Options(czml_max_packets=1, czml_max_length=100), strict=False).verified


def test_a_document_that_exhausts_the_engine_does_not_affect_the_next(monkeypatch):
    # Cesium never finishes this polygon, and in radians no rule foresees that.
    endless = """STILL, {id: cap, polygon: {arcType: RHUMB, positions: {cartographicRadians:
        [0, 1.16, 0, 1.5707963267948966, 1.16, 0, 3.141592653589793, 1.16, 0,
        -1.5707963267948966, 1.16, 0]}}}"""
    with monkeypatch.context() as patch:
        patch.setattr("codegen.czml.loading.cesium.BASE_SECONDS", 1)
        assert found(verify(endless).violations) == [("czml-load", "")]
    assert verify(WORKING["van"]).verified


def test_in_a_persons_own_file_only_what_is_unsafe_or_cannot_load_is_refused():
    always = {rule.id for rule in RULES if rule.always}
    refused = 0
    for name, document, _ in MISTAKES:
        verdict = verify(document, strict=False)
        assert {violation.rule for violation in verdict.violations} <= always, name
        assert verdict.violations or verdict.warnings or name == "pin: id: 7", name
        refused += not verdict.verified
    assert 0 < refused < len(MISTAKES) / 3


def test_a_persons_own_file_may_stream_packets():
    verdict = verify(
        f"""STILL, {{id: a, position: {{cartographicDegrees: [10, 50, 0]}}}}, {{id: a, point: {{}}}},
        {{{DOT}}}, {{id: 7, {DOT}}}, {{id: gone, {DOT}}}, {{id: gone, delete: true}}""",
        strict=False,
    )
    assert (verdict.violations, verdict.entity_count) == ((), 3)
    assert {warning.rule for warning in verdict.warnings} == {"packet-id"}


def test_what_cesium_cannot_load_is_found_anywhere_in_a_long_file():
    document = packets("STILL, " + ", ".join(f"{{id: p{n}, {DOT}}}" for n in range(500)))
    document[302]["position"] = {"cartographicDegrees": [0, 10, 50, 0, 60, 11, 50, 0]}
    assert found(verify(document, strict=False).violations) == [("czml-load", "/302/position")]


@needs_shared
def test_real_files_pass():
    files = [
        *(SHARED / "data/files").glob("*.czml"),
        SHARED / "data/czml-schema/Examples/DocumentPacket.json",
    ]
    counts = {file.stem: verify_czml(file.read_text(), strict=False).entity_count for file in files}
    assert counts == {
        "simple": 10,
        "verysimple": 1,
        "withProperties": 1,
        "timeVaryingDescription": 1,
        "DocumentPacket": 0,
    }


@pytest.mark.parametrize(
    ("pointer", "line"),
    [("", 1), ("/1", 3), ("/1/a~1b", 4), ("/1/a~1b/1", 5), ("/1/missing/deeper", 3), ("/9", 1)],
)
def test_a_path_is_found_at_its_line(pointer, line):
    text = '[\n{"id": "], {"},\n{"id": "x",\n"a/b": [1,\n2]}]'
    assert line_of(text, pointer) == line
    assert line_of(f'{{"description": "czml",\n"czml": {text}}}', pointer) == line + 1


def test_text_that_is_not_json_has_no_lines():
    assert line_of('[{"id": ', "/1") is None
