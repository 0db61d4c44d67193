"""Reads sessions, and lets an open socket find out that its login has ended."""

from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db import transaction
from django.http import HttpRequest
from django.utils import timezone

from storage.prepared import Prepared

LIVE_SESSION = Prepared(Session.objects.all(), "session_key", "expire_date__gt")


class SessionStore(db.SessionStore):
    """Django's own with a prepared query. The class's name salts each session's signature."""

    def load(self) -> dict[str, Any]:
        found = LIVE_SESSION.first(self.session_key, timezone.now())
        return self.decode(found.session_data) if found else super().load()


def session_user(session_key: str | None) -> User | None:
    """Loaded afresh. None after logout, deactivation or a change of password."""
    request = HttpRequest()
    request.session = SessionStore(session_key)
    user = auth.get_user(request)
    return user if isinstance(user, User) else None


def user_group(user_id: int) -> str:
    return f"user.{user_id}"


def recheck(user_id: int) -> None:
    """Has the user's sockets, in every process, check their sessions once this transaction commits."""

    def send() -> None:
        async_to_sync(get_channel_layer().group_send)(user_group(user_id), {"type": "session.check"})

    # Sockets also check on each action, so an unreachable channel layer need not fail a logout.
    transaction.on_commit(send, robust=True)
