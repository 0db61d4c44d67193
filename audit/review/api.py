"""The record over REST. Members read their own generations; the rest is for reviewers."""

from typing import Any, TypeVar
from uuid import UUID

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import ParseError
from rest_framework.generics import ListAPIView, get_object_or_404
from rest_framework.pagination import LimitOffsetPagination
from rest_framework.permissions import BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from audit import documents
from audit.models import MAY_REVIEW, Event, Listing
from audit.review import exports, serializers, verdicts
from audit.review.dashboard import Figures
from audit.review.filters import EventFilter, Filter, GenerationFilter

F = TypeVar("F", bound=Filter)


class IsReviewer(BasePermission):
    message = "Only reviewers may do this."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.has_perm(MAY_REVIEW)


class Pages(LimitOffsetPagination):
    max_limit = 200


def _parameters(filter: type[Filter]) -> list[OpenApiParameter]:
    return [
        OpenApiParameter(
            name,
            description=field.help_text,
            enum=[value for value, _ in getattr(field, "choices", ()) if value] or None,
        )
        for name, field in filter.base_fields.items()
    ]


def _valid(filters: F) -> F:
    if not filters.is_valid():
        raise ParseError(filters.problem)
    return filters


def _generation(request: Request, id: UUID) -> Listing:
    return get_object_or_404(Listing.objects.visible_to(request.user), pk=id)


@extend_schema(tags=["audit"], parameters=_parameters(GenerationFilter))
class GenerationList(ListAPIView):
    """Generations, newest first: all for a reviewer, and their own for a member."""

    serializer_class = serializers.AuditSummary
    pagination_class = Pages

    def get_queryset(self) -> QuerySet[Listing]:
        generations = Listing.objects.visible_to(self.request.user).order_by("-seq")
        return _valid(GenerationFilter(self.request.query_params)).apply(generations)


class Queue(GenerationList):
    """What waits for review: policy violations, then thumbs down, then failures, then the rest."""

    permission_classes = [IsReviewer]

    def get_queryset(self) -> QuerySet[Listing]:
        return _valid(GenerationFilter(self.request.query_params)).apply(Listing.objects.queue())


class GenerationDetail(APIView):
    @extend_schema(tags=["audit"], responses=serializers.AuditGeneration)
    def get(self, request: Request, id: UUID) -> Response:
        """All that the record holds on a generation, as one line of an export has it."""
        return Response(documents.whole(_generation(request, id), Event.objects.of(id)))


@extend_schema(tags=["audit"])
class GenerationReviews(ListAPIView):
    serializer_class = serializers.Review
    pagination_class = Pages

    def get_permissions(self) -> list[BasePermission]:
        return [IsReviewer() if self.request.method == "POST" else IsAuthenticated()]

    def get_queryset(self) -> QuerySet[Event]:
        return Event.objects.of(_generation(self.request, self.kwargs["id"]).id, "review.recorded")

    @extend_schema(responses={201: serializers.Review})
    def post(self, request: Request, id: UUID) -> Response:
        """Records a verdict. Earlier ones stay in the history."""
        generation = _generation(request, id)
        review = serializers.Review(data=request.data)
        if not review.is_valid():
            raise ParseError(" ".join(f"{name}: {errors[0]}" for name, errors in review.errors.items()))
        try:
            event = verdicts.add(generation, reviewer=request.user, **review.validated_data)
        except verdicts.Unfinished as error:
            return Response({"detail": str(error)}, status=409)
        return Response(serializers.Review(event).data, status=201)


@extend_schema(tags=["audit"])
class ReviewList(ListAPIView):
    """Every verdict, newest first."""

    queryset = Event.objects.filter(type="review.recorded").order_by("-seq")
    serializer_class = serializers.Review
    pagination_class = Pages
    permission_classes = [IsReviewer]


@extend_schema(tags=["audit"], parameters=_parameters(EventFilter))
class EventList(ListAPIView):
    """Events, newest first. A very large one has `abridged` in its data: fetch it by its number."""

    serializer_class = serializers.AuditEvent
    pagination_class = Pages
    permission_classes = [IsReviewer]

    def get_queryset(self) -> QuerySet[Event]:
        return _valid(EventFilter(self.request.query_params)).apply(Event.objects.abridged())


class EventDetail(APIView):
    permission_classes = [IsReviewer]

    @extend_schema(tags=["audit"], responses=serializers.AuditEvent)
    def get(self, request: Request, seq: int) -> Response:
        return Response(documents.entry(get_object_or_404(Event, seq=seq)))


class Statistics(APIView):
    permission_classes = [IsReviewer]

    @extend_schema(tags=["audit"], parameters=[serializers.Range], responses=serializers.Statistics)
    def get(self, request: Request) -> Response:
        """The dashboard's figures."""
        wanted = serializers.Range(data=request.query_params)
        if not wanted.is_valid():
            raise ParseError(f"days: {wanted.errors['days'][0]}")
        return Response(serializers.Statistics(Figures(wanted.validated_data.get("days"))).data)


class Export(APIView):
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        # The path names the format, so no Accept header is a reason to refuse.
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(
        tags=["audit"],
        parameters=[
            OpenApiParameter("extension", location="path", enum=list(exports.CONTENT_TYPES)),
            *_parameters(GenerationFilter),
        ],
        responses={(200, content_type): str for content_type in exports.CONTENT_TYPES.values()},
    )
    def get(self, request: Request, extension: str) -> StreamingHttpResponse:
        """Streams the filtered generations, oldest first. The export is itself recorded."""
        filters = _valid(GenerationFilter(request.query_params))
        generations = filters.apply(Listing.objects.visible_to(request.user))
        lines = exports.export(generations, extension, actor=request.user, filters=filters.chosen)
        name = f"generations-{timezone.localdate()}.{extension}"
        return StreamingHttpResponse(
            exports.in_chunks(lines),
            content_type=exports.CONTENT_TYPES[extension],
            headers={"Content-Disposition": content_disposition_header(True, name)},
        )
