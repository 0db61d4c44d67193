"""The dashboard's figures, from the daily totals, in two queries."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from itertools import accumulate

from django.db.models import Sum
from django.utils import timezone

from audit.listings.tallies import band_top
from audit.models import Outcome, Tally

MAX_PERIODS = 60
SPEND = ("calls", "tokens", "cost", "unpriced")
DAILY = ("outcome", "first_pass", "globe")
SUMMED = (*DAILY, "rule", "latency", *(f"{group}.{each}" for group in ("user", "model") for each in SPEND))


@dataclass(frozen=True)
class Rate:
    passed: int
    total: int

    @classmethod
    def of(cls, results: Counter[str]) -> "Rate":
        return cls(results["passed"], results.total())

    @property
    def percent(self) -> float | None:
        return 100 * self.passed / self.total if self.total else None


@dataclass(frozen=True)
class Spend:
    name: str
    calls: int
    tokens: int
    #: In dollars, for the calls whose price is known; None if there are none.
    cost: float | None
    unpriced_calls: int


@dataclass
class Period:
    """One column of a chart: a day, or several days if the range is long."""

    start: date
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))


class Figures:
    """The dashboard's figures for the last `days` days, or for the whole record."""

    def __init__(self, days: int | None) -> None:
        today = timezone.localdate()
        cells = Tally.objects.exclude(value=0)
        if days:
            cells = cells.filter(day__gt=today - timedelta(days))

        self._totals: dict[str, Counter[str]] = defaultdict(Counter)
        sums = cells.filter(measure__in=SUMMED).values_list("measure", "key").annotate(total=Sum("value"))
        for measure, key, total in sums:
            self._totals[measure][key] = int(total)

        charted = cells.filter(measure__in=DAILY)
        daily = list(charted.values_list("day", "measure", "key", "value"))
        seen = [today - timedelta((days or 7) - 1), today, *(row[0] for row in daily)]
        self.since = min(seen)
        length = (max(seen) - self.since).days + 1
        self.period_days = 1 if length <= MAX_PERIODS else 7 * -(-length // (7 * MAX_PERIODS))
        self.periods = [Period(self.since + timedelta(start)) for start in range(0, length, self.period_days)]
        for day, measure, key, value in daily:
            self.periods[(day - self.since).days // self.period_days].counts[measure][key] += value

    @property
    def outcomes(self) -> dict[str, int]:
        return {outcome: self._totals["outcome"][outcome] for outcome in Outcome.values}

    @property
    def generations(self) -> int:
        return self._totals["outcome"].total()

    @property
    def first_attempt(self) -> Rate:
        return Rate.of(self._totals["first_pass"])

    @property
    def on_globe(self) -> Rate:
        return Rate.of(self._totals["globe"])

    @property
    def violations(self) -> dict[str, int]:
        return dict(self._totals["rule"].most_common())

    @property
    def latency_bands(self) -> list[tuple[int, int]]:
        return sorted((int(band), count) for band, count in self._totals["latency"].items())

    @property
    def median_ms(self) -> int | None:
        return self._percentile(0.5)

    @property
    def p95_ms(self) -> int | None:
        return self._percentile(0.95)

    @property
    def spend(self) -> Spend:
        return _spend("", *(self._totals[f"user.{measure}"].total() for measure in SPEND))

    @property
    def spend_by_user(self) -> list[Spend]:
        return self._spend_by("user")

    @property
    def spend_by_model(self) -> list[Spend]:
        return self._spend_by("model")

    def _spend_by(self, group: str) -> list[Spend]:
        rows = [
            _spend(name, *(self._totals[f"{group}.{measure}"][name] for measure in SPEND))
            for name in self._totals[f"{group}.calls"]
        ]
        return sorted(rows, key=lambda row: (row.cost or 0, row.tokens), reverse=True)

    def _percentile(self, share: float) -> int | None:
        """The middle of the latency band that holds the percentile. It is within 9% of the true value."""
        bands = self.latency_bands
        wanted = share * self._totals["latency"].total()
        for (band, _), so_far in zip(bands, accumulate(count for _, count in bands), strict=True):
            if so_far >= wanted:
                return round(band_top(band - 0.5))
        return None


def _spend(name: str, calls: int, tokens: int, nanodollars: int, unpriced: int) -> Spend:
    return Spend(name, calls, tokens, None if calls and unpriced == calls else nanodollars / 1e9, unpriced)
