"""API keys at rest, and the list of them that the record and the logs must leave out."""

import base64
import hashlib
from contextlib import suppress
from functools import lru_cache

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from storage.prepared import Prepared
from team.models import Connection

STORED_KEYS = Prepared(Connection.objects.order_by().only("encrypted_key"))


def encrypt(key: str) -> str:
    return _cipher(settings.ENCRYPTION_KEY).encrypt(key.encode()).decode() if key else ""


def decrypt(encrypted: str) -> str | None:
    """None if it was stored under another ENCRYPTION_KEY."""
    return _decrypt(encrypted, settings.ENCRYPTION_KEY) if encrypted else ""


def secrets() -> list[str]:
    stored = [connection.encrypted_key for connection in STORED_KEYS.all()]
    return list(filter(None, [settings.AI_API_KEY, *settings.AI_KEYS.values(), *map(decrypt, stored)]))


@lru_cache(maxsize=256)
def _decrypt(encrypted: str, secret: str) -> str | None:
    with suppress(InvalidToken):
        return _cipher(secret).decrypt(encrypted).decode()
    return None


def _cipher(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(secret.encode()).digest()))
