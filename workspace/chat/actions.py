"""What each chat tool does."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from codegen.geo import GeoError
from codegen.model import ToolCall
from team import policy
from workspace.chat import arguments, history
from workspace.errors import Invalid
from workspace.models import Conversation, Generation
from workspace.services import generations, geography, scenes


@dataclass(frozen=True)
class Outcome:
    #: For the model.
    result: str
    #: For the user. A generation has a card instead.
    notice: str = ""
    #: For open pages to apply to their globe.
    action: dict[str, Any] | None = None
    needs_reply: bool = False


def propose_script(conversation: Conversation, values: arguments.Generate, call: ToolCall) -> Outcome:
    return _propose("script", conversation, values, call)


def propose_czml(conversation: Conversation, values: arguments.Generate, call: ToolCall) -> Outcome:
    return _propose("czml", conversation, values, call)


def fly_to(conversation: Conversation, values: arguments.FlyTo, call: ToolCall) -> Outcome:
    """The model's own coordinates count only for a place that the gazetteer does not know."""
    args = values.model_dump(exclude={"place"}, exclude_none=True)
    given = values.longitude is not None and values.latitude is not None
    notice = f"Flew to {values.place or 'the position'}, at coordinates that the model supplied."
    try:
        if values.place:
            place = geography.gazetteer().locate(values.place).to_json()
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


def set_clock(conversation: Conversation, values: arguments.SetClock, call: ToolCall) -> Outcome:
    args = values.model_dump(mode="json", exclude_none=True)
    if not args:
        raise Invalid("Give playing, multiplier or time.")
    words = {
        "playing": "playing" if values.playing else "paused",
        "multiplier": f"at {values.multiplier or 0:g}× speed",
        "time": f"set to {args.get('time')}",
    }
    return _on_globe("setClock", args, f"The clock is {', '.join(words[key] for key in args)}.")


def set_lighting(conversation: Conversation, values: arguments.SetLighting, call: ToolCall) -> Outcome:
    notice = f"Day and night shading is {'on' if values.enabled else 'off'}."
    return _on_globe("setLighting", values.model_dump(), notice)


def set_base_map(conversation: Conversation, values: arguments.SetBaseMap, call: ToolCall) -> Outcome:
    names = history.base_map_names(policy.current())
    name = next((name for name in names if name.casefold() == values.name.casefold()), None)
    if not name:
        raise Invalid(f"The base maps are: {', '.join(names)}. An admin can add more.")
    return _on_globe("setBaseMap", {"name": name}, f"The base map is {name}.")


def list_entities(conversation: Conversation, values: arguments.ListEntities, call: ToolCall) -> Outcome:
    chosen = (
        [_layer(conversation, values.layer)]
        if values.layer
        else [v for v, _ in scenes.versions(conversation)]
    )
    reported = history.browser_context(conversation).get("entities", {})
    listing = [{"layer": v.name, **reported.get(str(v.layer), {"count": v.entity_count})} for v in chosen]
    return Outcome(
        json.dumps(listing, ensure_ascii=False), "Looked at what is on the globe.", needs_reply=True
    )


def set_layer(conversation: Conversation, values: arguments.SetLayer, call: ToolCall) -> Outcome:
    version = _layer(conversation, values.layer)
    if values.action == "zoom":
        return _on_globe("zoomTo", {"layer": str(version.layer)}, f"Zoomed to “{version.name}”.")
    scenes.apply(conversation, op=values.action, layer=version.layer)
    verb = {"show": "Showed", "hide": "Hid", "remove": "Removed"}[values.action]
    return Outcome("Done.", f"{verb} “{version.name}”.")


def _propose(kind: str, conversation: Conversation, values: arguments.Generate, call: ToolCall) -> Outcome:
    generations.propose(
        conversation,
        kind=kind,
        intent=values.intent,
        words=history.last_words(conversation).text,
        revises=_layer(conversation, values.revises) if values.revises else None,
        origin="chat",
        call=asdict(call),
    )
    return Outcome("Waiting for approval.")


def _on_globe(name: str, args: dict[str, Any], notice: str) -> Outcome:
    return Outcome(notice, notice, {"name": name, "args": args})


def _layer(conversation: Conversation, reference: str) -> Generation:
    """The version shown of the layer with this id or name."""
    shown = [version for version, _ in scenes.versions(conversation)]
    found = [v for v in shown if reference in (history.short_id(v), str(v.layer), v.name)]
    if len(found) != 1:
        ids = ", ".join(map(history.short_id, shown)) or "none"
        raise Invalid(f"No single layer is called {reference[:80]!r}. The layers' ids are: {ids}.")
    return found[0]
