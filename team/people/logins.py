"""The login form, which slows down guessing and records what happened."""

import math
from datetime import timedelta
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import F
from django.http import HttpRequest
from django.utils import timezone
from django.utils.crypto import salted_hmac

from audit.record import record
from team import limits
from team.models import Counter

WINDOW = timedelta(minutes=5)
# The tight limit is on a name and an address together, so a stranger's guesses lock nobody else out.
FAILURES = {"pair": 5, "name": 30, "address": 100}


def address_of(request: HttpRequest) -> str:
    return request.META.get("REMOTE_ADDR", "")


class Guess:
    """One try at a password. It counts as wrong until proved right, so parallel tries cannot outrun it."""

    def __init__(self, request: HttpRequest, username: str) -> None:
        name, address = username.casefold(), address_of(request)
        values = {"pair": f"{address} {name}", "name": name, "address": address}
        self.keys = {kind: f"login:{salted_hmac(kind, value).hexdigest()}" for kind, value in values.items()}

    def begin(self) -> None:
        Counter.objects.filter(key__startswith="login:", ends__lt=timezone.now() - WINDOW).delete()
        with transaction.atomic():
            for kind, key in self.keys.items():
                if wait := limits.count(key, FAILURES[kind], WINDOW):
                    message = f"Too many wrong passwords. Try again in {math.ceil(wait / 60)} min."
                    raise ValidationError(message, code="throttled", params={"wait": wait})

    def succeed(self) -> None:
        for kind, key in self.keys.items():
            Counter.objects.filter(key=key, count__gt=0).update(count=0 if kind == "pair" else F("count") - 1)


class LoginForm(AuthenticationForm):
    error_messages = {**AuthenticationForm.error_messages, "invalid_login": "Wrong username or password."}
    request: HttpRequest

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        username = self.cleaned_data["username"]
        guess = Guess(self.request, username)
        guess.begin()
        try:
            cleaned = super().clean()
        except ValidationError:
            # A name that is nobody's may well be a password typed into the wrong box.
            known = username if User.objects.filter(username=username).exists() else None
            record("account.login_failed", username=known, address=address_of(self.request))
            raise
        guess.succeed()
        return cleaned
