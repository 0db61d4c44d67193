"""An orbit as it was asked for, and what is sampled from it: positions, the ground track and passes."""

import math
from typing import Any

import numpy as np

from codegen.constants import DAY
from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.design import APPROACH_SECONDS, TYPE_NAMES, constellation_size, designed, walker_options
from codegen.geo.earth import Array
from codegen.geo.errors import GeoError, quote
from codegen.geo.pasted import Pasted
from codegen.geo.place import Place
from codegen.geo.satellites import FRESH_SECONDS, Satellite, observed
from codegen.geo.spec import MAX_SECONDS, SECONDS, Keys, Spec, instant, is_date, iso, plain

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
#: Radians swept between samples at perigee. Degree 5 Lagrange then errs by metres, a straight line by 600 m.
CURVED_SWEEP, STRAIGHT_SWEEP = 0.2, 0.024
GROUND_TRACK_SWEEP = 0.05
PASS_STEP = 10
MIN_ELEVATION = 10
#: So many satellites get a shorter clock, unless one is given.
CROWD, CROWD_SECONDS = 300, 2 * 3600


class Orbit:
    """One `$orbit` or `geo.orbit`, which may stand for many satellites."""

    def __init__(self, options: Any, context: Context, *, uploaded: bool = False) -> None:
        self._context = context
        spec = ORBIT.read(_flattened(options))
        self.spec = Spec(walker_options(spec.get("walker")) | spec)
        # A file's own elements are no one's copy of what was pasted.
        self._observed = (
            observed(spec["tle"], Pasted() if uploaded else context.pasted) if "tle" in spec else []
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
        """That of its newest TLE."""
        return max((satellite.epoch for satellite in self._observed), default=None)

    def start(self) -> float:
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

    def stop(self, start: float, default: float) -> float:
        stop = start + self.spec.amount("duration", default, 1, MAX_SECONDS, SECONDS)
        stop = instant(self.spec["stop"], "stop") if "stop" in self.spec else stop
        if stop <= start:
            raise GeoError("An orbit's stop must come after its start.")
        return stop

    def satellites(self, start: float, stop: float) -> list[Satellite]:
        for satellite in self._observed:
            satellite.check(start, stop, self._context)
            self._context.note("Computed with SGP4 from the elements of", satellite.name)
        return self._observed or designed(self.spec, start, self._context)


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


def sample_times(satellite: Satellite, start: float, stop: float, sweep: float, context: Context) -> Array:
    """Evenly spaced times, close enough for the fastest part of the orbit as seen from the turning Earth."""
    eccentricity = satellite.model.ecco
    at_perigee = math.tau / satellite.period * math.sqrt((1 + eccentricity) / (1 - eccentricity) ** 3)
    step = sweep * (1 - eccentricity / 2) / (at_perigee + earth.SPIN)
    steps = max(8, math.ceil((stop - start) / step))
    context.spend(numbers=4 * steps)
    whole_seconds = (stop - start) / steps >= 2
    offsets = np.linspace(0, stop - start, steps + 1)
    return start + (np.ceil(offsets) if whole_seconds else offsets.round(3))


def packed_samples(times: Array, points: Array) -> list[float]:
    offsets = times - times[0]
    return earth.packed([offsets, points], [0 if offsets[1] >= 2 else 3, 0, 0, 0])


def ground_track(satellite: Satellite, start: float, stop: float, context: Context) -> Array:
    """Geodetic points."""
    return earth.beneath(satellite.fixed(sample_times(satellite, start, stop, GROUND_TRACK_SWEEP, context)))


def passes(
    satellite: Satellite, site: Place, spec: Spec, start: float, stop: float, context: Context
) -> list[tuple[float, float]]:
    """When the satellite stands at least `minElevation` above the site's horizon, to the second."""
    lowest = math.sin(math.radians(spec.amount("minElevation", MIN_ELEVATION, -10, 90)))
    steps = math.ceil((stop - start) / PASS_STEP)
    context.spend(numbers=steps / 4)
    times = np.linspace(start, stop, steps + 1)
    sight = satellite.fixed(times) - earth.cartesian(site.degrees)
    margin = sight @ earth.upward(site.degrees) / np.linalg.norm(sight, axis=1) - lowest
    seen = margin >= 0
    before = np.flatnonzero(seen[:-1] != seen[1:])
    share = margin[before] / (margin[before] - margin[before + 1])
    crossings = np.clip((times[before] + share * (times[1] - times[0])).round(), start, stop)
    edges = [start] * int(seen[0]) + crossings.tolist() + [stop] * int(seen[-1])
    return [(rise, fall) for rise, fall in zip(edges[::2], edges[1::2], strict=True) if rise < fall]
