"""Any provider's model, through litellm, with our own deadlines and retries."""

import asyncio
import random
from dataclasses import KW_ONLY, dataclass, field
from itertools import count
from typing import Any

from codegen.llm import pricing, providers, runtime
from codegen.llm.errors import CallFailed, explain
from codegen.llm.pricing import Prices
from codegen.llm.stream import Stream
from codegen.model import Call, Listener, Reply, Usage


def warm() -> None:
    """Loads litellm now, not on the first call. It blocks for a few seconds."""
    runtime.litellm()


async def ready() -> None:
    """Loads litellm, if need be, without blocking the event loop."""
    if not runtime.loaded():
        await asyncio.to_thread(warm)


@dataclass
class LiteLLMModel:
    #: litellm's name for it, such as `openai/NAME`.
    name: str
    _: KW_ONLY
    api_key: str = field(default="", repr=False)
    base_url: str = ""
    #: Replaces litellm's listed prices.
    prices: Prices | None = None
    #: Seconds for a whole call, its retries included.
    deadline: float = 600
    #: Seconds of silence after which a request counts as hung.
    idle_timeout: float = 120
    max_retries: int = 3
    #: Seconds before the first retry; each later wait is twice as long.
    backoff: float = 0.5
    #: Turned off once the server has shown that it lacks structured output.
    structured: bool = True

    async def complete(self, call: Call, listener: Listener) -> Reply:
        await ready()
        clock = asyncio.get_running_loop().time
        end, structured = clock() + self.deadline, self.structured
        for retries in count():
            try:
                reply = await self._request(call, listener, structured, end)
            except CallFailed as error:
                if error.code == "refused" and structured and call.response_schema:
                    # Servers word this refusal in many ways, and the prompt asks for JSON anyway.
                    structured, delay = False, 0.0
                else:
                    delay = max(error.retry_after or 0, self.backoff * 2**retries * random.uniform(0.75, 1))
                    if not error.transient or retries >= self.max_retries or clock() + delay >= end:
                        raise
                await listener.retry(error, round(delay, 2))
                await asyncio.sleep(delay)
            else:
                self.structured = structured
                break
        return reply

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """In US dollars, with nothing cached; None if the price is unknown. It may load litellm."""
        usage = runtime.litellm().Usage(prompt_tokens=input_tokens, completion_tokens=output_tokens)
        return pricing.cost(self.name, self.prices, usage)

    async def _request(self, call: Call, listener: Listener, structured: bool, end: float) -> Reply:
        stream = Stream(self._arguments(call, structured), idle_timeout=self.idle_timeout, end=end)
        try:
            while (text := await self._read(stream)) is not None:
                await listener.text(text)
        finally:
            await stream.close()
        return Reply(stream.text, stream.tool_calls(), stream.finish_reason, self._usage(stream.usage))

    async def _read(self, stream: Stream) -> str | None:
        """Apart from the listener, whose own errors are not the provider's."""
        try:
            return await stream.read()
        except CallFailed:
            raise
        except Exception as error:
            failure = explain(error, api_key=self.api_key, mid_stream=stream.started)
        # Raised out here so that it carries no trace of the original, which may quote the key.
        raise failure

    def _arguments(self, call: Call, structured: bool) -> dict[str, Any]:
        return {
            **providers.request(self.name, call, structured=structured),
            # Given no key, litellm would send the environment's to whichever server this is.
            "api_key": self.api_key or ("none" if self.base_url else None),
            "api_base": self.base_url.rstrip("/") or None,
            "timeout": self.deadline,
            "max_retries": 0,
            "drop_params": True,
        }

    def _usage(self, usage: Any) -> Usage:
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
        cost = pricing.cost(self.name, self.prices, usage)
        return Usage(usage.prompt_tokens, usage.completion_tokens, cached, cost)
