import asyncio
import json
import sys
from argparse import ArgumentParser
from contextlib import suppress
from typing import Any

from django.contrib.auth.models import User
from django.core.management import BaseCommand, CommandError
from django.db import transaction

from audit.management.terminal import REFUSED, WRONG_USAGE, printable
from codegen import llm, targets, workers
from codegen.violations import Violation
from storage import jobs
from storage.threads import in_database
from workspace.api import incoming
from workspace.errors import exception_handler
from workspace.models import Generation
from workspace.services import conversations, messages
from workspace.services.generations import approvals


class Command(BaseCommand):
    help = "Generates a verified script or CZML document, through the same approval and record as the page."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("intent")
        parser.add_argument("--kind", required=True, choices=targets.TARGETS)
        parser.add_argument("--yes", action="store_true", help="Approve the intent without being asked.")
        parser.add_argument("--user", help="Whose request this is (default: the first admin).")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, intent: str, kind: str, yes: bool, **options: Any) -> None:
        people = User.objects.filter(is_active=True).order_by("id")
        user = people.filter(
            **{"username": options["user"]} if options["user"] else {"is_superuser": True}
        ).first()
        if not user:
            raise CommandError(
                f"There is no active user {options['user'] or 'who is an admin'}.", returncode=WRONG_USAGE
            )
        if not intent.strip():
            raise CommandError("The intent is empty.", returncode=WRONG_USAGE)
        generation, refusal = Generation(id=None, kind=kind), ""
        try:
            generation = _propose(user, kind, intent)
            if yes or self._asks(intent):
                asyncio.run(_run(generation, user))
            else:
                approvals.reject(generation, user, reason="Not approved. Answer y, or pass --yes.")
            generation.refresh_from_db()
        except Exception as error:
            if not (response := exception_handler(error, {})):
                raise
            refusal = response.data["detail"]
        result = _result(generation, refusal)
        if options["json"]:
            self.stdout.write(json.dumps(result))
        else:
            self._print(generation, result["error"])
        if not result["verified"]:
            sys.exit(REFUSED)

    def _asks(self, intent: str) -> bool:
        print(f"{intent}\nSend this to the model? [y/N] ", end="", file=sys.stderr, flush=True)
        return sys.stdin.readline().strip().lower() in ("y", "yes")

    def _print(self, generation: Generation, error: str | None) -> None:
        findings = [Violation(**found) for found in generation.violations + generation.warnings]
        version = generation.version
        for line in filter(None, [error, *findings, *(version.notes if version else ())]):
            print(printable(str(line)), file=sys.stderr)
        if version:
            self.stdout.write(version.artifact.text)


@transaction.atomic
def _propose(user: User, kind: str, intent: str) -> Generation:
    body = incoming.validated(incoming.NewMessage, {"text": intent, "kind": kind})
    message = messages.send(conversations.create(user), origin="command", **body)
    assert message.generation
    return message.generation


async def _run(generation: Generation, user: User) -> None:
    jobs.serve()
    try:
        await in_database(approvals.approve, generation, user)
        # The verifier loads while litellm does, and the model writes. If it cannot, the generation says so.
        with suppress(workers.JobFailed):
            await asyncio.gather(llm.ready(), workers.run_async(targets.warm, generation.kind))
        await jobs.drain()
    finally:
        await jobs.shut_down()


def _result(generation: Generation, refusal: str) -> dict[str, Any]:
    version, target = generation.version, generation.target
    artifact = version and version.artifact.text
    return {
        "id": generation.id and str(generation.id),
        "verified": bool(version),
        "attempts": generation.attempt,
        target.result_key: json.loads(artifact) if artifact and target.is_json else artifact,
        "description": version.description if version else "",
        "entity_count": version and version.entity_count,
        "error": None if version else refusal or generation.error or f"It was {generation.status}.",
        "violations": generation.violations,
        "warnings": generation.warnings,
        "notes": version.notes if version else [],
    }
