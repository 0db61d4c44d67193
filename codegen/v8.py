"""Our own JavaScript bundles in embedded V8. Generated code only ever reaches them as data."""

import asyncio
import atexit
import json
import threading
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any

LOAD_SECONDS = 120
POLL_SECONDS = 0.002
# mini-racer's own way to await a promise cannot be interrupted while a continuation spins, so we poll.
DISPATCH = """
var __poll;
(request) => {
  const [name, args] = JSON.parse(request);
  const result = globalThis[name](...args);
  if (!(result instanceof Promise)) return JSON.stringify(result ?? null);
  __poll = () => null;
  result.then(
    (value) => { __poll = () => JSON.stringify(value ?? null); },
    (error) => { __poll = () => { throw error; }; },
  );
  return null;
}"""


class EngineError(Exception):
    """The bundle threw."""


class Exhausted(EngineError):
    """A call passed its time or memory limit. The message reads on from "It ..."."""


class Engine:
    """One V8 context, built on first use from `sources`. Calls block, and take turns."""

    def __init__(self, sources: Callable[[], Iterable[str]], *, seconds: float, megabytes: int) -> None:
        self._sources = sources
        self._seconds = seconds
        self._megabytes = megabytes
        self._lock = threading.Lock()
        self._context = ExitStack()
        self._racer: Any = None
        self._loop: Any = None
        self._dispatch: Any = None
        # Left to the garbage collector, the isolate would call back into a dying interpreter.
        atexit.register(self.close)

    def call(self, function: str, *arguments: Any, seconds: float | None = None) -> Any:
        """Call a global function, sync or async. Arguments and the result cross as JSON."""
        from py_mini_racer import JSEvalException

        seconds = seconds or self._seconds
        request = json.dumps([function, arguments], separators=(",", ":"))
        with self._lock:
            self._load()
            try:
                reply = asyncio.run_coroutine_threadsafe(
                    asyncio.wait_for(self._send(request), seconds), self._loop
                ).result()
            except TimeoutError:
                self._discard()
                raise Exhausted(f"took more than {seconds:g} seconds") from None
            except (JSEvalException, MemoryError) as error:
                spent = self._racer.was_hard_memory_limit_reached()
                # A bundle that threw may have been left half way through a change.
                self._discard()
                if spent:
                    raise Exhausted(f"needed more than {self._megabytes} MB of memory") from None
                raise EngineError(str(error)) from None
        return json.loads(reply)

    def close(self) -> None:
        with self._lock:
            self._discard()

    async def _send(self, request: str) -> str:
        reply = await self._dispatch(request)
        while (reply := reply or await self._racer.eval_cancelable("__poll()")) is None:
            if self._racer.was_hard_memory_limit_reached():
                raise MemoryError
            await asyncio.sleep(POLL_SECONDS)
        return reply

    def _load(self) -> None:
        if self._dispatch is not None:
            return
        from py_mini_racer import mini_racer

        self._discard()
        self._loop = self._loop or _start_loop()
        self._racer = self._context.enter_context(mini_racer(self._loop))
        self._racer.set_hard_memory_limit(self._megabytes * 2**20)
        for source in self._sources():
            self._racer.eval(f"{source}\n;undefined", timeout_sec=LOAD_SECONDS)
        self._dispatch = self._racer.eval(DISPATCH).cancelable()

    def _discard(self) -> None:
        self._racer = self._dispatch = None
        self._context.close()


def _start_loop() -> asyncio.AbstractEventLoop:
    """A loop of our own: mini-racer would otherwise adopt the caller's, and block it."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="v8", daemon=True).start()
    return loop
