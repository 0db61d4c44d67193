"""What this app's commands share."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from audit.management.terminal import WRONG_USAGE, printable
from skills_app.exchange import bundles, transfer
from skills_app.revisions import Conflict


class ReportingCommand(BaseCommand):
    requires_system_checks = []
    as_json = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", help="Print one JSON object a line.")

    def execute(self, *args: Any, **options: Any) -> str | None:
        self.as_json = options["json"]
        return super().execute(*args, **options)

    def report(self, data: dict[str, Any], text: str) -> None:
        self.stdout.write(json.dumps(data) if self.as_json else printable(text, keep="\n\t"))
        self.stdout.flush()


class ImportingCommand(ReportingCommand):
    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("action", choices=["import", "export"])
        parser.add_argument("path", type=Path)
        parser.add_argument("--draft", action="store_true", help="Import as drafts, or export the drafts.")
        parser.add_argument("--dry-run", action="store_true", help="Only show what an import would change.")
        parser.add_argument(
            "--clashes",
            choices=["keep", "replace"],
            help="What to do with the stored text where both it and the file have changed since the export.",
        )

    def handle(self, *args: Any, action: str, path: Path, draft: bool, dry_run: bool, **options: Any) -> None:
        if action == "export":
            if dry_run:
                raise CommandError("--dry-run is for imports.", returncode=WRONG_USAGE)
            try:
                return self.export(path, draft)
            except OSError as error:
                raise CommandError(f"{error.filename or path} cannot be written: {error.strerror}.") from None
        if not path.exists():
            raise CommandError(f"{path} does not exist.", returncode=WRONG_USAGE)
        try:
            changes = self.plan(path)
            if not dry_run:
                replacing = _replacing(changes, options["clashes"])
                transfer.apply(changes, actor=None, publish=not draft, replacing=replacing)
        except (bundles.BundleError, Conflict) as error:
            if self.as_json:
                self.report({"error": str(error)}, "")
            raise CommandError(f"Nothing was imported.\n{error}") from None
        for change in changes:
            self._report_change(change, dry_run, options["clashes"])

    def plan(self, path: Path) -> list[transfer.Change]:
        raise NotImplementedError

    def export(self, path: Path, drafts: bool) -> None:
        raise NotImplementedError

    def _report_change(self, change: transfer.Change, dry_run: bool, clashes: str | None) -> None:
        name, number = change.document.name, None if dry_run else change.document.latest.number
        action = change.action
        if action == "clash" and clashes:
            action = "updated" if clashes == "replace" else "unchanged"
        summary = (
            f"{name}: would {'' if action == 'clash' else 'be '}{action}"
            if dry_run
            else f"{name}: {action}, revision {number}"
        )
        self.report(
            {"name": name, "change": action, "revision": number, "warnings": change.warnings},
            "\n  warning: ".join([summary, *change.warnings]),
        )


def _replacing(changes: list[transfer.Change], choice: str | None) -> list[str]:
    clashes = [change for change in changes if change.action == "clash"]
    if clashes and not choice:
        raise bundles.BundleError(
            *(f"{change.document.name}: {change.warnings[0]}" for change in clashes),
            "Pass --clashes keep to leave these as they are stored, or --clashes replace to take the files.",
        )
    return [change.document.name for change in clashes if choice == "replace"]
