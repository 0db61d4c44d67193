import os
from typing import Any

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
pages = get_asgi_application()

from codegen import targets, workers  # noqa: E402
from config.serving.disconnects import finish_abandoned_requests  # noqa: E402
from storage import jobs  # noqa: E402
from workspace.sockets.consumers import routes  # noqa: E402

assert workers.pool
workers.pool.serve(targets.warm)
router = ProtocolTypeRouter({"http": finish_abandoned_requests(pages), "websocket": URLRouter(routes)})


async def application(scope: Any, receive: Any, send: Any) -> None:
    # Daphne has no start-up event, so where it is run directly the first connection starts the jobs.
    jobs.serve()
    await router(scope, receive, send)
