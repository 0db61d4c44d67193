"""Numbers that have the right type and the wrong value."""

import math
import operator
import re

from codegen.script import rules, units, wording
from codegen.script.catalogue import Slot, title
from codegen.script.findings import Findings
from codegen.script.flow import Flow
from codegen.script.results import FLAT_LIST
from codegen.script.syntax import Node
from codegen.script.value import NUMBER, Value, Values, constant, only
from codegen.violations import Rule

#: The arguments of one call or the keys of one object, by name.
Given = dict[str, tuple[Node, Values]]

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
SAME_LENGTH = (
    ("times", "points"),
    ("times", "positions"),
    ("times", "values"),
    ("positions", "minimumHeights"),
    ("positions", "maximumHeights"),
)
ON_THE_GLOBE = re.compile(
    r"Entity\b.*/position|Camera#.*/(destination|target)|.*Graphics\b.*/(positions|hierarchy)\[\]"
    r"|SampledPositionProperty#addSample/position"
)
#: Arithmetic often overshoots a little, and harmlessly. A whole number past this is in the wrong unit.
CLEARLY_OVER = 10
#: With these a colour brighter than white is meant.
BRIGHT = re.compile(r"Light\b|\blight\b|highDynamicRange|bloom")


class Quantities:
    def __init__(self, flow: Flow, findings: Findings) -> None:
        self._flow = flow
        self._script = flow.script
        self._findings = findings

    def check(self, at: Node, value: Value, slot: Slot) -> None:
        if value.type.name == "Cartesian3":
            self._check_position(at, value, slot)
        elif value.type == NUMBER and value.certain:
            self._check_unit(at, value, slot)
            if isinstance(value.constant, float) and _is_deliberate(value, value.constant, slot):
                self._check_constant(at, value.constant, slot)

    def check_list(self, at: Node, value: Value, slot: Slot) -> None:
        """A flat list for Cartesian3.fromDegreesArray and its kin."""
        flat = FLAT_LIST.fullmatch(slot.owner)
        if not flat or not value.items or any(v.type.name == "Array" for item in value.items for v in item):
            return
        names = ("longitude", "latitude", "height")[: 3 if flat[2] else 2]
        if len(value.items) % len(names):
            found = f"{self._script.quote(at)} has {len(value.items)} numbers"
            message = f"{slot.owner} takes {', '.join(names)} for each point, but {found}."
            hint = (
                "Use fromDegreesArray without heights, and fromDegreesArrayHeights with one for every point."
            )
            self._findings.add(rules.COORDINATE_LIST, at, message, hint)
            return
        for offset, name in enumerate(names[:2]):
            part = Slot(slot.owner, name, (NUMBER,), (NUMBER,), doc=f"in {flat[1].lower()}")
            for item in dict.fromkeys(value.items[offset :: len(names)]):
                for number in item:
                    self.check(at, number, part)

    def check_together(self, owner: str, given: Given) -> None:
        numbers = {name: n for name, (_, values) in given.items() if isinstance(n := constant(values), float)}
        for low, high in ORDERED:
            if numbers.get(low, -math.inf) > numbers.get(high, math.inf):
                sizes = f"({numbers[low]:.10g}) is greater than `{high}` ({numbers[high]:.10g})"
                hint = "The order is west, south, east, north." if low == "south" else "Swap them."
                self._findings.add(
                    rules.VALUE_RANGE, given[low][0], f"`{low}` of {title(owner)} {sizes}.", hint
                )
        lengths = {
            name: len(v.items) for name, (_, values) in given.items() if (v := only(values)) and v.items
        }
        for first, second in SAME_LENGTH:
            if first in lengths and second in lengths and lengths[first] != lengths[second]:
                message = f"{title(owner)} has {lengths[first]} `{first}` but {lengths[second]} `{second}`."
                self._findings.add(rules.COORDINATE_LIST, given[second][0], message, "Give as many of each.")

    def _check_unit(self, at: Node, value: Value, slot: Slot) -> None:
        wanted, actual = units.unit(slot), units.unit(value.source) if value.source else ""
        if wanted and actual and wanted != actual:
            place = wording.place(self._script, at, slot)
            message = f"{place} is in {wanted}, but {self._script.quote(value.node)} is in {actual}."
            hint = f"Give it {wanted}: `Cesium.Math.to{wanted.title()}` converts, and is needed just once."
            self._findings.add(rules.ANGLE_UNIT, at, message, hint)

    def _check_constant(self, at: Node, number: float, slot: Slot) -> None:
        fault = self._fault(number, slot)
        if fault:
            rule, demand, hint = fault
            written, plain = self._script.quote(at), f"{number:.10g}"
            shown = written if written.strip("`") == plain else f"{plain} (in {written})"
            message = f"{wording.place(self._script, at, slot)} must be {demand}, but is {shown}."
            self._findings.add(rule, at, message, hint)

    def _fault(self, number: float, slot: Slot) -> tuple[Rule, str, str] | None:
        if units.unit(slot) == "radians" and abs(number) > units.most_radians(slot):
            return (
                rules.ANGLE_UNIT,
                "in radians, not degrees",
                f"Write `Cesium.Math.toRadians({number:.10g})`.",
            )
        if slot.owner == "Color.fromBytes" and 0 < number < 1:
            return (
                rules.VALUE_RANGE,
                "a byte from 0 to 255",
                "For 0 to 1, use `new Cesium.Color` or `.withAlpha`.",
            )
        if slot.owner == "typeof Color" and 1 < number < CLEARLY_OVER and BRIGHT.search(self._script.code):
            return None
        if (span := units.limits(slot)) and not span.low <= number <= span.high:
            demand = (
                f"from {span.low:g} to {span.high:g}" if span.high < math.inf else f"at least {span.low:g}"
            )
            return rules.VALUE_RANGE, demand, span.hint
        failed = (
            (CHECKS[name][1], limit)
            for name, limit in slot.bounds.items()
            if not CHECKS[name][0](number, limit)
        )
        return next(((rules.VALUE_RANGE, f"{words} {limit:g}", "") for words, limit in failed), None)

    def _check_position(self, at: Node, value: Value, slot: Slot) -> None:
        made = value.node
        if not (
            made and made.type == "NewExpression" and ON_THE_GLOBE.fullmatch(f"{slot.owner}/{slot.name}")
        ):
            return
        arguments, _ = self._flow.spread(made.arguments)
        numbers = [value.constant for _, values in arguments[:2] for value in values]
        are_degrees = len(arguments) > 1 and all(isinstance(n, float) and 0 < abs(n) <= 180 for n in numbers)
        if are_degrees and not re.search("lookAtTransform|endTransform", self._script.code):
            message = f"{self._script.quote(made)} is in metres from the Earth's centre, not in degrees."
            self._findings.add(rules.VALUE_RANGE, at, message, wording.POSITION)


def _is_deliberate(value: Value, number: float, slot: Slot) -> bool:
    """Whether this number is worth holding to its range."""
    made = value.node and (value.node.argument or value.node)
    if made and made.type == "Literal":
        return True
    if slot.name in units.LATITUDES:
        return abs(number) > 90 + units.ROUNDING or number.is_integer()
    return slot.name != "longitude" and number.is_integer() and abs(number) > CLEARLY_OVER
