"""Which of a script's own arrays and objects it changes after making them."""

from collections import defaultdict
from typing import TYPE_CHECKING

from codegen.script.syntax import Node, is_assigned, key_name
from codegen.script.value import ANY, OBJECT

if TYPE_CHECKING:
    from codegen.script.flow import Flow

ADDERS = ("push", "unshift", "fill", "splice")
REARRANGERS = ("pop", "shift", "sort", "reverse", "copyWithin")


class Changes:
    """Empty at first. `find` fills it from a flow that takes every literal to stay as written."""

    def __init__(self) -> None:
        #: By the expression that made an array: the expressions that are put into it.
        self.arrays: dict[Node, list[Node]] = defaultdict(list)
        self._fields: dict[tuple[Node, str], list[Node]] = defaultdict(list)

    def assignments(self, literal: Node, name: str) -> list[Node]:
        """Those to this key, and those to the same key of an object that could be any."""
        return self._fields.get((literal, name), []) + self._fields.get((None, name), [])

    @classmethod
    def find(cls, flow: "Flow") -> "Changes":
        changes = cls()
        for node in flow.script.nodes("MemberExpression"):
            name = key_name(node)
            if is_assigned(node):
                added = [node.parent] if name is None else []
            elif node.parent.callee is node and name in ADDERS + REARRANGERS:
                added = node.parent.arguments[2 if name == "splice" else 0 :] if name in ADDERS else []
            else:
                continue
            for owner in flow.values(node.object):
                if owner.items is not None:
                    changes.arrays[owner.node] += added
                elif name and is_assigned(node) and owner.type in (OBJECT, ANY):
                    changes._fields[owner.node if owner.type == OBJECT else None, name].append(node.parent)
        return changes
