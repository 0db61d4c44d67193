"""Transactions for writers that often meet."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import RLock

from django.db import OperationalError, connection, transaction

ADVISORY_LOCK = 0x61756474

_turn = RLock()


@contextmanager
def writing(*, savepoint: bool = True) -> Iterator[None]:
    """`transaction.atomic`, for which this process's threads queue if the database is SQLite.

    Left to SQLite they would poll with growing pauses, and one could lose to newcomers for a second.
    """
    with ExitStack() as stack:
        if connection.vendor == "sqlite" and not connection.in_atomic_block:
            if not _turn.acquire(timeout=connection.settings_dict["OPTIONS"]["timeout"]):
                raise OperationalError("database is locked")
            stack.callback(_turn.release)
        with transaction.atomic(savepoint=savepoint):
            yield


def lock_record() -> None:
    """Holds the end of the audit chain, and the content store, until the transaction ends.

    They share one lock because a transaction may need them in either order. On SQLite every transaction
    holds it already.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
