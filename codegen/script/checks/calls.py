"""Every call to the API is made the right way, with the right arguments."""

from dataclasses import replace

from codegen.script import catalogue, rules
from codegen.script.catalogue import Shape, Signature, Type, title
from codegen.script.checks import hints, wording
from codegen.script.checks.fitting import Fitter
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import NUMBER, only, present
from codegen.script.syntax import CALLS, LOOPS, Node, enclosing, key_name
from codegen.violations import Rule

PLAIN_DATA = ("number", "string", "boolean", "Array")
#: A script that calls any of these may have freed an id before it uses the id again.
FREEING = ("remove", "removeById", "removeAll", "getById")


def check_calls(flow: Flow, fitter: Fitter, findings: Findings) -> None:
    for call in flow.script.nodes(*CALLS):
        callee, signatures = flow.callee(call), flow.signatures(call)
        if not callee or not signatures:
            _check_callable(flow, fitter, call, findings)
        elif misuse := _misuse(flow, call, callee):
            rule, message, hint = misuse
            findings.add(rule, call.callee, message, hint, signature=hints.signature(callee.name))
        else:
            arguments, complete = flow.spread(call.arguments)
            if complete:
                _check_count(flow, call, signatures[0], len(arguments), findings)
            fitter.fit_arguments(arguments, _for_samples(flow, call, _merged(signatures)))
    if not any(name in flow.usage.read for name in FREEING):
        _check_ids(flow, findings)


def _check_callable(flow: Flow, fitter: Fitter, call: Node, findings: Findings) -> None:
    values = present(flow.values(call.callee))
    if values and all(value.type.name == "Promise" for value in values):
        fitter.report_promise(call.callee, values[0])
    elif values and all(_is_data(value.type.name) for value in values):
        shape = catalogue.shape(values[0].type.name)
        if shape and shape.kind == "static":
            what, hint = "a namespace", hints.listing("Its members are", shape.members)
        else:
            what, hint = wording.described(values[0]), "Use it, or assign to it, without parentheses."
        message = f"{flow.script.quote(call.callee)} is {what}, not a function or class."
        findings.add(rules.WRONG_CALL, call.callee, message, hint)


def _is_data(name: str) -> bool:
    # A view model's Command is documented as a class, but is a function.
    return name in PLAIN_DATA or (
        catalogue.kind(name) in ("enum", "class", "static", "page") and name != "Command"
    )


def _misuse(flow: Flow, call: Node, callee: Shape) -> tuple[Rule, str, str] | None:
    name, is_new = flow.script.quote(call.callee), call.type == "NewExpression"
    if "constructor" in callee.withheld:
        hint = "Use the `viewer` that is already in scope, and set its properties."
        return rules.WITHHELD_API, f"A script cannot make its own {name}.", hint
    if callee.factory:
        was_public = hints.removal("url", [callee]) or hints.removal("assetId", [callee])
        detail = ", and no longer takes a `url` or `assetId`" if was_public else ""
        rule = rules.REMOVED_API if was_public else rules.WRONG_CALL
        return rule, f"{name} cannot be constructed directly{detail}.", f"Use {callee.factory}, with `await`."
    if not callee.constructs:
        is_wrong = is_new and not callee.newable
        return (rules.WRONG_CALL, f"{name} is not a class.", "Call it without `new`.") if is_wrong else None
    if not is_new:
        hint = f"Write `new Cesium.{title(callee.name)}(...)`."
        return rules.MISSING_NEW, f"{name} is a class, called without `new`.", hint
    instance, *others = catalogue.variants(title(callee.name))
    if instance.abstract:
        hint = hints.listing("Use one of", [other.name for other in others])
        return rules.WRONG_CALL, f"{name} is only an interface.", hint
    return None


def _merged(overloads: tuple[Signature, ...]) -> Signature:
    """One signature that takes what any of them takes."""
    if len(overloads) == 1:
        return overloads[0]
    columns = zip(*(signature.parameters for signature in overloads), strict=False)
    slots = (replace(column[0], accepts=sum((slot.accepts for slot in column), ())) for column in columns)
    return replace(overloads[0], parameters=tuple(slots))


def _for_samples(flow: Flow, call: Node, signature: Signature) -> Signature:
    """A SampledProperty takes samples of the type that it was made with, which its typings cannot say."""
    if not signature.result.owner.startswith("SampledProperty#addSample") or not call.callee.object:
        return signature
    made = only(flow.values(call.callee.object))
    given = only(flow.values(made.node.arguments[0])) if made and made.node and made.node.arguments else None
    name = given.type.name if given and made and made.node.type == "NewExpression" else ""
    # A type with no `clone`, such as Rotation, takes plain numbers as samples, so it is not narrowed.
    if name != "NumberConstructor" and "clone" not in catalogue.members(name):
        return signature
    sample = NUMBER if name == "NumberConstructor" else Type(title(name))
    accepts = {"value": (sample,), "values": (Type("Array", (sample,)),)}
    slots = (replace(slot, accepts=accepts.get(slot.name, slot.accepts)) for slot in signature.parameters)
    return replace(signature, parameters=tuple(slots))


def _check_count(flow: Flow, call: Node, signature: Signature, given: int, findings: Findings) -> None:
    parameters = signature.parameters
    if missing := [slot.name for slot in parameters[given:] if slot.required]:
        rule, fault = rules.MISSING_ARGUMENT, f"is not given {wording.either(missing)}"
    elif given > len(parameters) and not any(slot.rest for slot in parameters):
        rule, fault = rules.WRONG_ARGUMENT, f"is given {given} arguments, but reads only {len(parameters)}"
    else:
        return
    expected = hints.signature(signature.result.owner)
    message = f"{flow.script.quote(call.callee)} {fault}."
    findings.add(rule, call.callee, message, f"It is {expected}.", signature=expected)


def _check_ids(flow: Flow, findings: Findings) -> None:
    """Reports a fixed id that is added to the viewer twice, whichever branches the script takes."""
    seen = set()
    for call in flow.script.nodes("CallExpression"):
        if flow.script.text(call.callee) != "viewer.entities.add" or not call.arguments:
            continue
        entry = next((entry for entry in call.arguments[0].properties or () if key_name(entry) == "id"), None)
        if entry and entry.value.raw and not flow.usage.is_guarded(call, flow.script.root):
            if entry.value.raw in seen or enclosing(call, LOOPS):
                message = f"An entity with the `id` {flow.script.quote(entry.value)} is added more than once."
                findings.add(rules.REPEATED_ENTITY, entry, message, "Give each its own id, or none.")
            seen.add(entry.value.raw)
