"""Validates against the JSON Schema, and words each error with what to write instead."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from jsonschema import ValidationError
from jsonschema.exceptions import best_match

from codegen.czml import rules
from codegen.czml.checks.key_hints import advice
from codegen.czml.document import Document, Path
from codegen.czml.report import Report
from codegen.czml.schema import Schema
from codegen.czml.wording import label, listing, show, suggestion
from codegen.packets import at

MAX_EXPLAINED = 40
EXPLAINED_PER_SOURCE = 2
TYPE_NAMES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "null": "null",
    "number": "a number",
    "object": "an object",
    "string": "a string",
}
ROUTINE_KEYS = ("delete", "interval", "interpolation", "forward", "backward", "agi_")


def check_shapes(document: Document, indexes: Sequence[int], schema: Schema, report: Report) -> None:
    packets = [document.packets[index] for index in indexes]
    if schema.accepts(packets):
        return
    # Each packet is validated after the document packet, in case the schema has a rule for the first item.
    head = document.packets[:1]
    head = head if schema.accepts(head) else []
    explained: Counter[int] = Counter()
    for index, packet in zip(indexes, packets, strict=True):
        source = document.sources[index]
        trial = [*head, packet] if index else [packet]
        if explained[source] == EXPLAINED_PER_SOURCE or schema.accepts(trial):
            continue
        explained[source] += 1
        _explain(schema, trial, {len(trial) - 1: index}, report)
        if len(explained) == MAX_EXPLAINED:
            return
    if not explained:
        _explain(schema, packets, dict(enumerate(indexes)), report)


def _explain(schema: Schema, packets: list[Any], indexes: dict[int, int], report: Report) -> None:
    # An unknown key comes first, because it also explains the key that is missing beside it.
    for error in sorted(schema.errors(packets), key=lambda error: error.validator != "additionalProperties"):
        place = tuple(error.absolute_path)
        if not place:
            report.fault(rules.SHAPE, (), f"The document breaks the schema's {_constraint(error)}.")
        elif place[0] in indexes:
            path = (indexes[place[0]], *place[1:])
            if error.validator is None:
                report.fault(rules.SHAPE, path, f"{label(path)}: {error.message[:200]}.")
            elif error.validator == "additionalProperties":
                _unknown_keys(error, path, report)
            elif not report.cause(path):
                _wrong_shape(error, path, at(packets, place[:-1]), report)


def _keywords(error: ValidationError) -> dict[str, Any]:
    return error.schema if isinstance(error.schema, dict) else {}


def _instead(error: ValidationError) -> str:
    examples = _keywords(error).get("examples")
    return f"Write it like {show(examples[0], 200)}." if examples else ""


def _unknown_keys(error: ValidationError, path: Path, report: Report) -> None:
    known = _keywords(error).get("properties", {})
    given: Any = error.instance
    unknown = [key for key in given if key not in known and not report.cause((*path, key))]
    holders = [option["required"][0] for option in _alternatives(error.schema) if option.get("required")]
    if holders and len(unknown) > 1 and not any(key in given for key in holders):
        message = f"{label(path)} has no properties {listing(map(show, unknown), 8)}."
        report.fault(rules.UNKNOWN, path, message, _instead(error))
        return
    previous: list[Path] = []
    for key in unknown[:MAX_EXPLAINED]:
        meant, hint = advice(key, path, [name for name in known if name not in given], known)
        if meant and meant == previous:
            continue
        previous = meant
        if not hint:
            usual = listing(name for name in known if not name.startswith(ROUTINE_KEYS))
            hint = f"{_instead(error) if holders else ''} It takes {usual}.".strip()
        message = f"{label(path)} has no property {show(key)}, so Cesium ignores it."
        report.fault(rules.UNKNOWN, (*path, key), message, hint, about=meant)


def _alternatives(schema: Any) -> list[dict[str, Any]]:
    options = (schema.get("anyOf") or schema.get("oneOf") or []) if isinstance(schema, dict) else []
    return [option for option in options if isinstance(option, dict)]


def _wrong_shape(error: ValidationError, path: Path, parent: Any, report: Report) -> None:
    value = error.instance
    options = _alternatives(error.schema) if error.validator in ("anyOf", "oneOf") else []
    choices: Any = error.validator_value if error.validator == "enum" else None
    if options and all("const" in option for option in options):
        choices = [option["const"] for option in options]
    if choices:
        message = f"{label(path)} is {show(value)}, which is not one of {listing(choices)}."
        report.fault(rules.SHAPE, path, message, suggestion(str(value), map(str, choices), ""))
    elif options and all(list(option) == ["required"] for option in options):
        keys = listing(key for option in options for key in option["required"] if key != "delete")
        report.fault(
            rules.SHAPE, path, f"{label(path)} has no value: it needs one of {keys}.", _instead(error)
        )
    elif error.context:
        closest = best_match(error.context)
        report.fault(rules.SHAPE, (*path, *closest.path), f"{label(path)}: {closest.message[:200]}.")
    elif error.validator == "type":
        _wrong_type(error, path, parent, report)
    elif error.validator == "required":
        report.fault(rules.SHAPE, path, f"{label(path)}: {error.message}.", _instead(error))
    else:
        message = f"{label(path)} is {show(value)}, which breaks the schema's {_constraint(error)}."
        report.fault(rules.SHAPE, path, message, _instead(error))


def _wrong_type(error: ValidationError, path: Path, parent: Any, report: Report) -> None:
    types: Any = error.validator_value
    wanted = " or ".join(TYPE_NAMES[name] for name in ([types] if isinstance(types, str) else types))
    if isinstance(parent, list) and len(path) > 1:
        path = path[:-1]
        message = f"{label(path)} is the list {show(parent)}, but each item of a list here must be {wanted}."
    else:
        message = f"{label(path)} is {show(error.instance)}, but it must be {wanted}."
    hint = "Leave it out, or give it a value." if error.instance is None else _instead(error)
    report.fault(rules.SHAPE, path, message, hint)


def _constraint(error: ValidationError) -> str:
    if error.validator is None:
        return f"rules: {error.message[-200:]}"
    return f"rule {show({str(error.validator): error.validator_value})}"
