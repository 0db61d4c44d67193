"""The entry point behind `./run`, `manage.py` and `globewright`."""

import os
import sys
from typing import NoReturn

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands

from audit.management.terminal import WRONG_USAGE

# These look after the database themselves, or have no need of it.
WITHOUT_SETUP = {
    "check",
    "dumpdata",
    "flush",
    "loaddata",
    "makemigrations",
    "migrate",
    "move_to_postgres",
    "showmigrations",
}


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        _wrong_usage(str(error))
    command, *arguments = sys.argv[1:] or ["serve"]
    if command in get_commands():
        if command not in WITHOUT_SETUP:
            from config.setup import prepare

            prepare()
    elif command not in ("help", "--help", "-h"):
        _wrong_usage(f"Unknown command {command!r}. `help` lists the commands.")
    execute_from_command_line(["globewright", command, *arguments])


def _wrong_usage(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(WRONG_USAGE)
