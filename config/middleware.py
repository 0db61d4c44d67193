"""Headers and compression for every response."""

from collections.abc import Awaitable, Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.decorators import async_only_middleware

Handler = Callable[[HttpRequest], Awaitable[Any]]

COMPRESSIBLE = ("text/", "image/svg")


@async_only_middleware
def security_headers(get_response: Handler) -> Handler:
    """The globe's frame sets a policy of its own, which is left alone."""
    policy = "; ".join(
        [
            "default-src 'self'",
            "img-src 'self' data: blob:",
            f"frame-src 'self' {settings.GLOBE_ORIGIN}".strip(),
            "object-src 'none'",
            "base-uri 'none'",
            "form-action 'self'",
            "frame-ancestors 'none'",
        ]
    )

    async def middleware(request: HttpRequest) -> Any:
        response = await get_response(request)
        response.headers.setdefault("Content-Security-Policy", policy)
        response.headers.setdefault("Permissions-Policy", "camera=(), microphone=(), geolocation=()")
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware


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
            # Django weakens it, and ServeStatic would then never answer 304.
            compressed["ETag"] = response["ETag"]
            return compressed
        return response

    return middleware
