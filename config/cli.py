"""The entry point behind `./run`, `manage.py` and `globewright`."""

import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands

# These look after the database themselves, or have no need of it.
WITHOUT_SETUP = {"check", "dumpdata", "flush", "loaddata", "makemigrations", "migrate", "showmigrations"}
WRONG_USAGE = 2


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    django.setup()
    command, *arguments = sys.argv[1:] or ["serve"]
    if command in get_commands():
        if command not in WITHOUT_SETUP:
            from config.setup import prepare

            prepare()
    elif command not in ("help", "--help", "-h"):
        print(f"Unknown command {command!r}. `help` lists the commands.", file=sys.stderr)
        sys.exit(WRONG_USAGE)
    execute_from_command_line(["globewright", command, *arguments])
