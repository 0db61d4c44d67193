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


# It has no `__main__` guard, and each call comes from a new thread, none of which descends from another.
ON_MANY_THREADS = """
import asyncio, threading
from py_mini_racer import init_mini_racer
import py_mini_racer._mini_racer as library

callers = set()

class Watched:
    def __init__(self, *args, **kwargs):
        callers.add(threading.current_thread())
        self.library = init_mini_racer(*args, **kwargs)

    def __getattr__(self, name):
        callers.add(threading.current_thread())
        return getattr(self.library, name)

library.init_mini_racer = Watched

from codegen.model import Reply
from codegen.options import Options
from codegen.pipeline import generate
from codegen.targets import verify
from tests.support import heavy, samples

class Model:
    name = "scripted"

    async def complete(self, call, listener):
        return Reply(samples.POINT)

def check(kind, text):
    print(verify(kind, text, Options(), strict=False).verified)

for arguments in [("czml", samples.DOCUMENT), ("czml", heavy.tracks(0.7)), ("script", samples.POINT)]:
    thread = threading.Thread(target=check, args=arguments)
    thread.start()
    thread.join()
print(asyncio.run(generate("a point", kind="script", model=Model())).verified)
check("czml", heavy.orbits(1, days=45))

from codegen.czml.loading.cesium import ENGINE
ENGINE.close()
# Python calls V8's own threads, from which it calls back, "Dummy".
print(*(thread.name for thread in callers if not thread.name.startswith("Dummy")))
"""


def test_one_thread_starts_v8_and_makes_every_call_to_it():
    """Any other is a segmentation fault, but only on a processor with memory protection keys."""
    done = subprocess.run([sys.executable, "-c", ON_MANY_THREADS], cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, [*["True"] * 5, "v8"], "")
