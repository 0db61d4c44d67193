"""Loads what is slow to load while the server is already answering, so that the first request is quick."""

import asyncio

from codegen import llm
from skills_app import library, schemas
from storage.threads import in_database
from team import connections


async def run() -> None:
    if await in_database(connections.configured):
        await asyncio.to_thread(llm.warm)
    await in_database(library.current)
    await in_database(schemas.current)
