"""Skills over REST, for skill editors and admins."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from drf_spectacular.utils import extend_schema
from rest_framework import exceptions, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.permissions import SAFE_METHODS, BasePermission, IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer
from rest_framework.views import APIView

from codegen import skills
from codegen.skills import files
from skills_app import previews, revisions
from skills_app import serializers as shapes
from skills_app.models import Skill, SkillRevision


class IsSkillEditor(BasePermission):
    message = "Only skill editors may do this."

    def has_permission(self, request: Request, view: APIView) -> bool:
        return request.user.has_perm(
            f"skills_app.{'view' if request.method in SAFE_METHODS else 'change'}_skill"
        )


@extend_schema(tags=["skills"])
class Skills(viewsets.ReadOnlyModelViewSet):
    """Each skill with its published revision and its draft. A skill can be disabled, but never deleted."""

    queryset = Skill.objects.select_related("latest", "published")
    serializer_class = shapes.SkillSerializer
    permission_classes = [IsAuthenticated, IsSkillEditor]
    lookup_field = "name"
    lookup_value_regex = "[a-z0-9_-]+"

    @extend_schema(request=shapes.NewSkillSerializer, responses={201: shapes.SavedSkillSerializer})
    def create(self, request: Request) -> Response:
        """Adds a skill, and reports what is wrong with its examples."""
        data = _valid(shapes.NewSkillSerializer, request)
        blank = skills.Skill(data["name"], "script", "", "")
        return Response(_save(Skill(name=blank.name), blank, data, request), status=201)

    @extend_schema(request=shapes.SkillEditSerializer, responses=shapes.SavedSkillSerializer)
    def partial_update(self, request: Request, name: str) -> Response:
        """Adds a revision with the given fields changed, and reports what is wrong with its examples."""
        row, data = self._as_last_read(shapes.SkillEditSerializer)
        return Response(_save(row, row.latest.as_skill(), data, request))

    @extend_schema(request=shapes.SkillVersionSerializer)
    @action(detail=True, methods=["post"])
    def publish(self, request: Request, name: str) -> Response:
        """Publishes the draft."""
        row, _ = self._as_last_read(shapes.SkillVersionSerializer)
        revisions.publish_draft(row, actor=request.user)
        return Response(self.get_serializer(row).data)

    @extend_schema(request=shapes.SkillRollbackSerializer)
    @action(detail=True, methods=["post"])
    def rollback(self, request: Request, name: str) -> Response:
        """Publishes an earlier revision's text as a new revision."""
        row, data = self._as_last_read(shapes.SkillRollbackSerializer)
        revisions.roll_back(
            row, get_object_or_404(row.revisions, number=data["revision"]), actor=request.user
        )
        return Response(self.get_serializer(row).data)

    @extend_schema(responses=shapes.SkillRevisionSerializer(many=True))
    @action(detail=True, url_path="revisions")
    def history(self, request: Request, name: str) -> Response:
        """The skill's revisions, newest first."""
        page = self.paginate_queryset(self.get_object().revisions.all())
        return self.get_paginated_response(shapes.SkillRevisionSerializer(page, many=True).data)

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, revisions.Conflict):
            return Response({"detail": str(error)}, status=409)
        if isinstance(error, files.SkillError):
            error = exceptions.ParseError(str(error))
        return super().handle_exception(error)

    def _as_last_read(self, shape: type[Serializer]) -> tuple[Skill, dict[str, Any]]:
        row, data = self.get_object(), _valid(shape, self.request)
        revisions.expect(row, data["version"])
        return row, data


class Prompt(APIView):
    permission_classes = [IsAuthenticated, IsSkillEditor]

    @extend_schema(tags=["skills"], request=shapes.PromptInputSerializer, responses=shapes.PromptSerializer)
    def post(self, request: Request) -> Response:
        """The ranking and the exact prompt that a request would get. No model is called."""
        data = _valid(shapes.PromptInputSerializer, request)
        return Response(shapes.prompt_report(data["intent"], *previews.prompt(**data)))


def _valid(shape: type[Serializer], request: Request) -> dict[str, Any]:
    serializer = shape(data=request.data)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data


def _save(row: Skill, old: skills.Skill, data: dict[str, Any], request: Request) -> dict[str, Any]:
    skill = files.tidy(replace(old, **{key: data[key] for key in SkillRevision.CONTENT if key in data}))
    with transaction.atomic():
        content = SkillRevision.content_of(skill)
        revisions.revise(row, content, actor=request.user, publish=data["publish"], note=data["note"])
        revisions.set_enabled(row, data.get("enabled", row.enabled), actor=request.user)
    problems = shapes.ExampleProblemSerializer(previews.problems(skill), many=True)
    return {**shapes.SkillSerializer(row).data, "problems": problems.data}
