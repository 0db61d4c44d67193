"""Tells a script's own fields on Cesium's objects from names that it wrongly believes Cesium knows."""

from collections.abc import Iterable
from functools import cache
from typing import Literal

from codegen.script import catalogue
from codegen.script.catalogue import Shape
from codegen.script.checks import hints
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import OBJECT, Value, Values
from codegen.script.syntax import Node, key_name

Doubt = Literal["tag", "unsure", "mistake"]
#: Things that scripts make many of, and keep their own data on.
TAGGED = ("Entity", "Billboard", "Label", "PointPrimitive", "Polyline", "Primitive", "Particle")
USUAL_TAGS = ("id", "name", "tag", "data", "userData", "metadata")
#: These names are always meant as Cesium's own members, even if the script reads them back.
NEVER_TAGS = ("visible", "opacity")


class Tags:
    def __init__(self, flow: Flow) -> None:
        self._flow = flow
        usage = flow.usage
        calls = (node.parent for node in usage.read.get("addProperty", ()))
        self._added = {call.arguments[0].value for call in calls if call.arguments and call.arguments[0].raw}
        # Entities keep whatever keys they are made with, and Object.assign sets keys on anything.
        self._keys = {
            key_name(entry)
            for entry in flow.script.nodes("Property")
            if entry.parent.type == "ObjectExpression" and entry.parent.parent.type != "Property"
        }
        self._writers = cache(lambda name: self._owners(usage.written.get(name, ())))
        self._readers = cache(lambda name: self._owners(filter(_is_used, usage.read.get(name, ()))))

    def is_set(self, name: str, owner: Value) -> bool:
        """Whether the script may have put this member there. If that was a mistake, it is reported there."""
        family = owner.type.name
        takes_keys = family == "Entity" or "assign" in self._flow.usage.read
        is_given = name in self._added or (takes_keys and name in self._keys)
        return family != "Promise" and (is_given or bool({"any", family} & self._writers(name)))

    def is_read_from(self, name: str, literal: Node) -> bool:
        """Whether the script itself reads this key of one of its objects."""
        return literal in self._readers(name)

    def doubt(self, name: str, shape: Shape, values: Values) -> Doubt:
        """Judges an assignment of a member that `shape` does not have."""
        if shape.kind in ("builtin", "function") or name.startswith("_") or name in self._added:
            return "tag"
        family = shape.name.removesuffix(".ConstructorOptions")
        is_misspelt = bool(hints.misspelt(name, shape.members))
        is_read = bool({"any", family} & self._readers(name))
        if is_read and (not is_misspelt or (family in TAGGED and name not in NEVER_TAGS)):
            return "tag"
        if name in USUAL_TAGS and not is_misspelt:
            return "unsure"
        if family not in TAGGED or is_misspelt or name in hints.SYNONYMS or name in graphic_keys():
            return "mistake"
        literals = (value.node for value in values if value.type == OBJECT)
        keys = {key for literal in literals for key in self._flow.properties(literal)[0]}
        return "mistake" if keys and len(keys & graphic_keys()) * 2 >= len(keys) else "unsure"

    def _owners(self, accesses: Iterable[Node]) -> set[Node | str]:
        """What these accesses are made on: the script's own object literals, and the names of other types."""
        flow = self._flow
        groups = (flow.values(n.object) if n.object else flow.variables.incoming(n.parent) for n in accesses)
        return {
            value.node if value.type == OBJECT else value.type.name for group in groups for value in group
        }


@cache
def graphic_keys() -> frozenset[str]:
    """Options that belong inside one of an entity's graphics."""
    slots = catalogue.members("Entity.ConstructorOptions").values()
    bags = [one.name for slot in slots for one in slot.types if one.name.endswith("Options")]
    return frozenset(key for bag in bags for key in catalogue.members(bag))


def _is_used(read: Node) -> bool:
    """Whether a read does more than feed its own assignment, as it does in `a.opaque = !a.opaque`."""
    outer = read.parent if read.parent.type == "AssignmentExpression" else read.parent.parent
    return not (outer and outer.type == "AssignmentExpression" and key_name(outer.left) == key_name(read))
