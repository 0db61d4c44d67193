"""`$orbit` and `geo.orbit`: one satellite or many, from element sets or from a description."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import Any

from codegen.constants import DAY
from codegen.geo import earth
from codegen.geo.errors import GeoError, quote
from codegen.geo.orbits.hypothetical import (
    APPROACH_SECONDS,
    TYPE_NAMES,
    constellation_size,
    hypothetical,
    walker_options,
)
from codegen.geo.orbits.pasted import Pasted
from codegen.geo.orbits.rules import BAD_ORBIT, BAD_TLE, STALE_EPOCH
from codegen.geo.orbits.sampling import CURVED_SWEEP, STRAIGHT_SWEEP, sample_times
from codegen.geo.orbits.satellites import FRESH_SECONDS, Satellite, observed
from codegen.geo.results import Companion, Feature, Interval, Result, Trajectory
from codegen.geo.spec import MAX_SECONDS, SECONDS, Keys, Spec, instant, is_date, iso
from codegen.geo.value import Call, Value, Wanted
from codegen.geo.values import access, ground_track
from codegen.spelling import plain

ORBIT = Keys(
    "An orbit",
    "altitude height alt",
    "inclination incl inc i",
    "type kind",
    "over passOver passesOver passingOver above through place",
    "at time",
    "tle omm lines tles",
    "walker constellation",
    "perigee periapsis perigeeAltitude",
    "apogee apoapsis apogeeAltitude",
    "semiMajorAxis sma a",
    "period",
    "eccentricity ecc e",
    "raan rightAscension ascendingNode longitudeOfAscendingNode rightAscensionOfAscendingNode",
    "argumentOfPerigee argumentOfPeriapsis argOfPerigee argPerigee argPeriapsis argp aop",
    "meanAnomaly anomaly phase",
    "trueAnomaly",
    "longitude lon",
    "localTime ltan",
    "satellites total count totalSatellites t",
    "satellitesPerPlane perPlane satsPerPlane",
    "planes p",
    "phasing f",
    "pattern",
    "epoch",
    "start startTime",
    "stop end stopTime endTime",
    "duration",
    "frame referenceFrame",
    "groundTrack",
    "access",
    "minElevation elevation",
    "name",
)
#: More satellites than this get a clock of this length, unless one is given.
CROWD, CROWD_SECONDS = 300, 2 * 3600
#: Every number of a script's answer crosses into the sandbox, so there any constellation gets a shorter time.
SCRIPT_CONSTELLATION_SECONDS = 3 * 3600

TYPESCRIPT = """
interface GeoOrbit extends GeoTrack {
  period: number;
  /** For a polyline. Empty unless asked for. */
  groundTrack: import("cesium").Cartesian3[];
  /** "start/stop" of each pass over the `access` site. */
  access: string[];
  /** Every member of a constellation, or this satellite alone. */
  satellites: GeoOrbit[];
}

interface GeoOrbitOptions {
  /** Two lines, or the name or number of a TLE that the user pasted. */
  tle?: string | number | string[];
  omm?: string | object;
  type?: string;
  /** Heights under 100,000 are kilometres. */
  altitude?: GeoAmount;
  perigee?: GeoAmount;
  apogee?: GeoAmount;
  semiMajorAxis?: GeoAmount;
  period?: GeoAmount;
  eccentricity?: number;
  inclination?: GeoAmount;
  raan?: number;
  argumentOfPerigee?: number;
  meanAnomaly?: number;
  trueAnomaly?: number;
  longitude?: number;
  localTime?: GeoAmount;
  over?: GeoWhere;
  at?: GeoAmount;
  walker?: string | { satellites: number; planes: number; phasing?: number; pattern?: string };
  epoch?: string;
  start?: string;
  stop?: string;
  duration?: GeoAmount;
  groundTrack?: boolean;
  access?: GeoWhere;
  minElevation?: number;
  name?: string;
}

