"""Makes a data folder ready for use, whether it is empty or from an earlier release."""

import sys

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection
from filelock import FileLock

from config.installation import backups, key_checks, keys
from config.management.commands.migrate import is_due
from skills_app import builtin
from skills_app.models import Skill
from team.people import accounts


def lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "setup.lock")


def prepare(*, refresh_skills: bool = True) -> None:
    """Raises CommandError, having changed nothing, if the keys and the database do not belong together."""
    with lock():
        _require_database()
        key_checks.require()
        migrate()
        key_checks.save_new()
        if refresh_skills or not Skill.objects.exists():
            builtin.sync()
        if password := accounts.ensure_first_admin():
            print(
                f"\nLog in as {accounts.FIRST_ADMIN} with the password: {password}\n"
                f"It is shown only this once. The `changepassword` command sets another.\n",
                file=sys.stderr,
            )


def migrate() -> None:
    if is_due(connection):
        print("Preparing the database...", file=sys.stderr)
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)


def refuse_incomplete_backup() -> None:
    if (settings.DATA_DIR / backups.INCOMPLETE).exists():
        raise CommandError(f"{settings.DATA_DIR} is a backup that was cut short. It cannot be restored.")


def _require_database() -> None:
    """Keys are saved only once the database is made, so keys alone mean that a database has gone astray."""
    if connection.introspection.table_names():
        return
    folder = settings.DATA_DIR
    if (folder / backups.POSTGRES_FILE).exists():
        raise CommandError(
            f"{folder} is a backup of PostgreSQL. Load its {backups.POSTGRES_FILE} with pg_restore, "
            "and set DATABASE_URL to that database."
        )
    if connection.vendor == "sqlite" and (folder / keys.KEY_FILES["AUDIT_KEY"]).exists():
        raise CommandError(
            f"{folder} has keys, but its database is missing or empty. Restore a backup, or set DATABASE_URL "
            "if the data is in PostgreSQL. To start afresh, delete the folder's .key files."
        )
