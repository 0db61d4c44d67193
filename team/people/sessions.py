"""Reads sessions, and lets an open socket find out that its login has ended."""

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer
from django.contrib import auth
from django.contrib.auth.models import User
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction
from django.http import HttpRequest

#: The channel group of all sockets.
EVERYONE = "everyone"


def session_user(session_key: str | None) -> User | None:
    """Reads the session afresh. Returns None after logout, deactivation or a change of password."""
    request = HttpRequest()
    request.session = SessionStore(session_key)
    user = auth.get_user(request)
    return user if isinstance(user, User) else None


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
