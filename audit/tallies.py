"""Daily totals: what a generation or a model call adds to them."""

from collections import Counter
from datetime import date

from django.db import connection

from audit import projection
from audit.models import Event, Generation, Outcome

#: Amounts by measure, key and day.
Totals = Counter[tuple[str, str, date]]
CALLS = ("attempt.replied", "chat.replied")
#: Latency is counted in bands, this many to each doubling.
BANDS_PER_DOUBLING = 4


def of_generation(generation: Generation) -> Totals:
    cells = [("outcome", generation.outcome), ("user", generation.user_name), ("model", generation.model)]
    cells += [("rule", rule) for rule in generation.rule_ids]
    cells += [("skill", name) for name in generation.skill_names]
    if generation.priority is not None:
        cells.append(("queue", "urgent" if generation.priority else "routine"))
    if generation.uses_model and generation.origin != "eval":
        cells += [("first_pass", _result(generation.first_pass)), ("globe", _result(generation.globe_ok))]
        if generation.ms and generation.outcome in (Outcome.VERIFIED, Outcome.FAILED):
            cells.append(("latency", str((generation.ms**BANDS_PER_DOUBLING).bit_length())))
    return Totals({(measure, key, generation.day): 1 for measure, key in cells if key})


def of_call(event: Event, generation: Generation | None) -> Totals:
    """A call is charged to whoever asked for its generation or, in chat, to the event's actor."""
    if event.type not in CALLS:
        return Totals()
    user = generation.user_name if generation else event.actor_name
    model = projection.line(event.data.get("model")) or (generation.model if generation else "")
    cost = projection.nanodollars(event.data)
    amounts = {
        "calls": 1,
        "tokens": projection.tokens(event.data),
        "cost": cost,
        "unpriced": int(cost is None),
    }
    return Totals(
        {
            (f"{group}.{measure}", key, event.day): amount
            for group, key in (("user", user), ("model", model))
            for measure, amount in amounts.items()
            if amount
        }
    )


def add(totals: Totals) -> None:
    rows = [(measure, key, day.isoformat(), value) for (measure, key, day), value in totals.items() if value]
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(
                "INSERT INTO audit_tally (measure, key, day, value) VALUES (%s, %s, %s, %s)"
                " ON CONFLICT (measure, key, day) DO UPDATE SET value = audit_tally.value + excluded.value",
                rows,
            )


def _result(passed: bool | None) -> str:
    return "" if passed is None else "passed" if passed else "failed"
