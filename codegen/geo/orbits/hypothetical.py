"""Orbits of no real satellite, from a height and tilt, a named type, a place to pass or a constellation."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np

from codegen.constants import DAY
from codegen.geo import earth
from codegen.geo.context import Context
from codegen.geo.earth import GM, J2, RADIUS, SPIN
from codegen.geo.errors import GeoError, quote
from codegen.geo.orbits.rules import BAD_ORBIT
from codegen.geo.orbits.satellites import Elements, Satellite
from codegen.geo.places.place import Place
from codegen.geo.spec import METRES, SECONDS, Spec, amount, instant, moment, time_of_day
from codegen.spelling import plain

SIDEREAL_DAY = math.tau / SPIN
YEAR = 365.2422 * DAY
LOWEST, HIGHEST = 100e3, 400e6
#: The satellite reaches the place this long after the start, so that the viewer sees it arrive.
APPROACH_SECONDS = 300
SIZES = {"altitude", "perigee", "apogee", "semiMajorAxis", "period"}
TYPES: dict[str, dict[str, Any]] = {
    "leo": {},
    "polar": {"altitude": 800, "inclination": 90},
    "equatorial": {"inclination": 0},
    "sun-synchronous": {"altitude": 700},
    "meo": {"period": SIDEREAL_DAY / 2, "inclination": 55},
    "molniya": {
        "period": SIDEREAL_DAY / 2,
        "eccentricity": 0.72,
        "inclination": 63.4,
        "argumentOfPerigee": 270,
    },
    "geosynchronous": {"period": SIDEREAL_DAY, "inclination": 30},
    "geostationary": {"period": SIDEREAL_DAY, "inclination": 0},
}
TYPE_NAMES = {plain(name): name for name in TYPES} | {
    "sso": "sun-synchronous",
    "sunsync": "sun-synchronous",
    "geo": "geostationary",
    "gps": "meo",
    "circular": "leo",
    "elliptical": "leo",
    "walker": "leo",
}
WALKER = re.compile(r"(?:([\d.]{1,8})\s*°?\s*:)?\s*(\d{1,6})\s*/\s*(\d{1,6})(?:\s*/\s*(\d{1,6}))?")


def hypothetical(given: Spec, start: float, context: Context) -> list[Satellite]:
    kind, spec = _with_defaults(given)
    over = context.point(spec["over"]) if "over" in spec else None
    axis, eccentricity = _size(spec)
    elements = Elements(
        instant(spec["epoch"], "epoch") if "epoch" in spec else start,
        math.tau * math.sqrt(axis**3 / GM),
        eccentricity,
        _inclination(spec, kind, axis, eccentricity, over),
        spec.amount("raan", 0, -360, 360),
        spec.amount("argumentOfPerigee", 0, -360, 360),
        spec.amount(
            "meanAnomaly", _mean_anomaly(spec.amount("trueAnomaly", 0, -360, 360), eccentricity), -360, 360
        ),
    )
    if "localTime" in spec or (kind == "sun-synchronous" and not over and "raan" not in spec):
        elements = replace(elements, raan=_node_at(spec.get("localTime", "22:30"), elements.epoch))
    stationary = kind == "geostationary" and not elements.inclination and not eccentricity
    if "longitude" in spec or kind == "geostationary":
        longitude = spec.amount("longitude", over.longitude if over else 0, -360, 360)
        elements = _passing(elements, longitude, 0, start)
    elif over:
        elements = _over(elements, over, spec, start)
    members = _walker(elements, spec, context)
    satellites = [Satellite(name, each.model()) for name, each in members.items()]
    context.note(_summary(kind, axis, elements, len(members), over))
    return [_held(each, start) for each in satellites] if stationary else satellites


def _with_defaults(given: Spec) -> tuple[str, Spec]:
    kind = TYPE_NAMES.get(plain(given.get("type", "leo")).removesuffix("orbit"))
    if not kind:
        raise GeoError(f"There is no orbit type {quote(given['type'])}.", f"Use one of {', '.join(TYPES)}.")
    defaults = dict(TYPES[kind])
    if SIZES & given.keys() and kind != "geostationary":
        defaults = {key: value for key, value in defaults.items() if key not in SIZES}
    if {"perigee", "apogee", "altitude"} & given.keys():
        defaults.pop("eccentricity", None)
    return kind, Spec(defaults | given)


def _length(spec: Spec, key: str, base: float = RADIUS) -> float:
    """Metres from the Earth's centre. No orbit is below 100 km, so a smaller bare number means kilometres."""
    metres = amount(spec[key], key, 0, HIGHEST, METRES)
    return base + (metres if _has_unit(spec[key]) or metres >= LOWEST else metres * 1000)


