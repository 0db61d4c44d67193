"""Our own JavaScript bundles in embedded V8. Generated code only ever reaches them as data.

On a processor with memory protection keys, only the thread that started V8, and threads that it starts,
may touch V8's memory: any other ends the process with a segmentation fault. So one thread of our own
starts V8 and makes, uses and frees every context, whichever thread asks.
"""

import asyncio
import atexit
import json
import threading
from collections.abc import Callable, Coroutine, Iterable
from concurrent.futures import Future
from contextlib import ExitStack
from typing import Any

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

_loop: asyncio.AbstractEventLoop | None = None
_loop_lock = threading.Lock()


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
        self._turn = asyncio.Lock()
        self._context = ExitStack()
        self._racer: Any = None
        self._dispatch: Any = None
        # Left to the garbage collector, the isolate would call back into a dying interpreter.
        atexit.register(self.close)

    def call(self, function: str, *arguments: Any, seconds: float | None = None) -> Any:
        """Call a global function, sync or async. Arguments and the result cross as JSON."""
        request = json.dumps([function, arguments], separators=(",", ":"))
        reply = _on_v8_thread(self._call(request, seconds or self._seconds)).result()
        if isinstance(reply, EngineError):
            raise reply
        return json.loads(reply)

    def close(self) -> None:
        if self._racer:
            _on_v8_thread(self._close()).result()

    async def _call(self, request: str, seconds: float) -> str | EngineError:
        """A failure is returned, since a raised one would carry V8's values to the caller's thread."""
        from py_mini_racer import JSEvalException

        async with self._turn:
            await self._load()
            failure: EngineError
            try:
                return await asyncio.wait_for(self._send(request), seconds)
            except TimeoutError:
                failure = Exhausted(f"took more than {seconds:g} seconds")
            except (JSEvalException, MemoryError) as error:
                failure = EngineError(str(error))
                if self._racer.was_hard_memory_limit_reached():
                    failure = Exhausted(f"needed more than {self._megabytes} MB of memory")
            # A bundle that threw may have been left half way through a change.
            self._discard()
            return failure

    async def _close(self) -> None:
        async with self._turn:
            self._discard()

    async def _send(self, request: str) -> str:
        reply = await self._dispatch(request)
        while (reply := reply or await self._racer.eval_cancelable("__poll()")) is None:
            if self._racer.was_hard_memory_limit_reached():
                raise MemoryError
            await asyncio.sleep(POLL_SECONDS)
        return reply

    async def _load(self) -> None:
        if self._dispatch is not None:
            return
        from py_mini_racer import mini_racer

        self._discard()
        self._racer = self._context.enter_context(mini_racer(asyncio.get_running_loop()))
        self._racer.set_hard_memory_limit(self._megabytes * 2**20)
        for source in self._sources():
            await self._racer.eval_cancelable(f"{source}\n;undefined")
        self._dispatch = (await self._racer.eval_cancelable(DISPATCH)).cancelable()

    def _discard(self) -> None:
        self._racer = self._dispatch = None
        self._context.close()


def _on_v8_thread(work: Coroutine[Any, Any, Any]) -> Future[Any]:
    global _loop
    with _loop_lock:
        if not _loop:
            _loop = asyncio.new_event_loop()
            threading.Thread(target=_loop.run_forever, name="v8", daemon=True).start()
    return asyncio.run_coroutine_threadsafe(work, _loop)
