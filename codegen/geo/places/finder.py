"""Decides which place a name means. Only exact spellings count, so a near-miss never becomes a place."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from codegen.geo.errors import AMBIGUOUS_PLACE, UNKNOWN_PLACE, GeoError, quote
from codegen.geo.places import airports, gazetteer
from codegen.geo.places.place import Place, Site
from codegen.geo.places.sites import site_index
from codegen.geo.places.spelling import normal

MAX_NAME_LENGTH = 200
#: The favourite must be this many times as prominent as the runner-up.
CLEAR_LEAD = 4
OTHER_NAME_WEIGHT = 0.3
WELL_KNOWN_PROMINENCE = 3e6
#: Below this, a town yields its name to a major airport: Heathrow is also a suburb in Florida.
SMALL_TOWN_PROMINENCE = 1e5
NOTABLE_PROMINENCE = 3e5
NEARBY_DEGREES = 0.7
MAX_LISTED = 6
MAX_SUGGESTIONS = 10
LANDMARK = re.compile(
    r"\b(park|house|lake|mt|mountain|tower|bridge|square|river|canyon|falls|valley|island|gate|castle|palace"
    r"|temple|wall|harbou?r|bay|sea|desert|forest|rock|peak|center|centre)\b"
)
COORDINATES = re.compile(r"(-?\d+(?:\.\d+)?)°? ?([NS]?)[,; ]+(-?\d+(?:\.\d+)?)°? ?([EW]?)")
KINDS = {
    "city": "city",
    "town": "city",
    "country": "country",
    "continent": "continent",
    "state": "region",
    "us state": "region",
    "province": "region",
    "region": "region",
}


class Places:
    """The gazetteer with the team's sites in front of it. It remembers what it was asked."""

    def __init__(self, sites: Sequence[Site]) -> None:
        self._sites = site_index(sites)
        self._known: dict[tuple[str, bool], list[Place]] = {}
        self._suggestions_left = MAX_SUGGESTIONS

    def locate(self, name: Any, *, outlined: bool = False) -> Place:
        """The one place that `name` means; with `outlined`, among those that have an outline."""
        if not isinstance(name, str) or not name.strip() or len(name) > MAX_NAME_LENGTH:
            raise GeoError(f"{quote(name)} is not a place's name.", 'Write one such as "Lyon, FR".')
        if (name, outlined) not in self._known:
            self._known[name, outlined] = self._candidates(name, outlined)
        found = self._known[name, outlined]
        if not found:
            raise self._no_outline(name) if outlined and self._candidates(name) else self._unknown(name)
        best, *others = found
        if _may_be_landmark(name, best):
            message = f"{quote(name)} may be a landmark. The gazetteer has only the small town {best.label}."
            raise GeoError(message, "Give coordinates, or write the town's name in full.", AMBIGUOUS_PLACE)
        if others and best.prominence < CLEAR_LEAD * others[0].prominence:
            listed = "; ".join(dict.fromkeys(place.label for place in found[:MAX_LISTED]))
            hint = "Write one of these in full, or give coordinates."
            raise GeoError(f"{quote(name)} could be: {listed}.", hint, AMBIGUOUS_PLACE)
        rivals = [p.label for p in others[:1] if p.prominence > NOTABLE_PROMINENCE and not _contains(best, p)]
        reading = best.label if name in (best.name, best.label) else f"{quote(name)} is {best.label}"
        return replace(best, note=reading + "".join(f" (not {rival})" for rival in rivals) + ".")

    def search(self, text: str, limit: int) -> list[Place]:
        key = normal(text[:MAX_NAME_LENGTH])
        if not key:
            return []
        if typed := _typed_coordinates(text):
            return [typed]
        names = sorted(
            (name for name in self._sites if key in name), key=lambda n: (not n.startswith(key), len(n))
        )
        sites = [site for name in names for site in self._sites[name]]
        exact = self._candidates(text[:MAX_NAME_LENGTH])
        begun = gazetteer.starting(key, limit) if len(key) > 1 else []
        # While someone types "Lon", London matters more than a hamlet of exactly that name.
        leading = [
            place for place in exact if place.kind == "site" or place.prominence >= SMALL_TOWN_PROMINENCE
        ]
        unique = {(p.label, p.longitude): p for p in [*leading, *sites, *exact[:1], *begun, *exact]}
        return list(unique.values())[:limit]

    def _candidates(self, name: str, outlined: bool = False) -> list[Place]:
        """The places that a name may mean, most prominent first."""
        key = normal(name.removesuffix("(team site)"))
        if not outlined and (sites := self._sites.get(key)):
            return [site for site in sites if normal(site.name) == key] or sites
        for head, tests in _readings(name):
            found = _lookup(head, tests, outlined)
            if found:
                return _without_doubles(sorted(found, key=lambda place: -place.prominence))
        return []

    def _unknown(self, name: str) -> GeoError:
        hint = "The gazetteer has countries, regions, towns and airports, but no landmarks: give coordinates."
        self._suggestions_left -= 1
        if self._suggestions_left >= 0 and (similar := self._similar(name.partition(",")[0])):
            hint = f"Did you mean {' or '.join(map(quote, similar))}? If not, give coordinates."
        return GeoError(f"No place called {quote(name)} is known.", hint, UNKNOWN_PLACE)

    def _similar(self, name: str) -> list[str]:
        from rapidfuzz import fuzz, process

        if namesakes := self._candidates(name):
            return [place.label for place in namesakes[:3]]
        names = gazetteer.prominent_names() | {key: sites[0].name for key, sites in self._sites.items()}
        matches = process.extract(normal(name), list(names), scorer=fuzz.ratio, score_cutoff=80, limit=2)
        return [names[key] for key, _, _ in matches]

    def _no_outline(self, name: str) -> GeoError:
        hint = "Countries, continents and US states have one. Use a point, a circle or your own coordinates."
        return GeoError(f"There is no outline of {self._candidates(name)[0].label}.", hint, UNKNOWN_PLACE)


