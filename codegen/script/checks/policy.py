"""What a script may not do, whether or not it would work."""

from collections.abc import Iterator

from codegen.options import Options
from codegen.script import catalogue, rules
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import ANY, STRING, constant, is_number, present
from codegen.script.syntax import FUNCTIONS, LOOPS, Node, Script, ancestors, enclosing, key_name
from codegen.violations import Rule

NO_PAGE = (
    "A script has no page, network or storage. Show things with entities and labels; log with `console`."
)
NO_EVAL = "Write the code out directly."
NAME_IT = "Name each member directly; test types with `instanceof`."
PAGE_GLOBALS = (
    "fetch XMLHttpRequest WebSocket window document localStorage sessionStorage indexedDB navigator Worker "
    "SharedWorker postMessage globalThis self top parent opener frames location history caches cookieStore "
    "EventSource BroadcastChannel importScripts WebAssembly open process global"
)
BANNED_GLOBALS: dict[str, tuple[Rule, str]] = {
    **dict.fromkeys(PAGE_GLOBALS.split(), (rules.BANNED_GLOBAL, NO_PAGE)),
    **dict.fromkeys(("eval", "Function", "require"), (rules.DYNAMIC_CODE, NO_EVAL)),
    "Reflect": (rules.REFLECTION, NAME_IT),
}
REFLECTIVE_MEMBERS = (
    "constructor __proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__ callee "
    "getPrototypeOf setPrototypeOf getOwnPropertyDescriptor getOwnPropertyDescriptors"
)
PAGE_MEMBERS = (
    "ownerDocument defaultView contentWindow contentDocument parentNode parentElement offsetParent "
    "getRootNode innerHTML outerHTML insertAdjacentHTML appendChild querySelector querySelectorAll"
)
BANNED_MEMBERS: dict[str, tuple[Rule, str]] = {
    **dict.fromkeys(REFLECTIVE_MEMBERS.split(), (rules.REFLECTION, NAME_IT)),
    **dict.fromkeys(PAGE_MEMBERS.split(), (rules.PAGE_ACCESS, NO_PAGE)),
}
PROVIDED = ("viewer", "Cesium", "geo")


def check_policy(flow: Flow, options: Options, findings: Findings) -> None:
    script = flow.script
    if all(map(_is_idle, script.root.body)):
        findings.add(
            rules.NO_CODE, 0, "There is no code, only comments or prose.", "Write JavaScript that does it."
        )
    _check_globals(flow, options, findings)
    _check_constructs(flow, findings)
    for node in _accesses(script):
        if node.computed:
            _check_computed(flow, node, options, findings)
        elif (name := key_name(node)) in BANNED_MEMBERS:
            rule, hint = BANNED_MEMBERS[name]
            findings.add(rule, node, f"`{name}` is not allowed.", hint)
    left = set(_loops_left(script))
    for loop in script.nodes("WhileStatement", "DoWhileStatement", "ForStatement"):
        if loop not in left and _is_always_true(flow, loop):
            hint = "Give it an end. To animate, use `viewer.clock.onTick` or a CallbackProperty."
            findings.add(rules.UNBOUNDED_LOOP, loop, "This loop never ends: no `break` leaves it.", hint)


def _is_idle(statement: Node) -> bool:
    if statement.type == "LabeledStatement":
        return _is_idle(statement.body)
    if statement.type == "ExpressionStatement":
        return statement.expression.type in ("Literal", "Identifier", "TemplateLiteral")
    return statement.type == "EmptyStatement" or (statement.type == "BlockStatement" and not statement.body)


def _check_globals(flow: Flow, options: Options, findings: Findings) -> None:
    safe = {*catalogue.members("globalThis"), "undefined"}.difference(PROVIDED)
    for node in flow.scopes.free:
        if node.name in BANNED_GLOBALS:
            rule, hint = BANNED_GLOBALS[node.name]
            findings.add(rule, node, f"`{node.name}` is not allowed.", hint)
        elif options.allowed_symbols and node.name not in safe and node.name not in options.allowed_symbols:
            hint = f"Use only {', '.join(options.allowed_symbols)} and JavaScript's built-ins."
            findings.add(rules.UNLISTED_SYMBOL, node, f"`{node.name}` is not an allowed symbol.", hint)
        elif node.name in ("setTimeout", "setInterval") and _is_given_text(flow, node.parent):
            findings.add(rules.DYNAMIC_CODE, node, f"`{node.name}` is given a string.", "Give it a function.")


