from typing import Any

from django.contrib.auth.management.commands import createsuperuser
from django.contrib.auth.models import User

from audit import people
from audit.record import record
from team import roles


class Command(createsuperuser.Command):
    """Django's command, which here also records the new account."""

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, **options)
        name = people.name_of(User.objects.latest("id"))
        record("account.created", username=name, roles=[roles.ADMIN], command="createsuperuser")
