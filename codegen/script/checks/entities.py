"""Entities whose options are each right, and wrong together."""

from codegen.script import rules
from codegen.script.catalogue import title
from codegen.script.checks.quantities import Given
from codegen.script.findings import Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import OBJECT, only

PLACED = ("point", "label", "billboard", "model", "ellipse", "ellipsoid", "box", "cylinder", "plane", "path")


def check_entity(flow: Flow, owner: str, given: Given, findings: Findings) -> None:
    if title(owner) != "Entity":
        return
    graphic = next((name for name in PLACED if name in given), None)
    if graphic and "position" not in flow.usage.defined and "position" not in flow.usage.written:
        message = f"The `{graphic}` is never drawn, because its entity has no `position`."
        findings.add(rules.MISSING_ARGUMENT, given[graphic][0], message, "Give it one.", sure=False)
    path = only(given["path"][1]) if "path" in given else None
    if path and path.type == OBJECT:
        keys = {*given, *flow.properties(path.node)[0], *flow.usage.written}
        _check_path(given, keys, findings)


def _check_path(given: Given, keys: set[str], findings: Findings) -> None:
    position = only(given["position"][1]) if "position" in given else None
    if "availability" not in keys and not {"leadTime", "trailTime"} <= keys:
        message = "The `path` is never drawn: it needs an `availability`, or both `leadTime` and `trailTime`."
        findings.add(rules.MISSING_ARGUMENT, given["path"][0], message, "Give it both times.", sure=False)
    elif position and position.type.name == "CallbackProperty":
        message = "A `path` cannot follow a `position` that is a CallbackProperty: rendering would stop."
        findings.add(rules.WRONG_ARGUMENT, given["position"][0], message, "Use a CallbackPositionProperty.")
