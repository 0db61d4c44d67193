"""The three keys, each from the environment or from a file in the data folder."""

import os
import secrets
from pathlib import Path

from django.conf import settings

from storage import disk

# Three, so that changing SECRET_KEY leaves the audit chain and the stored API keys readable.
KEY_FILES = {"SECRET_KEY": "secret.key", "AUDIT_KEY": "audit.key", "ENCRYPTION_KEY": "encryption.key"}


def stored(name: str, folder: Path) -> str:
    """Empty if it is missing."""
    file = folder / KEY_FILES[name]
    return os.environ.get(name, "") or (file.read_text().strip() if file.exists() else "")


def stored_or_new(name: str, folder: Path) -> str:
    """A new one is only in memory until `save`, which waits until it is known that no data needs the old."""
    return stored(name, folder) or secrets.token_urlsafe(50)


def missing() -> list[str]:
    """Also takes up any key that another process has saved since the settings were read."""
    found = {name: stored(name, settings.DATA_DIR) for name in KEY_FILES}
    for name, key in found.items():
        if key and key != getattr(settings, name):
            setattr(settings, name, key)
    return [name for name, key in found.items() if not key]


def save(name: str, folder: Path) -> None:
    """Whole or not at all, and on the disk before anything is signed with it."""
    draft = (folder / KEY_FILES[name]).with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(getattr(settings, name))
    disk.sync(draft)
    draft.rename(folder / KEY_FILES[name])
    disk.sync(folder)


def origin(name: str) -> str:
    """Where the key comes from, for messages."""
    return "set in the environment" if os.environ.get(name) else str(settings.DATA_DIR / KEY_FILES[name])
