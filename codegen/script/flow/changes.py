"""Which of a script's own arrays, maps and objects it changes after making them."""

from collections import defaultdict
from typing import TYPE_CHECKING

from codegen.script.flow.value import ANY, OBJECT
from codegen.script.syntax import Node, is_assigned, key_name

if TYPE_CHECKING:
    from codegen.script.flow.expressions import Flow

#: Methods that change a collection, and the first argument that goes into it.
CHANGERS = {"push": 0, "unshift": 0, "fill": 0, "splice": 2, "set": 1}
REARRANGERS = ("pop", "shift", "sort", "reverse", "copyWithin")


class Changes:
    """The changes that a script makes. `find` gathers them from a flow that assumes there are none."""

    def __init__(self) -> None:
        #: By the expression that made an array or a Map: for each change, the expressions that go in.
        self.added: dict[Node, list[list[Node]]] = defaultdict(list)
        #: Object literals that Object.assign gives other keys and values.
        self.overwritten: set[Node] = set()
        #: The assignments, by object literal and key. The literal is None if it could be any object.
        self.fields: dict[Node, dict[str, list[Node]]] = defaultdict(lambda: defaultdict(list))

    def assignments(self, literal: Node, name: str) -> list[Node]:
        """The assignments to this key of the literal, or to the same key of an unknown object."""
        return self.fields[literal].get(name, []) + self.fields[None].get(name, [])

    @classmethod
    def find(cls, flow: "Flow") -> "Changes":
        changes = cls()
        for node in flow.script.nodes("MemberExpression"):
            name, added = key_name(node), _added(node)
            for owner in flow.values(node.object) if added is not None else ():
                is_new_map = owner.type.name == "Map" and owner.node and owner.node.arguments == []
                if owner.items is not None or is_new_map:
                    changes.added[owner.node].append(added or [])
                elif name and is_assigned(node) and owner.type in (OBJECT, ANY):
                    changes.fields[owner.node if owner.type == OBJECT else None][name].append(node.parent)
        for call in flow.script.nodes("CallExpression"):
            if call.arguments and flow.script.text(call.callee) == "Object.assign":
                changes.overwritten.update(value.node for value in flow.values(call.arguments[0]))
        return changes


def _added(member: Node) -> list[Node] | None:
    """What this use of a member puts into its object; None if it changes nothing."""
    name = key_name(member)
    if is_assigned(member):
        return [member.parent] if name is None else []
    if member.parent.callee is not member:
        return None
    if name in CHANGERS:
        return member.parent.arguments[CHANGERS[name] :]
    return [] if name in REARRANGERS else None