def _has_unit(value: Any) -> bool:
    return isinstance(value, str) and value.strip()[-1].isalpha()


def _size(spec: Spec) -> tuple[float, float]:
    """The semi-major axis and the eccentricity."""
    eccentricity = spec.amount("eccentricity", 0, 0, 0.99)
    ends = [_length(spec, key) for key in ("perigee", "apogee", "altitude") if key in spec][:2]
    if len(ends) == 2:
        axis, eccentricity = sum(ends) / 2, abs(ends[1] - ends[0]) / sum(ends)
    elif "semiMajorAxis" in spec or "period" in spec:
        period = spec.amount("period", 0, 1, 60 * DAY, SECONDS)
        # Nothing orbits in under 80 minutes, so a number this small must be minutes.
        period *= 60 if period < 4800 and not _has_unit(spec.get("period")) else 1
        axis = (GM * (period / math.tau) ** 2) ** (1 / 3) if period else _length(spec, "semiMajorAxis", 0)
        if "altitude" not in spec and ends and axis:
            eccentricity = abs(1 - ends[0] / axis)
    else:
        # With an eccentricity, an altitude is that of the perigee.
        end = ends[0] if ends else RADIUS + 550e3
        axis = end / (1 + eccentricity if "apogee" in spec else 1 - eccentricity)
    perigee = axis * (1 - eccentricity) - RADIUS
    if not perigee >= LOWEST - 1 or axis > HIGHEST:
        message = f"That is no lasting orbit of the Earth: its lowest point is {perigee / 1000:,.0f} km up."
        raise GeoError(message, "Keep it between 100 and 400,000 km.", BAD_ORBIT)
    return axis, eccentricity


def _inclination(spec: Spec, kind: str, axis: float, eccentricity: float, over: Place | None) -> float:
    if kind != "sun-synchronous":
        return spec.amount(
            "inclination", min(90, max(51.6, abs(over.latitude) + 5)) if over else 51.6, 0, 180
        )
    # The tilt at which the equatorial bulge turns the orbit's plane once a year.
    turn = 1.5 * J2 * (RADIUS / (axis * (1 - eccentricity**2))) ** 2 * math.sqrt(GM / axis**3)
    if turn < math.tau / YEAR:
        raise GeoError("No orbit that high is sun-synchronous.", "Keep it below 5,900 km.", BAD_ORBIT)
    return math.degrees(math.acos(-math.tau / YEAR / turn))


def _mean_anomaly(true_anomaly: float, eccentricity: float) -> float:
    angle = math.radians(true_anomaly)
    eccentric = math.atan2(math.sqrt(1 - eccentricity**2) * math.sin(angle), eccentricity + math.cos(angle))
    return math.degrees(eccentric - eccentricity * math.sin(eccentric))


def _node_at(local_time: Any, time: float) -> float:
    """The right ascension of the meridian where it is `local_time`, by the mean sun."""
    seconds = time_of_day(str(local_time))
    if seconds is None:
        seconds = round(amount(local_time, "localTime", 0, 24) * 3600)
    return math.degrees(earth.sidereal_angle(time)) + (seconds - time) % DAY / DAY * 360


def _over(elements: Elements, place: Place, spec: Spec, start: float) -> Elements:
    reach = min(elements.inclination, 180 - elements.inclination)
    _, south, _, north = place.rectangle or (0, place.latitude, 0, place.latitude)
    if south > reach + 0.2 or north < -reach - 0.2:
        message = f"An orbit inclined {elements.inclination:.4g}° never passes over {place.label}."
        raise GeoError(message, "Omit the inclination, or bring it nearer to 90.", BAD_ORBIT)
    latitude = min(reach, max(-reach, place.latitude))
    time = moment(spec.get("at", APPROACH_SECONDS), "at", start)
    passing = _passing(elements, place.longitude, latitude, time)
    if "raan" in spec or "localTime" in spec:
        # The plane is given, so wait until the Earth turns the place into it.
        day = DAY if "localTime" in spec else SIDEREAL_DAY
        time += (elements.raan - passing.raan) % 360 / 360 * day
        passing = _passing(elements, place.longitude, latitude, time)
    return passing


