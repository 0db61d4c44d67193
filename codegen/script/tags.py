"""Tells a script's own fields on Cesium's objects from names that it wrongly believes Cesium knows."""

from functools import cache
from typing import Literal

from codegen.script import catalogue, hints
from codegen.script.catalogue import Shape
from codegen.script.flow import Flow
from codegen.script.syntax import Node, ancestors, key_name
from codegen.script.value import OBJECT, Value, Values, present

Doubt = Literal["tag", "unsure", "mistake"]
#: Things that scripts make many of, and keep their own data on.
TAGGED = (
    "Entity",
    "Billboard",
    "Label",
    "PointPrimitive",
    "Polyline",
    "Primitive",
    "Particle",
    "CustomDataSource",
)


class Tags:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        added = (
            node.parent.arguments for node in flow.usage.read.get("addProperty", ()) if node.parent.arguments
        )
        self._added = {arguments[0].value for arguments in added if isinstance(arguments[0].value, str)}
        self._keys = {
            key_name(n)
            for n in flow.script.nodes("Property")
            if n.parent.type == "ObjectExpression" and _is_outermost(n)
        }

    def is_set(self, name: str, owner: Value) -> bool:
        """Whether the script may have put this member there itself. If that was a mistake, it is reported there."""
        family = owner.type.name
        for target in self._flow.usage.written.get(name, ()):
            kinds = {value.type.name for value in present(self._flow.values(target.object))}
            if family in kinds or "any" in kinds:
                return True
        return family == "Entity" and (name in self._added or name in self._keys)

    def doubt(self, name: str, shape: Shape, values: Values) -> Doubt:
        """What to make of giving `shape` a member that it does not have."""
        owner = catalogue.title(shape.name)
        is_read = any(
            not _feeds_itself(node, name) and self._may_read(node, owner)
            for node in self._flow.usage.read.get(name, ())
        )
        if owner not in TAGGED:
            return "tag" if is_read and not hints.misspelt(name, shape.members) else "mistake"
        if is_read or name in self._added or name.startswith("_"):
            return "tag"
        keys = {key for v in values if v.type == OBJECT for key in self._flow.properties(v.node)[0]}
        is_graphic = name in graphic_keys() or (bool(keys) and len(keys & graphic_keys()) * 2 >= len(keys))
        return (
            "mistake"
            if is_graphic or hints.misspelt(name, shape.members) or name in hints.SYNONYMS
            else "unsure"
        )

    def is_read_from(self, name: str, literal: Node) -> bool:
        """Whether the script itself reads this key of one of its objects."""
        return any(
            value.node is literal
            for node in self._flow.usage.read.get(name, ())
            for value in self._owners(node)
        )

    def _owners(self, node: Node) -> Values:
        return self._flow.values(node.object) if node.object else self._flow.incoming(node.parent)

    def _may_read(self, node: Node, owner: str) -> bool:
        return any(value.type.name in ("any", owner) for value in self._owners(node))


@cache
def graphic_keys() -> frozenset[str]:
    """Options that belong inside one of an entity's graphics."""
    bags = (t.name for slot in catalogue.members("Entity.ConstructorOptions").values() for t in slot.types)
    return frozenset(key for bag in bags if bag.endswith("Options") for key in catalogue.members(bag))


def _is_outermost(entry: Node) -> bool:
    return entry.parent.parent.type != "Property"


def _feeds_itself(node: Node, name: str) -> bool:
    """As in `layer.visible = !layer.visible`."""
    return any(
        outer.type == "AssignmentExpression" and key_name(outer.left) == name for outer in ancestors(node)
    )
