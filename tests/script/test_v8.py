import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from codegen.v8 import Engine, EngineError, Exhausted
from tests.support.shared import ROOT

SOURCE = """
function echo(...values) { return values; }
async function later(value) { await null; return value; }
function spin() { for (;;); }
async function spinLater() { await null; for (;;); }
function never() { return new Promise(() => {}); }
function hoard() { const all = []; for (;;) all.push({ values: new Array(1000).fill(1.5) }); }
async function hoardLater() { await null; hoard(); }
function recurse() { return recurse() + 1; }
async function reject() { throw new Error("no good"); }
"""


@pytest.fixture(scope="module")
def engine():
    return Engine(lambda: [SOURCE], seconds=30, megabytes=64)


def test_values_cross_unchanged(engine):
    values = [{"a": [1, 2.5, None]}, "nul \0, lone \ud800, wide \U0001f30d"]
    assert engine.call("echo", *values) == values
    assert engine.call("later", values) == values


@pytest.mark.parametrize("function", ["spin", "spinLater", "never"])
def test_the_call_after_a_timeout_is_unharmed(engine, function):
    with pytest.raises(Exhausted, match=r"more than 0\.2 seconds"):
        engine.call(function, seconds=0.2)
    assert engine.call("echo", 1) == [1]


@pytest.mark.parametrize("function", ["hoard", "hoardLater"])
def test_the_call_after_running_out_of_memory_is_unharmed(engine, function):
    with pytest.raises(Exhausted, match="more than 64 MB"):
        engine.call(function)
    assert engine.call("echo", 1) == [1]


@pytest.mark.parametrize(("function", "message"), [("reject", "no good"), ("recurse", "call stack")])
def test_what_the_bundle_throws_is_reported(engine, function, message):
    with pytest.raises(EngineError, match=message):
        engine.call(function)


def test_threads_get_their_own_answers(engine):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: engine.call("later", n), range(100))) == list(range(100))


async def test_it_can_be_built_while_an_event_loop_runs():
    assert Engine(lambda: [SOURCE], seconds=30, megabytes=64).call("later", 2) == 2


def test_a_process_that_used_it_exits_cleanly():
    program = (
        "from codegen.v8 import Engine; Engine(lambda: ['f = () => 1'], seconds=30, megabytes=64).call('f')"
    )
    result = subprocess.run([sys.executable, "-c", program], cwd=ROOT, capture_output=True, timeout=120)
    assert (result.returncode, result.stderr) == (0, b"")
