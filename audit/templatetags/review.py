"""How the review pages show values."""

import json
from typing import Any

from django import template

from audit.listings.projection import amount, line
from codegen.targets import TARGETS
from storage.text import storable

register = template.Library()

TONES = {
    "success": ("verified", "good", "up"),
    "danger": ("failed", "unsafe", "down"),
    "warning": ("error", "poor"),
    "info": ("proposed", "running"),
}


@register.filter
def text(value: Any, limit: int = 100_000) -> str:
    """Any recorded value, at a length that a page can bear."""
    whole = value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)
    more = f"\n… and {len(whole) - limit:,} more characters, which the API and exports give."
    return storable(whole[:limit]) + more * (len(whole) > limit)


@register.filter
def gist(data: dict[str, Any]) -> str:
    """An event's plain values, on one line."""
    values = {
        key: value for key, value in data.items() if isinstance(value, str | int | float) and value != ""
    }
    lead = [line(values.pop(key)) for key in ("text", "reply") if key in values]
    changed = [f"changed {', '.join(data['changes'])}"] if isinstance(data.get("changes"), dict) else []
    return line(
        " · ".join([*lead, *(f"{key}: {line(str(value))}" for key, value in values.items()), *changed])
    )


@register.filter
def pairs(data: dict[str, Any]) -> list[tuple[str, Any]]:
    """In a template, `data.items` would give the value of a key named "items"."""
    return list(data.items())


@register.filter
def compact(value: Any) -> str:
    return line(json.dumps(value, ensure_ascii=False))


@register.filter
def is_block(value: Any) -> bool:
    """Whether a value needs more than a line."""
    return "\n" in text(value)


@register.filter
def duration(value: Any) -> str:
    if not isinstance(value, int | float):
        return "–"
    ms = amount(value)
    return f"{ms} ms" if ms < 1000 else f"{ms / 1000:.1f} s" if ms < 120_000 else f"{ms / 60_000:.0f} min"


@register.filter
def dollars(cost: Any) -> str:
    if not isinstance(cost, int | float):
        return "unknown"
    if 0 < cost < 0.0001:
        return "< $0.0001"
    return f"${cost:.4f}" if 0 < cost < 1 else f"${cost:,.2f}"


@register.filter
def tone(state: str) -> str:
    return next((name for name, states in TONES.items() if state in states), "")


@register.filter
def kind_name(kind: str) -> str:
    return TARGETS[kind].label if kind in TARGETS else kind
