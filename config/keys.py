"""Keys that are generated once and kept in the data folder."""

import secrets
from pathlib import Path

from filelock import FileLock

# Three, so that changing SECRET_KEY leaves the audit chain and the stored API keys readable.
KEY_FILES = {"SECRET_KEY": "secret.key", "AUDIT_KEY": "audit.key", "ENCRYPTION_KEY": "encryption.key"}


def stored_key(path: Path) -> str:
    if not path.exists():
        with FileLock(path.parent / "keys.lock"):
            if not path.exists():
                draft = path.with_suffix(".new")
                draft.touch(mode=0o600)
                draft.write_text(secrets.token_urlsafe(50))
                draft.rename(path)
    return path.read_text().strip()
