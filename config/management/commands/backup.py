import os
import sqlite3
import subprocess
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import connection

from config.keys import KEY_FILES


class Command(BaseCommand):
    help = "Copies the database and the keys to a new folder. Servers may keep running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        try:
            folder.mkdir(mode=0o700, parents=True)
        except OSError as error:
            raise CommandError(f"Could not make the folder {folder}: {error.strerror}.") from None
        for setting, name in KEY_FILES.items():
            (folder / name).touch(mode=0o600)
            (folder / name).write_text(getattr(settings, setting))
        if connection.vendor == "sqlite":
            connection.ensure_connection()
            with closing(sqlite3.connect(folder / settings.SQLITE_FILE)) as copy:
                connection.connection.backup(copy)
        else:
            _pg_dump(folder / "globewright.pgdump")
        self.stdout.write(f"Backed up to {folder}. It holds the keys, so keep it private.")


def _pg_dump(file: Path) -> None:
    from psycopg.conninfo import make_conninfo

    database = connection.settings_dict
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
        subprocess.run(["pg_dump", "--format=custom", f"--file={file}", target], env=environment, check=True)
    except FileNotFoundError:
        raise CommandError("Backing up PostgreSQL needs pg_dump on PATH.") from None
    except subprocess.CalledProcessError:
        raise CommandError("pg_dump failed, so the backup is not usable.") from None
