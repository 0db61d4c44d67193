import io
import json
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from audit.models import Listing
from skills_app.evals import runs
from skills_app.models import EvalCase, EvalRun
from storage import jobs
from storage.models import Job
from team.models import TeamPolicy
from tests.skills.samples import POINT, admin_url, run_json, save_skill
from tests.support.scripted_model import FOREVER, Say
from tests.support.server import Installation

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
    with ThreadPoolExecutor(1) as thread:
        command = thread.submit(failing_run)
        [request] = model.wait_for_requests(1)
        assert "Another run is in progress" in editor.post(admin_url("evalrun_start"), follow=True).text
        editor.post(admin_url("evalrun_stop", EvalRun.objects.get().pk))
        assert [summary["status"] for summary in command.result(60)] == ["stopped"]
    assert request.abandoned.wait(30)
    assert (Listing.objects.get().outcome, Job.objects.count()) == ("stopped", 0)


@pytest.mark.parametrize("sweep", [lambda: jobs.sweep(set()), lambda: run_json("evals", "list")])
def test_a_run_whose_process_died_is_closed(model, cases, editor, sweep):
    run = runs.begin(cases, drafts=False, actor=None)
    runs.begin_case(run, cases[0], actor=None)
    sweep()
    assert 'data-status="running"' in editor.get(admin_url("evalrun_change", run.pk)).text
    Job.objects.update(lease=timezone.now())
    sweep()
    assert 'data-status="interrupted"' in editor.get(admin_url("evalrun_change", run.pk)).text
    assert (Listing.objects.get().outcome, Job.objects.count()) == ("error", 0)


def test_ctrl_c_stops_the_commands_run_and_keeps_its_results(model, tmp_path):
    data = Installation(tmp_path, model.env())
    model.script(POINT, Say(delay=FOREVER))
    command = [*data.program, "evals", "run", "--kind", "script", "--json"]
    with subprocess.Popen(command, env=data.env, stdout=subprocess.PIPE, text=True) as process:
        model.wait_for_requests(2)
        process.send_signal(signal.SIGINT)
        summary = json.loads(process.stdout.readlines()[-1])
    assert (process.returncode, summary["status"], summary["done"]) == (1, "stopped", 1)


def test_with_no_model_the_command_says_so(cases, settings):
    settings.AI_MODEL, settings.AI_KEYS = "", dict.fromkeys(settings.AI_KEYS, "")
    with pytest.raises(CommandError, match="No model"):
        run_json("evals", "run")
