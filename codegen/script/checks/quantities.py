"""Numbers that have the right type and the wrong value."""

import math
import operator
import re
from collections.abc import Iterator

from codegen.script import rules
from codegen.script.catalogue import Slot, title
from codegen.script.checks import units, wording
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import NUMBER, Value, Values
from codegen.script.syntax import CALLS, Node, enclosing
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
ON_THE_GLOBE = re.compile(
    r"Entity\b.*/position|Camera#.*/(destination|target)|.*Graphics\b.*/(positions|hierarchy)\[\]"
    r"|SampledPositionProperty#addSample/position"
)
#: A computed number often passes its range a little, which is harmless. A whole number above this is taken to
#: be in the wrong unit.
CLEARLY_OVER = 10


class Quantities:
    def __init__(self, flow: Flow, findings: Findings) -> None:
        self._flow = flow
        self._script = flow.script
        self._findings = findings
        self._may_outshine_white = bool(re.search(r"Light\b|\blight\b|DynamicRange|bloom", flow.script.code))
        self._has_local_camera = bool(re.search("lookAtTransform|endTransform", flow.script.code))

    def check(self, at: Node, value: Value, slot: Slot) -> None:
        if title(slot.owner) == "DirectionalLight" and value.source and value.source.name == "ZERO":
            message = f"{wording.place(self._script, at, slot)} is a vector of no length."
            self._findings.add(rules.VALUE_RANGE, at, message, "Give it a unit vector.")
        elif value.type.name == "Cartesian3" and self._is_as_made(value):
            self._check_vector(at, value.node, slot)
        elif value.type == NUMBER and value.certain:
            self._check_unit(at, value, slot)
            if isinstance(value.constant, float) and _is_deliberate(value, value.constant, slot):
                self._check_constant(at, value.constant, slot)

    def check_together(self, owner: str, given: Given) -> None:
        for low, high in ORDERED:
            pairs = _pairs(given[low][1], given[high][1]) if low in given and high in given else ()
            for first, second in pairs:
                if first > second:
                    message = f"`{low}` of {title(owner)} ({first:.10g}) is above `{high}` ({second:.10g})."
                    hint = "The order is west, south, east, north." if low == "south" else "Swap them."
                    self._findings.add(rules.VALUE_RANGE, given[low][0], message, hint)

    def _check_unit(self, at: Node, value: Value, slot: Slot) -> None:
        wanted, actual = units.unit(slot), units.unit(value.source) if value.source else ""
        if wanted and actual and wanted != actual:
            place = wording.place(self._script, at, slot)
            message = f"{place} is in {wanted}, but {self._script.quote(value.node)} is in {actual}."
            hint = f"Give it {wanted}: `Cesium.Math.to{wanted.title()}` converts, and is needed just once."
            self._findings.add(rules.ANGLE_UNIT, at, message, hint)

    def _check_constant(self, at: Node, number: float, slot: Slot) -> None:
        is_bright = slot.owner == "typeof Color" and number > 1 and self._may_outshine_white
        if (is_bright or units.forgives(slot)) and abs(number) < CLEARLY_OVER:
            return
        for rule, demand, hint in _demands(number, slot):
            written, plain = self._script.quote(at), f"{number:.10g}"
            shown = written if written.strip("`") == plain else f"{plain} (in {written})"
            message = f"{wording.place(self._script, at, slot)} must be {demand}, but is {shown}."
            self._findings.add(rule, at, message, hint)
            return

    def _is_as_made(self, value: Value) -> bool:
        """Whether this is a `new` vector that keeps its first values, since nothing fills or assigns it."""
        if not value.node or value.node.type != "NewExpression":
            return False
        binding = self._flow.scopes.binding.get(value.node.parent.id)
        uses = (read.parent for read in (binding.reads if binding else ()))
        return not any(use.object or (use.type in CALLS and len(use.arguments) > 2) for use in uses)

    def _check_vector(self, at: Node, made: Node, slot: Slot) -> None:
        parts = [[value.constant for value in values] for _, values in self._flow.spread(made.arguments)[0]]
        numbers = [[part for part in axis if isinstance(part, float)] for axis in parts]
        text = self._script.quote(made)
        if slot.name in ("radii", "dimensions") and _is_no_size(numbers, made, slot):
            message = f"`{slot.name}` needs a positive x, y and z, but is {text}."
            self._findings.add(rules.VALUE_RANGE, at, message, "Give all three, in metres.")
        if len(parts) < 2 or numbers != parts:
            return
        if ON_THE_GLOBE.fullmatch(f"{slot.owner}/{slot.name}") and not self._has_local_camera:
            if all(0 < abs(number) <= 180 for number in numbers[0] + numbers[1]):
                message = f"{text} is in metres from the Earth's centre, not in degrees."
                self._findings.add(rules.VALUE_RANGE, at, message, wording.POSITION)
        elif (slot.owner, slot.name) == ("typeof Plane", "normal") and _is_not_unit(numbers):
            message = f"The `normal` of a Plane must have length 1, but is {text}."
            self._findings.add(rules.VALUE_RANGE, at, message, "Use `Cesium.Cartesian3.normalize`.")


