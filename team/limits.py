"""How fast and how much each person may ask. Counts are rows, so they hold across processes."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from team.models import Allowance, Counter, TeamPolicy

PERSONAL = ("requests_per_minute", "concurrent_generations", "token_budget", "cost_budget")
#: The user id that is charged when no user asked, as in an eval run from the command line.
NOBODY = 0


class LimitExceeded(Exception):
    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


@dataclass(frozen=True)
class Limits:
    """Everything that binds one person. None is no limit."""

    user_id: int
    team_token_budget: int | None
    team_cost_budget: float | None
    requests_per_minute: int | None = None
    concurrent_generations: int | None = None
    token_budget: int | None = None
    cost_budget: float | None = None

    @property
    def in_money(self) -> bool:
        return self.cost_budget is not None or self.team_cost_budget is not None

    @property
    def budgeted(self) -> bool:
        return self.in_money or self.token_budget is not None or self.team_token_budget is not None


def of(user: User | None, row: TeamPolicy) -> Limits:
    if user is None:
        return Limits(NOBODY, row.team_token_budget, row.team_cost_budget)
    own = Allowance.objects.filter(user=user.pk).first()
    values = {name: getattr(row if getattr(own, name, None) is None else own, name) for name in PERSONAL}
    return Limits(user.pk, row.team_token_budget, row.team_cost_budget, **values)


def admit(user: User, *, running: Callable[[], int] | None = None) -> None:
    """Counts a request, or refuses it. The user stays locked until the caller's transaction ends."""
    limits = of(user, TeamPolicy.load())
    with transaction.atomic():
        if wait := count(f"requests:{user.pk}", limits.requests_per_minute, timedelta(minutes=1)):
            raise LimitExceeded(
                f"You have reached your limit of {limits.requests_per_minute} requests a minute. "
                f"Try again in {wait} s.",
                wait,
            )
        if running and limits.concurrent_generations and running() >= limits.concurrent_generations:
            raise LimitExceeded(
                f"You have reached your limit of {limits.concurrent_generations} running at once. "
                "Wait for a generation to finish, or stop one."
            )


def count(key: str, limit: int | None, window: timedelta) -> int:
    """Locks a counter and adds one to it. If it is full, returns the seconds until it empties."""
    now = timezone.now()
    while not (counter := Counter.objects.select_for_update().filter(key=key).first()):
        Counter.objects.bulk_create([Counter(key=key, ends=now)], ignore_conflicts=True)
    if counter.ends <= now:
        counter.count, counter.ends = 0, now + window
    if limit is not None and counter.count >= limit:
        return math.ceil((counter.ends - now).total_seconds())
    counter.count += 1
    counter.save(update_fields=["count", "ends"])
    return 0
