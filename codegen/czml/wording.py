"""Small pieces that messages share."""

from collections.abc import Iterable
from typing import Any

import orjson
from rapidfuzz import fuzz, process

from codegen.constants import DAY
from codegen.czml.document import Path


def show(value: Any, limit: int = 90) -> str:
    text = orjson.dumps(value[:limit] if isinstance(value, list | str) else value).decode()
    return text if len(text) <= limit else f"{text[: limit - 3]}..."


def label(path: Path) -> str:
    """A place within its packet, as in "point.color"."""
    return ".".join(key[:60] for key in path[1:] if isinstance(key, str)) or "The packet"


def listing(names: Iterable[Any], limit: int = 40) -> str:
    shown = [str(name) for name in names]
    return ", ".join(shown[:limit]) + (", ..." if len(shown) > limit else "")


def nearest(word: str, known: Iterable[str]) -> str | None:
    names = list(known)
    match = process.extractOne(word[:100], names, scorer=fuzz.ratio, processor=str.lower, score_cutoff=70)
    return match[0] if match else None


def suggestion(word: str, known: Iterable[str], otherwise: str) -> str:
    meant = nearest(word, known)
    return f"Did you mean {show(meant)}?" if meant else otherwise


def duration(seconds: float) -> str:
    for unit, size in (("years", 31_557_600), ("days", DAY), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:g} seconds"
