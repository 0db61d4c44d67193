"""Responses that carry stored content: compressed as it is stored, and with its hash as their ETag."""

import re

from django.http import HttpResponse, HttpResponseBase
from django.utils.cache import get_conditional_response
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from rest_framework.request import Request

from codegen import workers
from storage.models import Content

#: Always plain text or plain bytes, so that no browser runs a user's script or page on our origin.
TEXT, BYTES = "text/plain; charset=utf-8", "application/octet-stream"
ACCEPTS_GZIP = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))", re.IGNORECASE)
#: Content up to this size is unpacked here, and larger content in a worker.
SMALL_BYTES = 200_000


def file_name(name: str, suffix: str) -> str:
    return f"{slugify(name.removesuffix(suffix).replace('.', ' '), allow_unicode=True) or 'globe'}{suffix}"


def attachment(body: bytes, name: str) -> HttpResponse:
    return HttpResponse(body, TEXT, headers={"Content-Disposition": content_disposition_header(True, name)})


def stored(request: Request, hash: str, name: str, *, type: str = TEXT, download: bool) -> HttpResponseBase:
    # The tag is weak because it names the content in either encoding.
    tag = f'W/"{hash}"'
    response = get_conditional_response(request, tag) or _response(
        request, Content.objects.get(hash=hash), type
    )
    response.headers["ETag"], response.headers["Vary"] = tag, "Accept-Encoding"
    response.headers["Content-Disposition"] = content_disposition_header(download, name) or ""
    return response


def geo_answer(request: Request, answer: Content) -> HttpResponse:
    """`answer` is JSON already, and may be too large to parse again."""
    return _response(request, answer, "application/json", b'{"answer":', b"}")


def _response(
    request: Request, content: Content, type: str, before: bytes = b"", after: bytes = b""
) -> HttpResponse:
    packed, is_small = content.packed, content.size <= SMALL_BYTES
    if not ACCEPTS_GZIP.search(request.headers.get("Accept-Encoding", "")):
        return HttpResponse(
            b"".join([before, packed.unpack() if is_small else workers.run(packed.unpack), after]), type
        )
    if packed.parts or before:
        body = packed.as_gzip(before, after) if is_small else workers.run(packed.as_gzip, before, after)
    else:
        body = packed.gzipped
    return HttpResponse(body, type, headers={"Content-Encoding": "gzip"})
