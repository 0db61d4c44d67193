"""Makes a data folder ready for use, whether it is empty or from an earlier release."""

import sys

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from skills_app import builtin
from team import accounts


def prepare() -> None:
    with FileLock(settings.DATA_DIR / "setup.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            print("Preparing the database...", file=sys.stderr)
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        builtin.sync()
        if password := accounts.ensure_first_admin():
            print(
                f"\nLog in as {accounts.FIRST_ADMIN} with the password: {password}\n"
                f"It is shown only this once. The `changepassword` command sets another.\n",
                file=sys.stderr,
            )
