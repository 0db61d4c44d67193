"""The unit and range of a number, from Cesium's documentation of it or else from its name."""

import math
import re
from typing import NamedTuple

from codegen.script.catalogue import Slot, title

NUMBER = r"(-?\d+(?:\.\d+)?)"
DOCUMENTED_RANGE = re.compile(
    rf"(?:range \[|between |from |\b(?=0\.\.\.)){NUMBER}(?:, | and | to |\.\.\.){NUMBER}(?![\d^])"
)
ANGLES = re.compile(r"(start|end)?heading|pitch|roll|(st)?rotation|(min|max)imum(Cone|Clock|TiltAngle)", re.I)
SIZES = re.compile(r"pixelSize|(outline)?width|(top|bottom)?radius|semiM..orAxis|length|emissionRate", re.I)
FRACTIONS = re.compile(r"alpha|(day|night|cell|frontFace|backFace)Alpha|colorBlendAmount|darkness")
SHIFTS = re.compile(r"(atmosphere)?(hue|saturation|brightness)Shift", re.I)
LATITUDES = ("latitude", "south", "north")
ROUNDING = 0.02


class Range(NamedTuple):
    low: float
    high: float
    hint: str = ""


def unit(slot: Slot) -> str:
    """Radians, degrees, or nothing."""
    doc = slot.doc.lower()
    if "radians" in doc:
        return "radians"
    if "in degrees" in doc:
        return "degrees"
    return "radians" if ANGLES.fullmatch(slot.name) else ""


def most_radians(slot: Slot) -> float:
    """The largest plausible angle in radians. A larger constant is taken to be in degrees."""
    if slot.owner.startswith("Math."):
        return math.inf
    if slot.name in LATITUDES:
        return math.pi / 2 + ROUNDING
    return (math.pi if slot.name in ("pitch", "fov") else 2 * math.pi) + ROUNDING


def forgives(slot: Slot) -> bool:
    """Whether a number a little past its range wraps round or is clamped."""
    return slot.name == "hue" or bool(SHIFTS.fullmatch(slot.name))


def limits(slot: Slot) -> Range | None:
    owner = title(slot.owner)
    if unit(slot) == "degrees" and slot.name in LATITUDES:
        return Range(-90, 90, "Longitude comes first, then latitude.")
    if unit(slot) == "degrees" and slot.name == "longitude":
        return Range(-360, 360)
    if owner == "Color.fromBytes":
        return Range(0, 255)
    if owner in ("Color", "ColorGeometryInstanceAttribute") and slot.name in ("red", "green", "blue"):
        return Range(0, 1, "For 0 to 255, use `Cesium.Color.fromBytes`.")
    if owner == "Color.fromHsl":
        return Range(0, 1, "Divide a hue in degrees by 360, and a percentage by 100.")
    if SHIFTS.fullmatch(slot.name):
        return Range(-1, 1, "It is a fraction: 0 changes nothing.")
    if slot.name == "duration" and ".fly" in owner:
        return Range(0, 600, "It is in seconds.")
    if FRACTIONS.fullmatch(slot.name):
        return Range(0, 1, "0 is none, and 1 is full.")
    if SIZES.fullmatch(slot.name):
        return Range(0, math.inf)
    documented = DOCUMENTED_RANGE.search(slot.doc)
    if documented and "negative" not in slot.doc:
        return Range(float(documented[1]), float(documented[2]))
    return None
