"""How static files are cached and compressed."""

import re
from collections.abc import Awaitable, Callable
from typing import Any
from wsgiref.headers import Headers

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.decorators import async_only_middleware

Handler = Callable[[HttpRequest], Awaitable[Any]]

COMPRESSIBLE = ("text/", "image/svg")
# The asset build names this folder after its content.
VERSIONED = re.compile(r"/vendor/globe/[0-9a-f]{12}/")


def add_headers(headers: Headers, path: str, url: str) -> None:
    headers["X-Content-Type-Options"] = "nosniff"
    # ServeStatic's middleware recognises only Django's own hashed names.
    if VERSIONED.search(url):
        headers["Cache-Control"] = "max-age=31536000, public, immutable"


@async_only_middleware
def compress_static(get_response: Handler) -> Handler:
    """Our own modules and styles are served as written, so unlike the vendor files they have no .gz twins."""
    gzip = GZipMiddleware(get_response)

    async def middleware(request: HttpRequest) -> Any:
        response = await get_response(request)
        if (
            request.path.startswith(settings.STATIC_URL)
            and (request.method, response.status_code) == ("GET", 200)
            and response.get("Content-Type", "").startswith(COMPRESSIBLE)
            and "Accept-Encoding" not in response.get("Vary", "")
        ):
            content = b"".join([chunk async for chunk in response])
            compressed = gzip.process_response(request, HttpResponse(content, headers=response.headers))
            # Django makes the ETag a weak one, for which ServeStatic would never answer 304.
            compressed["ETag"] = response["ETag"]
            return compressed
        return response

    return middleware
