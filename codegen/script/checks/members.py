"""Every member that a script reads or assigns exists, and what is assigned fits it."""

from codegen.script import catalogue, rules
from codegen.script.catalogue import Shape, Slot, title
from codegen.script.checks import hints
from codegen.script.checks.fitting import Fitter
from codegen.script.checks.policy import BANNED_MEMBERS, NO_PAGE
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import ARITHMETIC, OBJECT, Value, Values, is_number, only, present
from codegen.script.syntax import Node, is_assigned, key_name

#: What scripts try to calculate with, and what to use instead.
NOT_NUMBERS = {
    "JulianDate": "`Cesium.JulianDate.secondsDifference` or `addSeconds`",
    "Cartesian3": "`Cesium.Cartesian3.add`, `subtract`, `multiplyByScalar` or `distance`",
}


def check_members(flow: Flow, fitter: Fitter, findings: Findings) -> None:
    members, script = _Members(flow, fitter, findings), flow.script
    for node in script.nodes("MemberExpression"):
        if node.computed:
            members.use_as_array(node.object, flow.values(node.object))
        elif is_assigned(node):
            members.write(node, flow.values(node.object), node.parent.right or node, flow.values(node.parent))
        else:
            members.read(node, flow.values(node.object))
    for pattern in script.nodes("ObjectPattern"):
        for entry in pattern.properties:
            members.read(entry, flow.variables.incoming(pattern))
    for pattern in script.nodes("ArrayPattern"):
        members.use_as_array(pattern, flow.variables.incoming(pattern))
    for node in script.nodes("ForOfStatement", "SpreadElement"):
        if node.parent.type != "ObjectExpression":
            members.use_as_array(node.right or node.argument, flow.values(node.right or node.argument))
    for call in script.nodes("CallExpression"):
        if len(call.arguments) > 1 and script.text(call.callee) == "Object.assign":
            members.assign(call)
    _check_operands(flow, fitter, findings)


def _check_operands(flow: Flow, fitter: Fitter, findings: Findings) -> None:
    for node in flow.script.nodes("BinaryExpression", "TemplateLiteral"):
        is_arithmetic = node.operator in (*ARITHMETIC, "<", ">", "<=", ">=")
        for operand in (node.left, node.right) if is_arithmetic else node.expressions or ():
            if (value := only(flow.values(operand))) and value.type.name == "Promise":
                fitter.report_promise(operand, value)
            elif value and value.type.name in NOT_NUMBERS and _is_calculation(flow, node):
                message = f"In {flow.script.quote(node)}, {flow.script.quote(operand)} is a {value.type}."
                hint = f"Operators do not work on it. Use {NOT_NUMBERS[value.type.name]}."
                findings.add(rules.WRONG_ARGUMENT, node, message, hint)


def _is_calculation(flow: Flow, node: Node) -> bool:
    """Whether an operation is arithmetic. A `+` counts only if neither side can be text."""
    if node.operator != "+":
        return node.operator in ARITHMETIC
    sides = flow.values(node.left) + flow.values(node.right)
    return all(is_number(side) or side.type.name in NOT_NUMBERS for side in sides)


