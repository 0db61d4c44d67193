"""Personal tokens for the REST API. Only a hash is kept."""

import hashlib
import secrets
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from audit.record import record
from team.limits import LimitExceeded
from team.models import Token

MAX_TOKENS = 100
# A write on every request would queue readers behind SQLite's one writer.
LAST_USED_PRECISION = timedelta(minutes=5)


@transaction.atomic
def create(user: User, name: str) -> tuple[Token, str]:
    """Returns the token and its secret, which cannot be had again."""
    if user.tokens.count() >= MAX_TOKENS:
        raise LimitExceeded(f"You have {MAX_TOKENS} tokens. Revoke one first.")
    secret = f"gw_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(user=user, name=name, digest=_digest(secret), prefix=secret[:8])
    record("account.token_created", actor=user, name=name, prefix=token.prefix)
    return token, secret


@transaction.atomic
def revoke(token: Token) -> None:
    token.delete()
    record("account.token_revoked", actor=token.user, name=token.name, prefix=token.prefix)


def use(secret: str) -> Token | None:
    """The token with this secret, if it is an active user's."""
    found = Token.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    now = timezone.now()
    if found and (found.last_used is None or now - found.last_used > LAST_USED_PRECISION):
        Token.objects.filter(pk=found.pk).update(last_used=now)
    return found


def _digest(secret: str) -> str:
    # The secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
