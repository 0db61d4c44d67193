"""The Test button, which runs the main job on one connection."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace

from django.contrib.auth.models import User

from audit.record import record
from codegen.model import NOTHING_USED, Model, Usage
from team import connections, limits
from team.models import TeamPolicy
from team.spending.metering import MeteredModel


@dataclass(frozen=True)
class Step:
    name: str
    #: None if an earlier failure kept it from being tried.
    passed: bool | None
    detail: str
    seconds: float = 0
    usage: Usage = NOTHING_USED


@dataclass(frozen=True)
class Report:
    model: str
    steps: list[Step]

    @property
    def passed(self) -> bool:
        return all(step.passed for step in self.steps)

    @property
    def usage(self) -> Usage:
        return sum((step.usage for step in self.steps), NOTHING_USED)


#: Each tries a model and reports its steps. The workspace, which has the chat, adds its own when it is ready.
suites: list[Callable[[Model], list[Step]]] = []


def run(endpoint: connections.Endpoint, *, actor: User) -> Report:
    """Tests the connection and records the result. The calls count against the budgets."""
    if endpoint.api_key is None:
        steps = [Step("The key", False, connections.UNREADABLE_KEY)]
    else:
        client = replace(connections.client(endpoint), max_retries=0)
        model = MeteredModel(client, limits.of(actor, TeamPolicy.load()))
        steps = [step for suite in suites for step in suite(model)]
    report = Report(endpoint.name, steps)
    results = {step.name: {"passed": step.passed, "detail": step.detail} for step in steps}
    record(
        "model.tested",
        actor=actor,
        model=report.model,
        ok=report.passed,
        steps=results,
        **asdict(report.usage),
    )
    return report