class _Members:
    def __init__(self, flow: Flow, fitter: Fitter, findings: Findings) -> None:
        self._flow = flow
        self._quote = flow.script.quote
        self._fitter = fitter
        self._findings = findings

    def read(self, node: Node, owners: Values) -> None:
        name = key_name(node)
        if self._is_withheld(node, owners) or self._is_on_nothing(node, owners):
            return
        if name and (lacking := _lacking(owners, name)) and not self._fitter.tags.is_set(name, lacking[0]):
            self._report(node, name, lacking, sure=not _has_fallback(node))

    def write(self, node: Node, owners: Values, at: Node, values: Values) -> None:
        name = key_name(node) or ""
        if self._is_withheld(node, owners) or self._is_on_nothing(node, owners):
            return
        if (owner := only(owners)) and owner.source and owner.source.frozen:
            self._fitter.report_frozen(node, owner)
        elif lacking := _lacking(owners, name):
            shapes = _shapes(lacking)
            is_special = lacking[0].type.name == "Promise" or shapes[0].kind == "page"
            is_special = is_special or bool(hints.removal(name, shapes))
            doubt = "mistake" if is_special else self._fitter.tags.doubt(name, shapes[0], values)
            if doubt != "tag":
                self._report(
                    node, name, lacking, sure=doubt == "mistake", effect=", so setting it does nothing"
                )
        elif slot := _common_slot(owners, name):
            if slot.readonly:
                is_camera = slot.owner == "Camera"
                hint = (
                    "Use `camera.setView` or `camera.flyTo`."
                    if is_camera
                    else "Set it when making the object."
                )
                self._findings.add(
                    rules.READ_ONLY, node, f"`{name}` of {title(slot.owner)} is read-only.", hint
                )
            else:
                self._fitter.fit(at, values, slot)

    def assign(self, call: Node) -> None:
        target, *sources = call.arguments
        for source in sources:
            if (literal := only(self._flow.values(source))) and literal.type == OBJECT:
                for name, entry in self._flow.properties(literal.node)[0].items():
                    values = self._flow.member((literal,), name, entry)
                    self.write(entry, self._flow.values(target), entry.value, values)

    def use_as_array(self, node: Node, values: Values) -> None:
        value = only(present(values))
        if value and value.type.name == "Promise":
            self._fitter.report_promise(node, value)
        elif value and value.type.name.endswith("Collection") and catalogue.kind(value.type.name) == "class":
            has_values = "values" in catalogue.members(value.type.name)
            hint = "Use its `.values`." if has_values else "Use `.length` and `.get(i)`."
            message = f"{self._quote(node)} is a Cesium {value.type}, not an array."
            self._findings.add(rules.WRONG_ARGUMENT, node, message, hint)

    def _is_withheld(self, node: Node, owners: Values) -> bool:
        name = key_name(node) or ""
        shapes = _shapes(owners)
        if any(name in shape.withheld for shape in shapes):
            self._findings.add(rules.WITHHELD_API, node, f"Scripts are not given `{name}`.", NO_PAGE)
        elif name.startswith("_") and any(shape.has(name) for shape in shapes):
            hint = "Use public members. A Property is read with `.getValue(time)`."
            self._findings.add(
                rules.UNKNOWN_MEMBER, node, f"`{name}` is private, and hidden from scripts.", hint
            )
        else:
            return False
        return True

    def _is_on_nothing(self, node: Node, owners: Values) -> bool:
        source = owners[0].source if owners else None
        if present(owners) or not source:
            return False
        if source.name == "result":
            message = f"{title(source.owner)} returns nothing, so there is no `{key_name(node)}`."
            self._findings.add(rules.UNKNOWN_MEMBER, node, message, f"It is {hints.signature(source.owner)}.")
        elif not (node.optional or self._flow.usage.is_guarded(node, self._flow.script.root)):
            hint = "Add the entity with one." if source.owner == "Entity" else "Do without it."
            self._findings.add(
                rules.UNKNOWN_MEMBER, node, f"This {source.owner} has no `{source.name}`.", hint
            )
        return True

    def _report(self, node: Node, name: str, owners: Values, *, sure: bool = True, effect: str = "") -> None:
        shapes = _shapes(owners)
        if name in BANNED_MEMBERS:
            return
        if owners[0].type.name == "Promise" and not hints.misspelt(name, shapes[0].members):
            self._fitter.report_promise(node, owners[0], f"has no `{name}`")
        elif shapes[0].kind == "page":
            self._findings.add(
                rules.PAGE_ACCESS, node, f"{self._quote(node)} reaches into the page.", NO_PAGE
            )
        else:
            note = hints.removal(name, shapes)
            written = f"In {self._quote(node)}, " if node.object else ""
            message = f"{written}{title(shapes[0].name)} has no `{name}`{effect}."
            rule = rules.REMOVED_API if note else rules.UNKNOWN_MEMBER
            self._findings.add(rule, node, message, note or hints.for_member(name, shapes), sure=sure)


def _has_fallback(node: Node) -> bool:
    """Whether a missing member is expected, as in `event.position ?? event.endPosition`."""
    parent = node.parent
    return parent.operator in ("??", "||") and all(
        side.object or side.left for side in (parent.left, parent.right)
    )


def _shapes(owners: Values) -> list[Shape]:
    return [
        shape for name in dict.fromkeys(o.type.name for o in owners) for shape in catalogue.variants(name)
    ]


def _common_slot(owners: Values, name: str) -> Slot | None:
    """The member that is being assigned, if all the owners that have one agree on what it takes."""
    if not all(catalogue.shape(owner.type.name) for owner in present(owners)):
        return None
    slots = [
        shape.members[name]
        for shape in _shapes(present(owners))
        if not shape.abstract and name in shape.members
    ]
    return slots[0] if len({(slot.accepts, slot.readonly) for slot in slots}) == 1 else None


def _lacking(owners: Values, name: str) -> Values:
    """The owners, if none of them can have this member."""
    owners = present(owners)
    return () if any(_may_have(owner, name) for owner in owners) else owners


def _may_have(owner: Value, name: str) -> bool:
    shapes = catalogue.variants(owner.type.name)
    if not shapes or name.startswith("#") or name in catalogue.members("Object"):
        return True
    is_function = shapes[0].calls or shapes[0].constructs or shapes[0].name.endswith("Constructor")
    if is_function and name in catalogue.members("Function"):
        return True
    return any(shape.open or shape.has(name) for shape in shapes)
