"""Lists that have the right type and the wrong length or order."""

import re
from collections.abc import Iterator

from codegen.script import rules
from codegen.script.catalogue import Slot, title
from codegen.script.checks.quantities import Given, Quantities
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.results import FLAT_LIST
from codegen.script.flow.value import NUMBER, Value, constant, only
from codegen.script.syntax import Node, key_name

SAME_LENGTH = (
    ("times", "points"),
    ("times", "positions"),
    ("times", "values"),
    ("positions", "minimumHeights"),
    ("positions", "maximumHeights"),
)
FEWEST_IN_A_POLYGON = 3
GEOMETRY = re.compile("(Multi)?(Point|LineString|Polygon)")


def check_geojson(flow: Flow, findings: Findings) -> None:
    """Reports inline GeoJSON that has latitude first. Cesium's typings accept any object there."""
    for entry in flow.script.nodes("Property"):
        if key_name(entry) != "coordinates" or entry.parent.type != "ObjectExpression":
            continue
        kind = flow.properties(entry.parent)[0].get("type")
        if not kind or not GEOMETRY.fullmatch(str(constant(flow.values(kind.value)))):
            continue
        if latitude := next(_swapped(flow, entry.value), None):
            message = f"GeoJSON `coordinates` have a latitude of {latitude:.10g}."
            findings.add(rules.VALUE_RANGE, entry, message, "Longitude comes first, then latitude.")


def _swapped(flow: Flow, node: Node) -> Iterator[float]:
    """Each second number that could only be a longitude, in nested array literals."""
    parts = [part for part in node.elements or () if part]
    match [constant(flow.values(part)) for part in parts[:2]]:
        case [float(first), float(second)] if abs(first) <= 90 < abs(second) <= 180:
            yield second
    for part in parts:
        yield from _swapped(flow, part)


class Lists:
    def __init__(self, flow: Flow, quantities: Quantities, findings: Findings) -> None:
        self._flow = flow
        self._quantities = quantities
        self._findings = findings

    def check(self, at: Node, value: Value, slot: Slot) -> None:
        if flat := FLAT_LIST.fullmatch(slot.owner):
            names = ("longitude", "latitude", "height")[: 3 if flat[2] else 2]
            self._check_flat(at, value, slot, names, unit=flat[1].lower())
        elif slot.name == "hierarchy" and value.items and len(value.items) < FEWEST_IN_A_POLYGON:
            message = f"`hierarchy` has only {len(value.items)} points in {self._flow.script.quote(at)}."
            self._findings.add(rules.COORDINATE_LIST, at, message, "A polygon needs three or more.")

    def check_together(self, owner: str, given: Given) -> None:
        lists = {name: only(values) for name, (_, values) in given.items()}
        lengths = {name: len(value.items) for name, value in lists.items() if value and value.items}
        for first, second in SAME_LENGTH:
            if first in lengths and second in lengths and lengths[first] != lengths[second]:
                message = f"{title(owner)} has {lengths[first]} `{first}` but {lengths[second]} `{second}`."
                self._findings.add(rules.COORDINATE_LIST, given[second][0], message, "Give as many of each.")

    def _check_flat(self, at: Node, value: Value, slot: Slot, names: tuple[str, ...], unit: str) -> None:
        items = value.items or ()
        if any(number.type.name == "Array" for item in items for number in item):
            return
        count, manner = (len(items), "") if items else (self._pushed_at_once(value), " added at a time")
        if count % len(names):
            found = f"{self._flow.script.quote(at)} has {count} numbers{manner}"
            message = f"{slot.owner} takes {', '.join(names)} for each point, but {found}."
            hint = (
                "Use fromDegreesArray with no heights, or fromDegreesArrayHeights with one for every point."
            )
            self._findings.add(rules.COORDINATE_LIST, at, message, hint)
            return
        for offset, name in enumerate(names[:2]):
            part = Slot(slot.owner, name, (NUMBER,), (NUMBER,), doc=f"in {unit}")
            for item in dict.fromkeys(items[offset :: len(names)]):
                for number in item:
                    self._quantities.check(at, number, part)

    def _pushed_at_once(self, value: Value) -> int:
        """How many numbers a list gets at a time, if it starts empty and has just one `push`; otherwise 0."""
        changes = self._flow.changes.added.get(value.node, ())
        if len(changes) != 1 or value.node.elements != []:
            return 0
        numbers, complete = self._flow.spread(changes[0])
        return len(numbers) if complete and len(numbers) > 1 else 0
