"""What reaches a variable: through declarations, assignments, loops, destructuring and parameters."""

from typing import TYPE_CHECKING

from codegen.script import catalogue
from codegen.script.flow.callers import Callers
from codegen.script.flow.value import (
    FUNCTION,
    MAX_VALUES,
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
    numbered,
    present,
    typed,
    union,
    vague,
)
from codegen.script.scope import Binding
from codegen.script.syntax import FUNCTIONS, Node, key_name

if TYPE_CHECKING:
    from codegen.script.flow.expressions import Flow

CREEPING = ("+=", "-=", "++", "--")
NEAR_ZERO = 10


class Variables:
    def __init__(self, flow: "Flow") -> None:
        self._flow = flow
        self._callers = Callers(flow)
        self._held: dict[Binding, Values] = {}
        self._incoming: dict[Node, Values] = {}

    def values(self, name: Node) -> Values:
        binding = self._flow.scopes.binding.get(name)
        if binding is None:
            return _global(name)
        if binding not in self._held:
            self._held[binding] = UNKNOWN
            self._held[binding] = self._find_held(binding)
        values = self._held[binding]
        if len(values) > 1 and self._flow.usage.is_guarded(name, binding.scope):
            return loosen(values)
        return values

    def incoming(self, target: Node) -> Values:
        """What is given to a variable or a destructuring pattern at one place."""
        if target not in self._incoming:
            self._incoming[target] = UNKNOWN
            self._incoming[target] = self._find_incoming(target)
        return self._incoming[target]

    def _find_incoming(self, target: Node) -> Values:
        parent = target.parent
        match parent.type:
            case "VariableDeclarator" if parent.init:
                return self._flow.values(parent.init)
            case "VariableDeclarator":
                return self.incoming(parent.parent) if parent.parent.parent.left else (Value(VOID, target),)
            case "ForOfStatement":
                lists = self._flow.values(parent.right)
                return (
                    elements(lists)
                    if all(value.type.name == "Array" for value in present(lists))
                    else UNKNOWN
                )
            case "ForInStatement":
                return (Value(STRING, target),)
            case "AssignmentExpression" | "UpdateExpression":
                return self._flow.values(parent)
            case "AssignmentPattern":
                given, fallback = self.incoming(parent), self._flow.values(parent.right)
                return union([present(given), loosen(fallback) if present(given) == given else fallback])
            case "ArrayPattern":
                return item(self.incoming(parent), numbered([parent.elements.index(target)]))
            case "Property":
                return self._flow.member(self.incoming(parent.parent), key_name(parent) or "", parent)
            case kind if kind in FUNCTIONS:
                is_name = parent.id is target
                return (Value(FUNCTION, parent),) if is_name else self._callers.argument(parent, target)
        return UNKNOWN

    def _find_held(self, binding: Binding) -> Values:
        first, *later = binding.targets
        values = self.incoming(first)
        if is_unknown(values):
            values = self._flow.inferred(first)
        if not later:
            return values
        if counter := self._counter(binding, values):
            return counter
        # An assignment such as `n = n + 1` reads the variable itself, so its first type is assumed meanwhile.
        self._held[binding] = loosen(vague(present(values)))
        given = union([present(values), *(present(self.incoming(target)) for target in later)])
        # A number that changes only by small steps stays near its first value, so that value still shows its
        # unit, unless it is near 0.
        start, creeps = constant(values), all(target.parent.operator in CREEPING for target in later)
        shows_unit = creeps and isinstance(start, float) and abs(start) > NEAR_ZERO
        return union([values if shows_unit else (), loosen(vague(given))])

    def _counter(self, binding: Binding, initial: Values) -> Values:
        """Each value of `i` in `for (let i = 0; i < 360; i += 30)`, if all three numbers are known."""
        test, update = binding.scope.test, binding.scope.update
        if not (test and update and [target.parent for target in binding.targets[1:]] == [update]):
            return ()
        if (
            test.left not in binding.reads
            or test.operator not in ("<", "<=")
            or update.operator not in ("++", "+=")
        ):
            return ()
        start, stop = constant(initial), constant(self._flow.values(test.right))
        step = constant(self._flow.values(update.right)) if update.right else 1.0
        if not (isinstance(start, float) and isinstance(stop, float) and isinstance(step, float)):
            return ()
        if not (step > 0 and 0 < (stop - start) / step < MAX_VALUES - 1):
            return ()
        turns = (start + step * turn for turn in range(int((stop - start) / step) + 1))
        return numbered(at for at in turns if at < stop or (at == stop and test.operator == "<="))


def _global(name: Node) -> Values:
    if name.name == "undefined":
        return (Value(VOID, name),)
    slot = catalogue.members("globalThis").get(name.name)
    return typed(slot.types, name) if slot else UNKNOWN
