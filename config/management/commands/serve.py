import logging
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError


class Command(BaseCommand):
    help = "Serves Globewright with daphne."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        # Importing it installs Twisted's reactor, which no other command wants.
        from config.serving.server import Server

        logging.getLogger("workspace").setLevel(settings.LOG_LEVEL)
        server = Server(host, port)
        server.run()
        if not server.listening_addresses:
            raise CommandError(f"Could not listen on {host}:{port}. Choose another port with --port.")
