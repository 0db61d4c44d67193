"""Faults in plain JavaScript: undeclared names, and the compiler's diagnostics that are sure to be real."""

from codegen.script import catalogue, rules
from codegen.script.checks import hints
from codegen.script.checks.policy import BANNED_GLOBALS
from codegen.script.compiler import Inference
from codegen.script.findings import MAX_REPORTED, Findings
from codegen.script.flow.expressions import Flow
from codegen.script.syntax import Node, ancestors

DECLARE_FIRST = "Declare it before it is used."
# The diagnostics that are real faults, by TypeScript's code. The others are about types, where working
# JavaScript is freer than TypeScript allows.
DIAGNOSTICS = {
    1005: (rules.SYNTAX, "Close the bracket."),  # in a regular expression
    1308: (rules.SYNTAX, "Mark that function `async`."),
    2451: (rules.SYNTAX, "Rename one of them."),
    18016: (rules.SYNTAX, "Use a public member."),
    2448: (rules.LANGUAGE_MISUSE, DECLARE_FIRST),
    2449: (rules.LANGUAGE_MISUSE, DECLARE_FIRST),
    2588: (rules.LANGUAGE_MISUSE, "Declare it with `let`."),
    17009: (rules.LANGUAGE_MISUSE, "Call `super()` first."),
}
NEEDS_NEW = 2348


def check_language(flow: Flow, inference: Inference, findings: Findings) -> None:
    known = {*catalogue.members("globalThis"), *BANNED_GLOBALS, "undefined"}
    undeclared = {node.name: node for node in reversed(flow.scopes.free) if node.name not in known}
    for node in list(undeclared.values())[-MAX_REPORTED:]:
        hint = hints.for_name(node.name, _in_scope(flow, node))
        is_probed = node.parent.operator == "typeof"
        findings.add(rules.UNDECLARED_NAME, node, f"`{node.name}` is not declared.", hint, sure=not is_probed)
    for found in inference.diagnostics:
        if found["code"] in DIAGNOSTICS:
            rule, hint = DIAGNOSTICS[found["code"]]
            findings.add(rule, found["start"], found["message"], hint)
        elif found["code"] == NEEDS_NEW and not _is_cesium_class(found["message"]):
            name = flow.script.code[found["start"] : found["end"]].partition("(")[0][:80]
            message = f"`{name}` is a class, called without `new`."
            findings.add(rules.MISSING_NEW, found["start"], message, f"Write `new {name}(...)`.")


def _is_cesium_class(message: str) -> bool:
    """Whether a diagnostic is about a Cesium class. `check_calls` reports those, with their signatures."""
    return catalogue.kind(message.split("'")[1]) == "static"


def _in_scope(flow: Flow, node: Node) -> set[str]:
    scopes = set(ancestors(node))
    return {name.name for name, binding in flow.scopes.binding.items() if binding.scope in scopes}
