import asyncio
import threading

from storage.threads import in_database


async def test_a_write_that_waits_for_the_thread_is_made_though_its_caller_is_cancelled():
    release, written = threading.Event(), []
    busy = asyncio.create_task(in_database(release.wait))
    waiting = asyncio.create_task(in_database(written.append, "the reply"))
    await asyncio.sleep(0)
    waiting.cancel()
    await asyncio.wait([waiting])
    release.set()
    await busy
    assert await in_database(written.copy) == ["the reply"]
