"""Which declaration each name refers to."""

from dataclasses import dataclass, field

from codegen.script.syntax import FUNCTIONS, LOOPS, Node, Script, ancestors, enclosing, is_assigned

VAR_SCOPES = (*FUNCTIONS, "StaticBlock", "Program")
BLOCK_SCOPES = (*VAR_SCOPES, *LOOPS, "BlockStatement", "SwitchStatement")


@dataclass(eq=False)
class Binding:
    scope: Node
    #: Each place that gives it a value: declarations first, then assignments.
    targets: list[Node] = field(default_factory=list)
    reads: list[Node] = field(default_factory=list)


class Scopes:
    def __init__(self, script: Script) -> None:
        self.binding: dict[Node, Binding] = {}
        #: Uses of names that the script does not declare.
        self.free: list[Node] = []
        declared: dict[tuple[Node, str], Binding] = {}
        uses = []
        for name in script.nodes("Identifier"):
            if scope := _declaring_scope(name):
                self.binding[name] = declared.setdefault((scope, name.name), Binding(scope))
                self.binding[name].targets.append(name)
            else:
                uses.append(name)
        for name in uses:
            found = (declared.get((outer, name.name)) for outer in ancestors(name))
            if binding := next(filter(None, found), None):
                self.binding[name] = binding
                (binding.targets if _is_target(name) else binding.reads).append(name)
            elif name.name != "arguments" or not enclosing(name, FUNCTIONS[:2]):
                self.free.append(name)


def _whole_pattern(node: Node) -> Node:
    """The outermost destructuring pattern in which `node` is a target; else `node` itself."""
    parent = node.parent
    if (
        parent.type in ("ArrayPattern", "ObjectPattern", "RestElement")
        or (parent.type == "AssignmentPattern" and parent.left is node)
        or (parent.type == "Property" and parent.value is node and parent.parent.type == "ObjectPattern")
    ):
        return _whole_pattern(parent)
    return node


def _declaring_scope(name: Node) -> Node:
    pattern = _whole_pattern(name)
    owner = pattern.parent
    if owner.id is pattern:
        if owner.type in ("FunctionExpression", "ClassExpression"):
            return owner
        hoisted = owner.type == "VariableDeclarator" and owner.parent.kind == "var"
        return enclosing(owner, VAR_SCOPES if hoisted else BLOCK_SCOPES)
    is_parameter = owner.param is pattern or (owner.type in FUNCTIONS and pattern in owner.params)
    return owner if is_parameter else None


def _is_target(name: Node) -> bool:
    pattern = _whole_pattern(name)
    return is_assigned(pattern) or (pattern.parent.type in LOOPS and pattern.parent.left is pattern)
