"""The vocabulary as a JSON Schema. It branches on types, not on alternatives, so a fault gives one error."""

from typing import Any

from codegen.czml.vocabulary import values as v
from codegen.czml.vocabulary.packet import INTERVAL, PACKET, TEXT, TIME, Group, Node

Json = dict[str, Any]

LINKS: Json = {
    "reference": {**TEXT, "examples": ["id#position"]},
    "velocityReference": {**TEXT, "examples": ["#position"]},
    "references": {"type": "array", "items": TEXT, "examples": [["a#position", "b#position"]]},
}
EXTRAPOLATION = {"enum": ["NONE", "HOLD", "EXTRAPOLATE"]}
SAMPLING: Json = {
    "epoch": TIME,
    "interpolationAlgorithm": {"enum": ["LINEAR", "LAGRANGE", "HERMITE"]},
    "interpolationDegree": {"type": "integer", "minimum": 1, "maximum": 50},
    "forwardExtrapolationType": EXTRAPOLATION,
    "forwardExtrapolationDuration": {"type": "number", "minimum": 0},
    "backwardExtrapolationType": EXTRAPOLATION,
    "backwardExtrapolationDuration": {"type": "number", "minimum": 0},
}
SHARED = {**SAMPLING, "interval": INTERVAL}


def document_schema() -> Json:
    definitions: Json = dict(SHARED)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "CZML",
        "description": "The lengths and ranges of number lists are checked after this schema.",
        "type": "array",
        "items": _refer(PACKET, definitions),
        "$defs": definitions,
    }


def _ref(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}


def _refer(node: Node, definitions: Json) -> Json:
    """A reference to the node's definition, which is added on first use."""
    if isinstance(node, dict):
        return node
    if node.name not in definitions:
        one = _group(node, definitions) if isinstance(node, Group) else _value(node)
        if node.example is not None:
            one["examples"] = [node.example]
        if isinstance(node, Group) and not node.listed:
            definitions[node.name] = one
        else:
            definitions[f"One{node.name}"] = one
            definitions[node.name] = _one_or_list(node, _ref(f"One{node.name}"))
    return _ref(node.name)


def _one_or_list(node: Group | v.Value, one: Json) -> Json:
    if node is v.CUSTOM:
        return {**one, "items": one}
    entry = {"if": {"type": "object"}, "then": one, "else": {"type": "object"}}
    if node.example is not None:
        entry["else"]["examples"] = [node.example]
    return {"if": {"type": "array", "minItems": 1}, "then": {"items": entry}, "else": one}


def _group(group: Group, definitions: Json) -> Json:
    properties = {name: _refer(kind, definitions) for name, kind in group.fields.items()}
    return {
        "type": "object",
        "properties": properties | ({"interval": _ref("interval")} if group.timed else {}),
        "additionalProperties": _refer(group.each, definitions) if group.each else False,
    }


def _value(value: v.Value) -> Json:
    if value is v.CUSTOM:
        return {
            "type": ["string", "number", "boolean", "object", "array"],
            "properties": dict.fromkeys([*value.carriers, *SHARED, "delete", "reference"], True),
        }
    bare: Json = {"enum": list(value.choices)} if value.choices else {"type": value.literal or "object"}
    holders = dict.fromkeys(value.carriers, _carried(value, bare)) | {key: LINKS[key] for key in value.links}
    if value.layout == "lists":
        holders["references"] = {"type": "array", "items": LINKS["references"]}
    holders["delete"] = {"type": "boolean"}
    shared = SHARED if value.layout == "sampled" else ["interval"]
    frame = {"referenceFrame": {"enum": ["FIXED", "INERTIAL"]}} if value.framed else {}
    examples = {"examples": [value.example]}
    return {
        "if": {"type": "object"},
        "then": {
            "properties": holders | frame | {key: _ref(key) for key in shared},
            "additionalProperties": False,
            "anyOf": [{"required": [key]} for key in holders],
            **examples,
        },
        "else": bare | examples,
    }


def _carried(value: v.Value, bare: Json) -> Json:
    if value.layout == "single":
        return bare
    return {"type": ["number", "array"] if value.literal else "array"}
