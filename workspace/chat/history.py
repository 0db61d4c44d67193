"""The chat model's prompt: fixed instructions, a bounded history with no artifacts, and the scene."""

import json
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from codegen import model
from team import policy
from workspace.models import Conversation, Generation, Message
from workspace.services.datasets import catalogue
from workspace.services.layers import scenes

Role = Message.Role

INSTRUCTIONS = (Path(__file__).parent / "instructions.md").read_text(encoding="utf-8").strip()
HISTORY_ROWS = 24
EARLIER_TEXT_LENGTH = 1000
TOOL_RESULT_LENGTH = 4000
LAYERS_SHOWN = 30
MINUTE = "%Y-%m-%dT%H:%MZ"


def prompt(conversation: Conversation, model_name: str) -> list[model.Message]:
    current = last_words(conversation)
    rows = conversation.messages.exclude(role=Role.ASSISTANT, state__in=["streaming", "failed", "stopped"])
    rows = rows.select_related("generation__layer", "generation__version").defer("context", "transcript")
    since = list(rows.filter(id__gt=current.id))
    reasoned = next((row for row in reversed(since) if row.model == model_name), None)
    rejected = conversation.generations.filter(status=Generation.Status.REJECTED).order_by("revision")
    if reasoned:
        since = [row for row in since if row.id > reasoned.id]
        # The transcript shows older requests as waiting, so those rejected since are added as events.
        unheard = rejected.filter(revision__gt=reasoned.revision).exclude(messages__in=since)
        turns = [*_continued(json.loads(reasoned.transcript), since), *map(_event, unheard)]
    else:
        scene = _scene(conversation, current.context or {})
        turns = [*opening(scene, current.text, _earlier(rows, current)), *_turns(since)]
    # A prompt may not end on the model's own turn, as it would when an older request has been rejected.
    if turns[-1]["role"] == Role.ASSISTANT:
        latest = rejected.last()
        turns.append(_event(latest) if latest else {"role": "user", "content": "<event>Go on.</event>"})
    return turns


def opening(scene: dict[str, Any], words: str, earlier: Iterable[Message] = ()) -> list[model.Message]:
    shown = json.dumps(scene, ensure_ascii=False, separators=(",", ":"))
    return [
        {"role": "system", "content": INSTRUCTIONS},
        *_turns(earlier),
        {"role": "user", "content": f"<scene>{shown}</scene>\n{words}"},
    ]


def _earlier(rows: QuerySet[Message], current: Message) -> list[Message]:
    earlier = list(rows.filter(id__lt=current.id).reverse()[:HISTORY_ROWS])[::-1]
    first = next((index for index, row in enumerate(earlier) if row.role == Role.USER), len(earlier))
    return earlier[first:]


def transcript(call: model.Call, reply: model.Reply) -> str:
    """The prompt and its reply as JSON. Signed reasoning is valid only if `prompt` resends them unchanged."""
    message = reply.as_message()
    for each in message["tool_calls"]:
        if _replayable(each["function"]["arguments"]) == "{}":
            each["function"]["arguments"] = "{}"
    return json.dumps([*call.messages, message])


def _continued(turns: list[model.Message], rows: list[Message]) -> list[model.Message]:
    """Each call of the last turn needs its result next to it, whatever was posted between them."""
    notices = {row.call["id"]: row for row in reversed(rows) if row.call}
    answers = [notices[call["id"]] for call in turns[-1]["tool_calls"]]
    return [*turns, *map(_result, answers), *_turns(row for row in rows if row not in answers)]


def last_words(conversation: Conversation) -> Message:
    return conversation.messages.filter(role=Role.USER).latest("id")


def browser_context(conversation: Conversation) -> dict[str, Any]:
    return last_words(conversation).context or {}


def replies_since_user(conversation: Conversation) -> int:
    replies = conversation.messages.filter(role=Role.ASSISTANT, state=Message.State.DONE)
    return replies.filter(id__gt=last_words(conversation).id).count()


def short_id(layer: UUID) -> str:
    return layer.hex[:6]