def _is_given_text(flow: Flow, call: Node) -> bool:
    return bool(call.arguments) and any(value.type == STRING for value in flow.values(call.arguments[0]))


def _check_constructs(flow: Flow, findings: Findings) -> None:
    script = flow.script
    for node in script.nodes("Import", "MetaProperty"):
        if script.text(node).startswith("import"):
            hint = "`viewer` and `Cesium` are already in scope, and nothing else can be loaded."
            findings.add(rules.DYNAMIC_CODE, node, "`import` is not allowed.", hint)
    for node in script.nodes("WithStatement"):
        findings.add(rules.REFLECTION, node, "`with` is not allowed.", NAME_IT)
    for node in script.nodes("VariableDeclaration"):
        if "using" in node.kind:
            findings.add(rules.SYNTAX, node, "The sandbox has no `using`.", "Use `const`.")
    for node in script.nodes("ThisExpression"):
        if _is_global_this(flow, node):
            findings.add(rules.BANNED_GLOBAL, node, "`this` is the global object here.", NO_PAGE)


def _is_global_this(flow: Flow, node: Node) -> bool:
    """Whether `this` is the global object: at the top level, or in a function never called as a method."""
    owner = enclosing(node, ("FunctionDeclaration", "FunctionExpression", "ClassBody"))
    if owner is None or owner.type == "ClassBody":
        return owner is None
    name = owner.parent.id if owner.parent.type == "VariableDeclarator" else owner.id
    uses = flow.scopes.binding[name].reads if name in flow.scopes.binding else [owner]
    return bool(uses) and all(
        use.parent.type == "CallExpression" and use.parent.callee is use for use in uses
    )


def _accesses(script: Script) -> Iterator[Node]:
    yield from script.nodes("MemberExpression")
    for node in script.nodes("Property"):
        if node.parent.type == "ObjectPattern" or key_name(node) == "__proto__":
            yield node


def _check_computed(flow: Flow, node: Node, options: Options, findings: Findings) -> None:
    message = f"Computed member access is not allowed: {flow.script.quote(node)}."
    hint = 'Use a dot, a Map with `.get(key)`, or `const { "a b": x } = object`.'
    if not options.allow_numeric_index or node.type == "Property":
        findings.add(rules.COMPUTED_ACCESS, node, message, f"{hint} For an array, use `.at(i)`.")
        return
    keys = present(flow.values(node.property))
    if keys and all(map(is_number, keys)):
        return
    # An index into an array is taken to be a number, unless it is known to be something else.
    indexes_array = all(value.type.name == "Array" for value in present(flow.values(node.object)))
    likely = indexes_array and all(is_number(key) or key.type == ANY for key in keys)
    if likely:
        message, hint = f"The index in {flow.script.quote(node)} may not be a number.", ""
    hint += " An index must be known to be a number: write `list[+i]`."
    findings.add(rules.COMPUTED_ACCESS, node, message, hint.strip(), sure=not likely)


def _is_always_true(flow: Flow, loop: Node) -> bool:
    if loop.test is None:
        return True
    # The condition can still change if the loop updates a counter, or if it reads a member that Cesium sets.
    may_change = (loop.update and loop.test.type != "Literal") or "." in flow.script.text(loop.test)
    return not may_change and bool(constant(flow.values(loop.test)))


def _loops_left(script: Script) -> Iterator[Node]:
    """Each loop that some statement jumps out of."""
    jumps = ("BreakStatement", "ContinueStatement", "ReturnStatement", "ThrowStatement", "YieldExpression")
    for jump in script.nodes(*jumps):
        for outer in ancestors(jump):
            if outer.type in FUNCTIONS or _continues(jump, outer) or _catches(outer, jump):
                break
            yield outer
            if _breaks(jump, outer):
                break


def _breaks(jump: Node, outer: Node) -> bool:
    if jump.type != "BreakStatement":
        return False
    if jump.label:
        return outer.type == "LabeledStatement" and outer.label.name == jump.label.name
    return outer.type in (*LOOPS, "SwitchStatement")


def _continues(jump: Node, outer: Node) -> bool:
    if jump.type != "ContinueStatement" or outer.type not in LOOPS:
        return False
    return not jump.label or (
        outer.parent.type == "LabeledStatement" and outer.parent.label.name == jump.label.name
    )


def _catches(outer: Node, jump: Node) -> bool:
    return jump.type == "ThrowStatement" and outer.handler and jump.range[1] <= outer.block.range[1]
