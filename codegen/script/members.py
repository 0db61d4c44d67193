"""Every member that a script reads or assigns exists, and what is assigned fits it."""

from codegen.script import catalogue, hints, rules
from codegen.script.catalogue import Shape, title
from codegen.script.findings import Findings
from codegen.script.fitting import Fitter
from codegen.script.flow import Flow
from codegen.script.policy import BANNED_MEMBERS, NO_PAGE
from codegen.script.syntax import Node, is_assigned, key_name
from codegen.script.tags import Tags
from codegen.script.value import OBJECT, VOID, Value, Values, only, present


def check_members(flow: Flow, fitter: Fitter, findings: Findings) -> None:
    members = _Members(flow, fitter, findings)
    for node in flow.script.nodes("MemberExpression"):
        if node.computed:
            members.iterate(node.object, flow.values(node.object))
        elif is_assigned(node):
            members.write(node, flow.values(node.object), node.parent.right or node, flow.values(node.parent))
        else:
            members.read(node, flow.values(node.object))
    for pattern in flow.script.nodes("ObjectPattern"):
        for entry in pattern.properties:
            members.read(entry, flow.incoming(pattern))
    for pattern in flow.script.nodes("ArrayPattern"):
        members.iterate(pattern, flow.incoming(pattern))
    for node in flow.script.nodes("ForOfStatement", "SpreadElement"):
        if node.parent.type != "ObjectExpression":
            members.iterate(node.right or node.argument, flow.values(node.right or node.argument))
    for call in flow.script.nodes("CallExpression"):
        if len(call.arguments) > 1 and flow.script.text(call.callee) == "Object.assign":
            members.assign(call)


class _Members:
    def __init__(self, flow: Flow, fitter: Fitter, findings: Findings) -> None:
        self._flow = flow
        self._fitter = fitter
        self._findings = findings
        self._tags = Tags(flow)

    def read(self, node: Node, owners: Values) -> None:
        name = key_name(node)
        if (nothing := only(owners)) and nothing.type == VOID and nothing.source:
            message = f"{self._flow.script.quote(nothing.node.callee or nothing.node)} returns nothing, so there is no `{name}`."
            self._findings.add(
                rules.UNKNOWN_MEMBER, node, message, signature=hints.signature(nothing.source.owner)
            )
        elif name and (lacking := _lacking(owners, name)):
            if lacking[0].type.name == "Promise" or not self._tags.is_set(name, lacking[0]):
                self._report(node, name, lacking)

    def write(self, node: Node, owners: Values, at: Node, values: Values) -> None:
        name = key_name(node) or ""
        if lacking := _lacking(owners, name):
            shapes = _shapes(lacking)
            if shapes[0].kind in ("builtin", "function") and lacking[0].type.name != "Promise":
                return
            doubt = (
                self._tags.doubt(name, shapes[0], values)
                if shapes[0].kind in ("class", "options")
                else "mistake"
            )
            if doubt != "tag" or hints.removal(name, shapes):
                self._report(
                    node, name, lacking, sure=doubt != "unsure", effect=", so setting it does nothing"
                )
            return
        names = {owner.type.name for owner in present(owners)}
        slots = [slot for shape in names if (slot := catalogue.members(shape).get(name))]
        if len(names) == 1 and slots:
            if slots[0].readonly:
                message = f"`{title(slots[0].owner)}.{name}` is read-only."
                hint = (
                    "Use `camera.setView` or `camera.flyTo`."
                    if "Camera" in names
                    else "Set it when the object is made."
                )
                self._findings.add(rules.READ_ONLY, node, message, hint)
            else:
                self._fitter.fit(at, values, slots[0])

    def assign(self, call: Node) -> None:
        target, *sources = call.arguments
        for source in sources:
            if (literal := only(self._flow.values(source))) and literal.type == OBJECT:
                for entry in self._flow.properties(literal.node)[0].values():
                    self.write(entry, self._flow.values(target), entry.value, self._flow.field(entry))

    def iterate(self, node: Node, values: Values) -> None:
        value = only(present(values))
        if value and value.type.name == "Promise":
            self._fitter.report_promise(node, value)
        elif value and value.type.name.endswith("Collection") and catalogue.kind(value.type.name) == "class":
            hint = (
                "Use its `.values`."
                if "values" in catalogue.members(value.type.name)
                else "Use `.length` and `.get(i)`."
            )
            message = f"{self._flow.script.quote(node)} is a {value.type}, not an array."
            self._findings.add(rules.WRONG_ARGUMENT, node, message, hint)

    def _report(self, node: Node, name: str, owners: Values, *, sure: bool = True, effect: str = "") -> None:
        shapes = _shapes(owners)
        owner = owners[0]
        if name in BANNED_MEMBERS:
            return
        if owner.type.name == "Promise" and not hints.misspelt(name, shapes[0].members):
            self._fitter.report_promise(node, owner, f"has no `{name}`")
        elif shapes[0].kind == "page":
            self._findings.add(
                rules.PAGE_ACCESS, node, f"{self._flow.script.quote(node)} reaches into the page.", NO_PAGE
            )
        else:
            note = hints.removal(name, shapes)
            written = f" ({self._flow.script.quote(node)})" if node.object else ""
            message = f"{title(shapes[0].name)} has no `{name}`{written}{effect}."
            rule = rules.REMOVED_API if note else rules.UNKNOWN_MEMBER
            self._findings.add(
                rule, node, message, note or hints.for_member(name, shapes), sure=sure or bool(note)
            )


def _shapes(owners: Values) -> list[Shape]:
    return [
        shape for name in dict.fromkeys(o.type.name for o in owners) for shape in catalogue.variants(name)
    ]


def _lacking(owners: Values, name: str) -> Values:
    """The owners, if none of them can have this member."""
    owners = present(owners)
    return () if any(_may_have(owner, name) for owner in owners) else owners


def _may_have(owner: Value, name: str) -> bool:
    shapes = catalogue.variants(owner.type.name)
    if not shapes or name.startswith("#") or name in catalogue.members("Object"):
        return True
    if (shapes[0].calls or shapes[0].constructs) and name in catalogue.members("Function"):
        return True
    return any(shape.open or shape.has(name) for shape in shapes)
