import os
from typing import Any

import django
from channels.routing import ProtocolTypeRouter, URLRouter

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
django.setup()

from codegen import targets, workers  # noqa: E402
from config.handler import Handler  # noqa: E402
from storage import jobs  # noqa: E402
from workspace.sockets.consumers import routes  # noqa: E402

assert workers.pool
workers.pool.serve(targets.warm)
router = ProtocolTypeRouter({"http": Handler(), "websocket": URLRouter(routes)})


async def application(scope: Any, receive: Any, send: Any) -> None:
    # Daphne has no start-up event, so where it is run directly the first connection starts the jobs.
    jobs.serve()
    await router(scope, receive, send)
