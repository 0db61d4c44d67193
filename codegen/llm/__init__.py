"""Any provider's model, through litellm, with our own deadlines and retries."""

import asyncio
import math
import random
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from codegen.llm import pricing, providers, runtime
from codegen.llm.errors import CallFailed, explain
from codegen.llm.pricing import Prices
from codegen.llm.stream import Stream
from codegen.model import Call, Listener, Reply, Usage

# If a provider asks for a longer pause, the user is told instead of being kept waiting.
LONGEST_WAIT = 60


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
        failures: list[CallFailed] = []
        while True:
            try:
                reply = await self._request(call, listener, structured, end)
            except CallFailed as error:
                if error.code == "refused" and structured and call.response_schema:
                    # Servers word this refusal in many ways, and the prompt asks for JSON anyway.
                    structured, delay = False, 0.0
                else:
                    failures.append(error)
                    delay = self._delay(failures)
                    if clock() + delay >= end:
                        raise
                await listener.retry(error, round(delay, 2))
                await asyncio.sleep(delay)
            else:
                self.structured = structured
                return reply

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """In US dollars, with nothing cached; None if the price is unknown."""
        usage = runtime.litellm().Usage(prompt_tokens=input_tokens, completion_tokens=output_tokens)
        return pricing.cost(self._full_name, self.prices, usage)

    def estimate(self, call: Call, written: str) -> Usage:
        """What a request used, where the provider did not say."""
        tokens = pricing.prompt_tokens(call), pricing.tokens_in(written)
        return Usage(*tokens, cost=self.cost(*tokens))

    @property
    def _full_name(self) -> str:
        return providers.full_name(self.name, self.base_url)

    def _delay(self, failures: list[CallFailed]) -> float:
        """Seconds to wait before the next request; infinite if there is to be none."""
        last, hangs = failures[-1], sum(failure.code == "timeout" for failure in failures)
        asked = last.retry_after or 0
        if not last.transient or len(failures) > self.max_retries or hangs > 1 or asked > LONGEST_WAIT:
            return math.inf
        return max(asked, self.backoff * 2 ** (len(failures) - 1) * random.uniform(0.75, 1))

    async def _request(self, call: Call, listener: Listener, structured: bool, end: float) -> Reply:
        stream = Stream(self._arguments(call, structured), idle_timeout=self.idle_timeout, end=end)
        try:
            while (text := await self._read(stream)) is not None:
                await listener.text(text)
        finally:
            await stream.close()
        return Reply(stream.text, stream.tool_calls(), stream.finish_reason, self._usage(call, stream))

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
            **providers.request(self._full_name, call, structured=structured),
            # Given no key, litellm would send the environment's to whichever server this is.
            "api_key": self.api_key or ("none" if self.base_url else None),
            "api_base": self.base_url.rstrip("/").removesuffix("/chat/completions") or None,
            "timeout": self.deadline,
            "max_retries": 0,
            "drop_params": True,
        }

    def _usage(self, call: Call, stream: Stream) -> Usage:
        usage = stream.usage
        if not (usage and usage.total_tokens):
            return self.estimate(call, stream.text + "".join(tool.arguments for tool in stream.tool_calls()))
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
        cost = pricing.cost(self._full_name, self.prices, usage)
        return Usage(usage.prompt_tokens, usage.completion_tokens, cached, cost)
