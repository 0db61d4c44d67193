"""What the workspace's REST views have in common."""

from collections.abc import Callable
from typing import Any, cast

from django.contrib.auth.models import User
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.viewsets import GenericViewSet

from workspace.api import incoming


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
        return incoming.validated(serializer, self.request.data)

    def query(self, serializer: type[Serializer]) -> dict[str, Any]:
        return incoming.validated(serializer, self.request.query_params.dict())

    def page_of(self, rows: Any) -> Response:
        return self.get_paginated_response(self.get_serializer(self.paginate_queryset(rows), many=True).data)


def post(request: type[Serializer] | None, responses: Any, **schema: Any) -> Callable[[Any], Any]:
    """Declares a POST action on one object, and its place in the OpenAPI schema."""
    describe = extend_schema(request=request, responses=responses, **schema)
    return lambda method: describe(action(detail=True, methods=["post"])(method))


def get(query: type[Serializer], responses: Any) -> Callable[[Any], Any]:
    describe = extend_schema(parameters=[query], responses=responses)
    return lambda method: describe(action(detail=True)(method))
