"""What each chat tool does."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from codegen.geo import GeoError
from codegen.model import ToolCall
from team import policy
from workspace.chat import arguments, history
from workspace.errors import Invalid
from workspace.models import Conversation, Version
from workspace.models.conversations import GlobeAction
from workspace.services.generations import lifecycle
from workspace.services.layers import inputs, scenes


@dataclass(frozen=True)
class ToolResult:
    #: For the model.
    text: str
    #: For the user. A generation has a card instead.
    notice: str = ""
    #: For open pages to apply to their globe.
    action: GlobeAction | None = None
    needs_reply: bool = False


def propose(kind: str, conversation: Conversation, values: arguments.Generate, call: ToolCall) -> ToolResult:
    lifecycle.propose(
        conversation,
        kind=kind,
        intent=values.intent,
        words=history.last_words(conversation).text,
        revises=_shown(conversation, values.revises).generation if values.revises else None,
        origin="chat",
        call=asdict(call),
    )
    return ToolResult("Waiting for approval.")


def fly_to(conversation: Conversation, values: arguments.FlyTo, call: ToolCall) -> ToolResult:
    """The model's own coordinates count only for a place that the gazetteer does not know."""
    args = values.model_dump(exclude={"place"}, exclude_none=True)
    given = values.longitude is not None and values.latitude is not None
    notice = f"Flew to {values.place or 'the position'}, at coordinates that the model supplied."
    try:
        if values.place:
            place = inputs.gazetteer().locate(values.place).to_json()
            args |= {
                key: place[key]
                for key in ("longitude", "latitude", "height", "rectangle")
                if place[key] is not None
            }
            notice = f"Flew to {place['label']}."
            if place["note"] and not place["note"].endswith(f"{place['label']}."):
                notice += f" {place['note']}"
    except GeoError as error:
        if not given:
            raise Invalid(f"{error} {error.hint}".strip()) from None
    return _on_globe("flyTo", args, notice)


def set_clock(conversation: Conversation, values: arguments.SetClock, call: ToolCall) -> ToolResult:
    args = values.model_dump(mode="json", exclude_none=True)
    if not args:
        raise Invalid("Give playing, multiplier or time.")
    words = {
        "playing": "playing" if values.playing else "paused",
        "multiplier": f"at {values.multiplier or 0:g}× speed",
        "time": f"set to {args.get('time')}",
    }
    return _on_globe("setClock", args, f"The clock is {', '.join(words[key] for key in args)}.")


def set_lighting(conversation: Conversation, values: arguments.SetLighting, call: ToolCall) -> ToolResult:
    notice = f"Day and night shading is {'on' if values.enabled else 'off'}."
    return _on_globe("setLighting", values.model_dump(), notice)


def set_base_map(conversation: Conversation, values: arguments.SetBaseMap, call: ToolCall) -> ToolResult:
    names = history.base_map_names(policy.current())
    name = next((name for name in names if name.casefold() == values.name.casefold()), None)
    if not name:
        raise Invalid(f"The base maps are: {', '.join(names)}. An admin can add more.")
    return _on_globe("setBaseMap", {"name": name}, f"The base map is {name}.")


def list_entities(conversation: Conversation, values: arguments.ListEntities, call: ToolCall) -> ToolResult:
    chosen = [_shown(conversation, values.layer)] if values.layer else scenes.versions(conversation)
    reported = history.browser_context(conversation).get("entities", {})
    listing = [
        {"layer": each.layer.name, **reported.get(str(each.layer_id), {"count": each.entity_count})}
        for each in chosen
    ]
    return ToolResult(
        json.dumps(listing, ensure_ascii=False), "Looked at what is on the globe.", needs_reply=True
    )


def set_layer(conversation: Conversation, values: arguments.SetLayer, call: ToolCall) -> ToolResult:
    layer = _shown(conversation, values.layer).layer
    if values.action == "zoom":
        return _on_globe("zoomTo", {"layer": str(layer.id)}, f"Zoomed to “{layer.name}”.")
    scenes.apply(conversation, op=values.action, layer=layer.id)
    verb = {"show": "Showed", "hide": "Hid", "remove": "Removed"}[values.action]
    return ToolResult("Done.", f"{verb} “{layer.name}”.")


def _on_globe(name: str, args: dict[str, Any], notice: str) -> ToolResult:
    return ToolResult(notice, notice, {"name": name, "args": args})


def _shown(conversation: Conversation, reference: str) -> Version:
    """The version shown of the layer with this id or name."""
    shown = scenes.versions(conversation)
    found = [v for v in shown if reference in (history.short_id(v.layer_id), str(v.layer_id), v.layer.name)]
    if len(found) != 1:
        ids = ", ".join(history.short_id(each.layer_id) for each in shown) or "none"
        raise Invalid(f"No single layer is called {reference[:80]!r}. The layers' ids are: {ids}.")
    return found[0]
