"""`$route` and `geo.route`: a geodesic path through places, with its heights and times."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from codegen.geo import earth
from codegen.geo.context import MAX_HEIGHT, POINT, Context, is_answer
from codegen.geo.earth import Array
from codegen.geo.errors import GeoError
from codegen.geo.places.place import Place
from codegen.geo.results import Feature, Journey, Result, Shape
from codegen.geo.spec import MAX_SECONDS, METRES, SECONDS, SPEED, Keys, instant, is_date, iso, moment
from codegen.geo.value import Call, Value, Wanted
from codegen.spelling import plain
from codegen.violations import Rule

BAD_ROUTE = Rule("bad-route", "A route has two or more stops, and times that rise.", always=True)
OFF_CLOCK = Rule("route-off-clock", "Warns when the clock stops before a route arrives.")

ROUTE = Keys(
    "A route",
    "via waypoints stops through points places path",
    "speed velocity",
    "altitude cruise cruiseAltitude cruisingAltitude cruiseHeight height",
    "start depart departure startTime departureTime epoch",
    "stop end arrive arrival stopTime endTime arrivalTime",
    "duration",
    "times arrivals arrivalTimes",
    "from origin",
    "to destination",
    "name",
)
TIME_KEYS = {"time", "arrive", "arrival", "arrivaltime", "depart", "departure", "t"}
STOP = Keys("A stop", "time " + " ".join(TIME_KEYS), "wait")

AIRLINER_ALTITUDE, AIRLINER_SPEED, GROUND_SPEED = 11000, 250, 25
#: Metres along the ground for each metre of climb or descent.
RAMP = 18
#: The metres between samples near the ground, where a straight line then sags by half a metre. Above ALOFT
#: metres only every eighth sample is kept, and the line sags by 30 m.
LOW_SPACING, ALOFT_STRIDE, ALOFT = 5000, 8, 1000
#: The metres between exact points of the geodesic. A great circle strays by under a metre in between.
NODE_SPACING = 100_000

TYPESCRIPT = """
interface GeoRoute extends GeoTrack {
  /** For a polyline. */
  positions: import("cesium").Cartesian3[];
  distance: number;
}

interface GeoRouteOptions {
  via: (GeoWhere | { place: GeoWhere; time?: GeoAmount; height?: GeoAmount; wait?: GeoAmount })[];
  speed?: GeoAmount;
  duration?: GeoAmount;
  times?: GeoAmount[];
  altitude?: GeoAmount;
  start?: string;
  stop?: string;
}