def _is_no_size(axes: list[list[float]], made: Node, slot: Slot) -> bool:
    """Whether nothing is drawn at this size. A box with no depth still shows, but an ellipsoid does not."""
    is_short = slot.name == "radii" and 0 < len(axes) == len(made.arguments) < 3
    return is_short or any(len(axis) == 1 and axis[0] < 0 for axis in axes)


def _is_not_unit(axes: list[list[float]]) -> bool:
    is_fixed = all(len(axis) == 1 for axis in axes)
    return is_fixed and not math.isclose(math.hypot(*(axis[0] for axis in axes)), 1, abs_tol=1e-6)


def _demands(number: float, slot: Slot) -> Iterator[tuple[Rule, str, str]]:
    """Each requirement that the number fails, with its rule and a hint."""
    if units.unit(slot) == "radians" and abs(number) > units.most_radians(slot):
        yield rules.ANGLE_UNIT, "in radians, not degrees", f"Write `Cesium.Math.toRadians({number:.10g})`."
    if slot.owner == "Color.fromBytes" and 0 < number < 1:
        yield rules.VALUE_RANGE, "a byte from 0 to 255", "For 0 to 1, use `new Cesium.Color` or `.withAlpha`."
    if slot.name == "julianDayNumber" and 1000 < number < 10_000:
        yield rules.VALUE_RANGE, "a count of days, not a year", "Use `Cesium.JulianDate.fromIso8601(text)`."
    if (span := units.limits(slot)) and not span.low <= number <= span.high:
        upper = f" and at most {span.high:g}" if span.high < math.inf else ""
        yield rules.VALUE_RANGE, f"at least {span.low:g}{upper}", span.hint
    for name, limit in slot.bounds.items():
        holds, words = CHECKS[name]
        if not holds(number, limit):
            yield rules.VALUE_RANGE, f"{words} {limit:g}", ""


def _is_deliberate(value: Value, number: float, slot: Slot) -> bool:
    """Whether a number out of range is the author's mistake, and not arithmetic that overshoots a little."""
    made = value.node and (value.node.argument or value.node)
    if made and made.type == "Literal":
        return True
    if slot.name in units.LATITUDES:
        return abs(number) > 90 + units.ROUNDING or number.is_integer()
    return slot.name != "longitude" and number.is_integer() and abs(number) > CLEARLY_OVER


def _pairs(firsts: Values, seconds: Values) -> list[tuple[float, float]]:
    """Constants that arrive together: the only ones, or those written in one call, row or object."""

    def by_home(values: Values) -> dict[Node, float]:
        written = [v for v in values if isinstance(v.constant, float) and v.certain and v.node]
        homes = [enclosing(v.node, (*CALLS, "ArrayExpression", "ObjectExpression")) for v in written]
        is_plain = len(set(homes)) == len(values) and all((v.node.argument or v.node).raw for v in written)
        return (
            {home: float(v.constant or 0) for home, v in zip(homes, written, strict=True)} if is_plain else {}
        )

    if len(firsts) == len(seconds) == 1:
        first, second = firsts[0].constant, seconds[0].constant
        return [(first, second)] if isinstance(first, float) and isinstance(second, float) else []
    partners = by_home(seconds)
    return [(number, partners[home]) for home, number in by_home(firsts).items() if home in partners]
