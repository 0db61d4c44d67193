"""What a script's own function is given: by the script, by an array method, or by Cesium as a callback."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from codegen.script import catalogue
from codegen.script.catalogue import Slot, Type
from codegen.script.flow.value import (
    ANY,
    NUMBER,
    OBJECT,
    UNKNOWN,
    VOID,
    Value,
    Values,
    awaited,
    elements,
    is_number,
    loosen,
    numbered,
    only,
    typed,
    union,
)
from codegen.script.syntax import CALLS, Node, key_name

if TYPE_CHECKING:
    from codegen.script.flow.expressions import Flow

ELEMENT_FIRST = ("forEach", "map", "flatMap", "filter", "find", "findIndex", "some", "every")
CLICK = Type("ScreenSpaceEventHandler.PositionedEvent")
OTHER_INPUTS = {
    "MOUSE_MOVE": Type("ScreenSpaceEventHandler.MotionEvent"),
    "WHEEL": NUMBER,
    "PINCH_START": Type("ScreenSpaceEventHandler.TwoPointEvent"),
    "PINCH_MOVE": ANY,
}


class Callers:
    def __init__(self, flow: "Flow") -> None:
        self._flow = flow

    def argument(self, function: Node, parameter: Node) -> Values:
        position = function.params.index(parameter)
        return union(
            loosen(typed([NUMBER]))
            if self._counts_on(use, position, parameter)
            else self._given(use, position)
            for use in self._uses(function)
        )

    def _counts_on(self, use: Node, position: int, parameter: Node) -> bool:
        """Whether this is a call such as `visit(i + 1)` in `visit(i)`, which gives `i` no new type."""
        arguments = use.parent.arguments if use.parent.callee is use else []
        if position >= len(arguments) or arguments[position].operator != "+" or not arguments[position].left:
            return False
        step, binding = arguments[position], self._flow.scopes.binding
        is_itself = parameter in binding and binding.get(step.left) is binding[parameter]
        return is_itself and all(map(is_number, self._flow.values(step.right)))

    def _uses(self, function: Node) -> Iterator[Node]:
        """Each expression that stands for the function."""
        parent = function.parent
        if parent.kind == "constructor":
            name = parent.parent.parent.id
        else:
            name = function.id or (parent.id if parent.type == "VariableDeclarator" else None)
        if name in self._flow.scopes.binding:
            yield from self._flow.scopes.binding[name].reads
        if name is None or (name is function.id and function.type == "FunctionExpression"):
            yield from self._method_uses(parent) or [function]

    def _method_uses(self, entry: Node) -> list[Node]:
        """A method is known by its name, if no other in the script has the same."""
        name = key_name(entry) or ""
        if not entry.key or self._flow.usage.defined[name] > 1 or name in catalogue.members("Array"):
            return []
        uses = (use for use in self._flow.usage.read.get(name, ()) if use.object)
        return [use for use in uses if all(v.type in (ANY, OBJECT) for v in self._flow.values(use.object))]

    def _given(self, use: Node, position: int) -> Values:
        call = use.parent
        if call.type in CALLS and call.callee is use:
            arguments, complete = self._flow.spread(call.arguments)
            if position < len(arguments):
                return arguments[position][1]
            return (Value(VOID, call),) if complete else UNKNOWN
        is_first = call.type == "CallExpression" and call.callee.object and call.arguments[0] is use
        passed = (self._from_method(call) if is_first else []) or self._from_cesium(use)
        return passed[position] if position < len(passed) else UNKNOWN

    def _from_method(self, call: Node) -> list[Values]:
        receiver, method = self._flow.values(call.callee.object), key_name(call.callee)
        single, kinds = only(receiver), {value.type.name for value in receiver}
        if method in ELEMENT_FIRST and kinds == {"Array"}:
            indexes = (
                union([numbered(range(len(single.items)))]) if single and single.items else typed([NUMBER])
            )
            return [elements(receiver), indexes]
        if method in ELEMENT_FIRST and kinds == {"any"} and self._only_arrays_have(method):
            # The receiver has no known type, like a list in loaded JSON, but it must be an array.
            return [UNKNOWN, loosen(typed([NUMBER]))]
        if method == "then" and kinds == {"Promise"}:
            return [awaited(receiver)]
        if method == "addEventListener" and single and single.source:
            return [typed([one]) for one in single.source.listener]
        if method == "setInputAction" and len(call.arguments) > 1:
            event = only(self._flow.values(call.arguments[1]))
            if event and event.source and event.type.name == "ScreenSpaceEventType":
                return [typed([OTHER_INPUTS.get(event.source.name, CLICK)])]
        return []

    def _only_arrays_have(self, method: str) -> bool:
        """Whether only an array can have this method here. A Map or Set would give a key, not an index."""
        flow = self._flow
        is_own = method in flow.usage.defined or method in flow.usage.written
        return not is_own and not any(name.name in ("Map", "Set") for name in flow.scopes.free)

    def _from_cesium(self, callback: Node) -> list[Values]:
        slot = self._slot(callback)
        shapes = filter(None, (catalogue.shape(one.name) for one in (slot.accepts if slot else ())))
        signatures = [signature for shape in shapes for signature in shape.calls]
        parameters = signatures[0].parameters if len(signatures) == 1 else ()
        return [typed(parameter.types, callback) for parameter in parameters if not parameter.rest]

    def _slot(self, node: Node) -> Slot | None:
        """The parameter or option of the API that an expression is written in."""
        parent = node.parent
        if parent.type in CALLS and node in parent.arguments:
            parameters = next((signature.parameters for signature in self._flow.signatures(parent)), ())
            position = parent.arguments.index(node)
            return parameters[position] if position < len(parameters) else None
        if parent.type == "Property" and (outer := self._slot(parent.parent)):
            bags = (catalogue.members(one.name) for one in outer.accepts)
            return next(filter(None, (bag.get(key_name(parent) or "") for bag in bags)), None)
        return None
