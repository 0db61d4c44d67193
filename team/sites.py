"""The team's own places, for the gazetteer."""

from functools import lru_cache

from codegen.geo.place import Site
from codegen.geo.sites import SiteList
from storage.prepared import one_row
from team.models import TeamSite


def current() -> list[Site]:
    """The same list until a site changes, in this process or another."""
    return _load(one_row("SELECT COUNT(*), MAX(updated) FROM team_teamsite"))


@lru_cache(maxsize=1)
def _load(stamp: tuple[object, ...]) -> list[Site]:
    return SiteList(
        Site(row.name, row.longitude, row.latitude, row.height, _names(row.aliases))
        for row in TeamSite.objects.all()
    )


def _names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(";"))))
