"""One streamed request, read into a reply."""

import asyncio
from typing import Any

from codegen.llm import fragments
from codegen.llm.errors import CallFailed
from codegen.llm.runtime import litellm

REASONING_FIELDS = ("reasoning_content", "reasoning", "thinking_blocks", "reasoning_details")


class Stream:
    def __init__(self, arguments: dict[str, Any], *, end: float) -> None:
        """`end` is the deadline, by the event loop's clock."""
        from codegen.llm.wire import Wire  # It imports litellm, which most commands have no need of.

        self.arguments, self.end, self.wire = arguments, end, Wire()
        self.started = self.reasoned = False
        self.text = self.thoughts = self.finish_reason = ""
        self.usage: Any = None
        self.tool_calls = fragments.ToolCalls()
        self._details: list[dict[str, Any]] = []
        self._thinking_chunks: list[Any] = []
        self._chunks: Any = None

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
                return text
        if self.wire.is_unfinished:
            raise CallFailed("cut")
        return None

    async def close(self) -> None:
        if self._chunks is not None:
            await self._chunks.aclose()
        await self.wire.close()

    def reasoning(self) -> dict[str, Any]:
        """The fields in which the provider sent its reasoning, and takes it back."""
        if self._details:
            return {"reasoning_details": self._details}
        if self._thinking_chunks:
            message = litellm().stream_chunk_builder(self._thinking_chunks).choices[0].message
            blocks = getattr(message, "thinking_blocks", None)
            return {"thinking_blocks": [dict(block) for block in blocks]} if blocks else {}
        return {"reasoning_content": self.thoughts} if self.thoughts and self.wire.is_chat_completions else {}

    async def _next(self) -> Any:
        async with asyncio.timeout_at(self.end):
            if self._chunks is None:
                self._chunks = await litellm().acompletion(
                    **self.arguments,
                    **self.wire.arguments(*(self.arguments[key] for key in ("model", "api_key", "api_base"))),
                    stream=True,
                    stream_options={"include_usage": True},
                )
            return await anext(self._chunks, None)

    def _take(self, chunk: Any) -> str | None:
        if usage := getattr(chunk, "usage", None):
            self.usage = usage
            self.reasoned |= bool(getattr(usage.completion_tokens_details, "reasoning_tokens", 0))
        if not chunk.choices:
            return None
        choice = chunk.choices[0]
        self.finish_reason = choice.finish_reason or self.finish_reason
        if not (delta := choice.delta):
            return None
        for part in delta.tool_calls or ():
            self.tool_calls.add(part)
        is_reasoning = self._take_reasoning(chunk, delta)
        return delta.content or ("" if is_reasoning else None)

    def _take_reasoning(self, chunk: Any, delta: Any) -> bool:
        # A dictionary is used because getattr is slow for a field that a pydantic model lacks.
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
