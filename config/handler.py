"""Django over ASGI, with one trip to a worker thread for each request."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.core.signals import request_started
from django.db import close_old_connections, reset_queries
from django.http import HttpRequest
from servestatic.middleware import ServeStaticMiddleware

from config.static_files import compress_static
from storage.threads import with_connection

#: Started as needed. A request keeps its thread while it waits for a worker, so there must be many.
THREADS = 2048


class Handler(ASGIHandler):
    """Django's own changes threads twice for each middleware, and opens the database anew for each request.

    Each change of thread waits for the interpreter's lock, which a busy event loop seldom lets go.
    """

    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        threads = ThreadPoolExecutor(THREADS, thread_name_prefix="request")
        in_thread = sync_to_async(self._respond, thread_sensitive=False, executor=threads)
        self.files_or_pages = compress_static(ServeStaticMiddleware(in_thread))
        # Django would leave the loop to call these, and on a thread that holds no connection of ours.
        for receiver in (close_old_connections, reset_queries):
            request_started.disconnect(receiver)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        # Django's own would start a thread for each request.
        await self.handle(scope, receive, send)

    async def send_response(self, response: Any, send: Any) -> None:
        # A streamed response gets a thread of its own, if it asks for one.
        async with ThreadSensitiveContext():
            await super().send_response(response, send)

    async def get_response_async(self, request: HttpRequest) -> Any:
        return await self.files_or_pages(request)

    def _respond(self, request: HttpRequest) -> Any:
        return with_connection(lambda: self.get_response(request))
