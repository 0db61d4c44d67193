from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import transaction

from audit import chain, rekeying
from audit.models import Event
from audit.record import record
from config.installation import key_checks, keys, setup
from team import keys as api_keys
from team.models import Connection

CONSEQUENCES = {
    "SECRET_KEY": "Everyone has to log in again, and invitation links stop working.",
    "AUDIT_KEY": (
        "The record is kept, and sealed as it stands. Changes from now on will show; "
        "one made before now no longer can, and `audit verify` will always say so."
    ),
    "ENCRYPTION_KEY": "The stored API keys are dropped, and an admin has to enter them again.",
}


class Command(BaseCommand):
    help = "Goes on without a key that is lost for good, and puts that on the record. Stop the servers first."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("key", type=str.upper, choices=keys.KEY_FILES)
        parser.add_argument("--yes", action="store_true", help="replace it; without this, only explain")

    def handle(self, *args: Any, key: str, yes: bool, **options: Any) -> None:
        with setup.lock():
            faults = key_checks.faults()
            if key != "AUDIT_KEY" and "AUDIT_KEY" in faults:
                raise CommandError(f"{faults['AUDIT_KEY']}. Restore or replace that first, to record this.")
            if key not in faults and not (key == "AUDIT_KEY" and _was_begun_with_another_key()):
                raise CommandError(f"{key} fits the data, so there is nothing to replace.")
            if not yes:
                raise CommandError(f"{CONSEQUENCES[key]} If {key} is truly lost, add --yes.")
            setup.migrate()
            if key in keys.missing():
                keys.save(key, settings.DATA_DIR)
            if key == "AUDIT_KEY":
                rekeying.seal_record()
            else:
                _replace(key)
        self.stdout.write(f"Replaced. Back up the new {key} ({keys.origin(key)}). {CONSEQUENCES[key]}")


def _was_begun_with_another_key() -> bool:
    """Whether only the record's end fits the key, as when an early release replaced a lost key unasked."""
    if not key_checks.has_rows(Event) or rekeying.latest():
        return False
    first = Event.objects.earliest("seq")
    return first.hash != chain.link(first, "")


@transaction.atomic
def _replace(key: str) -> None:
    lost = [each for each in Connection.objects.all() if api_keys.decrypt(each.encrypted_key) is None]
    lost = lost if key == "ENCRYPTION_KEY" else []
    Connection.objects.filter(pk__in=[each.pk for each in lost]).update(encrypted_key="")
    record("system.key_replaced", key=key, connections=[each.name for each in lost])
