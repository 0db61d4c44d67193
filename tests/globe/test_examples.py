"""The skills' examples and the corpus run on the globe."""

import json

import pytest

from codegen.options import Options
from codegen.skills import builtin_library
from codegen.targets import verify
from tests.support.shared import corpus

SCRIPTS = [case for case in corpus("scripts") if case["runs"]]
STOPPED = [case for case in corpus("guards") if case["expect"] == "stopped"]


def run_at_once(globe, kind, source):
    """As when a scene is restored, so that flights take no time; then one frame is drawn."""
    error = globe.add("a", source, kind, focus=False)["error"]
    globe.call("countEntities", "a")
    return error or next((event["error"] for event in globe.events("layer-error")), None)


@pytest.mark.parametrize("skill", builtin_library().skills, ids=lambda skill: skill.name)
def test_a_skills_examples_run(globe, skill):
    errors = {}
    for example in skill.examples:
        if not example.needs_network:
            verdict = verify(example.kind, example.source, Options())
            errors[example.title] = verdict.violations or run_at_once(globe, example.kind, verdict.artifact)
            globe.reset()
    assert {title: error for title, error in errors.items() if error} == {}


@pytest.mark.parametrize("case", SCRIPTS, ids=lambda case: case["id"])
def test_a_corpus_script_runs(globe, case):
    assert run_at_once(globe, "script", case["code"]) is None


@pytest.mark.parametrize(
    "case", [case for case in STOPPED if "loop" not in case["id"]], ids=lambda case: case["id"]
)
def test_a_guard_is_stopped(globe, case):
    assert not globe.add("a", case["code"])["ok"]
    assert globe.add("b", json.dumps([{"id": "document", "version": "1.0"}, {"id": "a"}]), "czml")["ok"]