def base_map_names(rules: policy.Policy) -> list[str]:
    return [base_map["name"] for base_map in rules.base_maps]


def _scene(conversation: Conversation, context: dict[str, Any]) -> dict[str, Any]:
    layers = [
        {"id": short_id(shown.layer_id), "name": shown.layer.name, "kind": shown.generation.kind}
        | ({} if shown.layer.visible else {"hidden": True})
        for shown in scenes.versions(conversation)[-LAYERS_SHOWN:]
    ]
    selected = context.get("selected")
    now, pinned = timezone.now(), conversation.scenario_time
    scene = {
        "now": now.strftime(MINUTE),
        # Generators take this for the present. To save tokens it is left out while it is near the real time.
        "scenarioTime": pinned and abs(now - pinned) > timedelta(hours=1) and pinned.strftime(MINUTE),
        "layers": layers,
        "camera": {key: round(value or 0, 3) for key, value in (context.get("camera") or {}).items()},
        "clock": context.get("clock"),
        "selected": selected and {**selected, "layer": (selected.get("layer") or "")[:6]},
        "files": [_cut(summary) for summary in catalogue.summaries(catalogue.current(conversation.id))],
        "baseMaps": base_map_names(policy.current()),
    }
    return {key: value for key, value in scene.items() if value}


def _turns(rows: Iterable[Message]) -> list[model.Message]:
    """Tool calls are stored as the notices after a reply, and go back inside that reply."""
    turns: list[model.Message] = []
    reply: model.Message = {}
    for row in rows:
        if row.role != Role.NOTICE:
            reply = {"role": row.role, "content": _cut(row.text) or None}
            turns.append(reply)
        elif row.call:
            # Something else was added during that reply, and a call must be next to its result.
            if not turns or turns[-1]["role"] == Role.USER:
                reply = {"role": Role.ASSISTANT.value, "content": None}
                turns.append(reply)
            function = {"name": row.call["name"], "arguments": _replayable(row.call["arguments"])}
            reply.setdefault("tool_calls", []).append(
                {"id": row.call["id"], "type": "function", "function": function}
            )
            turns.append(_result(row))
        elif row.generation:
            turns.append(_event(row.generation))
    return [turn for turn in turns if turn["content"] or "tool_calls" in turn]


def _result(notice: Message) -> model.Message:
    call: Any = notice.call
    result = _status(notice.generation) if notice.generation else call["result"]
    return {"role": "tool", "tool_call_id": call["id"], "content": _cut(result, TOOL_RESULT_LENGTH)}


def _event(generation: Generation) -> model.Message:
    return {
        "role": "user",
        "content": f"<event>{generation.kind} “{generation.layer.name}”: {_status(generation)}</event>",
    }


def _status(generation: Generation) -> str:
    """A tool call's result. It is read for each prompt, so the model learns it with no further call."""
    run, layer = generation.run, short_id(generation.layer_id)
    if generation.status == Generation.Status.REJECTED:
        return (
            f"The request was rejected and nothing was generated. Reason: {generation.error or 'none given'}"
        )
    if generation.status != Generation.Status.VERIFIED:
        faults = " ".join(violation["message"] for violation in generation.violations[:3])
        return _cut(f"Status: {generation.status}. {generation.error} {faults}".strip())
    if not run:
        return f"Verified as layer {layer}; the globe has not reported yet."
    if run["ok"]:
        return f"On the globe as layer {layer}, with {run['entity_count']} entities."
    return _cut(f"Layer {layer} met an error on the globe: {run['error']}")


def _replayable(arguments: str) -> str:
    """Providers refuse a history whose tool arguments are not a JSON object."""
    try:
        values = json.loads(arguments)
        return json.dumps(
            {k: _cut(v) if isinstance(v, str) else v for k, v in values.items()}, ensure_ascii=False
        )
    except (ValueError, AttributeError, RecursionError):
        return "{}"


def _cut(text: str, length: int = EARLIER_TEXT_LENGTH) -> str:
    return Truncator(text[: length + 1]).chars(length)
