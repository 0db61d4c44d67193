"""What the workspace's REST views have in common."""

from collections.abc import Callable
from typing import Any, cast

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from workspace.api import inputs


class Resource(GenericViewSet):
    lookup_url_kwarg = "id"
    lookup_value_regex = "[0-9a-fA-F-]{36}"

    @property
    def user(self) -> User:
        return cast(User, self.request.user)

    @property
    def share(self) -> str:
        return self.request.query_params.get("share", "")

    def body(self, serializer: type[Serializer]) -> dict[str, Any]:
        return inputs.validated(serializer, self.request.data)

    def query(self, serializer: type[Serializer]) -> dict[str, Any]:
        return inputs.validated(serializer, self.request.query_params.dict())

    def page_of(self, rows: Any) -> Response:
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)


def post(request: type[Serializer] | None, responses: Any, **schema: Any) -> Callable[[Any], Any]:
    """Declares a POST action on one object, and its place in the OpenAPI schema."""
    describe = extend_schema(request=request, responses=responses, **schema)
    return lambda method: describe(action(detail=True, methods=["post"])(method))


def get(query: type[Serializer], responses: Any) -> Callable[[Any], Any]:
    describe = extend_schema(parameters=[query], responses=responses)
    return lambda method: describe(action(detail=True)(method))


def geo_answer(answer: str) -> HttpResponse:
    """`answer` is JSON already, and may be too large to parse again."""
    return HttpResponse(f'{{"answer":{answer}}}', "application/json")


def text_file(text: str | bytes, name: str, suffix: str, *, download: bool) -> HttpResponse:
    """Always plain text, so that no browser runs a user's script or page on our origin."""
    disposition = content_disposition_header(
        download, f"{slugify(name, allow_unicode=True) or 'globe'}{suffix}"
    )
    return HttpResponse(text, "text/plain; charset=utf-8", headers={"Content-Disposition": disposition})
