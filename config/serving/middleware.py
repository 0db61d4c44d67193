from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin

from codegen import workers
from storage import disk
from storage.threads import release_connection

Handler = Callable[[HttpRequest], HttpResponse]


def release_database(get_response: Handler) -> Handler:
    """Django would keep a pooled connection until the client had read the response, however slowly."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        release_connection()
        return response

    return middleware


def security_headers(get_response: Handler) -> Handler:
    """Adds the headers that a response lacks. The globe's frame sets a policy of its own."""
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

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", policy)
        response.headers.setdefault("Permissions-Policy", "camera=(), microphone=(), geolocation=()")
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware


def name_requester(get_response: Handler) -> Handler:
    """Counts a request's jobs as its user's, for the fair sharing of workers."""

    def middleware(request: HttpRequest) -> HttpResponse:
        token = workers.requester.set(lambda: request.user.pk)
        try:
            return get_response(request)
        finally:
            workers.requester.reset(token)

    return middleware


class ExplainFullDisk(MiddlewareMixin):
    """Tells a page's user that the disk is full. `workspace.errors` does so for the API and sockets."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if disk.is_full(exception):
            return HttpResponse(render_to_string("disk_full.html", {"advice": disk.FULL}), status=503)
        return None


def explain_form_addresses(get_response: Handler) -> Handler:
    """A browser's history can lead to an address that only takes a POST, where Django shows nothing."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code == 405 and request.method == "GET" and not request.path.startswith("/api/"):
            response.content = render_to_string("405.html", request=request)
        return response

    return middleware
