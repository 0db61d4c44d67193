"""The chat model's tools: which are offered, and how a call is checked, carried out and recorded."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

from django.db import transaction
from pydantic import ValidationError
from rest_framework.exceptions import APIException

from codegen.model import ToolCall
from codegen.targets import TARGETS
from team import policy
from workspace.chat import actions, arguments
from workspace.chat.actions import ToolResult
from workspace.errors import Invalid
from workspace.models import Conversation, Message
from workspace.services.changes import note_in, post
from workspace.services.generations import lifecycle


class WrongArguments(Invalid):
    pass


@dataclass(frozen=True)
class Tool:
    description: str
    arguments: type[arguments.Arguments]
    act: Callable[[Conversation, Any, ToolCall], ToolResult]


TOOLS = {
    **{
        target.tool.name: Tool(target.tool.description, arguments.Generate, partial(actions.propose, kind))
        for kind, target in TARGETS.items()
    },
    "flyTo": Tool("Move the camera. Angles are degrees.", arguments.FlyTo, actions.fly_to),
    "setClock": Tool("Play, pause, set the speed or the time.", arguments.SetClock, actions.set_clock),
    "setLighting": Tool("Day and night shading.", arguments.SetLighting, actions.set_lighting),
    "setBaseMap": Tool("Choose a base map.", arguments.SetBaseMap, actions.set_base_map),
    "listEntities": Tool("List what is on the globe.", arguments.ListEntities, actions.list_entities),
    "setLayer": Tool("Show, hide, remove or zoom to a layer.", arguments.SetLayer, actions.set_layer),
}


def enabled(rules: policy.Policy) -> list[str]:
    return [name for name in TOOLS if lifecycle.is_enabled(name, rules)]


def definitions(rules: policy.Policy) -> list[dict[str, Any]]:
    return [DEFINITIONS[name] for name in enabled(rules)]


def carry_out(conversation: Conversation, call: ToolCall) -> ToolResult:
    """Runs a call inside the change under way. A refusal goes back to the model, which can do better."""
    try:
        with transaction.atomic():
            result = _act(conversation, call)
        note_in(conversation, "tool.ran", name=call.name, arguments=call.arguments, result=result.text)
    except APIException as error:
        result = ToolResult(f"Refused: {error.detail}", _refusal_notice(call, error), needs_reply=True)
        note_in(
            conversation, "tool.refused", name=call.name, arguments=call.arguments, reason=str(error.detail)
        )
    if result.notice:
        answered = {**asdict(call), "result": result.text}
        post(conversation, Message.Role.NOTICE, result.notice, call=answered, action=result.action)
    return result


def checked(call: ToolCall) -> arguments.Arguments:
    if call.name not in TOOLS:
        raise Invalid("There is no such tool.")
    try:
        return TOOLS[call.name].arguments.model_validate_json(call.arguments or "{}")
    except ValidationError as error:
        faults = (" ".join([*map(str, fault["loc"]), fault["msg"]]) for fault in error.errors())
        raise WrongArguments(f"Its arguments are wrong: {'; '.join(faults)}.") from None


def _act(conversation: Conversation, call: ToolCall) -> ToolResult:
    if call.name in TOOLS and call.name not in enabled(policy.current()):
        raise Invalid("That tool is disabled.")
    values = checked(call)
    return TOOLS[call.name].act(conversation, values, call)


def _refusal_notice(call: ToolCall, error: APIException) -> str:
    """Words a refusal for the user, who does not know the names of tools or of their arguments."""
    reason = "It was not worded as the tool needs." if isinstance(error, WrongArguments) else error.detail
    return f"The assistant's request to {policy.TOOLS.get(call.name, 'use a tool')} was refused. {reason}"


def _definition(name: str, tool: Tool) -> dict[str, Any]:
    """The tool's schema, cut down to what helps the model choose, since every message carries it."""
    schema = tool.arguments.model_json_schema()
    properties = {}
    for key, field in schema["properties"].items():
        merged = {**field.get("anyOf", [{}])[0], **field}
        properties[key] = {k: v for k, v in merged.items() if k in ("type", "enum", "description", "format")}
    parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
    return {
        "type": "function",
        "function": {"name": name, "description": tool.description, "parameters": parameters},
    }


DEFINITIONS = {name: _definition(name, tool) for name, tool in TOOLS.items()}
