"""A run's figures, and two runs side by side."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from skills_app.models import EvalResult, EvalRun


@dataclass(frozen=True)
class Totals:
    done: int
    passed: int
    #: None with no cases done.
    pass_rate: float | None
    attempts: int
    tokens: int
    #: None if the price of any case is unknown.
    cost: float | None
    seconds: float


@dataclass(frozen=True)
class Pair:
    """One case in two runs. A run that did not have it gives None."""

    kind: str
    request: str
    before: EvalResult | None
    after: EvalResult | None

    @property
    def change(self) -> str:
        if not (self.before and self.after):
            return "in one run"
        if self.before.passed == self.after.passed:
            return "same"
        return "fixed" if self.after.passed else "broken"


def results(run: EvalRun) -> list[EvalResult]:
    return [result for result in run.results.all() if result.passed is not None]


def totals(of: Iterable[EvalResult]) -> Totals:
    rows = list(of)
    passed, costs = sum(bool(row.passed) for row in rows), [row.cost for row in rows if row.cost is not None]
    return Totals(
        done=len(rows),
        passed=passed,
        pass_rate=passed / len(rows) if rows else None,
        attempts=sum(row.attempts for row in rows),
        tokens=sum(row.tokens for row in rows),
        cost=sum(costs) if len(costs) == len(rows) else None,
        seconds=round(sum(row.seconds for row in rows), 2),
    )


def compare(before: EvalRun, after: EvalRun) -> tuple[list[Pair], Totals, Totals]:
    """Every case of either run, and each run's totals over the cases that both had."""
    old, new = _by_case(before), _by_case(after)
    pairs = [Pair(key[0], key[1], old.get(key), new.get(key)) for key in old | new]
    shared = old.keys() & new.keys()
    return pairs, totals(old[key] for key in shared), totals(new[key] for key in shared)


def _by_case(run: EvalRun) -> dict[tuple[str, str, int], EvalResult]:
    """Cases that share a request are paired in their order."""
    seen: Counter[tuple[str, str]] = Counter()
    keyed = {}
    for result in results(run):
        seen[result.kind, result.request] += 1
        keyed[result.kind, result.request, seen[result.kind, result.request]] = result
    return keyed
