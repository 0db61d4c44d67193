"""The three keys, each from the environment or from a file in the data folder."""

import os
import secrets
from pathlib import Path

from django.conf import settings

from storage import disk

# There are three keys so that changing SECRET_KEY leaves the audit chain and the stored API keys readable.
KEY_FILES = {"SECRET_KEY": "secret.key", "AUDIT_KEY": "audit.key", "ENCRYPTION_KEY": "encryption.key"}


def stored(name: str, folder: Path) -> str:
    """The key from the environment or its file, or "" if there is none."""
    file = folder / KEY_FILES[name]
    return os.environ.get(name, "") or (file.read_text().strip() if file.exists() else "")


def stored_or_new(name: str, folder: Path) -> str:
    """The stored key, or a new one. That stays in memory until no data is known to need an older key."""
    return stored(name, folder) or secrets.token_urlsafe(50)


def missing() -> list[str]:
    """Also takes up any key that another process has saved since the settings were read."""
    found = {name: stored(name, settings.DATA_DIR) for name in KEY_FILES}
    for name, key in found.items():
        if key and key != getattr(settings, name):
            setattr(settings, name, key)
    return [name for name, key in found.items() if not key]


def save(name: str, folder: Path) -> None:
    """Writes the key's file atomically, and syncs it to the disk before anything is signed with it."""
    draft = (folder / KEY_FILES[name]).with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(getattr(settings, name))
    disk.sync(draft)
    draft.rename(folder / KEY_FILES[name])
    disk.sync(folder)


def origin(name: str) -> str:
    """Where the key comes from, for messages."""
    return "set in the environment" if os.environ.get(name) else str(settings.DATA_DIR / KEY_FILES[name])
