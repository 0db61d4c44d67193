from dataclasses import replace

import pytest

from codegen.options import Options
from codegen.script import RULES, verify_script
from tests.script.case_files import MISTAKES, OPTIONS, WORKING


def found(findings):
    return [(finding.rule, finding.line, finding.column) for finding in findings]


@pytest.mark.parametrize(("rule", "culprit", "code"), MISTAKES, ids=[" ".join(case[:2]) for case in MISTAKES])
def test_a_mistake_is_refused_by_name(rule, culprit, code):
    verdict = verify_script(code, OPTIONS)
    assert any(v.rule == rule and culprit in v.message for v in verdict.violations), verdict.violations
    assert verdict.artifact == ""


@pytest.mark.parametrize("code", WORKING, ids=range(len(WORKING)))
def test_a_working_script_is_verified(code):
    verdict = verify_script(code, OPTIONS)
    assert (verdict.violations, verdict.artifact) == ((), code)


def test_every_rule_has_cases():
    depend_on_options = {"script-size", "unlisted-symbol", "ion-token"}
    assert {rule for rule, *_ in MISTAKES} | depend_on_options == {rule.id for rule in RULES}


BROWSER_GLOBALS = (
    "fetch XMLHttpRequest WebSocket window document localStorage sessionStorage indexedDB navigator Worker "
    "SharedWorker postMessage"
)


@pytest.mark.parametrize("name", BROWSER_GLOBALS.split())
def test_banned_global(name):
    assert found(verify_script(f"console.log({name}.name);").violations) == [("banned-global", 1, 13)]


def test_script_size():
    options = Options(max_code_length=30, max_code_lines=2)
    line = "viewer.render()"
    assert verify_script(f"{line};\nviewer.resize", options).verified
    assert verify_script("f();\nlet f;\n\n", options).violations[0].rule != "script-size"
    too_much = verify_script(f"{line}\n" * 3, options)
    assert [violation.message for violation in too_much.violations] == [
        "The script has 48 characters; the limit is 30.",
        "The script has 3 lines; the limit is 2.",
    ]
    assert verify_script(f"{line}\n" * 3, options, strict=False).verified


def test_unlisted_symbol():
    code = "const local = Math.max(1, 2); console.log(local, viewer.scene, Cesium.Color.RED);"
    assert verify_script(code, Options(allowed_symbols=("viewer", "Cesium"))).verified
    verdict = verify_script(code, Options(allowed_symbols=("viewer",)))
    assert found(verdict.violations) == [("unlisted-symbol", 1, code.index("Cesium") + 1)]


def test_numeric_indexes_can_be_banned_too():
    verdict = verify_script("console.log([1][0]);", Options(allow_numeric_index=False))
    assert found(verdict.violations) == [("computed-access", 1, 17)]


def test_ion_token_only_warns():
    code = "viewer.scene.primitives.add(await Cesium.createOsmBuildingsAsync());"
    verdict = verify_script(code, replace(OPTIONS, ion_available=False))
    assert (verdict.verified, found(verdict.warnings)) == (True, [("ion-token", 1, 42)])
    assert verify_script(code, OPTIONS).warnings == ()


def test_every_fault_is_reported_once_in_order_and_at_its_place():
    code = 'const s = "🌍🌍"; viewer.flyHome();\r\nfetch(s);\n  viewer.camera.rotateUp(90); scene.render();'
    assert found(verify_script(code).violations) == [
        ("unknown-member", 1, 24),
        ("banned-global", 2, 1),
        ("angle-unit", 3, 26),
        ("undeclared-name", 3, 31),
    ]


def test_a_persons_own_script_is_refused_only_if_unsafe():
    verdict = verify_script("viewer.flyHome();\nfetch('/');", strict=False)
    assert found(verdict.violations) == [("banned-global", 2, 1)]
    assert found(verdict.warnings) == [("unknown-member", 1, 8)]


@pytest.mark.parametrize(
    ("code", "rule"),
    [
        ('viewer.entities.add({ category: "school" });', "unknown-option"),
        ("const list = [1]; setTimeout((i) => list[i], 1, 0);", "computed-access"),
        ("new Cesium.OpenStreetMapImageryProvider({});", "asset-url"),
    ],
)
def test_when_unsure_it_warns(code, rule):
    verdict = verify_script(code)
    assert (verdict.verified, [warning.rule for warning in verdict.warnings]) == (True, [rule])


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ("Cesium.createWorldTerrain();", "Use `createWorldTerrainAsync` instead"),
        ("viewer.scene.globe.terrainExaggeration = 2;", "Scene.verticalExaggeration"),
        ("new Cesium.Cesium3DTileset({});", "Cesium3DTileset.fromUrl"),
        ("Cesium.Color.LIGHT_BLUE.clone();", "`Cesium.Color.LIGHTBLUE`"),
        ("viewer.entities.clear();", "`removeAll()`"),
        ("viewer.scene.enableLighting = true;", "`.globe.enableLighting`"),
        ("Cesium.JulianDate.now().addDays(1);", "`Cesium.JulianDate.addDays(julianDate, days, result)`"),
        ("console.log(Color.RED);", "`Cesium.Color`"),
        ("console.log(scene);", "`viewer.scene`"),
        ("viewer.entities.add({ point: { pixelsize: 1 } });", "`pixelSize`"),
        ('viewer.scene.backgroundColor = "red";', "fromCssColorString"),
        ('viewer.scene.mode = "2D";', "SCENE2D"),
        ('viewer.entities.add({ model: { uri: "https://elsewhere.test/a" } });', "An admin can allow"),
    ],
)
def test_the_hint_says_what_to_write(code, advice):
    (violation,) = verify_script(code).violations
    assert advice in violation.hint


def test_the_true_signature_goes_with_a_misused_call():
    assert verify_script("viewer.camera.lookAt(Cesium.Cartesian3.UNIT_X);").signatures == (
        "Camera.lookAt(target: Cartesian3, offset: Cartesian3 | HeadingPitchRange): void",
    )


@pytest.mark.parametrize(
    ("options", "culprit"),
    [("point: {}", "`position`"), ("position: new Cesium.SampledPositionProperty(), path: {}", "`leadTime`")],
)
def test_a_graphic_that_is_never_drawn_is_a_warning(options, culprit):
    verdict = verify_script(f"viewer.entities.add({{ {options} }});")
    assert verdict.violations == ()
    assert [culprit in warning.message for warning in verdict.warnings] == [True]
