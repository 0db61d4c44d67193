"""Ends a job that has failed, even while the disk is too full to store that."""

import logging
from collections.abc import Callable
from contextlib import suppress

from storage import disk
from storage.threads import now_or_later
from workspace import announce
from workspace.models import Item
from workspace.services.changes import Superseded
from workspace.services.generations import lifecycle

logger = logging.getLogger(__name__)


def explain(error: Exception) -> str:
    """Logs an error that the job did not expect, and returns what its user is told."""
    if disk.is_full(error):
        logger.error("A job failed because the disk is full.")
        return disk.FULL
    logger.error("A job failed.", exc_info=error)
    return lifecycle.UNEXPECTED


async def report(item: Item, error: str, write: Callable[[], None]) -> None:
    """`write` stores the failure. Until it can, this process shows the failure from memory."""
    job = item.job
    with suppress(Superseded):
        if postponed := await now_or_later(write):
            Item.unsaved_errors[job] = error
            announce.unsaved(item.conversation)
            try:
                await postponed
            finally:
                del Item.unsaved_errors[job]
