import asyncio
import os
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest

from codegen import workers
from codegen.workers.pool import MAX_JOBS
from tests.support.server import has_ended, wait_for
from tests.support.shared import ROOT
from tests.workers import jobs


@pytest.fixture
def open_pool(monkeypatch):
    opened = []

    def open_pool(**limits):
        opened.append(pool := workers.Pool(workers.Limits(**limits), fetch=lambda key: key.upper().encode()))
        pool.serve(jobs.nothing)
        monkeypatch.setattr(workers, "pool", pool)
        return pool

    yield open_pool
    for pool in opened:
        pool.close()


def submit(person, function, *args):
    token = workers.requester.set(lambda: person)
    try:
        return workers.pool.submit(function, args, {})
    finally:
        workers.requester.reset(token)


def started(folder, name):
    wait_for((folder / name).exists)
    return psutil.Process(int((folder / name).read_text()))


def test_a_job_runs_in_another_process_and_its_own_error_costs_no_worker(open_pool):
    open_pool(count=1)
    worker = workers.run(os.getpid)
    with pytest.raises(KeyError, match="its own error"):
        workers.run(jobs.fail)
    assert workers.run(os.getpid) == worker != os.getpid()
    assert workers.run(workers.fetch, "a key") == b"A KEY"


@pytest.mark.parametrize(
    ("job", "message"), [(jobs.segfault, "stopped unexpectedly"), (jobs.hoard, "more than 200 MB of memory")]
)
def test_a_failed_worker_takes_only_its_own_job(open_pool, tmp_path, job, message):
    open_pool(megabytes=200)
    other = submit("bo", jobs.hold, tmp_path, "other", 0)
    started(tmp_path, "other")
    failing, following = submit("ada", job), submit("ada", abs, -1)
    with pytest.raises(workers.JobFailed, match=message):
        failing.result(60)
    (tmp_path / "other.go").touch()
    assert (following.result(60), other.result(60)) == (1, "other")


def test_a_job_is_ended_at_its_time_limit(open_pool, tmp_path):
    open_pool(seconds=2)
    future = submit("ada", jobs.hold, tmp_path, "slow")
    worker = started(tmp_path, "slow")
    with pytest.raises(workers.OverLimit, match="more than 2 seconds"):
        future.result(60)
    assert has_ended(worker)


def test_a_worker_killed_while_it_sends_a_result_hangs_nothing(open_pool):
    open_pool(count=1)
    with suppress(workers.JobFailed):
        submit("ada", jobs.die_while_sending).result(60)
    assert submit("ada", abs, -1).result(60) == 1


def test_a_worker_killed_while_idle_fails_no_job(open_pool):
    open_pool(count=1)
    for _ in range(3):
        os.kill(workers.run(os.getpid), 9)
    assert workers.run(abs, -1) == 1


def test_small_jobs_and_other_peoples_large_ones_pass_a_queue_of_large_ones(open_pool, tmp_path):
    open_pool()
    queue = [submit("ada", jobs.hold, tmp_path, f"ada{n}") for n in range(10)]
    started(tmp_path, "ada0")
    assert [submit(person, abs, -1).result(60) for person in ("ada", "bo")] == [1, 1]
    (tmp_path / "bo.go").touch()
    assert submit("bo", jobs.hold, tmp_path, "bo").result(60) == "bo"
    assert not any(future.done() for future in queue)
    assert not (tmp_path / "ada1").exists()


def test_people_take_turns_and_each_ones_shortest_goes_first(open_pool, tmp_path):
    open_pool(count=1)
    submit("ada", jobs.hold, tmp_path, "first")
    started(tmp_path, "first")
    for person, name, seconds in [
        ("ada", "long", 9),
        ("ada", "short", 1),
        ("bo", "bo1", 5),
        ("bo", "bo2", 6),
    ]:
        submit(person, jobs.hold, tmp_path, name, seconds)
    # Once these have been through the quick lane, so have those.
    assert [submit(person, abs, -1).result(60) for person in ("ada", "bo")] == [1, 1]
    for done, following in zip(
        ["first", "bo1", "short", "bo2"], ["bo1", "short", "bo2", "long"], strict=True
    ):
        (tmp_path / f"{done}.go").touch()
        wait_for((tmp_path / following).exists, 20)


def test_a_job_that_outlasts_its_trial_starts_again_at_a_lower_priority(open_pool, monkeypatch):
    monkeypatch.setenv("SERVERS_NICENESS", str(os.nice(0)))
    open_pool()
    assert submit("ada", jobs.spin_unless_large).result(60) == "large"


async def test_cancelling_ends_a_running_job_and_drops_a_waiting_one(open_pool, tmp_path):
    open_pool(count=1)
    tasks = [asyncio.create_task(workers.run_async(jobs.hold, tmp_path, name)) for name in ("runs", "waits")]
    worker = await asyncio.to_thread(started, tmp_path, "runs")
    for task in reversed(tasks):
        task.cancel()
    await asyncio.to_thread(wait_for, lambda: has_ended(worker))
    (tmp_path / "next.go").touch()
    assert await workers.run_async(jobs.hold, tmp_path, "next") == "next"
    assert not (tmp_path / "waits").exists()


def test_one_person_can_queue_only_so_much(open_pool, tmp_path):
    open_pool()
    queue = [submit("ada", jobs.hold, tmp_path, "a") for _ in range(MAX_JOBS)]
    with pytest.raises(workers.TooManyJobs, match="500 jobs waiting"):
        submit("ada", abs, -1)
    assert submit("bo", abs, -1).result(60) == 1
    queue[-1].cancel()
    assert submit("ada", abs, -1).result(60) == 1


@pytest.mark.parametrize(("ending", "status"), [("pass", 0), ("os.kill(os.getpid(), 9)", -9)])
def test_a_program_with_no_main_guard_leaves_no_busy_worker_behind(tmp_path, ending, status):
    program = tmp_path / "program.py"
    program.write_text(
        "import os, pathlib, time\n"
        "from codegen import workers\n"
        "from tests.workers import jobs\n"
        "print('once', flush=True)\n"
        f"workers.Pool().submit(jobs.hold, ({str(tmp_path)!r}, 'busy'), {{}})\n"
        "input()\n"
        f"{ending}\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, program], env={**os.environ, "PYTHONPATH": ROOT}, **pipes)
    worker = started(tmp_path, "busy")
    assert (*process.communicate(b"\n", timeout=60), process.returncode) == (b"once\n", b"", status)
    wait_for(lambda: has_ended(worker))
