"""Copies of the database with its keys. A copy has its name only once it is complete and checked."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError
from django.db.backends.base.base import BaseDatabaseWrapper

from audit.erasure import Part, Scope
from config.installation import keys
from storage import disk

POSTGRES_FILE = "globewright.pgdump"
#: This file marks a copy that is being written or was cut short. No command opens a folder that has it.
INCOMPLETE = "INCOMPLETE"


def write(folder: Path, connection: BaseDatabaseWrapper, *, replace: bool = False) -> None:
    """Raises CommandError, and leaves no folder, unless all of it is on the disk."""
    draft = None
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft = Path(tempfile.mkdtemp(prefix=f"{folder.name}.incomplete-", dir=folder.parent))
        (draft / INCOMPLETE).touch()
        disk.sync(draft)
        disk.sync((_copy_sqlite if connection.vendor == "sqlite" else _dump_postgres)(draft, connection))
        for name in keys.KEY_FILES.keys() - keys.missing():
            keys.save(name, draft)
        (draft / INCOMPLETE).unlink()
        disk.sync(draft)
        if replace:
            shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
        disk.sync(folder.parent)
    except (OSError, sqlite3.Error) as error:
        cause = "the disk is full" if disk.is_full(error) else getattr(error, "strerror", None) or error
        raise CommandError(f"Could not copy the database to {folder}: {cause}. No copy was made.") from None
    finally:
        if draft:
            shutil.rmtree(draft, ignore_errors=True)


def find_copy(scope: Scope, found: Part) -> Part:
    """Has `audit erase` delete the automatic copy from before an upgrade, which holds the same words."""
    folder = settings.UPGRADE_COPY
    if not folder.exists() or not (
        found.copies or scope.generations().exists() or scope.other_events().exists()
    ):
        return Part()
    return Part([partial(shutil.rmtree, folder)], Counter({"databases kept from before an upgrade": 1}))


def _copy_sqlite(folder: Path, connection: BaseDatabaseWrapper) -> Path:
    draft = folder / "database.incomplete"
    connection.ensure_connection()
    with closing(sqlite3.connect(draft)) as copy:
        connection.connection.backup(copy)
    with closing(sqlite3.connect(draft)) as copy:
        [[finding]] = copy.execute("PRAGMA integrity_check(1)")
    if finding != "ok":
        raise sqlite3.DatabaseError(f"the database is damaged ({finding})")
    return draft.rename(folder / settings.SQLITE_FILE)


def _dump_postgres(folder: Path, connection: BaseDatabaseWrapper) -> Path:
    from psycopg.conninfo import make_conninfo

    database, draft = connection.settings_dict, folder / "database.incomplete"
    options = {key: value for key, value in database["OPTIONS"].items() if key != "pool"}
    place = {
        "dbname": database["NAME"],
        "user": database["USER"],
        "host": database["HOST"],
        "port": database["PORT"],
    }
    target = make_conninfo(**{key: value for key, value in {**place, **options}.items() if value})
    # The password goes by the environment, since other users can read a command line.
    environment = {**os.environ, **({"PGPASSWORD": database["PASSWORD"]} if database["PASSWORD"] else {})}
    try:
        subprocess.run(["pg_dump", "--format=custom", f"--file={draft}", target], env=environment, check=True)
        # Restoring to nowhere reads the whole dump, which shows that it is intact.
        subprocess.run(["pg_restore", f"--file={os.devnull}", draft], check=True)
    except FileNotFoundError:
        raise CommandError("Backing up PostgreSQL needs pg_dump and pg_restore on PATH.") from None
    except subprocess.CalledProcessError as error:
        raise CommandError(f"{error.cmd[0]} failed, so no backup was made.") from None
    return draft.rename(folder / POSTGRES_FILE)
