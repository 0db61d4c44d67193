"""What one expansion or script call can draw on, and its running totals."""

import math
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from codegen import workers
from codegen.data.errors import DataError
from codegen.geo.entities import Entities
from codegen.geo.errors import BAD_DATA, TOO_LARGE, GeoError, listed, printable, quote
from codegen.geo.orbits.pasted import Pasted
from codegen.geo.places.finder import Places
from codegen.geo.places.place import Place
from codegen.geo.results import Legend, LegendEntry, Result, Table
from codegen.geo.spec import METRES, Keys, amount
from codegen.geo.timeline import Timeline
from codegen.inputs import Used, name_meant

if TYPE_CHECKING:
    from codegen.data import Dataset
    from codegen.geo import Geo

MAX_PACKETS = 100_000
MAX_NUMBERS = 6_000_000
#: Text counts against the cap on numbers, at about the length of one.
CHARACTERS_PER_NUMBER = 10
#: Beyond these, the work takes more than a moment.
QUICK_PACKETS, QUICK_NUMBERS = 3000, 150_000
MAX_HEIGHT = 1e9
MAX_NOTES = 20
MAX_CATEGORIES_NOTED = 8

POINT = Keys(
    "A place",
    "place name city at location position coordinates",
    "longitude lon lng",
    "latitude lat",
    "height altitude alt",
    "country",
    "region state",
)


def is_answer(where: Any) -> bool:
    """Whether a script is handing back a place or a row that it was given."""
    return isinstance(where, dict) and {"position", "longitude", "latitude"} <= where.keys()


class Context:
    def __init__(self, geo: "Geo", packets: Iterable[Any] = ()) -> None:
        """`packets` is the document as it was written. A script has none."""
        self._geo = geo
        self.timeline = Timeline(list(packets))
        self.entities = Entities()
        self.legends: list[Legend] = []
        self.tables: dict[str, Table] = {}
        self.used = Used()
        self.places = Places(geo.sites)
        #: Each sentence, with the items that follow it.
        self._notes: dict[str, dict[str, None]] = {}
        #: Problems that deserve only a warning. The adapter takes them from here.
        self.cautions: list[GeoError] = []
        self._packets = self._numbers = 0.0

    @cached_property
    def pasted(self) -> Pasted:
        return Pasted(self._geo.pasted, self._geo.earlier)

    @property
    def now(self) -> float:
        """The scenario time in Unix seconds, to the minute. Reading it is recorded in `used`."""
        self.used = replace(self.used, time=True)
        return self._geo.now.timestamp() // 60 * 60

    def note(self, sentence: str, *items: str) -> None:
        """Adds a note for the user. Notes with the same sentence become one, which lists all their items."""
        self._notes.setdefault(sentence, {}).update(dict.fromkeys(items))

    def collect(self, result: Result) -> None:
        """Keeps a result's notes, legends and tables. Tables with the same name are joined."""
        for sentence in result.notes:
            self.note(sentence)
        for legend in result.legends:
            self.add_legend(legend)
        for table in result.tables:
            self.tables.setdefault(table.name, table._replace(rows=[])).rows.extend(table.rows)

    def add_legend(self, legend: Legend) -> None:
        if legend not in self.legends:
            self.legends.append(legend)
            self.note(_in_words(legend))

    def notes(self) -> list[str]:
        notes = []
        for sentence, items in list(self._notes.items())[:MAX_NOTES]:
            # A name that could have meant something else must not be the one that is cut off.
            ordered = sorted(items, key=lambda item: " (not " not in item)
            notes.append(printable(f"{sentence} {listed(ordered, MAX_NOTES, '; ')}." if items else sentence))
        return notes

    def spend(self, *, packets: int = 0, numbers: float = 0, characters: int = 0) -> None:
        """Counts work against the size cap. Call it before the work, so that too much is refused at once."""
        self._packets += packets
        self._numbers += numbers + characters / CHARACTERS_PER_NUMBER
        if self._packets > MAX_PACKETS or self._numbers > MAX_NUMBERS:
            raise GeoError(
                f"The computed values exceed {MAX_PACKETS:,} packets or {MAX_NUMBERS:,} numbers.",
                "Use a shorter clock, fewer satellites or fewer rows.",
                TOO_LARGE,
            )
        if self._packets > QUICK_PACKETS or self._numbers > QUICK_NUMBERS:
            # The total is not known yet, so the job moves to a worker for large jobs.
            workers.expect(math.inf)

    def locate(self, name: Any, *, outlined: bool = False) -> Place:
        place = self.places.locate(name, outlined=outlined)
        self.note("Computed from the gazetteer:", place.note.removesuffix("."))
        if place.kind == "site" and place.name not in self.used.sites:
            self.used = replace(self.used, sites=self.used.sites | {place.name})
        return place

    def point(self, where: Any) -> Place:
        """A name, [longitude, latitude, height?], or an object with either."""
        if isinstance(where, list) and len(where) in (2, 3):
            if any(isinstance(value, list | dict) for value in where):
                raise GeoError("Coordinates are [longitude, latitude] or [longitude, latitude, height].")
            where = dict(zip(("longitude", "latitude", "height"), where, strict=False))
        if not isinstance(where, dict):
            return self.locate(where)
        if is_answer(where):
            place = self.point([where["longitude"], where["latitude"], where.get("height")])
            name = str(where.get("name", place.name))
            return replace(place, name=name, label=name, kind=str(where.get("kind")))
        spec = POINT.read(where)
        if "longitude" in spec and "latitude" in spec:
            longitude = amount(spec["longitude"], "longitude", -360, 360)
            latitude = amount(spec["latitude"], "latitude", -90, 90)
            label = f"{longitude:g}, {latitude:g}"
            place = Place(label, "coordinates", (longitude + 180) % 360 - 180, latitude, label=label)
        elif isinstance(spec.get("place"), list | dict):
            place = self.point(spec["place"])
        else:
            parts = [spec.get("place", ""), *(spec[key] for key in ("region", "country") if key in spec)]
            place = self.locate(", ".join(map(str, parts)) if len(parts) > 1 else parts[0])
        return replace(place, height=spec.amount("height", place.height, -12000, MAX_HEIGHT, METRES))

    def file(self, name: Any) -> "Dataset":
        """The upload of that name, whatever its letter case, and with or without its extension."""
        names = list(self._geo.files)
        if not (meant := name_meant(name, names)):
            hint = f"The files are {', '.join(map(quote, names[:20]))}." if names else "None was uploaded."
            raise GeoError(f"There is no file called {quote(name)}.", hint, BAD_DATA)
        self.used = replace(self.used, files=self.used.files | {meant})
        try:
            return self._geo.files[meant]
        except DataError as error:
            raise GeoError(f"{meant} cannot be used. {error}", rule=BAD_DATA) from None


def _in_words(legend: Legend) -> str:
    def symbol(entry: LegendEntry) -> str:
        return entry.symbol if isinstance(entry.symbol, str) else f"{entry.symbol:g}"

    if legend.spacing == "categories":
        words = listed(
            [f"{quote(each.text)} {symbol(each)}" for each in legend.entries], MAX_CATEGORIES_NOTED
        )
    else:
        low, high = legend.entries[0], legend.entries[-1]
        words = f"from {low.text} ({symbol(low)}) to {high.text} ({symbol(high)})"
    return f"{legend.shows.capitalize()} by {legend.column}: {words}."
