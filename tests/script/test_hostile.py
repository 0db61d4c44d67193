"""Whatever it is given, verification answers with a verdict that can be stored."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codegen.script import MAX_SCRIPT_CHARACTERS, compiler, verify_script
from codegen.v8 import Engine
from tests.script.case_files import MISTAKES, OPTIONS, WORKING

SCRIPTS = WORKING + [code for *_, code in MISTAKES]
TOKEN = re.compile(r'"[^"]*"|\w+|=>|\.\.\.|\S')
ATOMS = [
    "undefined",
    "null",
    "[]",
    "[,]",
    "{}",
    "1e999",
    "-0",
    "1n",
    "this",
    '"\\0\\ud800"',
    "/a/",
    "viewer",
    "``",
]


def check(code):
    verdict = verify_script(code, OPTIONS, strict=False)
    text = json.dumps(
        [found.to_json() for found in verdict.violations + verdict.warnings], ensure_ascii=False
    )
    assert b"\\u0000" not in text.encode()
    assert verdict.artifact == (code if verdict.verified else "")
    return verdict


@given(
    st.text(st.characters(categories=None, exclude_categories=())) | st.text("(){}[]`$\\/*'\"=>.,;a1 \n#?")
)
def test_any_text(code):
    check(code)


@settings(max_examples=300)
@given(st.sampled_from(SCRIPTS), st.randoms(use_true_random=False))
def test_real_scripts_with_words_swapped(code, random):
    words = [match for match in TOKEN.finditer(code) if match[0][0].isalnum() or match[0][0] == '"']
    target = random.choice(words)
    check(code[: target.start()] + random.choice([random.choice(words)[0], *ATOMS]) + code[target.end() :])


@pytest.mark.parametrize(
    "code",
    [
        "(" * 5000 + "1" + ")" * 5000,
        "x = " + "[" * 5000 + "]" * 5000,
        "{" * 5000 + "}" * 5000,
        "x = " + "1 + " * 5000 + "1",
        "viewer" + ".scene" * 5000,
        "x" * (MAX_SCRIPT_CHARACTERS + 1),
    ],
    ids=["parentheses", "arrays", "blocks", "sum", "members", "length"],
)
def test_deep_or_long_input_is_refused(code):
    assert [violation.rule for violation in check(code).violations] == ["script-size"]


def doubling(first, step, use, times=60):
    lines = (f"const a{n + 1} = {step.replace('@', f'a{n}')};" for n in range(times))
    return f"const a0 = {first}; {''.join(lines)} {use.replace('@', f'a{times}')};"


@pytest.mark.parametrize(
    "code",
    [
        doubling("[1, 2]", "[...@, ...@]", "Cesium.Cartesian3.fromDegreesArray(@)"),
        doubling("[1]", "[@, @]", "viewer.zoomTo(@)"),
        doubling("[[1]]", "[@.flat(), @.flat()]", "console.log(@)"),
        doubling('"ab"', "@ + @", "Cesium.JulianDate.fromIso8601(@)"),
        doubling("{}", "{ parent: @, ...@, ...@ }", "viewer.entities.add(@)"),
        doubling("9", "@ ** @", "viewer.camera.rotateUp(@)"),
        doubling("1", "@", "console.log([1][@])", times=2000),
        f"Cesium.Cartesian3.fromDegrees({'9' * 5000}, 0x{'f' * 5000}, 1e999 - 1e999);",
        "const a = [a], o = { ...o }, f = () => f(); viewer.zoomTo(a, o); viewer.zoomTo(f());",
        "for (let i = 0; i < 1e999; i += 1e-999) viewer.camera.rotateUp([1][i / 0]);",
    ],
    ids=range(10),
)
@pytest.mark.timeout(60)
def test_values_that_explode_are_not_followed_for_ever(code):
    check(code)


def test_a_script_that_exhausts_the_compiler_is_refused(monkeypatch):
    endless = Engine(lambda: ["function readScript() { for (;;); }"], seconds=0.1, megabytes=64)
    monkeypatch.setattr(compiler, "ENGINE", endless)
    (violation,) = verify_script("viewer.render();").violations
    assert (violation.rule, violation.message) == (
        "script-size",
        "Checking the script took more than 0.1 seconds.",
    )
