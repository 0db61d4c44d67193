import json
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from audit.management.terminal import REFUSED, WRONG_USAGE, printable
from codegen import workers
from codegen.data.errors import MAX_BYTES
from codegen.targets import TARGETS
from codegen.violations import Verdict, Violation, unchecked
from workspace.services.generations import sources
from workspace.services.layers import inputs

KIND_OF_SUFFIX = {suffix: kind for kind, target in TARGETS.items() for suffix in target.suffixes}


class Unreadable(Exception):
    def __init__(self, message: str, hint: str, status: int) -> None:
        super().__init__(message)
        self.hint = hint
        self.status = status


class Command(BaseCommand):
    help = "Checks scripts (.js) and CZML documents (.czml, .json) without running them."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--strict", action="store_true", help="Apply the rules for generated output.")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, files: list[str], strict: bool, **flags: Any) -> None:
        worst = 0
        for name in files:
            try:
                verdict = check(*read_source(Path(name)), strict=strict)
                status = 0 if verdict.verified else REFUSED
            except Unreadable as error:
                verdict = Verdict(violations=(Violation("unreadable-file", str(error), error.hint, path=""),))
                status = error.status
            worst = max(worst, status)
            self.stdout.write(_as_json(name, verdict) if flags["json"] else _as_text(name, verdict))
        if worst:
            sys.exit(worst)


def check(kind: str, text: str, *, strict: bool) -> Verdict:
    try:
        return sources.verify(kind=kind, source=text, geo=inputs.gazetteer(), strict=strict)
    except workers.JobFailed as failure:
        return Verdict(violations=(unchecked(failure),))


def read_source(path: Path) -> tuple[str, str]:
    kind = KIND_OF_SUFFIX.get(path.suffix.lower())
    if kind is None:
        *others, last = KIND_OF_SUFFIX
        hint = f"Give a {', '.join(others)} or {last} file."
        raise Unreadable(f"{path} is not a script or a CZML file.", hint, WRONG_USAGE)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise Unreadable(f"{path} is larger than {MAX_BYTES // 10**6} MB.", "Split it up.", REFUSED)
        return kind, content.decode("utf-8-sig")
    except OSError as error:
        raise Unreadable(
            f"{path} cannot be read: {error.strerror}.", "Check the path.", WRONG_USAGE
        ) from None
    except UnicodeDecodeError:
        raise Unreadable(f"{path} is not UTF-8 text.", "Save it as UTF-8.", REFUSED) from None


def _as_json(name: str, verdict: Verdict) -> str:
    return json.dumps(
        {
            "file": name,
            "verified": verdict.verified,
            "violations": [found.to_json() for found in verdict.violations],
            "warnings": [found.to_json() for found in verdict.warnings],
            "entity_count": verdict.entity_count,
        }
    )


def _as_text(name: str, verdict: Verdict) -> str:
    count = "" if verdict.entity_count is None else f" (entities: {verdict.entity_count})"
    lines = [
        f"{name}: verified{count}" if verdict.verified else f"{name}: refused",
        *(f"  {found} [{found.rule}]" for found in verdict.violations),
        *(f"  warning: {found} [{found.rule}]" for found in verdict.warnings),
    ]
    return "\n".join(map(printable, lines))
