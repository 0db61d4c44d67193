"""Follows values through a script without running it: constants, literals, helpers and Cesium's results.

Where it knows nothing, the type that TypeScript inferred stands in.
"""

import math

from codegen.script import catalogue
from codegen.script.catalogue import Shape, Signature, Slot, Type
from codegen.script.compiler import Inference
from codegen.script.scope import Scopes
from codegen.script.syntax import FUNCTIONS, Node, Script, enclosing, key_name
from codegen.script.usage import Usage, may_change
from codegen.script.value import (
    ANY,
    BOOLEAN,
    FUNCTION,
    NUMBER,
    OBJECT,
    STRING,
    UNKNOWN,
    VOID,
    Value,
    Values,
    array,
    awaited,
    constant,
    elements,
    is_unknown,
    item,
    loosen,
    only,
    operate,
    present,
    typed,
    union,
    vague,
)
from codegen.script.variables import Variables

#: Steps followed from one expression. A longer chain is cut, well within Python's recursion limit.
MAX_STEPS = 40
RETURN_THEIR_ARGUMENT = ("PrimitiveCollection#add", "PostProcessStageCollection#add")
LITERALS = {bool: BOOLEAN, str: STRING, float: NUMBER}


class Flow:
    def __init__(self, script: Script, scopes: Scopes, inference: Inference) -> None:
        self.script = script
        self.scopes = scopes
        self.usage = Usage(script)
        self._inferred = inference.types
        self._variables = Variables(self)
        self._known: dict[Node, Values] = {}
        self._properties: dict[Node, tuple[dict[str, Node], bool]] = {}
        self._steps = 0
        self._returns: dict[Node, list[Node]] = {}
        for statement in script.nodes("ReturnStatement"):
            self._returns.setdefault(enclosing(statement, FUNCTIONS), []).append(statement.argument)

    def values(self, node: Node) -> Values:
        if node in self._known:
            return self._known[node]
        if self._steps >= MAX_STEPS:
            return self.inferred(node)
        self._known[node] = UNKNOWN  # for a value that depends on itself
        self._steps += 1
        values = self._evaluate(node)
        self._steps -= 1
        if node.type in ("Identifier", "MemberExpression"):
            values = self._after_tests(node, values)
        self._known[node] = self.inferred(node) if is_unknown(values) else values
        return self._known[node]

    def inferred(self, node: Node) -> Values:
        return typed(self._inferred.get(tuple(node.range), (ANY,)), node)

    def incoming(self, target: Node) -> Values:
        """What is given to a variable or destructuring pattern."""
        return self._variables.incoming(target)

    def member(self, owners: Values, name: str, node: Node) -> Values:
        found = union(self._member(owner, name, node) for owner in present(owners))
        return found if all(owner.certain for owner in owners) else loosen(found)

    def properties(self, literal: Node) -> tuple[dict[str, Node], bool]:
        """An object literal's properties by name, spread ones included, and whether those are all of them."""
        if literal not in self._properties:
            self._properties[literal] = {}, False
            found, complete = {}, True
            for entry in literal.properties:
                spread = only(self.values(entry.argument)) if entry.type == "SpreadElement" else None
                if spread and spread.type == OBJECT:
                    inner, inner_complete = self.properties(spread.node)
                    found |= inner
                    complete &= inner_complete
                elif name := key_name(entry):
                    found[name] = entry
                else:
                    complete = False
            self._properties[literal] = found, complete
        return self._properties[literal]

    def field(self, entry: Node) -> Values:
        """The value of one of those properties."""
        return self.values(entry.value) if entry.kind == "init" else UNKNOWN

    def spread(self, nodes: list[Node]) -> tuple[list[tuple[Node, Values]], bool]:
        """Arguments or elements one by one, as far as their positions are known, and whether that is all."""
        found: list[tuple[Node, Values]] = []
        for node in nodes:
            if node is None or node.type != "SpreadElement":
                found.append((node, self.values(node) if node else UNKNOWN))
                continue
            lists = self.values(node.argument)
            if len({len(value.items) if value.items else 0 for value in lists}) > 1 or not lists[0].items:
                return found, False
            positions = (Value(NUMBER, constant=float(at)) for at in range(len(lists[0].items)))
            found += [(node, item(lists, (position,))) for position in positions]
        return found, True

    def callee(self, call: Node) -> Shape | None:
        """The part of the API that a call reaches, if there is just one."""
        names = {value.type.name for value in present(self.values(call.callee))}
        return catalogue.shape(names.pop()) if len(names) == 1 else None

    def signatures(self, call: Node) -> tuple[Signature, ...]:
        callee = self.callee(call)
        return callee.calls or callee.constructs if callee else ()

    def results(self, function: Node) -> Values:
        returned = [function.body] if function.expression else self._returns.get(function, [])
        values = UNKNOWN if function.generator else union(self.values(node) for node in returned if node)
        if function.isAsync:
            return (Value(Type("Promise", tuple(dict.fromkeys(v.type for v in awaited(values))))),)
        return values

    def _after_tests(self, node: Node, values: Values) -> Values:
        """A script that tests a value may be keeping a bad one away from here."""
        text = self.script.text(node)
        if text in self.usage.type_tested:
            return (
                self.inferred(node) if len(values) == 1 and values[0].certain else loosen(self.inferred(node))
            )
        return vague(values) if text in self.usage.value_tested else values

    def _evaluate(self, node: Node) -> Values:  # noqa: C901
        match node.type:
            case "Literal":
                return _literal(node)
            case "TemplateLiteral":
                return self._template(node)
            case "Identifier":
                return self._variables.values(node)
            case "ObjectExpression":
                return (Value(OBJECT, node),)
            case "FunctionExpression" | "ArrowFunctionExpression":
                return (Value(FUNCTION, node),)
            case "ArrayExpression":
                items, complete = self.spread(node.elements)
                return array(node, [values for _, values in items] if complete else None)
            case "MemberExpression" if node.computed:
                return item(self.values(node.object), self.values(node.property))
            case "MemberExpression":
                return self.member(self.values(node.object), key_name(node) or "", node)
            case "CallExpression" | "NewExpression":
                return self._call(node)
            case "ChainExpression":
                return self.values(node.expression)
            case "AwaitExpression":
                return awaited(self.values(node.argument))
            case "ConditionalExpression":
                either = union([self.values(node.consequent), self.values(node.alternate)])
                return (
                    either
                    if all(value.node and value.node.parent is node for value in either)
                    else loosen(either)
                )
            case "LogicalExpression":
                left = UNKNOWN if node.operator == "&&" else present(self.values(node.left))
                return loosen(union([left, self.values(node.right)]))
            case "BinaryExpression":
                return operate(node, node.operator, self.values(node.left), self.values(node.right))
            case "UnaryExpression" if node.operator in ("-", "+"):
                sign = Value(NUMBER, constant=float(f"{node.operator}1"))
                return operate(node, "*", (sign,), self.values(node.argument))
            case "UnaryExpression" if node.operator == "!":
                operand = constant(self.values(node.argument))
                return (Value(BOOLEAN, node, None if operand is None else not operand),)
            case "UnaryExpression" | "UpdateExpression" if node.operator in ("~", "++", "--"):
                return (Value(NUMBER, node),)
            case "AssignmentExpression":
                right = self.values(node.right)
                symbol = node.operator.removesuffix("=")
                return (
                    right
                    if symbol in ("", "??", "||", "&&")
                    else operate(node, symbol, vague(self.values(node.left)), right)
                )
            case "SequenceExpression":
                return self.values(node.expressions[-1])
        return UNKNOWN

    def _template(self, node: Node) -> Values:
        text: Values = (Value(STRING, node, node.quasis[0].value.cooked),)
        for expression, quasi in zip(node.expressions, node.quasis[1:], strict=True):
            text = operate(node, "+", text, self.values(expression))
            text = operate(node, "+", text, (Value(STRING, node, quasi.value.cooked),))
        return text

    def _member(self, owner: Value, name: str, node: Node) -> Values:
        if owner.type == OBJECT:
            return self._own_member(owner.node, name, node)
        if owner.items is not None and name == "length":
            return (Value(NUMBER, node, float(len(owner.items))),)
        if (owner.type.name, name) == ("PickedObject", "id") and not self._makes_primitives():
            return typed((Type("Entity"),), node)
        shapes = catalogue.variants(owner.type.name)
        if shapes and name in shapes[0].members:
            slot = shapes[0].members[name]
            return typed(slot.types, node, slot)
        # Of the types in a union, those that lack the member are not the one that the script expects.
        return (
            () if shapes and not owner.certain and not any(s.open or s.has(name) for s in shapes) else UNKNOWN
        )

    def _own_member(self, literal: Node, name: str, node: Node) -> Values:
        entries, complete = self.properties(literal)
        if name in entries:
            values = self.field(entries[name])
        else:
            is_absent = (
                complete and "assign" not in self.usage.read and name not in catalogue.members("Object")
            )
            values = (Value(VOID, node),) if is_absent else UNKNOWN
        if any(map(may_change, self.usage.read.get(name, ()))):
            values = tuple(value._replace(items=None) for value in values)
        later = [self.values(target.parent) for target in self.usage.written.get(name, ())]
        return loosen(vague(union([present(values), *later]))) if later else values

    def _makes_primitives(self) -> bool:
        """Then a picked `id` may be anything. Otherwise it is an entity."""
        return "primitives" in self.usage.read or "groundPrimitives" in self.usage.read

    def _call(self, node: Node) -> Values:
        function = only(self.values(node.callee))
        if function and function.type == FUNCTION and function.node and function.node.type in FUNCTIONS:
            return self._own_call(node, function.node)
        if len(signatures := self.signatures(node)) == 1:
            return self._api_call(node, signatures[0].result)
        if node.callee.type == "MemberExpression":
            return self._list_call(node, self.values(node.callee.object), key_name(node.callee))
        return UNKNOWN

    def _own_call(self, node: Node, function: Node) -> Values:
        if node.type == "NewExpression":
            return UNKNOWN
        results = self.results(function)
        if function.isAsync:
            return (results[0]._replace(node=node),)
        # The results of all calls are pooled, so any one of them may belong to another call.
        return results if len(results) == 1 else loosen(results)

    def _api_call(self, node: Node, result: Slot) -> Values:
        if result.owner in RETURN_THEIR_ARGUMENT and node.arguments:
            return self.values(node.arguments[0])
        if result.owner == "Property#getValue" and node.callee.object:
            holder = only(self.values(node.callee.object))
            held = (
                [t for t in holder.source.accepts if "Property" not in t.name]
                if holder and holder.source
                else []
            )
            return typed(tuple(held) or (ANY,), node)
        return typed(result.types, node, result)

    def _list_call(self, node: Node, lists: Values, method: str | None) -> Values:
        single = only(lists)
        if not single or not single.items:
            return loosen(elements(lists)) if method in ("find", "at", "pop", "shift") else UNKNOWN
        items = list(single.items)
        if method in ("map", "flatMap"):
            callback = only(self.values(node.arguments[0])) if node.arguments else None
            if not callback or callback.type != FUNCTION or callback.node.type not in FUNCTIONS:
                return UNKNOWN
            items = [self.results(callback.node)] * len(items)
        if method in ("flat", "flatMap"):
            rows = [only(values) for values in items]
            if node.arguments and method == "flat" or not all(row and row.items for row in rows):
                return UNKNOWN
            return array(node, [values for row in rows if row for values in row.items or ()])
        if method in ("find", "at", "pop", "shift"):
            return loosen(elements(lists))
        return array(node, items) if method == "map" else UNKNOWN


def _literal(node: Node) -> Values:
    value = node.value
    if node.raw == "null":
        return (Value(VOID, node),)
    if type(value) is int and not node.raw.endswith("n"):
        value = float(value) if value.bit_length() < 1000 else math.inf
    return (Value(LITERALS[type(value)], node, value),) if type(value) in LITERALS else UNKNOWN
