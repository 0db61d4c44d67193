"""The team's own places, for the gazetteer."""

from datetime import datetime
from functools import lru_cache

from django.db.models import Count, Max

from codegen.geo.place import Site
from team.models import TeamSite


def current() -> list[Site]:
    """The same list until a site changes, in this process or another."""
    return _load(**TeamSite.objects.aggregate(count=Count("id"), updated=Max("updated")))


@lru_cache(maxsize=1)
def _load(count: int, updated: datetime | None) -> list[Site]:
    return [
        Site(row.name, row.longitude, row.latitude, row.height, _names(row.aliases))
        for row in TeamSite.objects.all()
    ]


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(";"))))
