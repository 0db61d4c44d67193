import os
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
pages = get_asgi_application()

from workspace.jobs import sweeper  # noqa: E402
from workspace.sockets.consumers import routes  # noqa: E402

router = ProtocolTypeRouter({"http": pages, "websocket": URLRouter(routes)})


async def application(scope: Any, receive: Any, send: Any) -> None:
    # Daphne has no start-up event, so where it is run directly the first connection starts the jobs.
    sweeper.start()
    await router(scope, receive, send)
