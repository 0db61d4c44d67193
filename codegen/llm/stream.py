"""One streamed request, read into a reply."""

import asyncio
from typing import Any
from uuid import uuid4

from codegen.llm.errors import CallFailed
from codegen.llm.runtime import litellm
from codegen.model import ToolCall


class Stream:
    def __init__(self, arguments: dict[str, Any], *, idle_timeout: float, end: float) -> None:
        self.arguments, self.idle_timeout, self.end = arguments, idle_timeout, end
        self.started = False
        self.text = ""
        self.finish_reason = ""
        self.usage: Any = None
        self._calls: dict[int, dict[str, str]] = {}
        self._chunks: Any = None
        self._source: Any = None

    async def read(self) -> str | None:
        """The next piece of text, or None once a whole reply has arrived."""
        # Reading on past the usage would only have litellm build logs that nobody reads.
        while not (self.finish_reason and self.usage) and (chunk := await self._next()):
            self.started = True
            if text := self._take(chunk):
                self.text += text
                self._forget(chunk)
                return text
        self._check()
        return None

    async def close(self) -> None:
        if self._chunks is not None:
            await self._chunks.aclose()

    def tool_calls(self) -> tuple[ToolCall, ...]:
        return tuple(
            ToolCall(call["id"] or f"call_{uuid4().hex}", call["name"], call["arguments"] or "{}")
            for call in self._calls.values()
        )

    async def _next(self) -> Any:
        async with asyncio.timeout_at(min(self.end, asyncio.get_running_loop().time() + self.idle_timeout)):
            if self._chunks is None:
                self._chunks = await litellm().acompletion(
                    **self.arguments, stream=True, stream_options={"include_usage": True}
                )
                self._source = _cheapest_reader(self._chunks)
            return await anext(self._source, None)

    def _take(self, chunk: Any) -> str | None:
        if usage := getattr(chunk, "usage", None):
            self.usage = usage if self._source is self._chunks else litellm().Usage(**usage.model_dump())
        if not chunk.choices:
            return None
        choice = chunk.choices[0]
        if choice.finish_reason:
            self.finish_reason = litellm().litellm_core_utils.core_helpers.map_finish_reason(
                choice.finish_reason
            )
        if not choice.delta:
            return None
        for part in choice.delta.tool_calls or ():
            call = self._calls.setdefault(part.index, {"id": "", "name": "", "arguments": ""})
            call["id"] = part.id or call["id"]
            if part.function:
                call["name"] = part.function.name or call["name"]
                call["arguments"] += part.function.arguments or ""
        return choice.delta.content

    def _forget(self, chunk: Any) -> None:
        """litellm keeps each chunk, at about 4 kB a token, to rebuild a reply that we already have."""
        kept = self._chunks.chunks
        if len(kept) > 1 and kept[-1] is chunk:
            kept.pop()

    def _check(self) -> None:
        # Where a stream just ends, litellm makes up the finish reason "stop" for most providers.
        translated = self._chunks.received_finish_reason or self._chunks.intermittent_finish_reason
        if not (translated if self._source is self._chunks else self.finish_reason):
            raise CallFailed("cut")
        if not self.text.strip() and not self._calls and self.finish_reason != "length":
            raise CallFailed("filtered" if self.finish_reason == "content_filter" else "empty")


def _cheapest_reader(chunks: Any) -> Any:
    """OpenAI's own chunks need no translation, and rebuilding each one is most of what a stream costs us."""
    from openai import AsyncStream

    return chunks.completion_stream if isinstance(chunks.completion_stream, AsyncStream) else chunks
