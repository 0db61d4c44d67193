import json
import os
import re
import sys
from argparse import SUPPRESS, ArgumentTypeError
from datetime import date, datetime, time, timedelta
from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser
from django.utils import timezone

from audit import erasure, people
from audit.chain import Head
from audit.management.terminal import WRONG_USAGE
from audit.models import Listing
from audit.review import exports
from audit.review.filters import GenerationFilter
from audit.verification import Broken, verify


class Command(BaseCommand):
    help = "Exports the record, verifies it, or erases content from it."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true", help="print one JSON object a line")
        actions = parser.add_subparsers(dest="action", required=True)

        export = actions.add_parser("export", help="print generations with their attempts, oldest first")
        export.add_argument("--format", choices=exports.CONTENT_TYPES, default="jsonl")
        for name in GenerationFilter.base_fields:
            export.add_argument("--search" if name == "q" else f"--{name}", dest=name)

        check = actions.add_parser("verify", help="name the first altered or missing record")
        check.add_argument("--head", type=_head, help="a head that an earlier run printed")

        erase = actions.add_parser("erase", help="erase old content, or one user's, for good")
        age = erase.add_mutually_exclusive_group()
        age.add_argument("--before", type=_midnight, metavar="YYYY-MM-DD")
        age.add_argument("--older-than", type=_days_ago, metavar="DAYS", dest="before")
        erase.add_argument(
            "--user", metavar="NAME", help="a username, or NAME#ID if several people have had it"
        )
        erase.add_argument("--yes", action="store_true", help="erase; without it, only count")

        for action in (export, check, erase):
            action.add_argument("--json", action="store_true", default=SUPPRESS, help="as above")

    def handle(self, *args: Any, action: str, **options: Any) -> None:
        self.as_json = options["json"]
        try:
            {"export": self._export, "verify": self._verify, "erase": self._erase}[action](options)
        except Broken as broken:
            if self.as_json:
                self.stdout.write(json.dumps({"ok": False, "record": broken.seq, "error": str(broken)}))
            raise CommandError(broken) from broken
        except BrokenPipeError:
            # The reader, such as `head`, has had enough. Python would flush the dead pipe again at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def _export(self, options: dict[str, Any]) -> None:
        filters = GenerationFilter(options)
        if not filters.is_valid():
            raise CommandError(filters.problem, returncode=WRONG_USAGE)
        if self.as_json and options["format"] != "jsonl":
            raise CommandError("Give either --json or --format csv.", returncode=WRONG_USAGE)
        generations = filters.apply(Listing.objects.all())
        for line in exports.export(generations, options["format"], actor=None, filters=filters.chosen):
            self.stdout.write(line, ending="")

    def _verify(self, options: dict[str, Any]) -> None:
        found = verify(options["head"])
        counts = {"records": found.head.seq, "generations": found.generations, "erased": found.erased}
        sealed = found.rekeyed.seq - 1 if found.rekeyed else 0
        caveat = found.rekeyed and (
            f"The key of records 1 to {sealed} was lost. They are unchanged since it was replaced, "
            f"on {found.rekeyed.day}; a change before that would not show.\n"
        )
        self._report(
            {"ok": True, **counts, "sealed": sealed, "head": str(found.head)},
            "The record is whole. Records: {records}; generations: {generations}; erased records: {erased}.\n"
            f"{caveat or ''}"
            "Head: {head}\nKeep the head elsewhere. Given as --head next time, it shows a cut tail.",
        )

    def _erase(self, options: dict[str, Any]) -> None:
        name = options["user"]
        if name is None and options["before"] is None:
            raise CommandError("Give --before, --older-than or --user.", returncode=WRONG_USAGE)
        try:
            scope = erasure.Scope(options["before"], None if name is None else people.id_of(name))
        except people.Unclear as error:
            raise CommandError(error) from None
        counts = {"generations": scope.generations().count(), "other_events": scope.other_events().count()}
        what = "{generations} generations and {other_events} other events".format(**counts)
        copies = erasure.find(scope).copies
        listed = "".join(f"\n  {noun.capitalize()}: {count}" for noun, count in copies.items())
        if not options["yes"]:
            also = f" It would also reach these copies:{listed}\n" if copies else " "
            raise CommandError(f"This would erase the content of {what} for good.{also}Add --yes to do so.")
        result = {
            "ok": True,
            **counts,
            **({"copies": copies} if copies else {}),
            "erased": erasure.erase(scope),
        }
        self._report(
            result, f"Erased the content of {what}." + (f" Copies reached:{listed}" if copies else "")
        )

    def _report(self, result: dict[str, Any], template: str) -> None:
        self.stdout.write(json.dumps(result) if self.as_json else template.format(**result))


def _head(text: str) -> Head:
    if not (found := re.fullmatch(r"0:|([1-9]\d{0,17}):([0-9a-f]{64})", text.strip().lower())):
        raise ArgumentTypeError("give the head as `audit verify` printed it: NUMBER:HASH")
    return Head(int(found[1] or 0), found[2] or "")


def _midnight(text: str) -> datetime:
    try:
        return timezone.make_aware(datetime.combine(date.fromisoformat(text), time()))
    except ValueError as error:
        raise ArgumentTypeError("give a date as YYYY-MM-DD") from error


def _days_ago(text: str) -> datetime:
    if not re.fullmatch(r"\d{1,5}", text):
        raise ArgumentTypeError("give a whole number of days")
    return timezone.now() - timedelta(days=int(text))
