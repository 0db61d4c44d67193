import asyncio
import contextlib
import sys
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.utils.module_loading import import_string

from workspace import background
from workspace.jobs import sweeper, warm_up

GRACE_SECONDS = 20


class Command(BaseCommand):
    help = "Serves Globewright with daphne."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        # Importing daphne's server installs Twisted's reactor, which no other command wants.
        from daphne.endpoints import build_endpoint_description_strings
        from daphne.server import Server, twisted_loop
        from twisted.internet import defer, reactor

        def ready() -> None:
            twisted_loop.call_soon(_start, server)

        application = import_string(settings.ASGI_APPLICATION)
        server = Server(
            application, build_endpoint_description_strings(host, port), ready_callable=ready, verbosity=0
        )
        reactor.addSystemEventTrigger(
            "before", "shutdown", lambda: defer.Deferred.fromFuture(twisted_loop.create_task(_stop()))
        )
        server.run()
        if not server.listening_addresses:
            raise CommandError(f"Could not listen on {host}:{port}. Choose another port with --port.")


def _start(server: Any) -> None:
    for host, port in server.listening_addresses:
        print(f"Globewright is at http://{f'[{host}]' if ':' in host else host}:{port}/", file=sys.stderr)
    sweeper.start()
    background.spawn("warm-up", warm_up.run)


async def _stop() -> None:
    """Running generations get a while to finish."""
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(sweeper.drain(), GRACE_SECONDS)
    await sweeper.shut_down()