interface geo {
  route(options: GeoRouteOptions): Promise<GeoRoute>;
}
"""


def compute(call: Call) -> Result:
    options, timeline = call.merged("via"), call.context.timeline
    route = Route(options if isinstance(options, dict) else {"via": options}, call.context)
    if call.wanted in (Wanted.AREAS, Wanted.LINES):
        return Result([Feature(shapes=[Shape("line", [earth.rounded(route.line(), [6, 6, 2])])])])
    start, stop = timeline.bounds() if timeline.is_given else (timeline.written_start, None)
    times, points = route.timed(start, stop)
    if stop is not None and times[-1] > stop + 1:
        message = f"The clock stops at {iso(stop)}, before the route arrives at {iso(round(times[-1]))}."
        call.context.cautions.append(GeoError(message, "Omit the clock, or lengthen it.", OFF_CLOCK))
    timeline.cover(times[0], times[-1])
    name, distance = str(route.spec.get("name", "Route")), round(route.distance)
    details = {"name": name, "positions": route.points, "distance": distance}
    return Result([Feature(track=Journey(times, points), details=details)])


@dataclass(frozen=True)
class Stop:
    place: Place
    #: Whether the route comes down to the place's own height, rather than passing over it.
    pinned: bool
    time: Any = None
    wait: float = 0.0


@dataclass(frozen=True)
class Leg:
    start: Place
    bearing: float
    length: float


class Route:
    def __init__(self, options: dict[str, Any], context: Context) -> None:
        self._context = context
        self.spec = spec = ROUTE.read(options)
        via = spec.get("via", [])
        ends = [[spec[key]] if key in spec else [] for key in ("from", "to")]
        written = [*ends[0], *(via if isinstance(via, list) else [via]), *ends[1]]
        if len(written) < 2:
            raise GeoError("A route needs two or more stops.", 'Write "via": ["Oslo", "Rome"].', BAD_ROUTE)
        context.spend(numbers=300 * len(written))
        self._stops = [self._stop(each) for each in written]
        places = [stop.place for stop in self._stops]
        self._legs = [
            Leg(a, *earth.course(a.longitude, a.latitude, b.longitude, b.latitude))
            for a, b in pairwise(places)
        ]
        # A leg of no length counts as a millimetre, so that each distance along the route has one time.
        self._marks = np.cumsum([0, *(max(leg.length, 1e-3) for leg in self._legs)])
        self.distance = float(self._marks[-1])
        context.spend(numbers=4 * self.distance / LOW_SPACING)
        flight = places[0].kind == places[-1].kind == "airport"
        self._cruise = spec.amount("altitude", AIRLINER_ALTITUDE * flight, 0, MAX_HEIGHT, METRES)
        self._along, self.points = self._sample()

    def _stop(self, written: Any) -> Stop:
        timing, where = {}, written
        if isinstance(written, dict) and not is_answer(written):
            timing = {key: value for key, value in written.items() if plain(key) in {*TIME_KEYS, "wait"}}
            where = {key: value for key, value in written.items() if key not in timing}
        spec, place = STOP.read(timing), self._context.point(where)
        wait = spec.amount("wait", 0, 0, MAX_SECONDS, SECONDS)
        return Stop(place, _has_height(where) or wait > 0 or place.kind == "airport", spec.get("time"), wait)

    def _sample(self) -> tuple[Array, Array]:
        """The distance along the route and the geodetic point of each sample."""
        last = len(self._stops) - 1
        pinned = [index for index, stop in enumerate(self._stops) if stop.pinned or index in (0, last)]
        marks, levels = self._marks[pinned], np.array([self._stops[index].place.height for index in pinned])
        ramps = np.clip(self._cruise * RAMP, 1e-4, np.diff(marks) / 3)

        def heights(along: Array) -> Array:
            span = np.clip(np.searchsorted(marks, along, side="right") - 1, 0, len(ramps) - 1)
            share = np.clip(np.minimum(along - marks[span], marks[span + 1] - along) / ramps[span], 0, 1)
            base = np.interp(along, marks, levels)
            hop = np.maximum(self._cruise - base, 0) * (np.diff(marks)[span] > 1)
            return base + hop * share**2 * (3 - 2 * share)

        grid = np.arange(0, self.distance, LOW_SPACING, dtype=float)
        grid = grid[(heights(grid) < ALOFT) | (np.arange(len(grid)) % ALOFT_STRIDE == 0)]
        steps = np.outer(np.linspace(0, 1, 13)[1:], ramps) if self._cruise else np.empty((0, len(ramps)))
        extra = np.concatenate([grid, (marks[:-1] + steps).ravel(), (marks[1:] - steps).ravel()])
        along = np.union1d(self._marks, extra.round())
        along = along[along <= self.distance]
        points = earth.between(*self._nodes(), along)
        points[:, 2] = heights(along)
        return along, earth.clear_of_ground(points)

    def _nodes(self) -> tuple[Array, Array]:
        nodes, marks = [], []
        for leg, mark in zip(self._legs, self._marks, strict=False):
            distances = np.linspace(0, leg.length, math.ceil(leg.length / NODE_SPACING) + 1)
            points = earth.travelled(leg.start.longitude, leg.start.latitude, leg.bearing, distances)
            nodes += [[*point, 0] for point in points.tolist()]
            marks += (mark + distances).tolist()
        return np.array(nodes), np.array(marks)

    def timed(self, start: float | None, stop: float | None) -> tuple[Array, Array]:
        """Times and geodetic points. `start` and `stop` are the clock's, for what the route leaves open."""
        arrivals = self._arrivals(start, stop)
        waits = np.array([each.wait for each in self._stops])
        if np.any(arrivals[1:] - (arrivals + waits)[:-1] < 0):
            raise GeoError("A route's times must rise from each stop to the next.", rule=BAD_ROUTE)
        leg = np.clip(np.searchsorted(self._marks, self._along) - 1, 0, len(self._legs) - 1)
        share = (self._along - self._marks[leg]) / np.diff(self._marks)[leg]
        leaves = (arrivals + waits)[leg]
        times = leaves + share * (arrivals[leg + 1] - leaves)
        at_stops = np.searchsorted(self._along, self._marks)
        every = np.concatenate([arrivals, arrivals + waits, times]).round(3)
        points = np.concatenate([self.points[at_stops], self.points[at_stops], self.points])
        times, first = np.unique(every, return_index=True)
        if len(times) < 2:
            raise GeoError("This route takes no time.", "Give it two different places.", BAD_ROUTE)
        self._describe(f" in {_spoken(times[-1] - times[0])}")
        return times, earth.clear_of_ground(points[first])

    def line(self) -> Array:
        self._describe("")
        return self.points

    def _describe(self, timing: str) -> None:
        first, last = self._stops[0].place.name, self._stops[-1].place.name
        length = f"{self.distance / 1000:,.{1 if self.distance < 1e5 else 0}f} km"
        self._context.note("Computed route:", f"{first} to {last}, {length}{timing}")
        for stop in self._stops:
            if stop.place.kind == "coordinates":
                self._context.note("Supplied by the author, not computed: the stops at", stop.place.name)

    def _arrivals(self, start: float | None, stop: float | None) -> Array:
        """The time at each stop. One with no time of its own is reached at a steady pace from those that have
        one.
        """
        spec, marks, last = self.spec, self._marks, len(self._stops) - 1
        waited = np.cumsum([0, *(each.wait for each in self._stops[:-1])])
        speed = spec.amount("speed", 0, 0.01, 3e8, SPEED)
        known = {index: time - waited[index] for index, time in self._given_times(start, speed).items()}
        first, latest = min(known), max(known)
        if not speed and first < latest:
            speed = (marks[latest] - marks[first]) / max(known[latest] - known[first], 1e-3)
        elif not speed and stop is not None and stop > known[latest] + waited[last] and latest < last:
            speed = (marks[last] - marks[latest]) / (stop - waited[last] - known[latest])
        speed = speed or (AIRLINER_SPEED if self._cruise > ALOFT else GROUND_SPEED)
        known.setdefault(0, known[first] - marks[first] / speed)
        known.setdefault(last, known[latest] + (marks[last] - marks[latest]) / speed)
        order = sorted(known)
        if any(known[a] >= known[b] for a, b in pairwise(order)) and self.distance > 1:
            hint = "Times are ISO 8601, or seconds from the start."
            raise GeoError("A route's times must rise from each stop to the next.", hint, BAD_ROUTE)
        return np.interp(marks, marks[order], [known[index] for index in order]) + waited

    def _given_times(self, clock_start: float | None, speed: float) -> dict[int, float]:
        spec, last = self.spec, len(self._stops) - 1
        listed = spec.get("times", [None] * last)
        if not isinstance(listed, list) or len(listed) not in (last, last + 1):
            raise GeoError(
                f"times must be a list with one time for each of the {last + 1} stops.", rule=BAD_ROUTE
            )
        written = [None] * (last + 1 - len(listed)) + listed
        written = [
            stop.time if time is None else time for time, stop in zip(written, self._stops, strict=True)
        ]
        if written[last] is None:
            written[last] = spec.get("stop")
        given = [time for time in written if time is not None]
        has_only_dates = "start" not in spec and bool(given) and all(map(is_date, given))
        is_dated = is_date(spec.get("start")) or is_date(written[0])
        is_dated |= has_only_dates and ("duration" not in spec or written[last] is not None)
        # A route that its own dates fix must not read the scenario time, or it would seem to depend on it.
        start = clock_start if clock_start is not None else 0 if is_dated else self._context.now
        if "start" in spec:
            start = moment(spec["start"], "start", start)
        # With dates alone, an open start follows from the pace rather than from the present moment.
        paced = speed or len(given) > 1 or clock_start is None
        known = {} if has_only_dates and paced else {0: start}
        if is_date(written[0]):
            start = instant(written[0], "time")
        known |= {
            index: moment(time, "time", start) for index, time in enumerate(written) if time is not None
        }
        if "duration" in spec:
            duration = spec.amount("duration", 0, 0.01, MAX_SECONDS, SECONDS)
            known.setdefault(0, known.get(last, start + duration) - duration)
            known.setdefault(last, known[0] + duration)
        return known


def _has_height(where: Any) -> bool:
    if not isinstance(where, dict) or is_answer(where):
        return isinstance(where, list) and len(where) == 3
    spec = POINT.read(where)
    return "height" in spec or _has_height(spec.get("place"))


def _spoken(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"


VALUE = Value(
    "route",
    compute,
    ROUTE,
    fields=("position", "positions"),
    typescript=TYPESCRIPT,
    rules=(BAD_ROUTE, OFF_CLOCK),
    stage=2,
)
