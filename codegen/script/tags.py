"""Tells a script's own fields on Cesium's objects from names that it wrongly believes Cesium knows."""

from functools import cache
from typing import Literal

from codegen.script import catalogue, hints
from codegen.script.catalogue import Shape
from codegen.script.flow import Flow
from codegen.script.syntax import Node, key_name
from codegen.script.value import OBJECT, Value, Values

Doubt = Literal["tag", "unsure", "mistake"]
#: Things that scripts make many of, and keep their own data on.
TAGGED = ("Entity", "Billboard", "Label", "PointPrimitive", "Polyline", "Primitive", "Particle")
USUAL_TAGS = ("id", "name", "tag", "data", "userData", "metadata")


class Tags:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        calls = (node.parent for node in flow.usage.read.get("addProperty", ()))
        self._added = {call.arguments[0].value for call in calls if call.arguments and call.arguments[0].raw}
        # Entities keep whatever keys they are made with, and Object.assign sets keys on anything.
        self._keys = {
            key_name(entry)
            for entry in flow.script.nodes("Property")
            if entry.parent.type == "ObjectExpression" and entry.parent.parent.type != "Property"
        }

    def is_set(self, name: str, owner: Value) -> bool:
        """Whether the script may have put this member there. If that was a mistake, it is reported there."""
        family = owner.type.name
        if family == "Promise":
            return False
        takes_keys = family == "Entity" or "assign" in self._flow.usage.read
        return (
            name in self._added
            or (takes_keys and name in self._keys)
            or any(self._may_be(target, family) for target in self._flow.usage.written.get(name, ()))
        )

    def is_read_from(self, name: str, literal: Node) -> bool:
        """Whether the script itself reads this key of one of its objects."""
        reads = self._flow.usage.read.get(name, ())
        return any(value.node is literal for node in reads for value in self._owners(node))

    def doubt(self, name: str, shape: Shape, values: Values) -> Doubt:
        """What to make of giving `shape` a member that it does not have."""
        if shape.kind in ("builtin", "function") or name.startswith("_") or name in self._added:
            return "tag"
        family = shape.name.removesuffix(".ConstructorOptions")
        reads = self._flow.usage.read.get(name, ())
        is_read = any(self._may_be(node, family) and not _feeds_itself(node, name) for node in reads)
        is_misspelt = bool(hints.misspelt(name, shape.members))
        if is_read and (family in TAGGED or not is_misspelt):
            return "tag"
        if name in USUAL_TAGS and not is_misspelt:
            return "unsure"
        if family not in TAGGED or is_misspelt or name in hints.SYNONYMS or name in graphic_keys():
            return "mistake"
        keys = {
            key for value in values if value.type == OBJECT for key in self._flow.properties(value.node)[0]
        }
        return "mistake" if keys and len(keys & graphic_keys()) * 2 >= len(keys) else "unsure"

    def _owners(self, node: Node) -> Values:
        return self._flow.values(node.object) if node.object else self._flow.variables.incoming(node.parent)

    def _may_be(self, node: Node, family: str) -> bool:
        """Whether the object in this member access may be of that type."""
        return any(value.type.name in ("any", family) for value in self._owners(node))


@cache
def graphic_keys() -> frozenset[str]:
    """Options that belong inside one of an entity's graphics."""
    bags = (
        one.name for slot in catalogue.members("Entity.ConstructorOptions").values() for one in slot.types
    )
    return frozenset(key for bag in bags if bag.endswith("Options") for key in catalogue.members(bag))


def _feeds_itself(node: Node, name: str) -> bool:
    """As in `layer.visible = !layer.visible`."""
    parent = node.parent.parent if node.parent.type != "AssignmentExpression" else node.parent
    return parent is not None and parent.type == "AssignmentExpression" and key_name(parent.left) == name
