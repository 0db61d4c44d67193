"""What reaches a variable: through declarations, assignments, loops, destructuring and parameters."""

from typing import TYPE_CHECKING

from codegen.script import catalogue
from codegen.script.callers import Callers
from codegen.script.scope import Binding
from codegen.script.syntax import FUNCTIONS, Node, key_name
from codegen.script.usage import is_changed
from codegen.script.value import (
    FUNCTION,
    MAX_VALUES,
    NUMBER,
    STRING,
    UNKNOWN,
    VOID,
    Value,
    Values,
    constant,
    elements,
    is_unknown,
    item,
    loosen,
    present,
    typed,
    union,
    vague,
)

if TYPE_CHECKING:
    from codegen.script.flow import Flow

MAX_TURNS = MAX_VALUES - 1


class Variables:
    def __init__(self, flow: "Flow") -> None:
        self._flow = flow
        self._callers = Callers(flow)
        self._known: dict[Binding, Values] = {}

    def values(self, name: Node) -> Values:
        binding = self._flow.scopes.binding.get(name)
        if binding is None:
            slot = catalogue.members("globalThis").get(name.name)
            return (
                (Value(VOID, name),)
                if name.name == "undefined"
                else typed(slot.types, name)
                if slot
                else UNKNOWN
            )
        if binding not in self._known:
            self._known[binding] = UNKNOWN
            self._known[binding] = self._held(binding)
        values = self._known[binding]
        if len(values) > 1 and self._flow.usage.is_guarded(name, binding.scope):
            return loosen(values)
        return values

    def incoming(self, target: Node) -> Values:
        parent = target.parent
        match parent.type:
            case "VariableDeclarator" if parent.init:
                return self._flow.values(parent.init)
            case "VariableDeclarator":
                return self.incoming(parent.parent) if parent.parent.parent.left else (Value(VOID, target),)
            case "ForOfStatement":
                return elements(self._flow.values(parent.right))
            case "ForInStatement":
                return (Value(STRING, target),)
            case "AssignmentExpression" | "UpdateExpression":
                return self._flow.values(parent)
            case "AssignmentPattern":
                given = self.incoming(parent)
                fallback = self._flow.values(parent.right)
                return union([present(given), loosen(fallback) if present(given) == given else fallback])
            case "ArrayPattern":
                return item(
                    self.incoming(parent), (Value(NUMBER, constant=float(parent.elements.index(target))),)
                )
            case "Property":
                return self._flow.member(self.incoming(parent.parent), key_name(parent) or "", parent)
            case kind if kind in FUNCTIONS:
                return (
                    (Value(FUNCTION, parent),)
                    if parent.id is target
                    else self._callers.argument(parent, target)
                )
        return UNKNOWN

    def _held(self, binding: Binding) -> Values:
        first, *later = binding.targets
        values = self.incoming(first)
        if is_unknown(values):
            values = self._flow.inferred(first)
        if is_changed(binding):
            # TypeScript follows what is pushed, so its word is better than the first contents.
            values = union(UNKNOWN if value.items is not None else (value,) for value in values)
        if not later:
            return values
        if counter := self._counter(binding, values):
            return counter
        # Assume the first type while reading `n = n + 1`.
        self._known[binding] = union([vague(present(values))])
        merged = vague(union([present(values), *(present(self.incoming(target)) for target in later)]))
        merged = union(
            (Value(value.type),) if value.type in (NUMBER, STRING) else (value._replace(items=None),)
            for value in merged
        )
        return merged if len(merged) == 1 else loosen(merged)

    def _counter(self, binding: Binding, initial: Values) -> Values:
        """Each value of `i` in `for (let i = 0; i < 360; i += 30)`, if all three numbers are known."""
        loop, test, update = binding.scope, binding.scope.test, binding.scope.update
        if loop.type != "ForStatement" or not test or len(binding.targets) != 2:
            return ()
        if binding.targets[1].parent is not update or test.left not in binding.reads:
            return ()
        start, stop = constant(initial), constant(self._flow.values(test.right))
        step = (
            1.0
            if update.operator == "++"
            else constant(self._flow.values(update.right))
            if update.operator == "+="
            else None
        )
        if not (isinstance(start, float) and isinstance(stop, float) and isinstance(step, float)):
            return ()
        if test.operator not in ("<", "<=") or not 0 < stop - start < step * MAX_TURNS:
            return ()
        turns = (start + step * turn for turn in range(int((stop - start) / step) + 1))
        return tuple(
            Value(NUMBER, binding.targets[0], at) for at in turns if at < stop or test.operator == "<="
        )