def _passing(elements: Elements, longitude: float, latitude: float, time: float) -> Elements:
    """The same orbit, turned and phased to be northbound above a point at `time`."""
    tilt, aim = math.radians(elements.inclination), np.array([longitude, latitude])
    # Spherical geometry gives a first answer, which is then corrected by where SGP4 really goes.
    for _ in range(3):
        sine = math.sin(math.radians(aim[1])) / math.sin(tilt) if math.sin(tilt) > 1e-6 else 0
        along = math.asin(min(1, max(-1, sine)))
        from_node = math.atan2(math.cos(tilt) * math.sin(along), math.cos(along))
        anomaly = _mean_anomaly(math.degrees(along) - elements.argument_of_perigee, elements.eccentricity)
        raan = aim[0] + math.degrees(earth.sidereal_angle(time) - from_node)
        elements = replace(elements, epoch=time, raan=raan, mean_anomaly=anomaly)
        reached = earth.geodetic(Satellite("the satellite", elements.model()).fixed(np.array([time])))[0, :2]
        aim = aim + (np.array([longitude, latitude]) - reached + 180) % 360 - 180
        aim[1] = min(90, max(-90, aim[1]))
    return elements


def walker_options(notation: Any) -> dict[str, str]:
    """Reads "24/3/1" or "56:24/3/1"."""
    if notation is None:
        return {}
    match = WALKER.fullmatch(str(notation).strip())
    if not match:
        raise GeoError(f'walker must be satellites/planes/phasing, as in "24/3/1", not {quote(notation)}.')
    names = ("inclination", "satellites", "planes", "phasing")
    return {name: value for name, value in zip(names, match.groups(), strict=True) if value}


def constellation_size(spec: Spec) -> tuple[int, int]:
    """The number of satellites and of planes."""
    planes = round(spec.amount("planes", 1, 1, 1e5))
    total = round(
        spec.amount("satellites", planes * round(spec.amount("satellitesPerPlane", 1, 1, 1e5)), 1, 1e6)
    )
    if total % planes:
        message = f"{total} satellites do not divide evenly among {planes} planes."
        raise GeoError(message, "Make the satellites a multiple of the planes.", BAD_ORBIT)
    return total, planes


def _walker(first: Elements, spec: Spec, context: Context) -> dict[str, Elements]:
    """Each member by its plane and slot, or the one satellite by the name ""."""
    total, planes = constellation_size(spec)
    if total == 1:
        return {"": first}
    context.spend(numbers=total * 100)
    phasing = round(spec.amount("phasing", 1, 0, 1e5))
    spread = 180 if plain(spec.get("pattern")) == "star" else 360
    return {
        f"{plane + 1}-{slot + 1}": replace(
            first,
            raan=first.raan + spread * plane / planes,
            mean_anomaly=first.mean_anomaly + 360 * (slot * planes + phasing * plane) / total,
        )
        for plane in range(planes)
        for slot in range(total // planes)
    }


def _held(satellite: Satellite, time: float) -> Satellite:
    longitude = earth.geodetic(satellite.fixed(np.array([time])))[0, 0]
    height = (GM / SPIN**2) ** (1 / 3) - RADIUS
    return replace(satellite, station=Place("", "coordinates", round(longitude, 3), 0, height))


def _summary(kind: str, axis: float, elements: Elements, count: int, over: Place | None) -> str:
    low, high = ((axis * (1 + side * elements.eccentricity) - RADIUS) / 1000 for side in (-1, 1))
    facts = [
        f"{count} satellites" * (count > 1),
        kind * (kind != "leo"),
        f"{low:,.0f} km up" if high - low < 1 else f"{low:,.0f} to {high:,.0f} km up",
        f"inclined {elements.inclination:.1f}°",
        f"once round in {elements.period / 60:,.0f} minutes",
        f"passing over {over.name}" if over else "",
    ]
    return f"Computed orbit, not of a real satellite: {', '.join(filter(None, facts))}."
