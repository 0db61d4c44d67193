"""Tells apart people who have had the same username. `NAME#ID` means one of them; no username has a `#`."""

import re

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import Max, Min, Q

from audit.listings import tallies
from audit.models import Event

NUMBERED = re.compile(r"(.+)#(\d{1,18})")


class Unclear(Exception):
    """The name is nobody's, or has been several people's."""


def name_of(user: User | AnonymousUser) -> str:
    """The user's name in the record. It has their id too if someone else had the username first."""
    name = user.get_username()
    first = Event.objects.filter(actor_name=name).order_by("seq").values_list("actor_id", flat=True)[:1]
    return name if all(id == user.pk for id in first) else f"{name}#{user.pk}"


def matching(name: str, column: str) -> Q:
    """Rows of everyone who has had a username, or of one of them. `column` starts the columns' names."""
    if numbered := NUMBERED.fullmatch(name):
        return Q((f"{column}_id", int(numbered[2]))) & matching(numbered[1], column)
    # Listing the names lets the columns' indexes serve, as a prefix would not.
    seen = tallies.keys("user", "actor").values()
    namesakes = {each for names in seen for each in names if each.startswith(f"{name}#")}
    return Q((f"{column}_name__in", namesakes | {name}))


def id_of(name: str) -> int:
    """The one person, present or removed, whom a name means. Raises Unclear."""
    numbered = NUMBERED.fullmatch(name)
    username = numbered[1] if numbered else name
    spans = Event.objects.filter(matching(username, "actor"), actor_id__isnull=False).values_list("actor_id")
    holders = {
        id: f"removed; active from {first} to {last}"
        for id, first, last in spans.annotate(Min("day"), Max("day")).order_by("actor_id")
    }
    for account in User.objects.filter(username=username):
        holders[account.pk] = f"the present account, added on {account.date_joined:%Y-%m-%d}"
    found = [id for id in holders if not numbered or id == int(numbered[2])]
    if not found:
        raise Unclear(f"The record knows no user named {name!r}.")
    if len(found) > 1:
        listed = "".join(f"\n  {username}#{id} ({about})" for id, about in holders.items())
        raise Unclear(f"{len(found)} people have been called {username!r}. Give one of these:{listed}")
    return found[0]
