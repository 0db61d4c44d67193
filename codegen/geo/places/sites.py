"""The team's own sites, by name."""

import pickle
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from codegen.geo.places.place import Place, Site
from codegen.geo.places.spelling import normal

Index = dict[str, list[Place]]

_latest: tuple[tuple[Site, ...], Index] = ((), {})


class SiteList(list[Site]):
    """Sites that go to a worker with every job. A team may have thousands, so they are pickled only once."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(list(self))


@lru_cache(maxsize=1)
def _unpickled(pickled: bytes) -> list[Site]:
    return pickle.loads(pickled)


def site_index(sites: Sequence[Site]) -> Index:
    """The sites by normal name and alias. The last index is kept, and reused while the sites are equal."""
    global _latest
    known, index = _latest
    if not sites:
        return {}
    if tuple(sites) != known:
        index = {}
        for site in sites:
            where = site.longitude, site.latitude, site.height
            place = Place(site.name, "site", *where, label=f"{site.name} (team site)", prominence=1)
            for key in {normal(name) for name in (site.name, *site.aliases)} - {""}:
                index.setdefault(key, []).append(place)
        _latest = tuple(sites), index
    return index
