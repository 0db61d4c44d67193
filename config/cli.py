"""The entry point behind `./run`, `manage.py` and `globewright`."""

import os
import sys
from typing import NoReturn

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import CommandError, execute_from_command_line, get_commands

from audit.management.terminal import REFUSED, WRONG_USAGE
from storage import disk

# These look after the database themselves, or have no need of it.
WITHOUT_SETUP = {
    "backup",
    "check",
    "dumpdata",
    "flush",
    "loaddata",
    "makemigrations",
    "migrate",
    "move_to_postgres",
    "replace_key",
    "showmigrations",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        _exit(str(error), WRONG_USAGE)
    command, *arguments = sys.argv[1:] or ["serve"]
    if command not in (*get_commands(), "help", "--help", "-h"):
        _exit(f"Unknown command {command!r}. `help` lists the commands.", WRONG_USAGE)
    try:
        if command in get_commands():
            _set_up(command)
        execute_from_command_line(["globewright", command, *arguments])
    except CommandError as error:
        _exit(str(error), error.returncode)
    except Exception as error:
        if not disk.is_full(error):
            raise
        _exit(f"The disk is full, so `{command}` did not finish. Free some space, and run it again.", REFUSED)


def _set_up(command: str) -> None:
    from config.installation import setup

    setup.refuse_incomplete_backup()
    # A mistyped folder is not made just to be backed up.
    if command != "backup":
        settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
    if command not in WITHOUT_SETUP:
        # Refreshing the built-in skills is recorded, and checking the record should not add to it.
        setup.prepare(refresh_skills=command != "audit")


def _exit(message: str, status: int) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(status)
