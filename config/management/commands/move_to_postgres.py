from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError, call_command
from django.db import connection
from django.db.models import Max

from audit.management.terminal import WRONG_USAGE
from audit.models import Event
from config.installation import key_checks

# Migrating makes these afresh, with other ids; what points at them is copied by name.
REMADE = ["contenttypes", "auth.permission"]


class Command(BaseCommand):
    help = "Copies the data folder's SQLite database into the empty PostgreSQL database at DATABASE_URL."

    def handle(self, *args: Any, **options: Any) -> None:
        if connection.vendor != "postgresql":
            raise CommandError("Set DATABASE_URL to the PostgreSQL database first.", returncode=WRONG_USAGE)
        if not (settings.DATA_DIR / settings.SQLITE_FILE).exists():
            raise CommandError(f"{settings.DATA_DIR} has no SQLite database to move.")
        key_checks.require("sqlite")
        for database in ("sqlite", "default"):
            call_command("migrate", database=database, verbosity=0)
        if User.objects.exists() or Event.objects.exists():
            raise CommandError("The PostgreSQL database is already in use. Create an empty one.")
        with TemporaryDirectory(dir=settings.DATA_DIR) as folder:
            dump = str(Path(folder) / "all.jsonl")
            call_command(
                "dumpdata",
                database="sqlite",
                format="jsonl",
                output=dump,
                verbosity=0,
                exclude=REMADE,
                use_natural_foreign_keys=True,
                use_base_manager=True,
            )
            call_command("loaddata", dump, stdout=self.stdout)
        _skip_removed_accounts()
        call_command("audit", "verify", stdout=self.stdout)


def _skip_removed_accounts() -> None:
    """Moves the sequence of user ids past those of removed people, whom the record knows by id."""
    highest = Event.objects.aggregate(id=Max("actor_id", default=1))["id"]
    with connection.cursor() as cursor:
        cursor.execute("SELECT setval('auth_user_id_seq', GREATEST(%s, MAX(id))) FROM auth_user", [highest])
