"""Airports by code and by name, from the airportsdata package."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from codegen.geo.places import gazetteer
from codegen.geo.places.place import Place
from codegen.geo.places.spelling import normal

AIRPORT_WORDS = frozenset({"airport", "aeroport", "aeropuerto", "aeroporto", "flughafen", "airfield", "intl"})
GENERIC_WORDS = AIRPORT_WORDS | {"international", "internacional"}
# The source has no traffic figures, so "International" in a name stands in for them.
INTERNATIONAL_PROMINENCE, OTHER_PROMINENCE = 1e6, 1e5
LARGE_CITY_PROMINENCE = 1e7


class Airport(NamedTuple):
    code: str
    name: str
    city: str
    state: str
    country: str
    longitude: float
    latitude: float

    def place(self) -> Place:
        regions = (hit.place for hit in gazetteer.named(normal(self.state)) if hit.place.kind == "region")
        return Place(
            self.name,
            "airport",
            self.longitude,
            self.latitude,
            label=f"{self.name} ({self.code})",
            prominence=INTERNATIONAL_PROMINENCE if "International" in self.name else OTHER_PROMINENCE,
            country=self.country,
            region=next((region.region for region in regions if region.country == self.country), ""),
        )

    def is_known_as(self, words: set[str]) -> bool:
        """Whether this airport serves a large city and `words` are all that sets its name apart."""
        own = _words(self.name) - _words(self.city)
        cities = (hit.place for hit in gazetteer.named(normal(self.city)))
        return bool(own and own <= words) and any(
            city.country == self.country and city.prominence > LARGE_CITY_PROMINENCE for city in cities
        )


def by_code(code: str) -> list[Place]:
    """The airport with this IATA or ICAO code, if any."""
    airport = _codes().get(code.upper())
    return [airport.place()] if airport else []


def by_name(key: str) -> list[Place]:
    """Airports by name. Part of a name is enough only with a word like "airport", lest landmarks match."""
    words = _words(key)
    if not words:
        return []
    found = sorted(set.intersection(*(_by_word().get(word, set()) for word in words)))
    if AIRPORT_WORDS.isdisjoint(key.split()):
        return [airport.place() for airport in found[:50] if airport.is_known_as(words)]
    exact = [airport for airport in found if normal(airport.name) == key]
    return [airport.place() for airport in (exact or found)[:50]]


def _words(name: str) -> set[str]:
    return set(normal(name).split()) - GENERIC_WORDS


@cache
def _codes() -> dict[str, Airport]:
    import airportsdata

    codes = {}
    for icao, row in airportsdata.load().items():
        where = row["city"], row["subd"], row["country"], row["lon"], row["lat"]
        airport = Airport(row["iata"] or icao, row["name"], *where)
        codes[icao] = codes[airport.code] = airport
    return codes


@cache
def _by_word() -> dict[str, set[Airport]]:
    """Airports by each word of their names. Those with no IATA code, mostly private strips, are left out."""
    index = defaultdict(set)
    for code, airport in _codes().items():
        if len(code) == 3:
            for word in _words(f"{airport.name} {airport.city} {code}"):
                index[word].add(airport)
    return index
