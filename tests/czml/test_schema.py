import json
import re

import jsonschema
import pytest

from codegen import targets
from codegen.czml.schema import Schema, SchemaError, builtin_schema, bundle_schema
from codegen.options import Options
from tests.czml.cases import WORKING, verify
from tests.support.shared import ROOT, SHARED, corpus, needs_shared

OFFICIAL = SHARED / "data" / "czml-schema"
CESIUM = ROOT / "node_modules" / "@cesium"
LOADER = (CESIUM / "engine/Source/DataSources/CzmlDataSource.js").read_text()
CLOCK = "{id: document, version: '1.0', clock: {interval: HOUR, range: clamped}}"
OURS = builtin_schema()["$defs"]


def properties(schema):
    """Our properties for a schema, whether it is one value or a list of them."""
    if "$ref" in schema:
        return properties(OURS[schema["$ref"].rpartition("/")[2]])
    found = dict(schema.get("properties", {}))
    for branch in ("then", "else"):
        found |= properties(schema[branch]) if branch in schema else {}
    if isinstance(schema.get("additionalProperties"), dict):
        found["*"] = schema["additionalProperties"]
    return found


def official_files():
    return {f"czml-schema/{file.relative_to(OFFICIAL)}": file.read_bytes() for file in OFFICIAL.rglob("*.*")}


def unknown_to_us(file, ours, path):
    theirs = json.loads(file.read_text(encoding="utf-8-sig"))
    for part in theirs.get("allOf", []):
        yield from unknown_to_us(file.parent / part["$ref"], ours, path)
    if ours is not True:
        yield from (f"{path}={c['const']}" for c in theirs.get("oneOf", []) if c["const"] not in ours["enum"])
    each = {"*": theirs["additionalProperties"]} if "additionalProperties" in theirs else {}
    for name, child in (theirs.get("properties", {}) | each).items():
        if name not in properties(ours):
            yield f"{path}.{name}"
        elif "$ref" in child:
            yield from unknown_to_us(file.parent / child["$ref"], properties(ours)[name], f"{path}.{name}")


def test_the_built_in_schema_is_valid_json_schema():
    jsonschema.Draft202012Validator.check_schema(builtin_schema())


@needs_shared
def test_it_knows_every_property_and_choice_of_the_official_schema():
    assert list(unknown_to_us(OFFICIAL / "Packet.json", OURS["Packet"], "")) == []


def test_it_knows_every_property_that_cesium_reads():
    packet = properties(OURS["Packet"])
    assert set(re.findall(r"\bpacket\.(\w+)", LOADER)) == {k for k in packet if not k.startswith("agi_")} - {
        "delete"
    }
    graphics = re.findall(r"const interval = intervalFromString\((\w+)Data\.interval\)", LOADER)
    assert len(graphics) == 16
    for name in graphics:
        assert set(re.findall(rf"\b{name}Data\.(\w+)", LOADER)) == set(properties(packet[name])), name
    assert set(re.findall(r"\bclockPacket\.(\w+)", LOADER)) == set(properties(packet["clock"]))
    for name, body in re.findall(r"materialData = packetData\.(\w+);(.*?)\n  }", LOADER, re.S):
        assert set(re.findall(r"materialData\.(\w+)", body)) == set(properties(OURS[name])), name


def test_it_knows_every_key_that_carries_a_value_in_cesium():
    read = set(re.findall(r"\b(?:czmlInterval|packetData)(?:\.hasOwnProperty\(\"|\.|\[\")(\w+)", LOADER))
    assert read - {key for schema in OURS.values() for key in properties(schema)} == set()


@pytest.mark.parametrize(
    "name",
    [
        "ArcType",
        "ClassificationType",
        "ColorBlendMode",
        "CornerType",
        "HeightReference",
        "LabelStyle",
        "PathMode",
    ],
)
def test_its_choices_are_cesiums(name):
    sources = (file.read_text() for file in CESIUM.glob(f"*/Source/**/{name}.js"))
    theirs = {choice for source in sources for choice in re.findall(r"^  ([A-Z_3]+): ", source, re.M)}
    assert set(OURS[f"One{name}"]["else"]["enum"]) == theirs


@needs_shared
def test_the_official_folder_imports_as_it_is_and_verifies_documents():
    schema = Schema(json.loads(json.dumps(bundle_schema(official_files()))))
    plain = [case["czml"] for case in corpus("documents") if '"properties"' not in json.dumps(case["czml"])]
    assert [violation for document in plain for violation in verify(document, schema=schema).violations] == []
    (violation,) = verify(WORKING["van"].replace("PLAYING", CLOCK), schema=schema).violations
    assert (violation.path, violation.hint) == ("/0/clock/range", 'Did you mean "CLAMPED"?')
    (violation,) = verify(WORKING["pin"].replace("color: RED", "color: red"), schema=schema).violations
    assert (violation.rule, violation.path) == ("value-shape", "/1/point/color")


