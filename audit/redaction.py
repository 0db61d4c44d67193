"""Makes any value safe to store: plain JSON, valid Unicode, and none of the configured secrets."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from storage.text import well_formed

REDACTED = "[redacted]"
# Local model servers take placeholder keys such as "ollama", which are ordinary words.
MIN_SECRET_LENGTH = 8
MAX_DEPTH = 100

#: Each gives the secrets that its app holds. An app adds its own when it is ready.
secret_sources: list[Callable[[], Iterable[str]]] = []


def redact(value: Any) -> Any:
    """Returns a JSON copy of `value` without any secret from `secret_sources`."""
    found = {secret for source in secret_sources for secret in source()}
    secrets = sorted((s for s in found if len(s) >= MIN_SECRET_LENGTH), key=len, reverse=True)
    return _copy(value, secrets, MAX_DEPTH)


def _copy(value: Any, secrets: list[str], depth: int) -> Any:
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, Mapping | list | tuple | set | frozenset):
        return _text(str(value), secrets)
    if not depth:
        return "[nested too deeply]"
    if isinstance(value, Mapping):
        return {_text(str(key), secrets): _copy(item, secrets, depth - 1) for key, item in value.items()}
    return [_copy(item, secrets, depth - 1) for item in value]


def _text(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, REDACTED)
    return well_formed(text)
