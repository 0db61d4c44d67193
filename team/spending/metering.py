"""A model whose every call is charged to someone's budget, however the call ends."""

import asyncio
from contextlib import suppress
from functools import partial

from codegen import llm
from codegen.llm.pricing import MOST_TOKENS, prompt_tokens
from codegen.model import Call, Listener, ModelError, Reply, Usage
from storage.threads import in_database, now_or_later
from team.limits import Limits
from team.models import Reservation
from team.spending import budgets

# With less room than this, a reply would most likely be cut off and wasted.
LEAST_OUTPUT = 500
LEAST_REASONED_OUTPUT = 2000


class MeteredModel:
    def __init__(self, model: llm.LiteLLMModel, limits: Limits) -> None:
        self.model, self.limits, self.name = model, limits, model.name

    async def complete(self, call: Call, listener: Listener) -> Reply:
        await llm.ready()
        meter = _Meter(self.model, self.limits, call, listener)
        try:
            reply = await self.model.complete(call, meter)
        except ModelError as error:
            await meter.settle(meter.charge_for(error))
            raise
        except BaseException:
            # A provider bills for the prompt even if the call is stopped before its first word.
            await meter.settle(meter.estimate() if meter.sent else None)
            raise
        await meter.settle(reply.usage)
        return reply


class _Meter(Listener):
    """Reserves for each request of a call. Its writes are shielded, so that Stop leaves none behind."""

    def __init__(self, model: llm.LiteLLMModel, limits: Limits, call: Call, listener: Listener) -> None:
        self.model, self.limits, self.call, self.listener = model, limits, call, listener
        self.written, self.sent = "", False
        self.reserving: asyncio.Future[tuple[Reservation, int]] | None = None

    async def allow(self, wanted: int) -> int:
        if self.limits.budgeted:
            # What is wanted beyond the answer's own cap is room for reasoning.
            least = min(wanted, LEAST_REASONED_OUTPUT if wanted > self.call.max_tokens else LEAST_OUTPUT)
            ask = budgets.Ask(MOST_TOKENS * prompt_tokens(self.call), wanted, least)
            self.reserving = asyncio.ensure_future(in_database(budgets.reserve, self.limits, self.model, ask))
            _, wanted = await asyncio.shield(self.reserving)
        self.sent = True
        return wanted

    async def thinking(self) -> None:
        await self.listener.thinking()

    async def text(self, chunk: str) -> None:
        self.written += chunk
        await self.listener.text(chunk)

    async def retry(self, error: ModelError, delay: float) -> None:
        try:
            await self.listener.retry(error, delay)
        finally:
            await self.settle(self.charge_for(error))

    def estimate(self) -> Usage:
        return self.model.estimate(self.call, self.written)

    def charge_for(self, error: ModelError) -> Usage | None:
        return error.usage or (self.estimate() if error.billed else None)

    async def settle(self, usage: Usage | None) -> None:
        reserving, self.reserving, self.written, self.sent = self.reserving, None, "", False
        await asyncio.shield(self._settle(reserving, usage))

    async def _settle(
        self, reserving: asyncio.Future[tuple[Reservation, int]] | None, usage: Usage | None
    ) -> None:
        reservation = None
        with suppress(ModelError):
            reservation = (await reserving)[0] if reserving else None
        await now_or_later(partial(budgets.settle, self.limits.user_id, reservation, usage))
