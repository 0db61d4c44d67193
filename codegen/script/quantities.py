"""Numbers that have the right type and the wrong value. Units and ranges are read from Cesium's documentation."""

import math
import operator
import re
from typing import NamedTuple

from codegen.script import rules
from codegen.script.catalogue import Slot, title
from codegen.script.findings import Findings
from codegen.script.flow import Flow
from codegen.script.syntax import Node
from codegen.script.value import NUMBER, Value, Values, constant

NUMBER_TEXT = r"(-?\d+(?:\.\d+)?)"
DOCUMENTED_RANGE = re.compile(
    rf"(?:range \[|between |from )?(?<![\w.]){NUMBER_TEXT}(?:, | and | to |\.\.\.){NUMBER_TEXT}(?:\]|\b)"
)
ANGLES = re.compile(
    r"heading|pitch|roll|(st)?rotation|(minimum|maximum)(Cone|Clock|TiltAngle)|flyOverLongitude", re.I
)
LATITUDES = ("latitude", "south", "north")
SIZES = re.compile(
    r"pixelSize|width|outlineWidth|(top|bottom)?radius|semiM..orAxis|length|emissionRate", re.I
)
FRACTIONS = re.compile(r"alpha|(day|night|cell|frontFace|backFace)Alpha|colorBlendAmount|darkness")
CHANNELS = ("red", "green", "blue")
CHECKS = {
    "greaterThan": (operator.gt, "more than"),
    "greaterThanOrEquals": (operator.ge, "at least"),
    "lessThan": (operator.lt, "less than"),
    "lessThanOrEquals": (operator.le, "at most"),
}
#: The first of each pair may not be greater than the second.
ORDERED = (
    ("semiMinorAxis", "semiMajorAxis"),
    ("south", "north"),
    ("near", "far"),
    ("minimumSpeed", "maximumSpeed"),
    ("minimumParticleLife", "maximumParticleLife"),
    ("minimumLevel", "maximumLevel"),
)
ON_THE_GLOBE = re.compile(
    r"Entity\b.*/position|Camera#.*/(destination|target)|.*Graphics\b.*/(positions|hierarchy)\[\]|SampledPositionProperty#addSample/position"
)


class Range(NamedTuple):
    low: float
    high: float
    hint: str = ""


