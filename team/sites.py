"""The team's own places, for the gazetteer."""

from functools import lru_cache

from django.db.models import Count, Max

from codegen.geo.places.place import Site
from codegen.geo.places.sites import SiteList
from team.models import TeamSite


def current() -> list[Site]:
    """The same list until a site changes, in this process or another."""
    return _load(tuple(TeamSite.objects.aggregate(Count("id"), Max("updated")).values()))


@lru_cache(maxsize=1)
def _load(stamp: tuple[object, ...]) -> list[Site]:
    return SiteList(
        Site(row.name, row.longitude, row.latitude, row.height, _names(row.aliases))
        for row in TeamSite.objects.all()
    )


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(";"))))
