"""How much each member has stored, against the team's quota."""

from threading import Lock
from typing import Any

from cachetools import TTLCache
from django.contrib.auth.models import User
from django.db.models import QuerySet

from storage.models import stored_bytes
from team import policy
from workspace.errors import TooLarge
from workspace.models import Computed, DatasetVersion, Generation, Version

#: Each column that refers to content, with the way from its table to the conversation.
HOLDERS = (
    (Generation, "source", "conversation"),
    (Version, "artifact", "layer__conversation"),
    (Version, "carried", "layer__conversation"),
    (Computed, "answer", "version__layer__conversation"),
    (DatasetVersion, "original", "dataset__conversation"),
    (DatasetVersion, "table", "dataset__conversation"),
)
SMALL_BYTES = 100_000

#: By user, a recent measure. Measuring reads all of a member's rows, which is too slow for every request.
_measured: TTLCache[int, int] = TTLCache(maxsize=10_000, ttl=60)
_lock = Lock()


def content_in(**conversation: Any) -> QuerySet[Any, Any]:
    """The hashes of the content in the conversations whose fields have these values."""
    first, *others = (
        model._default_manager.filter(**{f"{way}__{name}": value for name, value in conversation.items()})
        .filter(**{f"{column}__isnull": False})
        .order_by()
        .values_list(column, flat=True)
        for model, column, way in HOLDERS
    )
    return first.union(*others)


def used_by(user: User) -> int:
    """In bytes, as stored: compressed, and with what the user's rows share counted once."""
    used = stored_bytes(content_in(owner=user))
    with _lock:
        _measured[user.pk] = used
    return used


def require_room(user: User, adding: int = 0) -> None:
    """Raises TooLarge. `adding` is in stored bytes, where the caller knows them."""
    if (quota := policy.current().storage_quota) is None:
        return
    with _lock:
        recent = _measured.get(user.pk)
    if recent is not None and adding < SMALL_BYTES and recent + 10**9 < quota:
        return
    if (used := used_by(user)) + adding >= quota:
        needed = f", and this needs {_spoken(adding)} more" if adding >= SMALL_BYTES else ""
        raise TooLarge(
            f"You have used {_spoken(used)} of your {_spoken(quota)} of storage{needed}. "
            "Delete a file or a conversation, or ask an admin for more."
        )


def _spoken(size: int) -> str:
    unit, scale = ("GB", 10**9) if size >= 10**9 else ("MB", 10**6) if size >= 10**6 else ("kB", 10**3)
    return f"{round(size / scale, 1):g} {unit}"