class Quantities:
    def __init__(self, flow: Flow, findings: Findings) -> None:
        self._flow = flow
        self._findings = findings

    def check(self, at: Node, value: Value, slot: Slot) -> None:
        if value.type.name == "Cartesian3":
            self._check_position(at, value, slot)
        if value.type != NUMBER or not value.certain:
            return
        place = f"`{slot.name}` of {title(slot.owner)}"
        wanted, actual = _unit(slot), _unit(value.source) if value.source else ""
        if wanted and actual and wanted != actual:
            message = f"{place} is in {wanted}, but {self._flow.script.quote(value.node)} is in {actual}."
            self._findings.add(
                rules.ANGLE_UNIT, at, message, f"Convert it once, with `Cesium.Math.to{wanted.title()}`."
            )
        if not isinstance(number := value.constant, float):
            return
        shown = self._show(at, number)
        if wanted == "radians" and abs(number) > _most_radians(slot):
            hint = f"Write `Cesium.Math.toRadians({number:.10g})`, or use a `fromDegrees` function."
            self._findings.add(
                rules.ANGLE_UNIT, at, f"{place} is in radians, but {shown} looks like degrees.", hint
            )
        elif (limits := _range(slot)) and not limits.low <= number <= limits.high:
            span = f"from {limits.low:g} to {limits.high:g}" if limits.high < math.inf else "not negative"
            self._findings.add(rules.VALUE_RANGE, at, f"{place} must be {span}, but is {shown}.", limits.hint)
        for check, limit in slot.bounds.items():
            holds, words = CHECKS[check]
            if not holds(number, limit):
                self._findings.add(
                    rules.VALUE_RANGE, at, f"{place} must be {words} {limit:g}, but is {shown}."
                )

    def check_list(self, at: Node, value: Value, slot: Slot) -> None:
        """A flat list for Cartesian3.fromDegreesArray and its kin."""
        flat = re.fullmatch(r"Cartesian3\.from(Degrees|Radians)Array(Heights)?", slot.owner)
        if (
            not flat
            or not value.items
            or any(v.type.name not in ("number", "any") for item in value.items for v in item)
        ):
            return
        names = ("longitude", "latitude", "height")[: 3 if flat[2] else 2]
        if len(value.items) % len(names):
            message = f"{slot.owner} takes {', '.join(names)} for each point, but {self._flow.script.quote(at)} has {len(value.items)} numbers."
            hint = (
                "Give every point a height, or use fromDegreesArray."
                if flat[2]
                else "With heights, use fromDegreesArrayHeights."
            )
            self._findings.add(rules.COORDINATE_LIST, at, message, hint)
            return
        for offset, name in enumerate(names[:2]):
            part = Slot(slot.owner, name, (NUMBER,), (NUMBER,), doc=f"in {flat[1].lower()}")
            for item in value.items[offset :: len(names)]:
                for number in item:
                    self.check(at, number, part)

    def check_together(self, owner: str, given: dict[str, tuple[Node, Values]]) -> None:
        """The arguments of one call, or the keys of one object."""
        numbers = {name: n for name, (_, values) in given.items() if isinstance(n := constant(values), float)}
        for low, high in ORDERED:
            if low in numbers and high in numbers and numbers[low] > numbers[high]:
                message = f"`{low}` of {title(owner)} ({numbers[low]:.10g}) is greater than `{high}` ({numbers[high]:.10g})."
                hint = "The order is west, south, east, north." if low == "south" else "Swap them."
                self._findings.add(rules.VALUE_RANGE, given[low][0], message, hint)
        fractions = [name for name, number in numbers.items() if 0 < number < 1]
        if owner == "Color.fromBytes" and fractions:
            name = fractions[0]
            message = (
                f"`{name}` of Color.fromBytes is from 0 to 255, but {numbers[name]:g} looks like a fraction."
            )
            self._findings.add(
                rules.VALUE_RANGE,
                given[name][0],
                message,
                "For 0 to 1, use `new Cesium.Color` or `.withAlpha`.",
            )

    def _check_position(self, at: Node, value: Value, slot: Slot) -> None:
        made = value.node
        if not (
            made and made.type == "NewExpression" and ON_THE_GLOBE.fullmatch(f"{slot.owner}/{slot.name}")
        ):
            return
        arguments, _ = self._flow.spread(made.arguments)
        sizes = [
            [abs(v.constant) if isinstance(v.constant, float) else math.inf for v in values]
            for _, values in arguments
        ]
        if len(sizes) < 2 or not all(0 < size <= 180 for size in sizes[0] + sizes[1]):
            return
        is_local = "lookAtTransform" in self._flow.usage.read or "endTransform" in self._flow.script.code
        if not is_local:
            message = f"{self._flow.script.quote(made)} is in metres from the Earth's centre, not in degrees."
            self._findings.add(
                rules.VALUE_RANGE,
                at,
                message,
                "Use `Cesium.Cartesian3.fromDegrees(longitude, latitude, height)`.",
            )

    def _show(self, at: Node, number: float) -> str:
        written, plain = self._flow.script.quote(at), f"{number:.10g}"
        return written if written.strip("`") == plain else f"{plain} (in {written})"


def _unit(slot: Slot) -> str:
    if slot.owner.startswith("Geo") and not slot.owner.startswith("Geom"):
        return "degrees" if slot.name in ("longitude", "latitude") and "#" not in slot.owner else ""
    doc = slot.doc.lower()
    if "radians" in doc or slot.name == "radians" or (slot.owner, slot.name) == ("Math.toRadians", "result"):
        return "radians"
    if "in degrees" in doc or slot.name == "degrees":
        return "degrees"
    return "radians" if ANGLES.fullmatch(slot.name) else ""


def _most_radians(slot: Slot) -> float:
    """Beyond this, a constant is taken to be degrees."""
    if slot.owner.startswith("Math.") and slot.name == "angle" or slot.name == "radians":
        return math.inf if slot.name == "angle" else 4 * math.pi
    if slot.name in LATITUDES:
        return math.pi / 2 + 0.01
    return (math.pi if slot.name in ("pitch", "fov") else 2 * math.pi) + 0.02


def _range(slot: Slot) -> Range | None:
    owner = title(slot.owner)
    if _unit(slot) == "degrees" and slot.name in LATITUDES:
        return Range(-90, 90, "Longitude comes first, then latitude.")
    if _unit(slot) == "degrees" and slot.name == "longitude":
        return Range(-360, 360)
    if owner == "Color.fromBytes":
        return Range(0, 255)
    if owner == "Color" and slot.name in CHANNELS:
        # A little over 1 is how lights and glows are made brighter than white.
        return Range(0, 1, "For 0 to 255, use `Cesium.Color.fromBytes`.")
    if owner == "Color.fromHsl" and slot.name == "hue":
        return Range(-1, 2, "Divide degrees by 360.")
    if FRACTIONS.fullmatch(slot.name):
        return Range(0, 1, "0 is none, and 1 is full.")
    if SIZES.fullmatch(slot.name):
        return Range(0, math.inf)
    documented = DOCUMENTED_RANGE.search(slot.doc)
    if documented and (documented[0][0].isalpha() or "..." in documented[0]) and _unit(slot) != "radians":
        return Range(float(documented[1]), float(documented[2]))
    return None
