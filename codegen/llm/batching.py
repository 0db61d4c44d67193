"""Joins a stream's small pieces of text before litellm reads them.

Models send a piece for each token. litellm builds several objects for each, and keeps them all until the
reply ends, which is costly with dozens of streams. People see the text in batches anyway.
"""

import asyncio
import re
from collections.abc import AsyncIterator
from typing import Any, NamedTuple

import orjson

#: For all streams together. The more there are, the longer each holds its text, up to `LONGEST_HOLD` seconds.
BATCHES_PER_SECOND, LONGEST_HOLD = 40, 1.0
#: A server-sent event with one line of data, and the blank line that ends it.
EVENT = re.compile(rb"((?:event:[^\n]*\n)?data: ?)(\{[^\n]*\})(\r?\n\r?\n)")
EVENT_END = re.compile(rb"(?<=\n\n)|(?<=\n\r\n)")
TEXT_FIELDS = ("content", "reasoning_content", "text", "thinking")

_readers: set[asyncio.Task[None]] = set()


class Piece(NamedTuple):
    """An event that only adds text, in the format of Chat Completions or of Anthropic."""

    event: re.Match[bytes]
    data: dict[str, Any]
    #: The object within `data` that has the text, and the text's key there.
    delta: dict[str, Any]
    field: str
    #: Which choice or block of the reply it adds to.
    part: object


class Batches:
    """Reads `blocks` of whole lines ahead of its consumer. Only text is held; the rest goes on at once."""

    def __init__(self, blocks: AsyncIterator[bytes]) -> None:
        self._held: list[bytes | Piece] = []
        self._is_due = asyncio.Event()
        self._reader = asyncio.create_task(self._read(blocks))
        _readers.add(self._reader)
        self._reader.add_done_callback(self._ended)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        while self._held or not self._reader.done():
            if not self._reader.done():
                await self._is_due.wait()
            self._is_due.clear()
            held, self._held = self._held, []
            if held:
                yield b"".join(map(_written, held))
        # Raises the error that ended the stream, if one did, now that all before it has been passed on.
        self._reader.result()

    async def close(self) -> None:
        self._reader.cancel()
        await asyncio.wait([self._reader])

    async def _read(self, blocks: AsyncIterator[bytes]) -> None:
        has_text = False
        async for block in blocks:
            for event in filter(None, EVENT_END.split(block)):
                piece, last = _piece(event), self._held[-1] if self._held else None
                if piece and isinstance(last, Piece) and (last.field, last.part) == (piece.field, piece.part):
                    last.delta[last.field] += piece.delta[piece.field]
                    continue
                self._held.append(piece or event)
                if piece and has_text:
                    hold = min(len(_readers) / BATCHES_PER_SECOND, LONGEST_HOLD)
                    asyncio.get_running_loop().call_later(hold, self._is_due.set)
                else:
                    self._is_due.set()
                has_text = has_text or bool(piece)

    def _ended(self, reader: asyncio.Task[None]) -> None:
        _readers.discard(reader)
        self._is_due.set()
        # If the consumer has left, nobody else collects the error, and asyncio would log it.
        if not reader.cancelled():
            reader.exception()


def _piece(text: bytes) -> Piece | None:
    if not (event := EVENT.fullmatch(text)):
        return None
    try:
        data = orjson.loads(event[2])
        [holder] = [data] if data.get("type") == "content_block_delta" else data["choices"]
        delta = holder["delta"]
        [field] = (key for key, value in delta.items() if value and key not in ("role", "type"))
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    has_more = any(map(data.get, ("usage", "error"))) or any(map(holder.get, ("finish_reason", "error")))
    if has_more or field not in TEXT_FIELDS or not isinstance(delta[field], str):
        return None
    return Piece(event, data, delta, field, holder.get("index"))


def _written(held: bytes | Piece) -> bytes:
    return held if isinstance(held, bytes) else held.event[1] + orjson.dumps(held.data) + held.event[3]
