"""What a script does with names and members anywhere, whatever the order."""

from collections import Counter, defaultdict

from codegen.script.syntax import (
    CALLS,
    FUNCTIONS,
    LOOPS,
    Node,
    Script,
    ancestors,
    enclosing,
    is_assigned,
    key_name,
)

BRANCHES = ("IfStatement", "ConditionalExpression", "LogicalExpression", "SwitchStatement", "TryStatement")
EXITS = ("ContinueStatement", "BreakStatement", "ReturnStatement", "ThrowStatement")
COMPARISONS = ("<", ">", "<=", ">=", "==", "===", "!=", "!==")


class Usage:
    def __init__(self, script: Script) -> None:
        self._script = script
        #: Member names that are assigned to, with each member expression that does so.
        self.written: dict[str, list[Node]] = defaultdict(list)
        #: Member names that are read or destructured, with each place.
        self.read: dict[str, list[Node]] = defaultdict(list)
        #: How many keys and methods have each name.
        self.defined = Counter(map(key_name, script.nodes("Property", "MethodDefinition", "FieldDefinition")))
        #: The text of each expression whose type, or whose value, some condition looks at.
        self.type_tested: set[str] = set()
        self.value_tested: set[str] = set()
        #: For a block or loop, where the first early exit inside it ends.
        self._first_exit: dict[Node, int] = {}

        for node in script.nodes("MemberExpression"):
            if name := key_name(node):
                (self.written if is_assigned(node) else self.read)[name].append(node)
        for node in script.nodes("Property"):
            if node.parent.type == "ObjectPattern" and (name := key_name(node)):
                self.read[name].append(node)
        self._find_tests()
        for node in script.nodes(*EXITS):
            self._note_exit(node)

    def is_guarded(self, node: Node, scope: Node) -> bool:
        """Whether some runs of `scope` may not reach `node`."""
        for outer in ancestors(node):
            if self._first_exit.get(outer, node.range[1]) <= node.range[0]:
                return True
            if outer is scope:
                break
            if outer.type in BRANCHES:
                return True
        return False

    def _find_tests(self) -> None:
        text = self._script.text
        for node in self._script.nodes("UnaryExpression", "BinaryExpression", "CallExpression"):
            if node.operator in ("typeof", "instanceof"):
                self.type_tested.add(text(node.argument or node.left))
            elif node.operator == "in":
                self.type_tested.add(text(node.right))
            elif node.callee and node.arguments and text(node.callee) in ("Array.isArray", "Number.isFinite"):
                self.type_tested.add(text(node.arguments[0]))
        for node in self._script.nodes("IfStatement", "ConditionalExpression", "LogicalExpression"):
            self._note_condition(node.test or node.left, compared=False)

    def _note_condition(self, node: Node, *, compared: bool) -> None:
        if compared:
            self.value_tested.add(self._script.text(node))
        if node.type in CALLS:
            for argument in node.arguments:
                self._note_condition(argument, compared=True)
        elif node.type in ("BinaryExpression", "LogicalExpression", "UnaryExpression"):
            for side in filter(None, (node.left, node.right, node.argument)):
                self._note_condition(side, compared=compared or node.operator in COMPARISONS)

    def _note_exit(self, node: Node) -> None:
        outer = enclosing(node, (*FUNCTIONS, *LOOPS, "Program"))
        self._first_exit[outer] = min(node.range[1], self._first_exit.get(outer, node.range[1]))
