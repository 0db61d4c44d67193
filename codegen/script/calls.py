"""Every call to the API is made the right way, with the right arguments."""

from codegen.script import catalogue, hints, rules
from codegen.script.catalogue import Shape, Signature, title
from codegen.script.findings import Findings
from codegen.script.fitting import Fitter
from codegen.script.flow import Flow
from codegen.script.matching import accepts
from codegen.script.syntax import CALLS, Node
from codegen.script.value import Values, present

PAGE_MAKERS = ("typeof Viewer", "typeof CesiumWidget", "typeof Scene")
NOT_CALLABLE = ("number", "string", "boolean", "Array")


def check_calls(flow: Flow, fitter: Fitter, findings: Findings) -> None:
    for call in flow.script.nodes(*CALLS):
        _check_callable(flow, fitter, call, findings)
        callee = flow.callee(call)
        if (
            callee
            and (signatures := flow.signatures(call))
            and _is_made_properly(flow, call, callee, findings)
        ):
            arguments, complete = flow.spread(call.arguments)
            signature = next(
                (s for s in signatures if len(signatures) > 1 and _suits(flow, s, arguments)), signatures[0]
            )
            if complete:
                _check_count(call, signature, len(arguments), findings)
            fitter.fit_arguments(call, arguments, signature)


def _check_callable(flow: Flow, fitter: Fitter, call: Node, findings: Findings) -> None:
    values = present(flow.values(call.callee))
    name = flow.script.quote(call.callee)
    if values and all(value.type.name == "Promise" for value in values):
        fitter.report_promise(call.callee, values[0])
    elif values and all(_is_data(value.type.name) for value in values):
        kind = values[0].type
        is_namespace = catalogue.kind(kind.name) == "static"
        hint = (
            hints.for_option("", catalogue.variants(kind.name)[0])
            if is_namespace
            else "Use it, or assign to it, without parentheses."
        )
        what = "a namespace" if is_namespace else f"a {kind}"
        findings.add(rules.WRONG_CALL, call.callee, f"{name} is {what}, not a function or class.", hint)


def _is_data(name: str) -> bool:
    shape = catalogue.shape(name)
    if name in NOT_CALLABLE or catalogue.kind(name) == "enum":
        return True
    return bool(
        shape
        and shape.kind in ("class", "static", "page")
        and not shape.constructs
        and not shape.calls
        and name != "Command"
    )


def _is_made_properly(flow: Flow, call: Node, callee: Shape, findings: Findings) -> bool:
    name, signature = flow.script.quote(call.callee), hints.signature(callee.name)
    instance = catalogue.shape(title(callee.name)) if callee.constructs else None
    if callee.name in PAGE_MAKERS:
        hint = "Use the `viewer` that is already in scope, and set its properties."
        findings.add(
            rules.PAGE_ACCESS, call.callee, f"A script cannot make its own {title(callee.name)}.", hint
        )
    elif callee.factory:
        note = hints.removal("url", [callee]) or hints.removal("assetId", [callee])
        message = f"{name} cannot be constructed directly{', and no longer takes a `url` or `assetId`' if note else ''}."
        findings.add(
            rules.REMOVED_API if note else rules.WRONG_CALL,
            call.callee,
            message,
            f"Use {callee.factory}, with `await`.",
        )
    elif call.type == "NewExpression" and instance and instance.abstract:
        others = ", ".join(shape.name for shape in catalogue.variants(instance.name)[1:13])
        findings.add(rules.WRONG_CALL, call.callee, f"{name} is only an interface.", f"Use one of: {others}.")
    elif call.type == "NewExpression" and not callee.constructs and not callee.newable:
        findings.add(
            rules.WRONG_CALL,
            call.callee,
            f"{name} is not a class.",
            "Call it without `new`.",
            signature=signature,
        )
    elif call.type == "CallExpression" and callee.constructs and call.callee.type != "Super":
        hint = f"Write `new {flow.script.quote(call.callee).strip('`')}(...)`."
        findings.add(
            rules.MISSING_NEW,
            call.callee,
            f"{name} is a class, and is called without `new`.",
            hint,
            signature=signature,
        )
    else:
        return True
    return False


def _suits(flow: Flow, signature: Signature, arguments: list[tuple[Node, Values]]) -> bool:
    pairs = zip(arguments, signature.parameters, strict=False)
    return all(accepts(flow, slot, value) for (_, values), slot in pairs for value in values)


def _check_count(call: Node, signature: Signature, given: int, findings: Findings) -> None:
    owner, parameters = signature.result.owner, signature.parameters
    expected = hints.signature(owner)
    if missing := [slot.name for slot in parameters[given:] if slot.required]:
        message = f"{title(owner)} is not given {' or '.join(f'`{name}`' for name in missing)}."
        findings.add(rules.MISSING_ARGUMENT, call.callee, message, f"It is {expected}.", signature=expected)
    elif given > len(parameters) and not any(slot.rest for slot in parameters):
        message = (
            f"{title(owner)} takes {len(parameters)} arguments, and would ignore the rest of these {given}."
        )
        findings.add(rules.WRONG_ARGUMENT, call.callee, message, f"It is {expected}.", signature=expected)
