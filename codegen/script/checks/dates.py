"""Dates that cannot be parsed, and spans that end before they begin."""

import re
from collections.abc import Iterator

from codegen.script import rules
from codegen.script.catalogue import Slot, title
from codegen.script.compiler import is_date
from codegen.script.findings import MAX_REPORTED, Findings
from codegen.script.flow.expressions import Flow
from codegen.script.flow.value import Value, constant, only
from codegen.script.syntax import Node, key_name

LOCAL_DATE = re.compile(r"to(Date|Time|UTC|Locale\w*)String")
EXAMPLE = "2025-06-21T12:00:00Z"
#: Two dates in this form, with the same length, can be compared as text.
UTC_DATE = re.compile(r"\d{4}-\d\d-\d\d(T[\d:]+Z)?")


def check_dates(flow: Flow, texts: list[tuple[Node, Value, Slot]], findings: Findings) -> None:
    known = [(at, value.constant, slot) for at, value, slot in texts if isinstance(value.constant, str)]
    valid = _valid_iso({date for _, text, slot in known for date in _iso_parts(text, slot)})
    for at, text, slot in known:
        if not valid.issuperset(_iso_parts(text, slot)):
            example = EXAMPLE + ("/2025-06-22T12:00:00Z" if slot.name == "iso8601" else "")
            message = f'"{text[:80]}" is not valid ISO 8601 for {title(slot.owner)}.'
            findings.add(rules.INVALID_TEXT, at, message, f'Write it like "{example}".')
    for at, value, slot in texts:
        method = value.node and value.node.callee and key_name(value.node.callee)
        if slot.name == "iso8601String" and LOCAL_DATE.fullmatch(method or ""):
            message = f"{flow.script.quote(value.node)} does not give ISO 8601 for {title(slot.owner)}."
            findings.add(rules.INVALID_TEXT, at, message, "Use `Cesium.JulianDate.fromDate(date)`.")
    _check_plain_dates(flow, findings)
    for at, start, stop in _spans(flow):
        first, last = _written(flow, start), _written(flow, stop)
        if len(first) == len(last) and first > last:
            message = f"`{key_name(at)}` ({last}) is before the start ({first})."
            findings.add(rules.VALUE_RANGE, at, message, "Swap them.")


def _iso_parts(text: str, slot: Slot) -> list[str]:
    if slot.name == "iso8601":
        # The first two parts are an interval's start and stop. A third part would be a step.
        return [*text.split("/"), ""][:2]
    return [text] if slot.name in ("iso8601String", "iso8601Dates[]") else []


def _valid_iso(dates: set[str]) -> set[str]:
    if not dates:
        return set()
    # Cesium's own parser is the judge, and is only loaded for a script that has dates.
    from codegen.czml.loading.cesium import parse_times

    return set(parse_times(sorted(dates)))


def _check_plain_dates(flow: Flow, findings: Findings) -> None:
    if not {"isNaN", "isFinite"}.isdisjoint([*flow.usage.read, *(name.name for name in flow.scopes.free)]):
        return  # The script looks out for invalid dates itself.
    places = {
        value.constant: call
        for call in flow.script.nodes("NewExpression")
        if call.callee.name == "Date" and call.callee not in flow.scopes.binding and len(call.arguments) == 1
        for value in flow.values(call.arguments[0])
        if value.certain and isinstance(value.constant, str)
    }
    for text in list(places)[:MAX_REPORTED]:
        if not is_date(text):
            message = f'"{text[:80]}" is not a date, so `new Date` gives an invalid one.'
            findings.add(rules.INVALID_TEXT, places[text], message, f'Write it like "{EXAMPLE}".')


def _spans(flow: Flow) -> Iterator[tuple[Node, Node, Node]]:
    """Where each interval's or clock's end is named, with the expressions for its start and its end."""
    for call in flow.script.nodes("NewExpression"):
        if key_name(call.callee) == "TimeInterval" and call.arguments:
            entries = {key_name(entry): entry for entry in call.arguments[0].properties or ()}
            if "start" in entries and "stop" in entries:
                yield entries["stop"], entries["start"].value, entries["stop"].value
    starts, stops = (flow.usage.written.get(name, ()) for name in ("startTime", "stopTime"))
    if len(starts) == len(stops) == 1:
        yield stops[0], starts[0].parent, stops[0].parent


def _written(flow: Flow, node: Node) -> str:
    """The UTC text that a JulianDate, or the one that it is a clone of, was made from; else nothing."""
    value = only(flow.values(node))
    if value and value.source and value.source.owner == "JulianDate#clone" and value.node.callee.object:
        value = only(flow.values(value.node.callee.object))
    if not (
        value and value.source and value.source.owner == "JulianDate.fromIso8601" and value.node.arguments
    ):
        return ""
    text = str(constant(flow.values(value.node.arguments[0])))
    return text if UTC_DATE.fullmatch(text) else ""
