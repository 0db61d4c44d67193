"""litellm's reader of Gemini's stream fails on SSE comments, which gateways send to keep a request alive."""

from collections.abc import AsyncIterator
from typing import Any, cast

import httpx


def client() -> Any:
    """A client for `litellm.acompletion` that leaves them out. Its maker closes it."""
    from litellm.llms.custom_httpx.http_handler import AsyncHTTPHandler

    return AsyncHTTPHandler(event_hooks={"request": [_ask_for_plain], "response": [_filter]})


async def _ask_for_plain(request: httpx.Request) -> None:
    request.headers["Accept-Encoding"] = "identity"


async def _filter(response: httpx.Response) -> None:
    if response.is_success:
        response.stream = _WithoutComments(cast(httpx.AsyncByteStream, response.stream))


class _WithoutComments(httpx.AsyncByteStream):
    def __init__(self, stream: httpx.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        rest = b""
        async for chunk in self._stream:
            *lines, rest = (rest + chunk).split(b"\n")
            yield b"".join(line + b"\n" for line in lines if not line.startswith(b":"))
        yield rest

    async def aclose(self) -> None:
        await self._stream.aclose()
