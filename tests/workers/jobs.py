"""Jobs for the pool's tests. A worker imports them by name."""

import ctypes
import math
import os
import time
from pathlib import Path

from codegen import workers


def nothing():
    pass


def fail():
    raise KeyError("its own error")


def segfault():
    ctypes.string_at(0)


def hoard():
    kept = []
    while True:
        kept.append(b"x" * 10**7)
        time.sleep(0.005)


def hold(folder, name, seconds=math.inf):
    """Says where it runs, in a file, and goes on until `NAME.go` exists."""
    workers.expect(seconds)
    Path(folder, f"{name}.new").write_text(str(os.getpid()))
    Path(folder, f"{name}.new").rename(Path(folder, name))
    while not Path(folder, f"{name}.go").exists():
        time.sleep(0.01)
    return name


def spin_unless_large():
    """Never says how large it is."""
    while not os.nice(0) > int(os.environ["SERVERS_NICENESS"]):
        pass
    return "large"


def die_while_sending():
    import threading

    threading.Timer(0.15, os.kill, (os.getpid(), 9)).start()
    return b"x" * 100_000_000
