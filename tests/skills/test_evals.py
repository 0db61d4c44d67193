import io
import json
import threading
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from audit.models import Listing
from skills_app.evals import runs
from skills_app.evals.runner import Runner
from skills_app.models import EvalCase, EvalRun
from team.models import TeamPolicy
from tests.skills.samples import POINT, admin_url, run_json, save_skill
from tests.support.scripted_model import FOREVER, Say

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def cases():
    wanted = {"fly a kite over gliders": "PIXEL size\nlabel | point", "a label": "label"}
    return [EvalCase.objects.create(request=request, must_contain=text) for request, text in wanted.items()]


def failing_run():
    with pytest.raises(SystemExit, match="1"):
        call_command("evals", "run", "--json", stdout=(output := io.StringIO()))
    return [json.loads(line) for line in output.getvalue().splitlines()]


def test_runs_are_judged_recorded_and_compared(model, cases):
    save_skill(body="Published words", requests=("fly a kite",))
    save_skill(body="Draft words", requests=("fly a kite",), publish=False)
    model.script("eval('1');", POINT, POINT)
    kite, label, first = failing_run()
    assert (kite["passed"], kite["attempts"], label["problem"]) == (True, 2, "It lacks: label")
    assert (first["status"], first["pass_rate"], first["cost"]) == ("finished", 0.5, None)
    assert first["tokens"] == kite["tokens"] + label["tokens"] > 0
    assert set(Listing.objects.values_list("origin", "outcome")) == {("eval", "verified")}

    model.script(POINT, POINT.replace("point:", 'label: { text: "a" }, point:'))
    second = run_json("evals", "run", "--draft")[-1]
    assert "Published words" in model.requests[0].text
    assert "Draft words" in model.requests[3].text
    *pairs, before, after = run_json("evals", "compare", first["run"], second["run"])
    assert [pair["change"] for pair in pairs] == ["same", "fixed"]
    assert (before["attempts"], after["attempts"]) == (3, 2)


def test_a_spent_budget_ends_the_run(model, cases):
    TeamPolicy.objects.update_or_create(pk=TeamPolicy.load().pk, defaults={"team_token_budget": 1})
    [summary] = failing_run()
    assert (summary["status"], model.requests) == ("failed", [])
    assert "budget" in summary["error"]


def test_stop_ends_the_call_and_one_run_goes_at_a_time(model, cases, editor):
    model.script(Say(delay=FOREVER))
    runner = Runner(cases, drafts=False, actor=editor.user)
    (thread := threading.Thread(target=runner.work)).start()
    model.wait_for_requests(1)
    assert "Another run is in progress" in editor.post(admin_url("evalrun_start"), follow=True).text
    editor.post(admin_url("evalrun_stop", runner.run.pk))
    thread.join(60)
    assert not thread.is_alive()
    assert (EvalRun.objects.get().status, Listing.objects.get().outcome) == ("stopped", "stopped")


def test_a_run_whose_process_died_is_closed(cases, editor):
    run = runs.begin(model="m", total=2, drafts=False, actor=None)
    runs.begin_case(run, cases[0], actor=None)
    assert 'data-status="running"' in editor.get(admin_url("evalrun_change", run.pk)).text
    EvalRun.objects.update(heartbeat=timezone.now() - timedelta(minutes=2))
    assert 'data-status="interrupted"' in editor.get(admin_url("evalrun_change", run.pk)).text
    assert Listing.objects.get().outcome == "error"


def test_with_no_model_the_command_says_so(cases, settings):
    settings.AI_MODEL, settings.AI_KEYS = "", dict.fromkeys(settings.AI_KEYS, "")
    with pytest.raises(CommandError, match="No model"):
        run_json("evals", "run")
