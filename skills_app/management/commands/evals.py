import asyncio
import sys
from argparse import ArgumentParser
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from django.core.management import CommandError
from django.db.models import QuerySet
from django.forms import model_to_dict

from audit.management.terminal import REFUSED, WRONG_USAGE
from codegen import targets
from skills_app.evals import reports, runs
from skills_app.management.base import ReportingCommand
from skills_app.models import EvalCase, EvalResult, EvalRun
from storage import jobs
from storage.threads import in_database

FIGURES = ("passed", "problem", "attempts", "tokens", "cost", "seconds")
POLL_SECONDS = 0.1


class Command(ReportingCommand):
    help = "Runs the eval cases against the configured model, lists the runs, or compares two of them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("action", choices=["run", "list", "compare"])
        parser.add_argument("numbers", nargs="*", type=int, metavar="RUN", help="The two runs to compare.")
        parser.add_argument("--kind", choices=targets.TARGETS, help="Run only the cases of this kind.")
        parser.add_argument("--draft", action="store_true", help="Run with the skills' drafts.")

    def handle(self, *args: Any, action: str, numbers: list[int], **options: Any) -> None:
        if len(numbers) != (2 if action == "compare" else 0):
            raise CommandError(
                "`compare` takes two run numbers, and the others none.", returncode=WRONG_USAGE
            )
        # No server may be running to close a run whose process has died.
        jobs.sweep(set())
        if action == "run":
            self._run(options["kind"], options["draft"])
        elif action == "compare":
            self._compare(*map(_run_numbered, numbers))
        else:
            for run in EvalRun.objects.prefetch_related("results"):
                self._summarise(run, reports.totals(reports.results(run)))

    def _run(self, kind: str | None, drafts: bool) -> None:
        cases = EvalCase.objects.filter(enabled=True, kind__in=[kind] if kind else targets.TARGETS)
        try:
            run = _run_numbered(asyncio.run(self._follow(cases, drafts)))
        except runs.CannotRun as error:
            raise CommandError(str(error)) from None
        self._summarise(run, totals := reports.totals(reports.results(run)))
        if totals.passed < run.total:
            sys.exit(REFUSED)

    async def _follow(self, cases: QuerySet[EvalCase], drafts: bool) -> int:
        """Runs the job here, reports each result as it is stored, and returns the run's number."""
        jobs.serve()
        try:
            run = await in_database(runs.begin, cases, drafts=drafts, actor=None)
            # Ctrl-C cancels this task. The run is then stopped, and summarised like any other.
            with suppress(asyncio.CancelledError):
                await self._report_results(run)
            await in_database(runs.end, run, EvalRun.Status.STOPPED)
        finally:
            await jobs.shut_down()
        return run.pk

    async def _report_results(self, run: EvalRun) -> None:
        ended = asyncio.ensure_future(jobs.drain())
        reported, is_over = 0, False
        while not is_over:
            is_over = bool((await asyncio.wait([ended], timeout=POLL_SECONDS))[0])
            for result in await in_database(list, run.results.exclude(passed=None)[reported:]):
                self._report_result(result)
                reported += 1

    def _report_result(self, result: EvalResult) -> None:
        data = {"kind": result.kind, "request": result.request, "generation": str(result.generation)}
        text = f"{'pass' if result.passed else 'FAIL'}  {result.request[:80]}  {result.problem}"
        self.report(data | model_to_dict(result, FIGURES), text.rstrip())

    def _compare(self, before: EvalRun, after: EvalRun) -> None:
        pairs, *totals = reports.compare(before, after)
        for pair in pairs:
            sides = {"before": pair.before, "after": pair.after}
            data = {"kind": pair.kind, "request": pair.request, "change": pair.change}
            figures = " -> ".join(_spent(result) if result else "not run" for result in sides.values())
            self.report(
                data | {side: result and model_to_dict(result, FIGURES) for side, result in sides.items()},
                f"{pair.change:<11}{pair.request[:80]}\n{'':<11}{figures}",
            )
        for run, total in zip((before, after), totals, strict=True):
            self._summarise(run, total)

    def _summarise(self, run: EvalRun, totals: reports.Totals) -> None:
        data = {"run": run.pk, **model_to_dict(run, ["status", "error", "model", "drafts", "total"])}
        text = f"{run} ({run.model}, {run.status}): {totals.passed} of {totals.done} passed; {_spent(totals)}"
        self.report(data | asdict(totals), f"{text}. {run.error}".rstrip())


def _spent(figures: EvalResult | reports.Totals) -> str:
    cost = "unknown" if figures.cost is None else f"${figures.cost:.4f}"
    return f"attempts {figures.attempts}, tokens {figures.tokens}, cost {cost}, {figures.seconds:.1f} s"


def _run_numbered(number: int) -> EvalRun:
    if not (run := EvalRun.objects.filter(pk=number).first()):
        raise CommandError(f"There is no run {number}. `evals list` shows them.", returncode=WRONG_USAGE)
    return run
