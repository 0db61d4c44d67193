"""The worker process's own side: its main loop, and what a job may call while it runs."""

import os
import pickle
import signal
import threading
import time
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from codegen.workers.job import NotQuick

#: A job that expects to take longer than this leaves the quick workers.
QUICK_SECONDS = 0.3

_parent: Connection | None = None
_is_quick = False


def expect(seconds: float) -> None:
    """Call it before slow work. In a quick worker, the job then starts again in one for large jobs."""
    if _is_quick and seconds > QUICK_SECONDS:
        raise NotQuick(seconds)


def fetch(key: str) -> bytes:
    """What the pool's `fetch` gives for the key. A worker has no database of its own."""
    assert _parent, "Only a job in a worker can fetch."
    _parent.send(("fetch", key))
    return _parent.recv_bytes()


def main(parent: Connection, parent_id: int, niceness: int, is_quick: bool) -> None:
    global _parent, _is_quick
    _parent, _is_quick = parent, is_quick
    # These signals reach a whole process group, and the server still needs its workers while it drains.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    # A command's standard output holds its results and nothing else.
    os.dup2(2, 1)
    os.nice(niceness)
    # If the machine runs out of memory, Linux then ends a worker and not the server.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_exit_without, args=(parent_id,), daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            _answer(parent, parent.recv_bytes())


def _answer(parent: Connection, call: bytes) -> None:
    parent.send(("started", None))
    reply: tuple[str, Any]
    try:
        function, args, kwargs = pickle.loads(call)
        reply = "returned", function(*args, **kwargs)
    except (Exception, NotQuick) as error:
        error.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        reply = "raised", error.with_traceback(None)
    parent.send(reply)


def _exit_without(parent_id: int) -> None:
    """A busy worker does not read its pipe, and so would not notice that the server was killed."""
    while os.getppid() == parent_id:
        time.sleep(0.5)
    os._exit(1)
