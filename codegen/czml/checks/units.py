"""Values whose numbers are each in range, yet which together cannot be what was meant."""

from collections.abc import Callable
from math import acos, cos, degrees, pi, radians, sin, sqrt, tau

from codegen.czml import rules
from codegen.czml.document import Path
from codegen.czml.report import Report
from codegen.czml.vocabulary import values as v
from codegen.czml.walk import Entry
from codegen.czml.wording import label, show
from codegen.violations import Rule

LOWEST_ORBIT_KM = 100
EARTH_RADIUS_KM = 6371
EARTH_GM_KM = 398_600

Columns = list[list[float]]
#: A rule, a sentence that reads on from the property's name, and a hint.
Problem = tuple[Rule, str, str] | None


def check_units(entry: Entry, path: Path, key: str, columns: Columns, report: Report) -> None:
    check = CHECKS.get(key)
    if check and entry.kind is not v.CUSTOM and (problem := check(entry, columns)):
        rule, sentence, hint = problem
        report.fault(rule, path, f"{label(path)} {sentence}.", hint)


def _angle(entry: Entry, columns: Columns) -> Problem:
    (angles,) = columns
    if entry.kind is not v.ANGLE or abs(largest := max(angles, key=abs)) <= tau + v.SLACK:
        return None
    # Sampled radians may rightly pass a full turn, but they would not all be multiples of 15.
    if len(angles) > 1 and any(angle % 15 for angle in angles):
        return None
    return (
        rules.UNITS,
        f"is {show(largest)}, but is in radians",
        f"{largest:g} degrees is {radians(largest):.4f}.",
    )


def _rgba(entry: Entry, columns: Columns) -> Problem:
    faint = 0 < max(columns[3]) <= 1
    if not faint and not any(0 < channel < 1 for column in columns[:3] for channel in column[:1]):
        return None
    colour = show([column[0] for column in columns])
    hint = "All four numbers of rgba run from 0 to 255; for 0 to 1 use rgbaf."
    return rules.UNITS, f"is {colour}, which is all but {'invisible' if faint else 'black'}", hint


def _near_far(entry: Entry, columns: Columns) -> Problem:
    for near, far in zip(columns[0], columns[len(columns) // 2], strict=True):
        if near >= far:
            sentence = (
                f"has a near distance, {show(near)}, that is not less than its far distance, {show(far)}"
            )
            return rules.GEOMETRY, sentence, "Put the near distance first."
    if (
        len(columns) == 4
        and not any(columns[1] + columns[3])
        and entry.path[2] != "pixelOffsetScaleByDistance"
    ):
        return (
            rules.INVISIBLE,
            "is 0 both near and far, so nothing is drawn",
            "Give a near or far value above 0.",
        )
    return None


def _direction(entry: Entry, columns: Columns) -> Problem:
    if all(any(value) for value in zip(*columns, strict=True)):
        return None
    return rules.RANGE, "is all zeros, which is no direction", f"Write it like {show(entry.kind.example)}."


def _bounds(entry: Entry, columns: Columns) -> Problem:
    order = "The order is west, south, east, north."
    for west, south, east, north in zip(*columns, strict=True):
        if south > north:
            return rules.GEOMETRY, f"has its south, {show(south)}, above its north, {show(north)}", order
        overlap = west - east if "wsenDegrees" in entry.data else degrees(west - east)
        if 0 < overlap < 60:
            sentence = (
                f"has its west, {show(west)}, east of its east, {show(east)}, so it wraps round the globe"
            )
            return rules.UNITS, sentence, order
    if columns[0] == columns[2] or columns[1] == columns[3]:
        return rules.INVISIBLE, "has no area", order
    return None


def _degrees(entry: Entry, columns: Columns) -> Problem:
    longitudes, latitudes, heights = columns
    if entry.kind.layout != "sampled" and (groups := _true_grouping(columns)):
        sentence = f"holds {groups}, so {show(heights[0])} is read as a height"
        return rules.UNITS, sentence, "Give every position three numbers: longitude, latitude, height."
    if abs(longitudes[0]) > 360 and len(longitudes) == 1:
        return (
            rules.RANGE,
            f"has the longitude {show(longitudes[0])}",
            "Longitudes run from -180 to 180 degrees.",
        )
    if entry.data.get("referenceFrame") == "INERTIAL" and max(heights) < LOWEST_ORBIT_KM * 1000:
        sentence = "is near the ground but INERTIAL, so the Earth turns away beneath it"
        return rules.UNITS, sentence, "Drop referenceFrame."
    if _orbits_in_kilometres(entry, columns):
        sentence = f"moves like a satellite {show(heights[0])} km up, but heights are in metres"
        return rules.UNITS, sentence, f"Write {heights[0] * 1000:.0f}."
    # As degrees these numbers would be open sea in the Gulf of Guinea, so precise ones are probably radians.
    if all(
        abs(longitude) <= pi and 0.1 < abs(latitude) <= pi / 2
        for longitude, latitude in zip(longitudes, latitudes, strict=True)
    ) and all(round(column[0], 2) != column[0] for column in (longitudes, latitudes)):
        sentence = f"starts at {show(longitudes[0])}, {show(latitudes[0])}, which look like radians"
        return rules.UNITS, sentence, "Give degrees, or use cartographicRadians."
    return None


def _orbits_in_kilometres(entry: Entry, columns: Columns) -> bool:
    """Whether the first leg is flown at the speed of an orbit that many kilometres high."""
    longitudes, latitudes, heights = columns
    times = entry.data["cartographicDegrees"][:5:4]
    if entry.kind is not v.POSITION or len(heights) < 3 or str in map(type, times):
        return False
    if not LOWEST_ORBIT_KM < min(heights) <= max(heights) < 2000:
        return False
    start, end = radians(latitudes[0]), radians(latitudes[1])
    cosine = sin(start) * sin(end) + cos(start) * cos(end) * cos(radians(longitudes[1] - longitudes[0]))
    orbital = (times[1] - times[0]) * sqrt(EARTH_GM_KM / (EARTH_RADIUS_KM + heights[0]) ** 3)
    return bool(0.7 * orbital < acos(max(-1, min(cosine, 1))) < 1.3 * orbital)


def _true_grouping(columns: Columns) -> str | None:
    """Names the groups that a list was really written in, if they cover far less ground than threes do."""
    if len(set(columns[2])) == 1:
        return None
    flat = [number for position in zip(*columns, strict=True) for number in position]
    for groups, size, first in (("longitude and latitude pairs", 2, 0), ("samples with times", 4, 1)):
        extent = _extent(flat[first::size], flat[first + 1 :: size])
        if len(flat) % size == 0 and 1.5 * extent < _extent(columns[0], columns[1]):
            return groups
    return None


def _extent(*columns: list[float]) -> float:
    return sum(max(column) - min(column) for column in columns)


CHECKS: dict[str, Callable[[Entry, Columns], Problem]] = {
    "number": _angle,
    "rgba": _rgba,
    "nearFarScalar": _near_far,
    "distanceDisplayCondition": _near_far,
    "unitQuaternion": _direction,
    "unitCartesian": _direction,
    "wsen": _bounds,
    "wsenDegrees": _bounds,
    "cartographicDegrees": _degrees,
}
