"""Faults in plain JavaScript: undeclared names, and the compiler's diagnostics that are sure to be real."""

from codegen.script import catalogue, hints, rules
from codegen.script.compiler import Inference
from codegen.script.findings import Findings
from codegen.script.flow import Flow
from codegen.script.policy import BANNED_GLOBALS
from codegen.script.syntax import Node, ancestors

# By TypeScript's code. Its other diagnostics are about types, and JavaScript is freer than they allow.
DIAGNOSTICS = {
    1308: rules.SYNTAX,  # await outside an async function
    1005: rules.SYNTAX,  # a token is missing, which esprima leaves to us in regular expressions
    2451: rules.SYNTAX,  # let or const declared twice
    5076: rules.SYNTAX,  # ?? mixed with || or &&
    18016: rules.SYNTAX,  # #private outside a class
    2348: rules.MISSING_NEW,
    2448: rules.LANGUAGE_MISUSE,  # let or const used before it is declared
    2449: rules.LANGUAGE_MISUSE,  # a class, likewise
    2588: rules.LANGUAGE_MISUSE,  # assignment to a const
    17009: rules.LANGUAGE_MISUSE,  # this before super()
}


def check_language(flow: Flow, inference: Inference, findings: Findings) -> None:
    known = {*catalogue.members("globalThis"), *BANNED_GLOBALS, "undefined"}
    for node in flow.scopes.free:
        if node.name not in known:
            known.add(node.name)
            hint = hints.for_name(node.name, _in_scope(flow, node))
            is_probed = node.name in flow.usage.type_tested and node.parent.operator == "typeof"
            findings.add(
                rules.UNDECLARED_NAME, node, f"`{node.name}` is not declared.", hint, sure=not is_probed
            )
    for found in inference.diagnostics:
        rule = DIAGNOSTICS.get(found["code"])
        # Cesium's own classes are reported with their signatures, by the check of calls.
        if rule and not (
            rule is rules.MISSING_NEW and "typeof" in found["message"] and _is_cesium(found["message"])
        ):
            findings.add(rule, found["start"], found["message"])


def _is_cesium(message: str) -> bool:
    return bool(catalogue.shape(message.split("'")[1]))


def _in_scope(flow: Flow, node: Node) -> set[str]:
    scopes = set(ancestors(node))
    return {name.name for name, binding in flow.scopes.binding.items() if binding.scope in scopes}
