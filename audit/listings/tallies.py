"""Daily totals: what a generation or an event adds to them."""

import math
from collections import Counter
from datetime import date

from django.db import connection

from audit.facts import STEPS
from audit.listings import projection
from audit.models import Event, Listing, Outcome, Tally

#: Amounts by measure, key and day.
Totals = Counter[tuple[str, str, date]]
#: Latency is counted in bands, this many to each doubling.
BANDS_PER_DOUBLING = 4


def replay(events: list[Event], generation: Listing | None = None) -> tuple[Listing, Totals]:
    """Applies one generation's events to it, or to a new one, and returns the change to the totals too."""
    totals = Totals()
    if generation:
        totals.subtract(_of_generation(generation))
    else:
        generation = projection.begin(events[0])
    for event in events:
        projection.apply(generation, event)
        totals.update(of_event(event, generation))
    totals.update(_of_generation(generation))
    return generation, totals


def _of_generation(generation: Listing) -> Totals:
    cells = [("outcome", generation.outcome), ("user", generation.user_name), ("model", generation.model)]
    cells += [("rule", rule) for rule in generation.rule_ids]
    cells += [("skill", name) for name in generation.skill_names]
    if generation.uses_model and generation.origin != "eval":
        cells += [("first_pass", _result(generation.first_pass)), ("globe", _result(generation.globe_ok))]
        if generation.ms and generation.outcome in (Outcome.VERIFIED, Outcome.FAILED):
            cells.append(("latency", str(_band(generation.ms))))
    return Totals({(measure, key, generation.day): 1 for measure, key in cells if key})


def of_event(event: Event, generation: Listing | None) -> Totals:
    totals = _of_call(event, generation) if projection.is_charged(event) else Totals()
    if not event.type.startswith(STEPS):
        totals.update([("event", event.type, event.day), ("actor", event.actor_name, event.day)])
    return totals


def _of_call(event: Event, generation: Listing | None) -> Totals:
    """A call is charged to whoever asked for its generation or, in chat, to the event's actor."""
    user = generation.user_name if generation else event.actor_name
    model = projection.line(event.inline.get("model")) or (generation.model if generation else "")
    cost = projection.nanodollars(event.inline)
    amounts = {
        "calls": 1,
        "tokens": projection.tokens(event.inline),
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


def keys(*measures: str) -> dict[str, list[str]]:
    """The names that have been seen under each measure, for filters to offer."""
    seen = Tally.objects.filter(measure__in=measures).values_list("measure", "key").distinct()
    return {measure: sorted(key for kind, key in seen if kind == measure and key) for measure in measures}


def band_top(band: float) -> float:
    """In milliseconds. Band 0 ends at one second."""
    return 1000 * 2 ** (band / BANDS_PER_DOUBLING)


def _band(ms: int) -> int:
    return math.ceil(BANDS_PER_DOUBLING * math.log2(ms / 1000))


def _result(passed: bool | None) -> str:
    return "" if passed is None else "passed" if passed else "failed"