interface geo {
  orbit(options: GeoOrbitOptions): Promise<GeoOrbit>;
}
"""


def plan(calls: list[Call]) -> None:
    """Settles the clock that a document's orbits share. Faults are left for `compute` to report."""
    timeline, planned = calls[0].context.timeline, []
    for call in calls if not timeline.is_given else ():
        with suppress(GeoError):
            planned.append(Orbit(call))
    if not planned:
        return
    start, stop = timeline.bounds()
    length = CROWD_SECONDS if sum(orbit.count for orbit in planned) > CROWD else DAY
    timed = [orbit for orbit in planned if orbit.is_timed]
    for orbit in timed or ([] if stop else [max(planned, key=lambda orbit: orbit.epoch or -math.inf)]):
        with suppress(GeoError):
            window = orbit.window(start, length)
            timeline.cover(window.start, window.stop)


def compute(call: Call) -> Result:
    orbit, context = Orbit(call), call.context
    is_script = call.wanted is Wanted.EVERYTHING
    # In a document this only reports faults in the orbit's own times, and the shared clock is what counts.
    window = orbit.window(
        context.timeline.bounds()[0], SCRIPT_CONSTELLATION_SECONDS if orbit.count > 1 else DAY
    )
    window = window if is_script else context.timeline.window()
    satellites = orbit.satellites(window.start, window.stop)
    # A script's samples must do without interpolation options, and are always Earth-fixed.
    sweep, is_inertial = (STRAIGHT_SWEEP, False) if is_script else (CURVED_SWEEP, orbit.inertial)
    schedules = [sample_times(each, window.start, window.stop, sweep, context) for each in satellites]
    result = Result([])
    for satellite, times in zip(satellites, schedules, strict=True):
        points = (
            earth.fixed_to_inertial(satellite.fixed(times), times) if is_inertial else satellite.fixed(times)
        )
        track = Trajectory(times, points, is_inertial, satellite.period)
        result.features.append(Feature(_name(satellite, orbit, call), track=track, subject=satellite))
        context.timeline.cover(window.start, window.stop, period=satellite.period)
    if "over" in orbit.spec:
        result.features[0].landmarks = {"over": context.point(orbit.spec["over"]).degrees}
    _add_companions(result, orbit, window, call)
    return _as_one_feature(result) if is_script else result


def _name(satellite: Satellite, orbit: "Orbit", call: Call) -> str | None:
    if satellite.observed:
        return satellite.name
    if call.wanted is Wanted.EVERYTHING:
        return f"{orbit.spec.get('name', 'Satellite')} {satellite.name}".strip()
    return (
        f"{call.packet_name or call.packet_id or 'satellite'} {satellite.name}" if orbit.count > 1 else None
    )


def _add_companions(result: Result, orbit: "Orbit", window: Interval, call: Call) -> None:
    """Adds what the options `groundTrack` and `access` ask for."""
    context, satellites = call.context, dict(enumerate(each.subject for each in result.features))
    if orbit.spec.get("groundTrack"):
        is_dot = satellites[0].station and call.wanted is not Wanted.EVERYTHING
        wanted = (
            Wanted.POSITION if is_dot else Wanted.LINES if call.wanted is Wanted.POSITION else call.wanted
        )
        result.companions.append(
            Companion("track", "Ground track", ground_track.beneath(satellites, window, wanted, context))
        )
    if "access" in orbit.spec:
        site = context.point(orbit.spec["access"])
        names = [each.name or call.packet_name or call.packet_id for each in result.features]
        passes = access.passes(satellites, names, site, orbit.spec, window, context)
        result.tables, result.notes = passes.tables, passes.notes
        result.companions += [
            Companion("site", site.name, [Feature(position=site.degrees)]),
            Companion("link", f"Link to {site.name}", passes.features, links_to="site"),
        ]


def _as_one_feature(result: Result) -> Result:
    """A script gets the first satellite, with all of them and their companions as its details."""
    added = {companion.role: companion.features for companion in result.companions}
    for index, feature in enumerate(result.features):
        feature.details = {
            "period": round(feature.subject.period, 1),
            "groundTrack": added["track"][index].shapes[0].rings[0] if "track" in added else [],
            "access": added["link"][index].intervals if "link" in added else [],
            "satellites": [],
        }
    first = result.features[0]
    return replace(
        result, features=[replace(first, details={**first.details, "satellites": result.features})]
    )


