"""Puts together what a stream sends in pieces: tool calls, and OpenRouter's reasoning."""

import json
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

from codegen.model import ToolCall


@dataclass
class _Partial:
    index: int | None
    id: str
    name: str
    arguments: str = ""

    def is_whole(self) -> bool:
        try:
            return self.arguments.rstrip().endswith("}") and isinstance(json.loads(self.arguments), dict)
        except (ValueError, RecursionError):
            return False


class ToolCalls:
    """OpenAI tells parallel calls apart by `index`, but compatible servers omit it or always send 0."""

    def __init__(self) -> None:
        self._calls: list[_Partial] = []

    def add(self, part: Any) -> None:
        id, name = part.id or "", (part.function and part.function.name) or ""
        arguments = (part.function and part.function.arguments) or ""
        same_index = [call for call in self._calls if call.index == part.index]
        call = next(reversed([call for call in same_index if id and call.id == id] or same_index), None)
        if not call or _begins_another(call, id, name, arguments):
            self._calls.append(call := _Partial(part.index, id, name or (call.name if call else "")))
        call.id, call.name, call.arguments = call.id or id, call.name or name, call.arguments + arguments

    def whole(self) -> tuple[ToolCall, ...]:
        """The calls so far. Each gets an id of its own, by which its result is matched to it."""
        found: dict[str, ToolCall] = {}
        for call in self._calls:
            id = call.id if call.id and call.id not in found else f"call_{uuid4().hex}"
            found[id] = ToolCall(id, call.name, call.arguments or "{}")
        return tuple(found.values())


def _begins_another(call: _Partial, id: str, name: str, arguments: str) -> bool:
    if name and call.name and (name != call.name or (id and call.id and id != call.id)):
        return True
    return arguments.lstrip().startswith("{") and call.is_whole()


def add_detail(details: list[dict[str, Any]], piece: dict[str, Any]) -> None:
    """A signature covers a block's whole text, so pieces of one block go back joined."""
    last = details[-1] if details else {}
    key = next((key for key in ("text", "summary") if key in last), None)
    is_same = all(last.get(name) == piece.get(name) for name in ("type", "index"))
    if key and is_same and not last.get("signature"):
        last |= {k: v for k, v in piece.items() if v} | {key: (last[key] or "") + (piece.get(key) or "")}
    else:
        details.append(dict(piece))
