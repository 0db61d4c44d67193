import shutil
import sys
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.commands import migrate
from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.state import ProjectState

from config.installation import backups, key_checks

ADVISORY_LOCK = 0x6D696772


class Command(migrate.Command):
    """Django's `migrate`, run as one transaction after a SQLite database has been copied.

    Django commits some migrations before it records them, and a kill in between leaves a database that
    can neither go on nor go back.
    """

    def handle(self, *args: Any, **options: Any) -> None:
        connection = connections[options["database"]]
        if options["plan"] or options["check_unapplied"]:
            super().handle(*args, **options)
            return
        if (
            connection.vendor == "sqlite"
            and is_due(connection)
            and key_checks.has_rows(User, connection.alias)
        ):
            _keep_copy(connection)
        # SQLite can change tables only with its foreign keys off, which no transaction can turn off.
        with connection.constraint_checks_disabled(), transaction.atomic(connection.alias):
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    # Servers on other machines may be starting too.
                    cursor.execute("SELECT pg_advisory_xact_lock(%s)", [ADVISORY_LOCK])
                    # A table cannot be altered while checks on its rows are pending.
                    cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")
            _record_committed(connection)
            super().handle(*args, **options)
        if not key_checks.faults(connection.alias):
            key_checks.save_new()


def is_due(connection: BaseDatabaseWrapper) -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def _record_committed(connection: BaseDatabaseWrapper) -> None:
    """Records any migration that Django's own command applied, and was killed before recording."""
    if not (tables := set(connection.introspection.table_names())):
        return
    executor = MigrationExecutor(connection)
    plan = executor.migration_plan(executor.loader.graph.leaf_nodes())
    for app, name in {migration.app_label: migration.name for migration, _ in reversed(plan)}.items():
        before, after = (
            _columns(executor.loader.project_state((app, name), end), app) for end in (False, True)
        )
        with connection.cursor() as cursor:
            found = {
                table: {
                    column.name for column in connection.introspection.get_table_description(cursor, table)
                }
                for table in after.keys() & tables
            }
        if before != after == found:
            executor.recorder.record_applied(app, name)


def _columns(state: ProjectState, app: str) -> dict[str, set[str]]:
    models = (model._meta for model in state.apps.get_models() if model._meta.app_label == app)
    return {model.db_table: {str(field.column) for field in model.concrete_fields} for model in models}


def _keep_copy(connection: BaseDatabaseWrapper) -> None:
    folder = settings.UPGRADE_COPY
    print(f"Keeping the database as it was in {folder}...", file=sys.stderr)
    for cut_short in folder.parent.glob(f"{folder.name}.incomplete-*"):
        shutil.rmtree(cut_short)
    backups.write(folder, connection, replace=True)
