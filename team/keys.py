"""API keys at rest, and the list of them that the record and the logs must leave out."""

import base64
import hashlib
from contextlib import suppress
from functools import lru_cache

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from codegen.llm import access
from team.models import Connection

#: The purpose under which a key is sealed while its form is not yet saved.
TYPED_KEY = "typed key"


def encrypt(key: str) -> str:
    return _cipher(settings.ENCRYPTION_KEY).encrypt(key.encode()).decode() if key else ""


def decrypt(encrypted: str) -> str | None:
    """The key, or None if it was stored under another ENCRYPTION_KEY."""
    return _decrypt(encrypted, settings.ENCRYPTION_KEY) if encrypted else ""


def seal(purpose: str, text: str) -> str:
    """Encrypts a secret on its way from one page to the next, with another cipher than stored keys have."""
    return _cipher(f"{purpose}:{settings.SECRET_KEY}").encrypt(text.encode()).decode()


def unseal(purpose: str, sealed: str) -> str:
    """The text that `seal` was given, or "" if this did not come from it."""
    with suppress(InvalidToken):
        return _cipher(f"{purpose}:{settings.SECRET_KEY}").decrypt(sealed.encode()).decode()
    return ""


def secrets() -> list[str]:
    stored = Connection.objects.order_by().values_list("encrypted_key", flat=True)
    keys = filter(None, [settings.AI_API_KEY, *settings.AI_KEYS.values(), *map(decrypt, stored)])
    return [secret for key in keys for secret in access.secrets(key)]


@lru_cache(maxsize=256)
def _decrypt(encrypted: str, secret: str) -> str | None:
    with suppress(InvalidToken):
        return _cipher(secret).decrypt(encrypted).decode()
    return None


def _cipher(secret: str) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(secret.encode()).digest()))