class Orbit:
    """One `$orbit` or `geo.orbit`, which may stand for many satellites."""

    def __init__(self, call: Call) -> None:
        self._context = context = call.context
        spec = ORBIT.read(_flattened(call.merged("tle")))
        self.spec = Spec(walker_options(spec.get("walker")) | spec)
        # Elements from a file are not the author's copy of pasted ones, so those must not replace them.
        self._observed = (
            observed(spec["tle"], Pasted() if call.is_row else context.pasted) if "tle" in spec else []
        )
        self.count = len(self._observed) or constellation_size(self.spec)[0]
        frame = plain(self.spec.get("frame", "fixed"))
        if frame not in ("fixed", "inertial"):
            raise GeoError(f'frame must be "fixed" or "inertial", not {quote(self.spec["frame"])}.')
        self.inertial = frame == "inertial"

    @property
    def is_timed(self) -> bool:
        """Whether it says itself when to be shown."""
        return not self.spec.keys().isdisjoint({"start", "stop", "duration"})

    @property
    def epoch(self) -> float | None:
        """The epoch of its newest TLE, if it has any."""
        return max((satellite.epoch for satellite in self._observed), default=None)

    def _start(self) -> float:
        """When to start if no clock says: now, unless that is far from a TLE's epoch."""
        for key in ("start", "epoch"):
            if key in self.spec:
                return instant(self.spec[key], key)
        if is_date(self.spec.get("at")):
            return instant(self.spec["at"], "at") - APPROACH_SECONDS
        now, newest = self._context.now, self.epoch
        if newest is None or abs(now - newest) < FRESH_SECONDS - DAY:
            return now
        self._context.note(f"The TLE is stale, so the clock starts at its epoch, {iso(math.ceil(newest))}.")
        return math.ceil(newest)

    def window(self, clock_start: float | None, default: float) -> Interval:
        """When it asks to be shown. `default` is its duration, if it gives neither that nor a stop."""
        start = self._start() if clock_start is None or "start" in self.spec else clock_start
        stop = start + self.spec.amount("duration", default, 1, MAX_SECONDS, SECONDS)
        stop = instant(self.spec["stop"], "stop") if "stop" in self.spec else stop
        if stop <= start:
            raise GeoError("An orbit's stop must come after its start.")
        return Interval(start, stop)

    def satellites(self, start: float, stop: float) -> list[Satellite]:
        for satellite in self._observed:
            satellite.check(start, stop, self._context)
            self._context.note("Computed with SGP4 from the elements of", satellite.name)
        return self._observed or hypothetical(self.spec, start, self._context)


def _flattened(options: Any) -> Any:
    """Accepts a bare TLE or type, {"elements": {...}}, {"walker": {...}} and {"geostationary": true}."""
    if not isinstance(options, dict):
        return {"type": options} if plain(options) in TYPE_NAMES else {"tle": options}
    if {"line1", "line2"} <= options.keys() or "MEAN_MOTION" in options:
        return {"tle": options}
    flat: dict[str, Any] = {}
    for key, value in options.items():
        word = plain(key)
        if word in ("elements", "keplerian", "walker", "constellation") and isinstance(value, dict):
            flat |= {
                "pattern" if name == "type" and word == "walker" else name: v for name, v in value.items()
            }
        elif word in TYPE_NAMES and word != "walker":
            flat |= _typed(word, value)
        elif word == "inclination" and plain(value) in TYPE_NAMES:
            flat["type"] = value
        else:
            flat[key] = value
    return flat


def _typed(kind: str, value: Any) -> dict[str, Any]:
    if isinstance(value, bool):
        return {"type": kind} if value else {}
    if isinstance(value, dict):
        return {"type": kind, **value}
    geostationary = TYPE_NAMES[kind].startswith("geo")
    return {
        "type": kind,
        "over" if isinstance(value, str) else "longitude" if geostationary else "altitude": value,
    }


VALUE = Value(
    "orbit",
    compute,
    ORBIT,
    fields=("position",),
    typescript=TYPESCRIPT,
    rules=(BAD_TLE, BAD_ORBIT, STALE_EPOCH),
    stage=3,
    plan=plan,
)