Test = Callable[[Place], bool]


def _typed_coordinates(text: str) -> Place | None:
    """Reads coordinates with latitude first, as maps print them: "48.85, 2.35" or "33.9°S 18.4°E"."""
    match = COORDINATES.fullmatch(text.strip().upper())
    if not match:
        return None
    latitude, longitude = (float(match[n]) * (-1 if match[n + 1] in ("S", "W") else 1) for n in (1, 3))
    label = f"Latitude {latitude:.8g}, longitude {longitude:.8g}"
    valid = abs(latitude) <= 90 and abs(longitude) <= 180
    return Place(label, "coordinates", longitude, latitude, label=label) if valid else None


def _readings(name: str) -> list[tuple[str, list[Test]]]:
    """Ways to split a name into a head and tests of where or what it is, the most literal first."""
    readings: list[tuple[str, list[Test]]] = [(name.strip(), [])]
    parts = [part.strip() for part in re.split(r"[,，、()]", name) if normal(part)]
    if 1 < len(parts) <= 5:
        if re.fullmatch(r"[A-Z\d]{3,4}", parts[-1]):
            words = set(normal(parts[0]).split())
            readings.append((parts[-1], [lambda p: p.kind == "airport" and _mentions(p, words)]))
        for towns, count in product((False, True), range(1, len(parts))):
            readings.append((", ".join(parts[:count]), [_qualifier(p, towns=towns) for p in parts[count:]]))
    elif 1 < len(words_in_order := name.split()) <= 6:
        for count in range(len(words_in_order) - 1, 0, -1):
            head, tail = " ".join(words_in_order[:count]), " ".join(words_in_order[count:])
            readings.append((head, [_qualifier(tail, towns=False)]))
    return readings


def _mentions(place: Place, words: set[str]) -> bool:
    return not words.isdisjoint(normal(place.label).split())


def _qualifier(text: str, *, towns: bool) -> Test:
    """A test that a place is of the kind, in the area or (with `towns`) near the town that `text` names."""
    key = normal(text)

    def test(place: Place) -> bool:
        if key in KINDS:
            return place.kind == KINDS[key]
        hits = gazetteer.named(key)
        if any(_contains(area, place) for area, _ in hits):
            return True
        near = (town for town, way in hits if way == "name" and _is_well_known_city(town))
        return towns and any(_distance(town, place) < NEARBY_DEGREES for town in near)

    return test


