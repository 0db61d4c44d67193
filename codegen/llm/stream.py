"""One streamed request, read into a reply."""

import asyncio
from typing import Any

from codegen.llm import fragments
from codegen.llm.errors import CallFailed
from codegen.llm.runtime import litellm

REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking_blocks", "reasoning_details")


class Stream:
    def __init__(self, arguments: dict[str, Any], *, end: float) -> None:
        self.arguments, self.end = arguments, end
        self.started = self.reasoned = False
        self.text = self.thoughts = self.refusal = self.finish_reason = ""
        self.usage: Any = None
        self.tool_calls = fragments.ToolCalls()
        self._details: list[dict[str, Any]] = []
        self._thinking_chunks: list[Any] = []
        self._chunks: Any = None
        self._source: Any = None

    @property
    def written(self) -> str:
        """The answer, without the reasoning."""
        return self.text + "".join(call.arguments for call in self.tool_calls.whole())

    async def read(self) -> str | None:
        """The next piece of text, "" for a piece of reasoning, or None once a whole reply has arrived."""
        # Reading on past the usage would only have litellm build logs that nobody reads.
        while not (self.finish_reason and self.usage) and (chunk := await self._next()):
            self.started = True
            if (text := self._take(chunk)) is not None:
                self.text += text
                self._forget(chunk)
                return text
        self._require_end()
        return None

    async def close(self) -> None:
        if self._chunks is not None:
            await self._chunks.aclose()
        if client := self.arguments.get("client"):
            await client.close()

    def reasoning(self) -> dict[str, Any]:
        """The fields in which the provider sent its reasoning, and takes it back."""
        if self._details:
            return {"reasoning_details": self._details}
        if self._thinking_chunks:
            message = litellm().stream_chunk_builder(self._thinking_chunks).choices[0].message
            blocks = getattr(message, "thinking_blocks", None)
            return {"thinking_blocks": [dict(block) for block in blocks]} if blocks else {}
        return (
            {"reasoning_content": self.thoughts} if self.thoughts and self._source is not self._chunks else {}
        )

    async def _next(self) -> Any:
        async with asyncio.timeout_at(self.end):
            if self._chunks is None:
                self._chunks = await litellm().acompletion(
                    **self.arguments, stream=True, stream_options={"include_usage": True}
                )
                self._source = _cheapest_reader(self._chunks)
            return await anext(self._source, None)

    def _take(self, chunk: Any) -> str | None:
        if usage := getattr(chunk, "usage", None):
            self.usage = usage if self._source is self._chunks else litellm().Usage(**usage.model_dump())
            self.reasoned |= bool(getattr(self.usage.completion_tokens_details, "reasoning_tokens", 0))
        if not chunk.choices:
            return None
        choice = chunk.choices[0]
        if choice.finish_reason:
            self.finish_reason = litellm().litellm_core_utils.core_helpers.map_finish_reason(
                choice.finish_reason
            )
        if not (delta := choice.delta):
            return None
        for part in delta.tool_calls or ():
            self.tool_calls.add(part)
        self.refusal += getattr(delta, "refusal", None) or ""
        is_reasoning = self._take_reasoning(chunk, delta)
        return delta.content or ("" if is_reasoning else None)

    def _take_reasoning(self, chunk: Any, delta: Any) -> bool:
        # Not getattr, which is slow for what a pydantic model lacks.
        fields = vars(delta) | (delta.model_extra or {})
        if not any(map(fields.get, REASONING_FIELDS)):
            return False
        self.reasoned = True
        self.thoughts += fields.get("reasoning_content") or ""
        for piece in fields.get("reasoning_details") or ():
            fragments.add_detail(self._details, piece)
        if fields.get("thinking_blocks") and "tools" in self.arguments:
            self._thinking_chunks.append(chunk)
        return True

    def _forget(self, chunk: Any) -> None:
        """litellm keeps each chunk, at about 4 kB a token, to rebuild a reply that we already have."""
        kept = self._chunks.chunks
        if len(kept) > 1 and kept[-1] is chunk:
            kept.pop()

    def _require_end(self) -> None:
        # Where a stream just ends, litellm makes up the finish reason "stop" for most providers.
        translated = self._chunks.received_finish_reason or self._chunks.intermittent_finish_reason
        if not (translated if self._source is self._chunks else self.finish_reason):
            raise CallFailed("cut")


def _cheapest_reader(chunks: Any) -> Any:
    """OpenAI's own chunks need no translation, and rebuilding each one is most of what a stream costs us."""
    from openai import AsyncStream

    return chunks.completion_stream if isinstance(chunks.completion_stream, AsyncStream) else chunks
