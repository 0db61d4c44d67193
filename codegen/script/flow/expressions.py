"""Follows values through a script without running it: constants, literals, helpers and Cesium's results.

Where it knows nothing, the type that TypeScript inferred stands in.
"""

from functools import cache

from codegen.script import catalogue
from codegen.script.catalogue import Shape, Signature, Slot, Type
from codegen.script.compiler import Inference
from codegen.script.flow.changes import Changes
from codegen.script.flow.results import Results
from codegen.script.flow.usage import Usage
from codegen.script.flow.value import (
    ANY,
    ARRAY,
    BOOLEAN,
    FUNCTION,
    NUMBER,
    OBJECT,
    STRING,
    UNKNOWN,
    VOID,
    Items,
    Value,
    Values,
    array,
    awaited,
    columns,
    constant,
    elements,
    is_unknown,
    item,
    literal_value,
    loosen,
    numbered,
    operate,
    present,
    typed,
    union,
    vague,
)
from codegen.script.flow.variables import Variables
from codegen.script.scope import Scopes
from codegen.script.syntax import Node, Script, key_name
from codegen.v8 import Exhausted

#: Steps followed from one expression. A longer chain is cut, well within Python's recursion limit.
MAX_STEPS = 40
#: This is several times what the longest ordinary script needs, so only a hostile one reaches it.
MAX_VISITS = 1_000_000


def follow(script: Script, inference: Inference) -> "Flow":
    """Follows a script twice, because the first pass finds the changes that decide what its arrays hold."""
    scopes, usage = Scopes(script), Usage(script)
    as_written = Flow(script, scopes, usage, inference, Changes())
    return Flow(script, scopes, usage, inference, Changes.find(as_written))


