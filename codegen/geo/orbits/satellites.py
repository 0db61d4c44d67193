"""A satellite's position at any time, and how satellites are made from a TLE or OMM."""

import json
import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sgp4.api import SGP4_ERRORS, WGS72, Satrec

from codegen.constants import DAY
from codegen.data.element_sets import ElementSet, find_element_sets, from_omm
from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.earth import UNIX_JULIAN_DATE, Array
from codegen.geo.errors import GeoError, quote
from codegen.geo.orbits.pasted import Pasted
from codegen.geo.orbits.rules import BAD_ORBIT, BAD_TLE, STALE_EPOCH
from codegen.geo.places.place import Place
from codegen.geo.spec import amount, instant, iso

FRESH_SECONDS = 14 * DAY
SGP4_FIRST_JULIAN_DATE = 2433281.5
#: SGP4's codes for elements that drag has carried past their end, and for a satellite under the ground.
DECAY_CODES = (1, 4, 6)
FROM_ELEMENTS = (
    'Unless the user pasted one, give elements instead, such as {"altitude":420,"inclination":51.6}.'
)


@dataclass(frozen=True)
class Elements:
    """Mean elements, with angles in degrees and the period in seconds."""

    epoch: float
    period: float
    eccentricity: float
    inclination: float
    raan: float
    argument_of_perigee: float
    mean_anomaly: float
    drag: float = 0.0

    def model(self) -> Satrec:
        model = Satrec()
        epoch = self.epoch / DAY + (UNIX_JULIAN_DATE - SGP4_FIRST_JULIAN_DATE)
        perigee, tilt, anomaly, node = (
            math.radians(angle % 360)
            for angle in (self.argument_of_perigee, self.inclination, self.mean_anomaly, self.raan)
        )
        motion = math.tau * 60 / self.period
        model.sgp4init(
            WGS72, "i", 0, epoch, self.drag, 0, 0, self.eccentricity, perigee, tilt, anomaly, motion, node
        )
        return model


@dataclass(frozen=True)
class Satellite:
    name: str
    model: Satrec
    #: Whether its elements were observed, and so grow stale.
    observed: bool = False
    #: Where station keeping holds a geostationary satellite.
    station: Place | None = None

    @property
    def epoch(self) -> float:
        return (self.model.jdsatepoch - UNIX_JULIAN_DATE + self.model.jdsatepochF) * DAY

    @property
    def period(self) -> float:
        return math.tau * 60 / self.model.no_kozai

    def fixed(self, times: Array) -> Array:
        if station := self.station:
            return np.tile(earth.cartesian([station.longitude, 0, station.height]), (len(times), 1))
        return earth.teme_to_fixed(self._teme(times), times)

    def check(self, start: float, stop: float, context: Context) -> None:
        """Raises if the satellite has decayed, and warns if its epoch is stale."""
        if not self.observed:
            return
        farthest = max(start, stop, key=lambda time: abs(time - self.epoch))
        # Long after a decay SGP4 gives plausible numbers again, so the times on the way there are tried too.
        self._teme(np.linspace(self.epoch, farthest, 100))
        if abs(farthest - self.epoch) > FRESH_SECONDS:
            days = abs(farthest - self.epoch) / DAY
            message = (
                f"The TLE of {self.name} is stale: its epoch, {iso(round(self.epoch))}, is {days:,.0f} days "
                "from the clock, so positions may be far off."
            )
            context.cautions.append(GeoError(message, "Use a newer one, or omit the clock.", STALE_EPOCH))

    def _teme(self, times: Array) -> Array:
        days, seconds = np.divmod(times, DAY)
        codes, kilometres, _ = self.model.sgp4_array(days + UNIX_JULIAN_DATE, seconds / DAY)
        failed = np.flatnonzero(codes | ~np.isfinite(kilometres).all(axis=1))
        if failed.size:
            code, when = codes[failed[0]], iso(round(times[failed[0]]))
            fate = "has decayed" if code in DECAY_CODES else "cannot be computed"
            raise GeoError(
                f"The orbit of {self.name} {fate} by {when}: {SGP4_ERRORS.get(code, 'no position')}.",
                f"Its epoch is {iso(round(self.epoch))}: keep the clock near that, or omit the clock.",
                BAD_ORBIT,
            )
        return kilometres * 1000


def observed(given: Any, pasted: Pasted) -> list[Satellite]:
    """The satellites that a `tle` or `omm` option spells out or refers to."""
    return [_satellite(_as_pasted(found, pasted)) for found in _element_sets(given, pasted)]


def _element_sets(given: Any, pasted: Pasted) -> list[ElementSet]:
    if isinstance(given, dict) and not {"line1", "line2"} <= given.keys():
        return [from_omm(given)]
    if isinstance(given, dict):
        given = [given.get("name", ""), given["line1"], given["line2"]]
    items = given if isinstance(given, list) else [given]
    text = "\n".join(json.dumps(item) if isinstance(item, list | dict) else str(item) for item in items)
    if found := find_element_sets(text):
        return found
    named = [pasted.called(name) for name in text.splitlines() or [""]]
    if not all(named):
        names = ", ".join(f"{quote(each.name)} ({each.number})" for each in pasted.all[-10:])
        message = f"{quote(text)} is neither a TLE or OMM nor the name of one that the user pasted."
        raise GeoError(message, f"The user pasted {names}." if names else FROM_ELEMENTS, BAD_TLE)
    return [each for matches in named for each in matches]


def _as_pasted(written: ElementSet, pasted: Pasted) -> ElementSet:
    """Replaces the author's copy of a pasted element set with the original, since a copy may have typos."""
    from rapidfuzz.fuzz import ratio

    def likeness(each: ElementSet) -> float:
        return ratio(str(each.to_json()), str(written.to_json()))

    same = [each for each in reversed(pasted.all) if each.number == written.number]
    if not same and written.problem and written.lines:
        same = [each for each in pasted.all if likeness(each) > 90]
    if same:
        return max(same, key=likeness)
    return replace(written, problem=f"{written.problem} {FROM_ELEMENTS}") if written.problem else written


def _satellite(found: ElementSet) -> Satellite:
    if found.problem:
        raise GeoError(found.problem, rule=BAD_TLE)
    model = Satrec.twoline2rv(*found.lines) if found.lines else _omm_elements(found).model()
    if not model.no_kozai > 0:
        raise GeoError(f"The TLE of {found.name} has no mean motion.", rule=BAD_TLE)
    return Satellite(found.name, model, observed=True)


def _omm_elements(found: ElementSet) -> Elements:
    def number(key: str, low: float = -360, high: float = 360) -> float:
        return amount(found.omm.get(key, 0), key, low, high)

    return Elements(
        instant(found.omm["EPOCH"], "EPOCH"),
        DAY / number("MEAN_MOTION", 0.01, 20),
        number("ECCENTRICITY", 0, 0.999),
        number("INCLINATION", 0, 180),
        number("RA_OF_ASC_NODE"),
        number("ARG_OF_PERICENTER"),
        number("MEAN_ANOMALY"),
        number("BSTAR"),
    )
