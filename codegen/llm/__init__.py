"""Any provider's model, through litellm, with our own deadlines and retries."""

import asyncio
import math
import random
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from codegen.llm import access, pricing, providers, runtime
from codegen.llm.adaptations import Adaptations
from codegen.llm.errors import CallFailed, explain
from codegen.llm.pricing import Prices
from codegen.llm.stream import Stream
from codegen.model import Call, Listener, Reply, Usage

# If a provider asks for a longer pause, the user is told instead of being kept waiting.
LONGEST_WAIT = 60
# A model whose reasoning overran its room is asked again, with at most this many times that room.
MOST_ROOMS = 2


def warm() -> None:
    """Loads litellm now, not on the first call. It blocks for a few seconds."""
    runtime.litellm()
    # A first call would load these on the event loop.
    import openai.resources.chat  # noqa: F401

    from codegen.llm import wire  # noqa: F401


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
    #: For Bedrock and Vertex AI.
    region: str = ""
    #: The listed model behind a deployment, a profile or an alias, which gives its prices and abilities.
    base_model: str = ""
    #: How hard a model that reasons is asked to: a key of `providers.REASONING_ROOM`.
    effort: str = "low"
    #: Replaces litellm's listed prices.
    prices: Prices | None = None
    #: Seconds for a whole call, its retries included.
    deadline: float = 600
    #: Seconds with not a byte from the server, after which a request counts as hung.
    idle_timeout: float = 120
    max_retries: int = 3
    #: Seconds before the first retry; each later wait is twice as long.
    backoff: float = 0.5
    adaptations: Adaptations = field(default_factory=Adaptations)

    def __post_init__(self) -> None:
        if self.effort not in providers.REASONING_ROOM:
            raise ValueError(f"The effort must be one of {', '.join(providers.REASONING_ROOM)}.")

    async def complete(self, call: Call, listener: Listener) -> Reply:
        await ready()
        clock = asyncio.get_running_loop().time
        end = clock() + self.deadline
        name = self._full_name
        server = access.arguments(providers.provider_of(name), self.api_key, self.base_url, self.region)
        request = providers.Request(
            name, self._facts, self.adaptations, self.effort, bool(server["api_base"])
        )
        rooms = int(request.reasons)
        failures: list[CallFailed] = []
        while True:
            wanted = request.wanted(call, rooms)
            allowed = await listener.allow(wanted)
            stream = Stream(request.arguments(call, allowed) | server | self._settings, end=end)
            try:
                reply = await self._receive(stream, call, listener, reasons=request.reasons)
            except CallFailed as error:
                if error.code == "reasoning":
                    request, rooms = (
                        replace(request, adaptations=replace(request.adaptations, reasons=True)),
                        rooms + 1,
                    )
                    has_more = allowed == wanted < request.wanted(call, rooms)
                    delay = 0.0 if has_more and rooms <= MOST_ROOMS else math.inf
                elif adaptations := request.adaptations.after(error, stream.arguments):
                    request, delay = replace(request, adaptations=adaptations), 0.0
                    rooms = rooms or int(request.reasons)
                else:
                    failures.append(error)
                    delay = self._delay(failures)
                if clock() + delay >= end:
                    raise
                await listener.retry(error, round(delay, 2))
                await asyncio.sleep(delay)
            else:
                self.adaptations = replace(
                    request.adaptations, replays=True, reasons=request.reasons or stream.reasoned
                )
                return reply

    def cost(self, input_tokens: int, output_tokens: int) -> float | None:
        """In US dollars, with nothing cached; None if the price is unknown."""
        usage = runtime.litellm().Usage(prompt_tokens=input_tokens, completion_tokens=output_tokens)
        return pricing.cost(self._facts, self.prices, usage)

    def estimate(self, call: Call, written: str) -> Usage:
        """What a request used, where the provider did not say."""
        tokens = pricing.prompt_tokens(call), pricing.tokens_in(written)
        return Usage(*tokens, cost=self.cost(*tokens))

    @property
    def _full_name(self) -> str:
        return providers.full_name(self.name, self.base_url)

    @property
    def _facts(self) -> dict[str, Any]:
        own = self._full_name
        names = [f"{providers.provider_of(own)}/{self.base_model}", self.base_model] * bool(self.base_model)
        return next(filter(None, map(pricing.listed, [*names, own])), {})

    def _delay(self, failures: list[CallFailed]) -> float:
        """Seconds to wait before the next request; infinite if there is to be none."""
        last, hangs = failures[-1], sum(failure.code == "timeout" for failure in failures)
        asked = last.retry_after or 0
        if not last.transient or len(failures) > self.max_retries or hangs > 1 or asked > LONGEST_WAIT:
            return math.inf
        return max(asked, self.backoff * 2 ** (len(failures) - 1) * random.uniform(0.75, 1))

    async def _receive(self, stream: Stream, call: Call, listener: Listener, *, reasons: bool) -> Reply:
        try:
            # OpenAI sends nothing at all while its models reason.
            if is_told := reasons:
                await listener.thinking()
            while (text := await self._read(stream)) is not None:
                if text:
                    await listener.text(text)
                elif not (is_told or stream.text):
                    is_told = True
                    await listener.thinking()
        finally:
            await stream.close()
        usage, calls = self._usage(call, stream), stream.tool_calls.whole()
        if error := _fault(stream, call, usage):
            error.billed, error.usage = True, usage
            raise error
        return Reply(stream.text, calls, stream.finish_reason, usage, stream.reasoning() if calls else {})

    async def _read(self, stream: Stream) -> str | None:
        """Explains the provider's errors. The listener is called elsewhere, so its own errors pass."""
        try:
            return await stream.read()
        except CallFailed as error:
            failure = error
        except Exception as error:
            secrets, wait = access.secrets(self.api_key), stream.wire.retry_after
            failure = explain(error, secrets=secrets, mid_stream=stream.started, retry_after=wait)
        failure.billed = stream.started
        # It is raised outside `except` so as to carry no trace of the original, which may quote the key.
        raise failure

    @property
    def _settings(self) -> dict[str, Any]:
        # The timeout applies to each read from the socket, so pings and comments count as activity.
        return {"timeout": self.idle_timeout, "max_retries": 0, "drop_params": True}

    def _usage(self, call: Call, stream: Stream) -> Usage:
        usage = stream.usage
        if not (usage and usage.total_tokens):
            return self.estimate(call, stream.thoughts + stream.written)
        cached = getattr(usage.prompt_tokens_details, "cached_tokens", 0) or 0
        cost = pricing.cost(self._facts, self.prices, usage)
        # OpenRouter says what it has charged.
        if self._full_name.startswith("openrouter/") and not self.prices:
            cost = getattr(usage, "cost", cost)
        return Usage(usage.prompt_tokens, usage.completion_tokens, cached, cost)


def _fault(stream: Stream, call: Call, usage: Usage) -> CallFailed | None:
    """Why a reply that came to its end is of no use."""
    written = stream.written.strip()
    if stream.wire.refusal:
        return CallFailed("declined", stream.wire.refusal)
    if stream.finish_reason == "length":
        is_short = pricing.MOST_TOKENS * pricing.tokens_in(written) < min(
            call.max_tokens, usage.output_tokens
        )
        return CallFailed("reasoning") if not written or (stream.reasoned and is_short) else None
    if not written:
        return CallFailed("filtered" if stream.finish_reason == "content_filter" else "empty")
    return None
