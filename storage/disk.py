"""The disk under the database: making a write last, and telling when it is full."""

import errno
import os
from pathlib import Path

FULL = "The server's disk is full, so this was not saved. An admin needs to free some space."

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
#: SQLite reports a quota or a limit on file size as a write that failed.
SQLITE_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "SQLITE_IOERR_FSYNC")
POSTGRES_DISK_FULL = "53100"


def is_full(error: BaseException | None) -> bool:
    """Whether the error, or one that led to it, is for lack of space."""
    return error is not None and (
        getattr(error, "errno", None) in NO_ROOM
        or getattr(error, "sqlite_errorname", None) in SQLITE_NO_ROOM
        or getattr(error, "sqlstate", None) == POSTGRES_DISK_FULL
        or is_full(error.__cause__ or error.__context__)
    )


def sync(path: Path) -> None:
    """Waits until a file, or a folder's list of names, would survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
