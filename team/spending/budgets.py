"""Monthly budgets. A call reserves the most that it can spend, then settles for what it did spend."""

import math
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from django.db import connection
from django.db.models import Q, QuerySet, Sum
from django.utils import timezone

from codegen.llm import LiteLLMModel
from codegen.model import ModelError, Usage
from storage.transactions import writing
from team.limits import Limits
from team.models import Reservation, Spend, TeamPolicy

SETTLING_TIME = timedelta(minutes=1)
CHARGE = """
    INSERT INTO team_spend AS spent (month, user_id, tokens, cost, unpriced_tokens)
    VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (month, user_id) DO UPDATE SET
        tokens = spent.tokens + excluded.tokens,
        cost = spent.cost + excluded.cost,
        unpriced_tokens = spent.unpriced_tokens + excluded.unpriced_tokens
"""


@dataclass(frozen=True)
class Ask:
    """A call's size in tokens. Its reply may be capped as low as `least_output` to fit a budget."""

    input: int
    output: int
    least_output: int


def this_month() -> date:
    return timezone.localdate().replace(day=1)


def spent(user_id: int | None = None) -> Spend:
    """This month's total for one person, or for the team."""
    rows = Spend.objects.filter(month=this_month(), **({} if user_id is None else {"user_id": user_id}))
    return Spend(
        **rows.aggregate(**{name: Sum(name, default=0) for name in ("tokens", "cost", "unpriced_tokens")})
    )


def reserve(limits: Limits, model: LiteLLMModel, ask: Ask) -> tuple[Reservation, int]:
    """Returns the reservation and the output tokens that it covers, or raises ModelError."""
    fixed, whole = model.cost(ask.input, 0), model.cost(ask.input, ask.output)
    if limits.in_money and whole is None:
        raise ModelError(
            f"A budget in money applies, but the price of {model.name} is unknown. "
            "An admin needs to enter its prices in a model connection (0 if it is free).",
            code="budget",
        )
    fixed, each = fixed or 0.0, ((whole or 0.0) - (fixed or 0.0)) / ask.output
    with writing():
        TeamPolicy.objects.select_for_update().get_or_create(pk=1)
        output = _affordable(limits, ask, {"tokens": (ask.input, 1), "cost": (fixed, each)})
        expires = timezone.now() + timedelta(seconds=model.deadline) + SETTLING_TIME
        most = {"tokens": ask.input + output, "cost": fixed + each * output}
        return Reservation.objects.create(user_id=limits.user_id, expires=expires, **most), output


def settle(user_id: int, reservation: Reservation | None, usage: Usage | None) -> None:
    """Charges before it releases, so that no moment shows more left than there is."""
    with writing(), connection.cursor() as cursor:
        if usage:
            tokens = usage.input_tokens + usage.output_tokens
            amounts = [tokens, usage.cost or 0, tokens * (usage.cost is None)]
            cursor.execute(CHARGE, [this_month().isoformat(), user_id, *amounts])
        if reservation:
            Reservation.objects.filter(Q(pk=reservation.pk) | Q(expires__lt=timezone.now())).delete()


def _affordable(limits: Limits, ask: Ask, rates: dict[str, tuple[float, float]]) -> int:
    """`rates` gives each unit's charge for the prompt and for one token of the reply."""
    # In this order, a call that settles between the two reads is counted twice and never missed.
    held = _totals(Reservation.objects.filter(expires__gt=timezone.now()), limits.user_id)
    used = _totals(Spend.objects.filter(month=this_month()), limits.user_id)
    output = ask.output
    for whose, unit, budget in [
        ("own", "tokens", limits.token_budget),
        ("own", "cost", limits.cost_budget),
        ("team", "tokens", limits.team_token_budget),
        ("team", "cost", limits.team_cost_budget),
    ]:
        if budget is None:
            continue
        key, (fixed, each) = f"{whose}_{unit}", rates[unit]
        least, unspent = fixed + each * ask.least_output, max(0, budget - used[key])
        if least and least > unspent - held[key]:
            raise _refusal(whose, unit, budget, unspent, least)
        if each:
            output = min(output, int((unspent - held[key] - fixed) / each))
    return output


def _totals(rows: QuerySet[Any], user_id: int) -> dict[str, float]:
    scopes = {"own": Q(user_id=user_id), "team": None}
    return rows.aggregate(
        **{
            f"{whose}_{unit}": Sum(unit, filter=scope, default=0)
            for whose, scope in scopes.items()
            for unit in ("tokens", "cost")
        }
    )


def _refusal(whose: str, unit: str, budget: float, unspent: float, needed: float) -> ModelError:
    """Amounts of money are rounded so that what is needed never looks affordable."""
    owner = "your" if whose == "own" else "the team's"
    if unit == "tokens":
        need, left = f"{math.ceil(needed):,} tokens", f"{int(unspent):,} of {budget:,} tokens"
    else:
        need = f"${math.ceil(needed * 100) / 100:,.2f}"
        left = f"${math.floor(round(unspent * 100, 6)) / 100:,.2f} of ${budget:,.2f}"
    advice = "An admin can raise it."
    if needed <= unspent:
        advice = "Too much of that is held for requests under way. Try again soon."
    message = f"This request needs room for {need}, and {owner} budget has {left} left this month. {advice}"
    return ModelError(message, code="budget")
