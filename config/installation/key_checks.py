"""Whether the keys are those that the stored data needs."""

from django.conf import settings
from django.core.management import CommandError
from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model

from audit import chain
from audit.models import Event
from config.installation import keys
from team import keys as api_keys
from team.models import Connection

NEEDED_FOR = {
    "SECRET_KEY": "logins and invitation links are signed with it",
    "AUDIT_KEY": "the record is signed with it",
    "ENCRYPTION_KEY": "stored API keys are encrypted with it",
}


def has_rows(model: type[Model], database: str = DEFAULT_DB_ALIAS) -> bool:
    """Whether the model has any rows. The database need not have its table yet."""
    tables = connections[database].introspection.table_names()
    return model._meta.db_table in tables and model._default_manager.using(database).exists()


def faults(database: str = DEFAULT_DB_ALIAS) -> dict[str, str]:
    """What is wrong with each key that does not fit. It reads any release's database.

    Another SECRET_KEY is no fault: changing it is how an operator ends every login.
    """
    missing = keys.missing()
    # Every first start records events, and it does so only once it has saved its keys.
    if not has_rows(Event, database):
        return {}
    wrong = {"AUDIT_KEY": not chain.key_fits(database), "ENCRYPTION_KEY": not _decrypts(database)}
    return {
        name: f"{name} ({keys.origin(name)}) is {'missing' if name in missing else 'not the right key'}"
        for name in keys.KEY_FILES
        if name in missing or wrong.get(name)
    }


def require(database: str = DEFAULT_DB_ALIAS) -> None:
    if found := faults(database):
        lines = [
            f"{fault}, and {NEEDED_FOR[name]}. Put it back from a backup. "
            f"If it is lost for good, run `replace_key {name}`."
            for name, fault in found.items()
        ]
        raise CommandError("\n".join([*lines, "Nothing was changed."]))


def save_new() -> None:
    """Saves the keys that were newly made. Call it only once `require` has passed."""
    for name in keys.missing():
        keys.save(name, settings.DATA_DIR)


def _decrypts(database: str) -> bool:
    stored = Connection.objects.using(database).exclude(encrypted_key="").order_by()
    readable = [api_keys.decrypt(each) is not None for each in stored.values_list("encrypted_key", flat=True)]
    return any(readable) or not readable
