"""Adding, changing and removing people."""

import secrets
from collections.abc import Collection
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.db import transaction
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from audit import people
from audit.record import record
from storage.models import drop_unused
from team import changes, roles
from team.people import sessions

FIRST_ADMIN = "admin"


class Invitations(PasswordResetTokenGenerator):
    """Django's tokens without the email address, so that correcting an address does not end a link."""

    def make_token(self, user: Any) -> str:
        return super().make_token(_without_email(user))

    def check_token(self, user: Any, token: str | None) -> bool:
        return bool(user) and super().check_token(_without_email(user), token)


def _without_email(user: User) -> User:
    return User(pk=user.pk, password=user.password, last_login=user.last_login)


invitations = Invitations()


class LastAdmin(Exception):
    def __init__(self) -> None:
        super().__init__("The team needs an active admin who can log in. Make someone else an admin first.")


def ensure_first_admin() -> str | None:
    """Creates `admin` if there is nobody yet. Returns the password if it had to make one up."""
    roles.sync_groups()
    if User.objects.exists():
        return None
    password = settings.ADMIN_PASSWORD or secrets.token_urlsafe(15)
    user = User(username=FIRST_ADMIN, is_staff=True, is_superuser=True)
    user.set_password(password)
    with transaction.atomic():
        User.objects.bulk_create([user], ignore_conflicts=True)
        # Another machine may have started on the same database at the same moment.
        if not User.objects.filter(password=user.password).exists():
            return None
        record("account.created", username=FIRST_ADMIN, roles=[roles.ADMIN])
    return None if settings.ADMIN_PASSWORD else password


@transaction.atomic
def add(user: User, *, role_names: Collection[str], actor: User) -> None:
    """Saves a new person, who has no password until they follow their link."""
    user.set_unusable_password()
    user.save()
    roles.assign(user, role_names)
    record("account.created", actor=actor, username=people.name_of(user), roles=roles.of(user))


@transaction.atomic
def update(user: User, *, role_names: Collection[str], actor: User) -> None:
    """Saves an edited person."""
    if not user.is_active or roles.ADMIN not in role_names:
        require_another_admin(user)
    before = _facts(User.objects.get(pk=user.pk))
    user.save(update_fields=["email", "first_name", "last_name", "is_active"])
    roles.assign(user, role_names)
    if user.is_active != before["active"]:
        _end_access(user)
    if changed := changes.between(before, _facts(user)):
        record("account.changed", actor=actor, username=people.name_of(user), changes=changed)
        sessions.recheck(user.pk)


@transaction.atomic
def remove(user: User, *, actor: User) -> None:
    require_another_admin(user)
    user_id, name = user.pk, people.name_of(user)
    user.delete()
    drop_unused()
    record("account.removed", actor=actor, username=name, user_id=user_id)
    sessions.recheck(user_id)


@transaction.atomic
def reset(user: User, *, actor: User) -> None:
    """Ends a person's password, logins, tokens and earlier links, so that only a new link lets them in."""
    require_another_admin(user)
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.tokens.all().delete()
    record("account.reset", actor=actor, username=people.name_of(user))
    sessions.recheck(user.pk)


def invitation_path(user: User) -> str:
    """Where a person chooses a password. It is signed with the current one, so it works only once."""
    parts = [urlsafe_base64_encode(str(user.pk).encode()), invitations.make_token(user)]
    return reverse("team:join", args=parts)


@transaction.atomic
def require_another_admin(user: User) -> None:
    """Raises LastAdmin if the team cannot do without this one. The lock stops two removing each other."""
    admins = (
        User.objects.select_for_update(no_key=True).filter(is_superuser=True, is_active=True).order_by("pk")
    )
    if [admin.pk for admin in admins if admin.has_usable_password()] == [user.pk]:
        raise LastAdmin


def _end_access(user: User) -> None:
    """Logins, tokens and links from before a suspension never work again. A password does."""
    sessions.end_all(user)
    user.tokens.all().delete()
    if not user.has_usable_password():
        user.set_unusable_password()
        user.save(update_fields=["password"])


def _facts(user: User) -> dict[str, Any]:
    return {"roles": roles.of(user), "active": user.is_active}
