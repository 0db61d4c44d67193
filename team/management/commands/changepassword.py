import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.contrib.auth.models import User

from audit import people
from audit.record import record


class Command(changepassword.Command):
    """Django's command, which here also records the change."""

    def handle(self, *args: Any, **options: Any) -> str | None:
        outcome = super().handle(*args, **options)
        user = User.objects.get(username=options["username"] or getpass.getuser())
        record("account.password_changed", username=people.name_of(user), command="changepassword")
        return outcome
