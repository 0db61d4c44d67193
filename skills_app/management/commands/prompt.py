import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from django.core.management import CommandError

from audit.management.terminal import WRONG_USAGE
from codegen import targets
from codegen.options import MAX_INTENT_LENGTH
from skills_app import previews
from skills_app.management.base import ReportingCommand
from skills_app.serializers import prompt_report


class Command(ReportingCommand):
    help = "Shows the skills and the exact prompt that a request would get. It calls no model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("intent", nargs="?", help="With none, one a line is read from standard input.")
        parser.add_argument("--kind", required=True, choices=targets.TARGETS)
        parser.add_argument("--draft", action="store_true", help="Use the skills' drafts.")

    def handle(self, *args: Any, intent: str | None, kind: str, draft: bool, **options: Any) -> None:
        for text in _input_lines() if intent is None else [intent]:
            if not text.strip() or len(text) > MAX_INTENT_LENGTH:
                raise CommandError(
                    f"An intent has 1 to {MAX_INTENT_LENGTH:,} characters.", returncode=WRONG_USAGE
                )
            data = prompt_report(text, *previews.prompt(kind, text, drafts=draft))
            ranking = ", ".join(f"{name} {data['scores'][name]:.1f}" for name in data["ranking"][:5])
            lines = [f"--- {message['role']}\n{message['content']}" for message in data["messages"]]
            lines.append(f"--- {data['tokens']} tokens. Ranking: {ranking or 'nothing matched'}")
            self.report(data, "\n".join(lines))


def _input_lines() -> Iterator[str]:
    try:
        yield from (line.removeprefix("\ufeff").rstrip("\r\n") for line in sys.stdin if line.strip())
    except UnicodeDecodeError:
        raise CommandError("Standard input is not UTF-8 text.", returncode=WRONG_USAGE) from None
