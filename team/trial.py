"""The Test button, which runs the main job on one connection. `settings.MODEL_TRIAL` supplies its steps."""

from dataclasses import asdict, dataclass, replace

from django.conf import settings
from django.contrib.auth.models import User
from django.utils.module_loading import import_string

from audit.record import record
from codegen.model import NOTHING_USED, Usage
from team import connections, limits
from team.metering import MeteredModel
from team.models import TeamPolicy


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


def run(endpoint: connections.Endpoint, *, actor: User) -> Report:
    """Its calls count against the budgets, as any others do."""
    if endpoint.api_key is None:
        steps = [Step("The key", False, connections.UNREADABLE_KEY)]
    else:
        client = replace(connections.client(endpoint), max_retries=0)
        steps = import_string(settings.MODEL_TRIAL)(MeteredModel(client, limits.of(actor, TeamPolicy.load())))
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
