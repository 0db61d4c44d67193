"""The HTTP client that litellm is given for one request, which notes what litellm does not pass on.

litellm makes up the finish reason "stop" when most providers' streams just end, and leaves out OpenAI's
`refusal`. It also fails on the comments that gateways put in Gemini's stream to keep a request alive.
"""

import json
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, cast

import httpx
from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler
from openai import AsyncOpenAI

from codegen.llm import runtime
from codegen.llm.batching import Batches

#: The routes that litellm sends through its own HTTP client. Chat Completions go through OpenAI's.
OWN_CLIENT = ("anthropic/", "bedrock/", "gemini/", "ollama_chat/", "vertex_ai/")
#: How each provider ends a reply. Quotes inside a model's text are escaped, so its text cannot match.
ENDING = re.compile(rb'"(?:finish_?[rR]eason|stop_?[rR]eason|blockReason)": ?"|"done": ?true')
REFUSAL = re.compile(rb'"refusal": ?("(?:[^"\\]|\\.)+")')


class Wire:
    def __init__(self) -> None:
        #: Whether a reply has begun and not come to its end. It stays False if the reply cannot be read.
        self.is_unfinished = False
        self.is_chat_completions = False
        self.refusal = ""
        self.retry_after = ""
        self.batches: list[Batches] = []
        hooks = {"request": [self._ask_for_plain], "response": [self._watch]}
        self._handler = AsyncHTTPHandler(event_hooks=hooks, ssl_verify=runtime.certificates())

    def arguments(self, model: str, api_key: str | None, api_base: str | None) -> dict[str, Any]:
        """What to add to the arguments of `litellm.acompletion`."""
        if model.startswith(OWN_CLIENT):
            return {"client": self._handler}
        if model.startswith("openai/responses/"):
            # litellm takes no client for the Responses API, but there it reports a cut stream by itself.
            return {"ssl_verify": runtime.certificates()}
        if model.startswith("openai/") and api_key:
            return {
                "client": AsyncOpenAI(api_key=api_key, base_url=api_base, http_client=self._handler.client)
            }
        return {}

    async def close(self) -> None:
        await self.stop_reading()
        await self._handler.close()

    async def stop_reading(self) -> None:
        while self.batches:
            await self.batches.pop().close()

    def note(self, lines: bytes) -> None:
        if ENDING.search(lines):
            self.is_unfinished = False
        for piece in REFUSAL.findall(lines) if self.is_chat_completions else ():
            with suppress(ValueError):
                self.refusal += json.loads(piece)

    async def _ask_for_plain(self, request: httpx.Request) -> None:
        request.headers["Accept-Encoding"] = "identity"

    async def _watch(self, response: httpx.Response) -> None:
        path = response.url.path
        self.retry_after = response.headers.get("Retry-After", "")
        self.is_chat_completions = path.endswith("/chat/completions")
        is_compressed = response.headers.get("Content-Encoding", "identity") != "identity"
        # Bedrock's older API sends its events in base64.
        if response.is_success and not (is_compressed or path.endswith("/invoke-with-response-stream")):
            self.is_unfinished = True
            kind = _Frames if path.endswith("/converse-stream") else _Lines
            response.stream = kind(cast(httpx.AsyncByteStream, response.stream), self)


class _Frames(httpx.AsyncByteStream):
    """A binary stream, which is passed on as it is."""

    def __init__(self, stream: httpx.AsyncByteStream, wire: Wire) -> None:
        self._stream, self._wire = stream, wire

    async def __aiter__(self) -> AsyncIterator[bytes]:
        seen = b""
        async for chunk in self._stream:
            # With the end of the chunk before, in case an ending is split between the two.
            self._wire.note(seen := seen[-64:] + chunk)
            yield chunk

    async def aclose(self) -> None:
        await self._wire.stop_reading()
        await self._stream.aclose()


class _Lines(_Frames):
    """A stream of text, which is passed on in batches of whole lines, without its comments."""

    def __init__(self, stream: httpx.AsyncByteStream, wire: Wire) -> None:
        super().__init__(stream, wire)
        # There is one for all iterations, since OpenAI's client starts a second to drain the stream.
        self._batches = Batches(self._lines())
        wire.batches.append(self._batches)

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._batches)

    async def _lines(self) -> AsyncIterator[bytes]:
        rest = b""
        async for chunk in self._stream:
            *lines, rest = (rest + chunk).split(b"\n")
            if kept := b"".join(line + b"\n" for line in lines if not line.startswith(b":")):
                self._wire.note(kept)
                yield kept
        self._wire.note(rest)
        yield rest
