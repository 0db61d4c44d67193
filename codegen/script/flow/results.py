"""What a call gives: one of the script's own functions, part of the API, or an array method."""

import re
from typing import TYPE_CHECKING

from codegen.script.catalogue import Slot, Type
from codegen.script.flow.value import (
    ANY,
    MAX_ITEMS,
    OBJECT,
    STRING,
    UNKNOWN,
    Value,
    Values,
    array,
    awaited,
    columns,
    elements,
    is_unknown,
    loosen,
    only,
    own_function,
    typed,
    union,
)
from codegen.script.syntax import FUNCTIONS, Node, enclosing, key_name

if TYPE_CHECKING:
    from codegen.script.flow.expressions import Flow

RETURN_THEIR_ARGUMENT = ("PrimitiveCollection#add", "PostProcessStageCollection#add")
#: Whatever they are called on, these give a string.
MAKE_TEXT = ("join", "toString", "toFixed", "toLowerCase", "toUpperCase", "trim", "substring", "replaceAll")
FLAT_LIST = re.compile(r"Cartesian3\.from(Degrees|Radians)Array(Heights)?")


class Results:
    def __init__(self, flow: "Flow") -> None:
        self._flow = flow
        self._returned: dict[Node, list[Node]] = {}
        for statement in flow.script.nodes("ReturnStatement"):
            self._returned.setdefault(enclosing(statement, FUNCTIONS), []).append(statement.argument)

    def of_function(self, function: Node) -> Values:
        returned = [function.body] if function.expression else self._returned.get(function, [])
        values = UNKNOWN if function.generator else union(self._flow.values(n) for n in returned if n)
        if function.isAsync:
            types = tuple(dict.fromkeys(value.type for value in awaited(values)))
            return (Value(Type("Promise", types), function),)
        return values

    def of_call(self, call: Node) -> Values:
        if function := own_function(self._flow.values(call.callee)):
            return self._of_own(call, function) if call.type == "CallExpression" else UNKNOWN
        if len(signatures := self._flow.signatures(call)) == 1:
            return self._of_api(call, signatures[0].result)
        if call.callee.type != "MemberExpression":
            return UNKNOWN
        method, given = (
            key_name(call.callee),
            self._flow.values(call.arguments[0]) if call.arguments else UNKNOWN,
        )
        if method in MAKE_TEXT and is_unknown(self._flow.values(call.callee.object)):
            return loosen(typed([STRING], call))
        if call.callee.object.name == "Object" and method in ("entries", "values"):
            return self._of_entries(call, only(given), with_keys=method == "entries")
        return self._of_list(call, self._flow.values(call.callee.object), method, own_function(given))

    def _of_own(self, call: Node, function: Node) -> Values:
        results = self.of_function(function)
        if function.isAsync:
            return (results[0]._replace(node=call),)
        # The results of all its calls are pooled, so any one of them may belong to another call.
        return results if len(results) == 1 else loosen(results)

    def _of_api(self, call: Node, result: Slot) -> Values:
        given = self._flow.values(call.arguments[0]) if call.arguments else UNKNOWN
        if result.owner in RETURN_THEIR_ARGUMENT:
            return given
        if (flat := FLAT_LIST.fullmatch(result.owner)) and (numbers := only(given)) and numbers.items:
            point = typed(result.types[0].of, call)
            return array(call, [point] * (len(numbers.items) // (3 if flat[2] else 2)))
        if result.owner == "Property#getValue" and call.callee.object:
            holder = only(self._flow.values(call.callee.object))
            held = holder.source.accepts if holder and holder.source else ()
            return typed(tuple(one for one in held if "Property" not in one.name) or (ANY,), call)
        return typed(result.types, call, result)

    def _of_entries(self, call: Node, literal: Value | None, *, with_keys: bool) -> Values:
        if not literal or literal.type != OBJECT or not self._flow.properties(literal.node)[1]:
            return UNKNOWN
        rows = []
        for name, entry in self._flow.properties(literal.node)[0].items():
            values = self._flow.member((literal,), name, entry)
            rows.append(array(entry, [(Value(STRING, entry, name),), values]) if with_keys else values)
        return array(call, rows or None)

    def _of_list(self, call: Node, lists: Values, method: str | None, callback: Node) -> Values:
        if method in ("find", "at", "pop", "shift", "get"):
            return loosen(elements(lists))
        single = only(lists)
        if single and single.items and method == "concat":
            return self._joined(call, [lists, *map(self._flow.values, call.arguments)])
        if not single or not single.items or method not in ("map", "flatMap", "flat"):
            return UNKNOWN
        items = list(single.items)
        if call.arguments:
            if not callback:
                return UNKNOWN
            items = [self.of_function(callback)] * len(items)
        return array(call, items) if method == "map" else self._joined(call, items)

    def _joined(self, call: Node, parts: list[Values]) -> Values:
        joined: list[Values] = []
        for part in parts:
            row = columns(part)
            if not row or len(joined) > MAX_ITEMS:
                return UNKNOWN
            joined += row
        return array(call, joined)
