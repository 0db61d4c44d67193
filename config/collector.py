"""When the server collects cyclic garbage, which every request and model call leaves some of."""

import asyncio
import gc

FULL_COLLECTION_SECONDS = 60


def start() -> None:
    """Call it on the loop, once all that stays for good has been loaded."""
    # Left in, those objects make each full collection a pause of half a second.
    gc.collect()
    gc.freeze()
    _collect_now_and_then()


def _collect_now_and_then() -> None:
    """Python counts objects, not bytes, and would keep a large request's remains for many minutes."""
    gc.collect()
    asyncio.get_running_loop().call_later(FULL_COLLECTION_SECONDS, _collect_now_and_then)
