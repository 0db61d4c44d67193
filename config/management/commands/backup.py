from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError
from django.db import connection

from config.installation import backups, key_checks


class Command(BaseCommand):
    help = (
        "Copies the database and the keys to a new folder. It changes nothing, and servers may keep running."
    )
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("folder", type=Path)

    def handle(self, *args: Any, folder: Path, **options: Any) -> None:
        place = connection.settings_dict["NAME"]
        # Connecting would create SQLite's file.
        if (connection.vendor == "sqlite" and not Path(place).exists()) or not key_checks.has_rows(User):
            raise CommandError(
                f"There is nothing to back up: {place} holds no Globewright data. "
                f"Check GLOBEWRIGHT_DATA_DIR (now {settings.DATA_DIR}) and DATABASE_URL."
            )
        key_checks.require()
        if folder.exists():
            raise CommandError(f"{folder} exists already. Give a new folder.")
        backups.write(folder, connection)
        self.stdout.write(f"Backed up to {folder}, and checked. It holds the keys, so keep it private.")
