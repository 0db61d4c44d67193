"""What a model call costs this process, in each wire format.

The scripted model runs in another process, so the figures are our own CPU time: litellm's and the wrapper's.
A call is a 10,000-character prompt with a one-piece reply. The load is rounds of 100 concurrent streams, each
of 500 four-character pieces over 5 s; memory is the resident size after each round.
"""

import asyncio
import multiprocessing
import threading
import time

import psutil

from codegen import llm
from codegen.model import Call, Listener
from tests.support.scripted_model import FORMATS, Say, ScriptedModel

STREAMS, PIECES, ROUNDS, CALLS = 100, 500, 3, 50
LONG = "write at length"


def serve(pipe):
    long = Say("abcd efg" * (PIECES // 2), chunk_size=4, seconds=5)
    with ScriptedModel(default=lambda request: long if LONG in str(request.body) else "ok") as server:
        pipe.send({provider: server.client(provider) for provider in FORMATS})
        pipe.recv()


async def ask(model, words):
    messages = [{"role": "system", "content": "Some rules here. " * 600}, {"role": "user", "content": words}]
    await model.complete(Call(messages, 1000), Listener())


async def measure(models):
    await llm.ready()
    print(f"{'format':<18}{'CPU ms a call':>14}")
    for provider, model in models.items():
        await ask(model, "first")
        start = time.process_time()
        for _ in range(CALLS):
            await ask(model, "briefly")
        print(f"{provider:<18}{(time.process_time() - start) / CALLS * 1000:>14.1f}")

    print(f"\n{'round':<18}{'CPU µs a piece':>14}{'memory MB':>12}{'threads':>10}")
    for number in range(1, ROUNDS + 1):
        start = time.process_time()
        await asyncio.gather(*(ask(models["openai"], LONG) for _ in range(STREAMS)))
        each = (time.process_time() - start) / STREAMS / PIECES * 1e6
        memory = psutil.Process().memory_info().rss / 2**20
        print(f"{number:<18}{each:>14.0f}{memory:>12.0f}{threading.active_count():>10}")


def main():
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(theirs,), daemon=True).start()
    asyncio.run(measure(ours.recv()))


if __name__ == "__main__":
    main()