def test_an_edit_changes_what_is_verified():
    edited = builtin_schema()
    edited["$defs"]["Packet"]["properties"]["team"] = {"type": "string", "maxLength": 3}
    edited["$defs"]["point"]["required"] = ["color"]
    edited["maxItems"] = 2
    schema = Schema(edited)
    assert schema.hash != Schema(builtin_schema()).hash
    assert verify(WORKING["pin"].replace("name:", "team: GIS, name:"), schema=schema).verified
    for document, words in (
        (WORKING["pin"].replace("name:", "team:"), "maxLength"),
        (WORKING["stamps"], "'color' is a required"),
        (WORKING["twin"], "maxItems"),
    ):
        (violation,) = verify(document, schema=schema).violations
        assert words in violation.message


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ([], "JSON object"),
        ({"type": "list"}, "invalid at /type"),
        ({"items": {"pattern": "("}}, "invalid"),
        ({"items": {"$ref": "#/$defs/missing"}}, "missing"),
        ({"items": {"$ref": "https://schemas.invalid/Packet.json"}}, "remote"),
        ({"$defs": {"enum": {"$ref": "Packet.json"}}}, "remote"),
        ({"$schema": "https://schemas.invalid/dialect"}, "invalid"),
        ({"$ref": "#"}, "itself"),
        ({"type": "object"}, "list of packets"),
    ],
)
def test_an_unusable_schema_is_refused(document, words):
    with pytest.raises(SchemaError, match=words):
        Schema(document)


def test_files_are_bundled_through_folders_and_fragments():
    files = {
        "s/Document.json": b'\xef\xbb\xbf{"type": "array", "items": {"$ref": "parts/Packet.json"}}',
        "s/parts/Packet.json": b'{"properties": {"name": {"$ref": "../Text.json#/$defs/short"}}}',
        "s/Text.json": b'{"$defs": {"short": {"maxLength": 2}}}',
        "s/LICENSE.md": b"Not JSON",
    }
    schema = Schema(bundle_schema(files))
    assert [schema.accepts([{"name": name}]) for name in ("ab", "abc")] == [True, False]


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.json": b"{"}, "a.json is not JSON"),
        ({"a.json": b"{}", "b.json": b"{}"}, "no Document.json"),
        ({"Document.json": b'{"$ref": "Gone.json"}', "b.json": b"{}"}, "Gone.json"),
        (
            {"Document.json": b'{"$ref": "https://schemas.invalid/b.json"}', "b.json": b"{}"},
            "schemas.invalid",
        ),
    ],
)
def test_a_broken_folder_is_refused(files, words):
    with pytest.raises(SchemaError, match=words):
        bundle_schema(files)


def verdict_under(schema, name):
    packets = [
        {"id": "document", "version": "1.0"},
        {"id": "a", "name": name, "position": {"cartographicDegrees": [1, 2, 0]}, "point": {}},
    ]
    return targets.verify("czml", json.dumps(packets), Options(), schema=schema)


def test_a_pattern_that_python_lacks_is_applied():
    schema = Schema({"type": "array", "items": {"properties": {"name": {"pattern": r"^\p{Ll}+$"}}}})
    assert verdict_under(schema, "été").verified
    [violation] = verdict_under(schema, "Été").violations
    assert (violation.path, "p{Ll}" in violation.message) == ("/1/name", True)


@pytest.mark.parametrize(
    "definitions",
    [
        {"a": {"$ref": "#/$defs/a"}},
        {
            "a": {"anyOf": [{"type": "number"}, {"$ref": "#/$defs/b"}]},
            "b": {"allOf": [{"$ref": "#/$defs/a"}]},
        },
        {"a": {"$anchor": "here", "not": {"$ref": "#here"}}},
    ],
)
def test_a_definition_that_is_itself_is_refused_and_breaks_nothing_if_it_was_stored(definitions):
    name = {"allOf": [{"$ref": "#/$defs/a"}, {"type": "number"}]}
    schema = {"type": "array", "items": {"properties": {"name": name}}, "$defs": definitions}
    with pytest.raises(SchemaError, match="refers to itself without end"):
        Schema(schema)
    assert verdict_under(Schema(schema, check=False), "text").violations[0].path == "/1/name"


def test_a_definition_may_refer_to_itself_for_its_parts():
    tree = {"anyOf": [{"type": "string"}, {"type": "array", "items": {"$ref": "#/$defs/tree"}}]}
    schema = Schema({"items": {"properties": {"name": {"$ref": "#/$defs/tree"}}}, "$defs": {"tree": tree}})
    assert verdict_under(schema, "a").verified