class Flow:
    def __init__(
        self, script: Script, scopes: Scopes, usage: Usage, inference: Inference, changes: Changes
    ) -> None:
        self.script = script
        self.scopes = scopes
        self.usage = usage
        self.variables = Variables(self)
        self.results = Results(self)
        self._inferred = inference.types
        self._field = cache(self._find_field)
        self.changes = changes
        self._known: dict[Node, Values] = {}
        self._properties: dict[Node, tuple[dict[str, Node], bool]] = {}
        self._steps = 0
        self._visits = 0

    def values(self, node: Node) -> Values:
        self._visits += 1
        if self._visits > MAX_VISITS:
            raise Exhausted("meant following too many values")
        if node in self._known:
            return self._known[node]
        if self._steps >= MAX_STEPS:
            return self.inferred(node)
        self._known[node] = self.inferred(node)  # for a value that depends on itself
        self._steps += 1
        values = self._evaluate(node)
        if node in self.changes.added:
            values = self._changed(node, values)
        self._steps -= 1
        if node.type in ("Identifier", "MemberExpression"):
            values = self._after_tests(node, values)
        if not is_unknown(values):
            self._known[node] = values
        return self._known[node]

    def inferred(self, node: Node) -> Values:
        return typed(self._inferred.get(tuple(node.range), (ANY,)), node)

    def member(self, owners: Values, name: str, node: Node) -> Values:
        found = union(self._member(owner, name, node) for owner in present(owners))
        return found if all(owner.certain for owner in owners) else loosen(found)

    def properties(self, literal: Node) -> tuple[dict[str, Node], bool]:
        """An object literal's properties by name, spread ones included, and whether that list is exact."""
        if literal not in self._properties:
            self._properties[literal] = {}, False
            found: dict[str, Node] = {}
            exact = literal not in self.changes.overwritten
            for entry in literal.properties:
                if name := key_name(entry):
                    found[name] = entry
                    continue
                sources = present(self.values(entry.argument)) if entry.argument else UNKNOWN
                spread = [self.properties(source.node) for source in sources if source.type == OBJECT]
                found |= {name: entry for inner, _ in spread for name, entry in inner.items()}
                exact &= len(sources) == len(spread) == 1 and spread[0][1]
            self._properties[literal] = found, exact
        return self._properties[literal]

    def spread(self, nodes: list[Node]) -> tuple[list[tuple[Node, Values]], bool]:
        """Arguments or elements one by one, as far as their positions are known, and whether that is all."""
        found: list[tuple[Node, Values]] = []
        for node in nodes:
            if node is None or node.type != "SpreadElement":
                found.append((node, self.values(node) if node else UNKNOWN))
                continue
            if not (row := columns(self.values(node.argument))):
                return found, False
            found += [(node, values) for values in row]
        return found, True

    def callee(self, call: Node) -> Shape | None:
        """The part of the API that a call reaches, if there is just one."""
        names = {value.type.name for value in present(self.values(call.callee))}
        return catalogue.shape(names.pop()) if len(names) == 1 else None

    def signatures(self, call: Node) -> tuple[Signature, ...]:
        callee = self.callee(call)
        return callee.calls or callee.constructs if callee else ()

    def _after_tests(self, node: Node, values: Values) -> Values:
        """Forgets what is known of a value that the script tests, since the test may keep a bad one out."""
        text = self.script.text(node)
        if text in self.usage.type_tested:
            return self.inferred(node)
        return vague(values) if text in self.usage.value_tested else values

    def _evaluate(self, node: Node) -> Values:  # noqa: C901
        match node.type:
            case "Literal":
                return literal_value(node)
            case "TemplateLiteral":
                return self._template(node)
            case "Identifier":
                return self.variables.values(node)
            case "ObjectExpression":
                return (Value(OBJECT, node),)
            case "FunctionExpression" | "ArrowFunctionExpression":
                return (Value(FUNCTION, node),)
            case "ArrayExpression":
                items, complete = self.spread(node.elements)
                return array(node, [values for _, values in items] if complete else None)
            case "MemberExpression" if node.computed:
                return item(self.values(node.object), self.values(node.property))
            case "MemberExpression" if node.object.type == "ThisExpression":
                return self._field(key_name(node) or "")
            case "MemberExpression":
                return self.member(self.values(node.object), key_name(node) or "", node)
            case "CallExpression" | "NewExpression":
                return self.results.of_call(node)
            case "ChainExpression":
                return self.values(node.expression)
            case "SequenceExpression":
                return self.values(node.expressions[-1])
            case "SpreadElement":
                return elements(tuple(v for v in self.values(node.argument) if v.type.name == "Array"))
            case "AwaitExpression":
                return awaited(self.values(node.argument))
            case "ConditionalExpression":
                either = union([self.values(node.consequent), self.values(node.alternate)])
                is_written_here = all(value.node and value.node.parent is node for value in either)
                return either if is_written_here else loosen(either)
        return self._operation(node) if node.operator else UNKNOWN

    def _operation(self, node: Node) -> Values:
        match node.type, node.operator:
            case "LogicalExpression", symbol:
                left = UNKNOWN if symbol == "&&" else present(self.values(node.left))
                return loosen(union([left, self.values(node.right)]))
            case "BinaryExpression", symbol:
                return operate(node, symbol, self.values(node.left), self.values(node.right))
            case "AssignmentExpression", "=" | "??=" | "||=" | "&&=":
                return self.values(node.right)
            case "AssignmentExpression", "+=":
                return vague(self.values(node.right))
            case _, "-" | "+":
                return operate(node, "*", numbered([int(f"{node.operator}1")]), self.values(node.argument))
            case _, "!":
                operand = constant(self.values(node.argument))
                return (Value(BOOLEAN, node, None if operand is None else not operand),)
            case _, "typeof" | "void" | "delete":
                return UNKNOWN
        return (Value(NUMBER, node),)

    def _template(self, node: Node) -> Values:
        text: Values = (Value(STRING, node, node.quasis[0].value.cooked),)
        for expression, quasi in zip(node.expressions, node.quasis[1:], strict=True):
            text = operate(node, "+", text, self.values(expression))
            text = operate(node, "+", text, (Value(STRING, node, quasi.value.cooked),))
        return text

    def _changed(self, node: Node, values: Values) -> Values:
        first = [held for value in values for held in value.items or ()]
        later = [self.values(added) for change in self.changes.added[node] for added in change]
        kind = ARRAY if node.type != "NewExpression" else Type("Map")
        return (Value(kind, node, holds=Items([loosen(vague(union([*first, *later])))])),)

    def _member(self, owner: Value, name: str, node: Node) -> Values:
        if owner.type == OBJECT:
            return self._own_member(owner.node, name, node)
        if owner.items and name == "length":
            return (Value(NUMBER, node, float(len(owner.items))),)
        if name == "uniforms" and catalogue.shape(uniforms := f"{self._maker(owner)}.uniforms"):
            return typed((Type(uniforms),), node)
        if (owner.type.name, name) == ("PickedObject", "id") and self._picks_only_entities():
            return typed((Type("Entity"),), node)
        shapes = catalogue.variants(owner.type.name)
        if shapes and (slot := shapes[0].members.get(name)):
            return typed([VOID] if self._lacks_graphic(owner, slot) else slot.types, node, slot)
        # If the owner may be one of several types, a type that lacks the member is ignored.
        is_other = shapes and not owner.certain and not any(shape.open or shape.has(name) for shape in shapes)
        return () if is_other else UNKNOWN

    def _own_member(self, literal: Node, name: str, node: Node) -> Values:
        entries, exact = self.properties(literal)
        if name in entries:
            values = self.values(entries[name].value) if entries[name].kind == "init" else UNKNOWN
        elif exact and name not in catalogue.members("Object"):
            values = (Value(VOID, node),)
        else:
            values = UNKNOWN
        later = [self.values(assignment) for assignment in self.changes.assignments(literal, name)]
        later += [UNKNOWN] if literal in self.changes.overwritten else []
        return loosen(vague(union([present(values), *later]))) if later else values

    def _find_field(self, name: str) -> Values:
        """What a member of `this` may hold, provided that only assignments give it a value."""
        targets = self.usage.written.get(name, ())
        if name in self.usage.defined or not any(
            target.object.type == "ThisExpression" for target in targets
        ):
            return UNKNOWN
        return union([loosen(vague(union(present(self.values(target.parent)) for target in targets)))])

    def _lacks_graphic(self, entity: Value, slot: Slot) -> bool:
        """Whether this entity was added without this graphic, and is never given one."""
        if not (entity.source and entity.source.owner == "EntityCollection#add" and entity.node.arguments):
            return False
        options = entity.node.arguments[0]
        if options.type != "ObjectExpression" or not slot.types[0].name.endswith("Graphics"):
            return False
        keys, exact = self.properties(options)
        may_gain = slot.name in self.usage.written or not self.usage.read.keys().isdisjoint(
            ("assign", "merge")
        )
        return exact and slot.name not in keys and not may_gain

    def _maker(self, owner: Value) -> str:
        """The name under which the catalogue lists the uniforms of this built-in material or stage."""
        if owner.source is None:
            return ""
        if owner.source.owner == "Material.fromType" and owner.node.arguments:
            return f"Material.{constant(self.values(owner.node.arguments[0]))}"
        return (
            owner.source.owner
            if owner.source.name == "result"
            else f"{owner.source.owner}#{owner.source.name}"
        )

    def _picks_only_entities(self) -> bool:
        """Whether a picked `id` must be an entity. A primitive's may be anything, and a cluster's is an
        array.
        """
        return self.usage.read.keys().isdisjoint(("primitives", "groundPrimitives", "clustering"))