def _contains(area: Place, place: Place) -> bool:
    if not area.rectangle:
        return False
    if area.country:
        return area.country == place.country and area.region in ("", place.region)
    west, south, east, north = area.rectangle
    return south <= place.latitude <= north and (place.longitude - west) % 360 <= (east - west) % 360


def _distance(a: Place, b: Place) -> float:
    across = ((a.longitude - b.longitude + 180) % 360 - 180) * math.cos(math.radians(a.latitude))
    return math.hypot(across, a.latitude - b.latitude)


def _lookup(name: str, tests: list[Test], outlined: bool) -> list[Place]:
    def fitting(places: Iterable[Place]) -> list[Place]:
        return [p for p in places if (p.outline or not outlined) and all(test(p) for test in tests)]

    key = normal(name)
    hits = gazetteer.named(key)
    own, others, coded = (fitting(p for p, way in hits if way == each) for each in ("name", "other", "code"))
    if tests and any(map(_is_well_known_city, own)):
        # A qualified name means the city and not its country, as in "Luxembourg, LU".
        own = [place for place in own if place.kind != "country"]
    named = own + [_under_other_name(place, key, own) for place in others]
    if not _may_be_code(name):
        coded = []
    if outlined:
        return named or coded
    # Capitals are an airport's code before all else ("FRA", "PER"), unless they spell a name ("USA", "LIMA").
    spelt_out = any(p.kind == "country" or name.islower() for p in own) or (named and len(key) == 4)
    if _may_be_code(name) and len(key) > 2 and not spelt_out and (found := fitting(airports.by_code(key))):
        return found
    if all(place.prominence < SMALL_TOWN_PROMINENCE for place in named + coded):
        named = fitting(airports.by_name(key)) or named
    # A code may tie with a well-known city but never beat it, so that "LA" is ambiguous and not Laos.
    return named + [replace(place, prominence=min(place.prominence, _ceiling(named))) for place in coded]


def _under_other_name(place: Place, key: str, namesakes: list[Place]) -> Place:
    """Ranks a match on a nickname or old name below a city's own name: "Victoria" is not Hong Kong."""
    prominence = place.prominence * OTHER_NAME_WEIGHT
    if not _resembles(place, key):
        regions = [
            each.prominence for each in namesakes if each.kind == "region" and place.region == each.region
        ]
        prominence = min(prominence, min([_ceiling(namesakes), *regions]) / (2 * CLEAR_LEAD))
    return replace(place, prominence=prominence)


def _resembles(town: Place, key: str) -> bool:
    name = normal(town.name)
    return town.kind == "city" and (name[:2] == key[:2] or key in name)


def _ceiling(places: list[Place]) -> float:
    return max((place.prominence for place in places if _is_well_known_city(place)), default=math.inf)


def _is_well_known_city(place: Place) -> bool:
    return place.kind == "city" and place.prominence > WELL_KNOWN_PROMINENCE


def _may_be_landmark(name: str, place: Place) -> bool:
    """Whether a name such as Central Park or White House matched only a small town, far from the landmark."""
    is_obscure = place.kind == "city" and place.prominence < NOTABLE_PROMINENCE
    return is_obscure and normal(name) == normal(place.name) and bool(LANDMARK.search(normal(name)))


def _may_be_code(name: str) -> bool:
    return name.isascii() and name.isalnum() and len(name) <= 4 and (name.isupper() or name.islower())


def _without_doubles(places: list[Place]) -> list[Place]:
    """Drops a region that is named after its town, and a lesser record of the same town."""
    kept: list[Place] = []
    for place in places:
        if place.kind == "region" and any(_is_seat(town, place) for town in places):
            continue
        if place.kind == "city" and any(k.kind == "city" and _distance(k, place) < 0.15 for k in kept[:3]):
            continue
        kept.append(place)
    return kept


def _is_seat(town: Place, region: Place) -> bool:
    is_namesake = town.country == region.country and _resembles(town, normal(region.name))
    return is_namesake and town.prominence * 10 > region.prominence
