import json
import subprocess
import sys

import pytest

from codegen.model import ModelError, Reply, Usage
from codegen.options import Options
from codegen.pipeline import Repair, Sink, generate
from tests.support.samples import BANNED, DOCUMENT, PACKETS, POINT
from tests.support.shared import ROOT

INTENT = "draw a red point at the Eiffel Tower"


class Replies:
    name = "replies"

    def __init__(self, *replies):
        self.replies, self.calls = list(replies), []

    async def complete(self, call, listener):
        self.calls.append(call)
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        return Reply(reply, usage=Usage(100, 10, cost=0.5)) if isinstance(reply, str) else reply

    def prompt(self, index):
        return "\n".join(message["content"] for message in self.calls[index].messages)


class Events(Sink):
    def __init__(self):
        self.seen = []

    async def event(self, type, data):
        self.seen.append((type, data))


def rules(result):
    return [violation.rule for violation in result.verdict.violations]


async def test_a_good_script_takes_one_call_and_every_step_is_reported():
    events = Events()
    result = await generate(INTENT, kind="script", model=Replies(f"```js\n{POINT}\n```"), sink=events)
    assert (result.verified, result.artifact, result.attempts, result.error) == (True, POINT, 1, "")
    assert [type for type, _ in events.seen] == [
        "generation.matched",
        "attempt.started",
        "attempt.replied",
        "attempt.judged",
    ]


@pytest.mark.parametrize("reply", [DOCUMENT, json.dumps(PACKETS)])
async def test_a_document_is_asked_for_as_structured_output(reply):
    model = Replies(reply)
    result = await generate(INTENT, kind="czml", model=model)
    assert (json.loads(result.artifact), result.verdict.entity_count) == (PACKETS, 1)
    assert model.calls[0].response_schema["required"] == ["description", "czml"]


async def test_a_correction_carries_the_intent_the_output_and_every_violation():
    model, events = Replies(BANNED, POINT), Events()
    result = await generate(INTENT, kind="script", model=model, sink=events)
    violations = next(data["violations"] for type, data in events.seen if type == "attempt.judged")
    assert (result.verified, result.attempts, result.usage) == (True, 2, Usage(200, 20, cost=1.0))
    assert len(violations) >= 2
    for expected in (INTENT, BANNED, *(violation["message"] for violation in violations)):
        assert expected in model.prompt(1)


async def test_exhausted_attempts_return_no_artifact():
    result = await generate(INTENT, kind="script", model=Replies(BANNED, BANNED), max_attempts=2)
    assert (result.verified, result.artifact, result.source) == (False, "", BANNED)
    assert result.error == "The output still failed verification after 2 attempts."


@pytest.mark.parametrize("reason", ["length", "content_filter"])
async def test_a_truncated_reply_is_refused_even_though_it_parses(reason):
    result = await generate(
        INTENT, kind="script", model=Replies(Reply(POINT, finish_reason=reason)), max_attempts=1
    )
    assert (rules(result), result.artifact) == (["truncated-reply"], "")


async def test_a_provider_error_ends_the_generation_with_its_message():
    result = await generate(INTENT, kind="script", model=Replies(BANNED, ModelError("Out of credit.")))
    assert (result.verified, result.error, result.attempts) == (False, "Out of credit.", 2)


async def test_a_repair_shares_the_attempt_budget():
    model = Replies(BANNED)
    repair = Repair(POINT, "x is not a function", line=3, attempts=2)
    result = await generate(INTENT, kind="script", model=model, repair=repair)
    assert (result.verified, result.attempts, len(model.calls)) == (False, 3, 1)
    assert "line 3: x is not a function" in model.prompt(0)


@pytest.mark.parametrize(
    ("kind", "reply", "override"),
    [
        ("script", POINT, {"max_code_length": 50}),
        ("script", POINT, {"max_code_lines": 2}),
        ("script", POINT, {"allowed_symbols": ["viewer"]}),
        ("script", "const a = [1]; console.log(a[0]);", {"allow_numeric_index": False}),
        ("czml", DOCUMENT, {"czml_max_packets": 1}),
        ("czml", DOCUMENT, {"czml_max_length": 50}),
    ],
)
async def test_limits_can_be_overridden_per_call(kind, reply, override):
    once = Options(max_attempts=1)
    assert (await generate(INTENT, kind=kind, model=Replies(reply), options=once)).verified
    assert not (await generate(INTENT, kind=kind, model=Replies(reply), options=once, **override)).verified


async def test_prompt_options_can_be_overridden_per_call():
    intent, model = "fly the camera to a polygon entity with a label", Replies(POINT, POINT)
    await generate(intent, kind="script", model=model)
    await generate(intent, kind="script", model=model, max_skills=2, extra_instructions="Use SI units.")
    assert "Use SI units." in model.prompt(1)
    assert len(model.prompt(1)) > len(model.prompt(0)) + 500


def test_the_documented_example_runs_without_django():
    from tests.support.scripted_model import ScriptedModel

    example = (ROOT / "docs/python-api.md").read_text().split("```python\n")[1].split("```")[0]
    with ScriptedModel(POINT) as server:
        code = example.replace("http://localhost:8080/v1", server.url())
        check = "\nimport sys; assert 'django' not in sys.modules"
        done = subprocess.run([sys.executable, "-c", code + check], cwd=ROOT, text=True, capture_output=True)
    assert done.stdout.strip() == POINT, done.stderr
