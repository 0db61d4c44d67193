"""A model whose every call is charged to someone's budget, however the call ends."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

from codegen import llm
from codegen.llm.pricing import MOST_TOKENS, prompt_tokens
from codegen.model import Call, Listener, ModelError, Reply, Usage
from storage.threads import in_database, now_or_later
from team import budgets
from team.limits import Limits
from team.models import Reservation

# With less room than this, a reply would most likely be cut off and wasted.
LEAST_OUTPUT = 500


class MeteredModel:
    def __init__(self, model: llm.LiteLLMModel, limits: Limits) -> None:
        self.model, self.limits, self.name = model, limits, model.name

    async def complete(self, call: Call, listener: Listener) -> Reply:
        await llm.ready()
        meter = _Meter(self.model, self.limits, call, listener)
        sent = False
        try:
            await meter.reserve(min(LEAST_OUTPUT, call.max_tokens))
            sent = True
            reply = await self.model.complete(meter.call, meter)
        except ModelError:
            await meter.settle(meter.estimate() if meter.written else None)
            raise
        except BaseException:
            # A provider bills for the prompt even if the call is stopped before its first word.
            await meter.settle(meter.estimate() if sent else None)
            raise
        await meter.settle(reply.usage)
        return reply


class _Meter(Listener):
    """One call's reservation. Its database work is shielded, so that Stop cannot leave one behind."""

    def __init__(self, model: llm.LiteLLMModel, limits: Limits, call: Call, listener: Listener) -> None:
        self.model, self.limits, self.call, self.listener = model, limits, call, listener
        self.written = ""
        self.reserving: asyncio.Future[tuple[Reservation, int]] | None = None

    async def text(self, chunk: str) -> None:
        self.written += chunk
        await self.listener.text(chunk)

    async def retry(self, error: ModelError, delay: float) -> None:
        await self.listener.retry(error, delay)
        if self.written:
            await self.settle(self.estimate())
            await self.reserve(self.call.max_tokens)

    def estimate(self) -> Usage:
        return self.model.estimate(self.call, self.written)

    async def reserve(self, least_output: int) -> None:
        if self.limits.budgeted:
            ask = budgets.Ask(MOST_TOKENS * prompt_tokens(self.call), self.call.max_tokens, least_output)
            self.reserving = asyncio.ensure_future(in_database(budgets.reserve, self.limits, self.model, ask))
            _, output = await asyncio.shield(self.reserving)
            self.call = replace(self.call, max_tokens=output)

    async def settle(self, usage: Usage | None) -> None:
        reserving, self.reserving, self.written = self.reserving, None, ""
        await asyncio.shield(self._settle(reserving, usage))

    async def _settle(
        self, reserving: asyncio.Future[tuple[Reservation, int]] | None, usage: Usage | None
    ) -> None:
        reservation = None
        with suppress(ModelError):
            reservation = (await reserving)[0] if reserving else None
        await now_or_later(partial(budgets.settle, self.limits.user_id, reservation, usage))
