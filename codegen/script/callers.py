"""What a script's own function is given: by the script, by an array method, or by Cesium as a callback."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from codegen.script import catalogue
from codegen.script.catalogue import Slot, Type
from codegen.script.syntax import CALLS, Node, key_name
from codegen.script.value import (
    NUMBER,
    UNKNOWN,
    VOID,
    Value,
    Values,
    awaited,
    elements,
    numbered,
    only,
    typed,
    union,
)

if TYPE_CHECKING:
    from codegen.script.flow import Flow

ELEMENT_FIRST = ("forEach", "map", "flatMap", "filter", "find", "findIndex", "some", "every")
INPUT_EVENTS = {
    "MOUSE_MOVE": "ScreenSpaceEventHandler.MotionEvent",
    "WHEEL": "number",
    "PINCH_START": "ScreenSpaceEventHandler.TwoPointEvent",
    "PINCH_MOVE": "any",
}


class Callers:
    def __init__(self, flow: "Flow") -> None:
        self._flow = flow

    def argument(self, function: Node, parameter: Node) -> Values:
        position = function.params.index(parameter)
        return union(self._given(use, position) for use in self._uses(function))

    def _uses(self, function: Node) -> Iterator[Node]:
        """Each expression that stands for the function."""
        parent = function.parent
        name = function.id or (parent.id if parent.type == "VariableDeclarator" else None)
        if name in self._flow.scopes.binding:
            yield from self._flow.scopes.binding[name].reads
        if function.type != "FunctionDeclaration" and parent.type != "VariableDeclarator":
            yield function

    def _given(self, use: Node, position: int) -> Values:
        call = use.parent
        if call.type in CALLS and call.callee is use:
            arguments, complete = self._flow.spread(call.arguments)
            if position < len(arguments):
                return arguments[position][1]
            return (Value(VOID, call),) if complete else UNKNOWN
        if (
            call.type == "CallExpression"
            and call.callee.type == "MemberExpression"
            and call.arguments[0] is use
        ):
            receiver = self._flow.values(call.callee.object)
            if passed := self._from_method(call, receiver, key_name(call.callee)):
                return passed[position] if position < len(passed) else UNKNOWN
        slot = self._slot(use)
        callbacks = (
            [shape for one in slot.accepts if (shape := catalogue.shape(one.name)) and shape.calls]
            if slot
            else []
        )
        if len(callbacks) == 1 and position < len(parameters := callbacks[0].calls[0].parameters):
            return UNKNOWN if parameters[0].rest else typed(parameters[position].types, use)
        return UNKNOWN

    def _from_method(self, call: Node, receiver: Values, method: str | None) -> list[Values]:
        single = only(receiver)
        if method in ELEMENT_FIRST and all(value.type.name == "Array" for value in receiver):
            count = len(single.items) if single and single.items else 0
            indexes = union([numbered(range(count))])
            return [elements(receiver), indexes if count else (Value(NUMBER),)]
        if method == "then":
            return [awaited(receiver)] if all(value.type.name == "Promise" for value in receiver) else []
        if method == "addEventListener" and single and single.source:
            return [typed((one,)) for one in single.source.listener]
        if method == "setInputAction" and len(call.arguments) > 1:
            event = only(self._flow.values(call.arguments[1]))
            if event and event.source and event.type.name == "ScreenSpaceEventType":
                return [
                    typed(
                        (
                            Type(
                                INPUT_EVENTS.get(event.source.name, "ScreenSpaceEventHandler.PositionedEvent")
                            ),
                        )
                    )
                ]
        return []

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
