"""Reads sessions, and lets an open socket find out that its login has ended."""

from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone
from django.utils.crypto import constant_time_compare

from storage.prepared import Prepared

#: The channel group of all sockets.
EVERYONE = "everyone"

USER = Prepared(User.objects.all(), "id")
LIVE_SESSION = Prepared(Session.objects.all(), "session_key", "expire_date__gt")


class SessionStore(db.SessionStore):
    """Django's own with a prepared query. The class's name salts each session's signature."""

    def load(self) -> dict[str, Any]:
        found = LIVE_SESSION.first(self.session_key, timezone.now())
        return self.decode(found.session_data) if found else super().load()


def session_user(session_key: str | None) -> User | None:
    """Loaded afresh. None after logout, deactivation or a change of password."""
    # As `auth.get_user`, with a prepared query.
    session = SessionStore(session_key)
    user = USER.first(session.get(auth.SESSION_KEY))
    if not (user and user.is_active):
        return None
    unchanged = constant_time_compare(session.get(auth.HASH_SESSION_KEY, ""), user.get_session_auth_hash())
    return user if unchanged else None


def user_group(user_id: int) -> str:
    return f"user.{user_id}"


def recheck(user_id: int) -> None:
    """Has the user's sockets, in every process, check their sessions once this transaction commits."""
    tell(user_group(user_id), {"type": "session.check"})


def tell(group: str, message: dict[str, str]) -> None:
    # Sockets and pages also check by themselves, so an unreachable channel layer need not fail a change.
    transaction.on_commit(lambda: async_to_sync(get_channel_layer().group_send)(group, message), robust=True)


def end_all(user: User) -> None:
    own = str(user.pk)
    keys = [each.pk for each in Session.objects.iterator() if each.get_decoded().get(auth.SESSION_KEY) == own]
    Session.objects.filter(pk__in=keys).delete()
