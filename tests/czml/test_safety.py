import json

import pytest

from codegen.options import Options
from tests.czml.cases import packets, verify

EVIL = "<b>Hello</b><script>alert(1)</script><img src=x onerror=alert(1)>"
OUTSIDE = "https://tracker.invalid/a.png"
[HOUR] = packets("HOUR")


def scene(**properties):
    header, dot = packets("PLAYING, {id: a, position: {cartographicDegrees: [10, 50, 0]}, point: {}}")
    return [header, dot | properties]


def description_of(html):
    verdict = verify(scene(description=html))
    return json.loads(verdict.artifact)[1]["description"], [warning.rule for warning in verdict.warnings]


@pytest.mark.parametrize(
    "properties",
    [
        {"description": EVIL},
        {"description": {"string": EVIL}},
        {"description": [EVIL]},
        {"description": [{"interval": HOUR, "string": EVIL}]},
        {"description": {"reference": "#properties.html"}, "properties": {"html": EVIL}},
        {"description": {"reference": "a#properties.html"}, "properties": {"html": {"value": [EVIL]}}},
        {"description": [{"interval": HOUR, "reference": "a#label.text"}], "label": {"text": EVIL}},
        {
            "description": {"reference": "\\a#properties.x"},
            "properties": {"x": {"reference": "#properties.y"}, "y": EVIL},
        },
    ],
)
def test_every_form_of_description_is_sanitised(properties):
    artifact = verify(scene(**properties), strict=False).artifact
    assert "<b>Hello</b>" in artifact
    assert "alert" not in artifact


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("a", "a#_properties.html"),
        ("a", "a#properties._html"),
        ("a", "a#parent.properties.html"),
        ("a", "a#label.font"),
        ("a#properties.html\\", "#properties.safe"),
    ],
)
def test_a_description_that_cannot_be_followed_is_emptied(name, reference):
    document = scene(
        id=name, description={"reference": reference}, properties={"html": EVIL, "safe": "Hello"}
    )
    assert json.loads(verify(document, strict=False).artifact)[1]["description"] == {"string": ""}
    assert not verify(document).verified


def test_a_numeric_id_cannot_hide_a_description():
    document = scene(description={"reference": "7#properties.html"})
    document += [{"id": "7", "properties": {"html": "Hello"}}, {"id": 7, "properties": {"html": EVIL}}]
    verdict = verify(document, strict=False)
    assert verdict.verified
    assert "alert" not in verdict.artifact


@pytest.mark.parametrize(
    ("html", "kept"),
    [
        (f'<img src="{OUTSIDE}">', "<img>"),
        ('<img src="/logout/">', "<img>"),
        pytest.param("<div>" * 300, "", id="deep"),
        pytest.param("<li><dd>" * 300, "", id="deep lists"),
        ('<a href="javascript:alert(1)">x</a>', '<a rel="noopener noreferrer">x</a>'),
        ('<a href="data:text/html,x">x</a>', '<a rel="noopener noreferrer">x</a>'),
        ('<a href="/admin/">x</a>', '<a rel="noopener noreferrer">x</a>'),
        ('<iframe src="https://assets.example.com"></iframe>', ""),
    ],
)
def test_addresses_in_a_description_are_held_to_the_policy(html, kept):
    assert description_of(html) == (kept, ["description-html"])


def test_a_long_list_with_unclosed_items_is_not_deep():
    assert description_of("<ul><li>a<li>b</ul>" * 200) == ("<ul><li>a</li><li>b</li></ul>" * 200, [])


def test_a_style_cannot_fetch_or_cover_the_page():
    html = f'<p style="color:red;position:fixed;background:url({OUTSIDE})">x</p>'
    assert description_of(html)[0] == '<p style="color:red">x</p>'


@pytest.mark.parametrize(
    "html",
    [
        "Fish & chips",
        "<table><tbody><tr><td>1</td></tr></tbody></table>",
        '<img src="https://assets.example.com/a.png">',
        '<a href="https://cesium.com" rel="noopener noreferrer">Cesium</a>',
    ],
)
def test_ordinary_descriptions_are_kept(html):
    assert description_of(html) == (html, [])


@pytest.mark.parametrize("strict", [True, False])
@pytest.mark.parametrize(
    "properties",
    [
        {"billboard": {"image": OUTSIDE}},
        {"billboard": {"image": [{"interval": HOUR, "uri": OUTSIDE}]}},
        {"billboard": {"image": {"reference": "#properties.icon"}}, "properties": {"icon": {"uri": OUTSIDE}}},
        {"model": {"gltf": {"uri": OUTSIDE}}},
        {"tileset": {"uri": OUTSIDE}},
        {"path": {"material": [{"interval": HOUR, "image": {"image": OUTSIDE}}]}},
        {"polyline": {"depthFailMaterial": {"image": {"image": {"uri": OUTSIDE}}}}},
    ],
)
def test_every_asset_is_held_to_the_allowed_origins(properties, strict):
    violations = verify(scene(**properties), strict=strict).violations
    (violation,) = [violation for violation in violations if violation.rule == "czml-asset"]
    assert OUTSIDE in violation.message
    assert "admin" in violation.hint


@pytest.mark.parametrize(("token", "warnings"), [(False, ["czml-ion"]), (True, [])])
def test_ion_without_a_token_is_a_warning(token, warnings):
    options = Options(allowed_origins=("https://assets.ion.cesium.com",), ion_available=token)
    verdict = verify(scene(tileset={"uri": "https://assets.ion.cesium.com/1/tileset.json"}), options)
    assert (verdict.violations, [warning.rule for warning in verdict.warnings]) == ((), warnings)
