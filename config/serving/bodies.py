"""Refuses a request by its size before it is parsed, since parsing holds up the whole process."""

import re
from typing import Any

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse
from rest_framework import exceptions, parsers

from codegen import workers
from codegen.data.errors import MAX_BYTES
from codegen.workers.bodies import flat_object
from config.serving.middleware import Handler

#: The limit on an ordinary request. It has room for every field that has a limit of its own.
ORDINARY_BYTES = 4_000_000
UPLOAD = re.compile(r"/api/conversations/[^/]+/uploads/")
SOURCE = re.compile(r"/api/(verify|conversations/[^/]+/sources)/")


def limit_bodies(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        size = _size(request)
        if size > ORDINARY_BYTES and size > (limit := _limit(request)):
            stated = MAX_BYTES if UPLOAD.fullmatch(request.path) else limit
            detail = f"The request is larger than the limit of {stated // 10**6} MB."
            return JsonResponse({"detail": detail}, status=413)
        return get_response(request)

    return middleware


def _size(request: HttpRequest) -> int:
    return int(request.META.get("CONTENT_LENGTH") or 0)


def _limit(request: HttpRequest) -> int:
    if request.path.startswith("/admin/") and request.user.is_staff:
        return settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    if UPLOAD.fullmatch(request.path) and request.content_type == "multipart/form-data":
        return MAX_BYTES + ORDINARY_BYTES
    if SOURCE.fullmatch(request.path) and request.content_type in ("application/json", "multipart/form-data"):
        return settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    return ORDINARY_BYTES


class JSONParser(parsers.JSONParser):
    """A worker parses a large body, which can only be one long source and a few short fields."""

    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        size = _size(parser_context["request"])
        if size <= ORDINARY_BYTES or not workers.pool:
            return super().parse(stream, media_type, parser_context)
        try:
            with workers.pool.offering(stream.read) as key:
                fields = workers.run(flat_object, key, size)
        except ValueError as error:
            raise exceptions.ParseError(f"JSON parse error - {error}") from None
        if fields is None:
            raise RequestDataTooBig
        return fields
