"""Questions that store nothing and call no model."""

from typing import cast
from uuid import UUID

from django.contrib.auth.models import User
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from audit.models import Listing
from codegen import workers
from codegen.czml.lines import lines_of
from skills_app import library
from team.policy import current as current_policy
from workspace import offers
from workspace.api import downloads, incoming, outgoing
from workspace.services import access, quota
from workspace.services.generations import sources
from workspace.services.layers import answers, inputs, scenes


@extend_schema(
    request=incoming.SourceToVerify, parameters=[incoming.ShareQuery], responses=outgoing.VerdictOut
)
@api_view(["POST"])
def verify(request: Request) -> Response:
    """Check a script or a document."""
    body = incoming.validated(incoming.SourceToVerify, request.data)
    user, share = cast(User, request.user), request.query_params.get("share", "")
    id, layer, geo = body.pop("conversation", None), body.pop("revises", None), inputs.gazetteer()
    if id:
        conversation = access.conversation(user, id, share)
        base = scenes.generation_to_revise(conversation, layer) if layer else None
        geo = inputs.for_checking(conversation, base).geo()
    verdict = outgoing.render(outgoing.VerdictOut, sources.verify(geo=geo, **body))
    findings = [*verdict["violations"], *verdict["warnings"]]
    if unplaced := [finding for finding in findings if finding["path"] is not None and not finding["line"]]:
        lines = workers.run(lines_of, body["source"], [finding["path"] for finding in unplaced])
        for finding, line in zip(unplaced, lines, strict=True):
            finding["line"] = line
    return Response(verdict)


@extend_schema(parameters=[incoming.WordsQuery], responses=outgoing.ExampleOut(many=True))
@api_view(["GET"])
def examples(request: Request) -> Response:
    """The skills' examples that are closest to some words."""
    return Response(outgoing.ExampleOut(library.current().examples(_words(request)), many=True).data)


@extend_schema(parameters=[incoming.WordsQuery], responses={200: list[dict]})
@api_view(["GET"])
def places(request: Request) -> Response:
    """Countries, cities, airports and team sites by name."""
    return Response([place.to_json() for place in inputs.gazetteer().search(_words(request))])


@extend_schema(tags=["audit"], request=incoming.GeoCall, responses={200: dict})
@api_view(["POST"])
def replay_geo(request: Request, id: UUID) -> HttpResponse:
    """Compute the answer to a `geo` call of a recorded script, for a replay. Nothing is stored."""
    listed = get_object_or_404(Listing.objects.visible_to(request.user), pk=id)
    answer = answers.for_replay(listed, **incoming.validated(incoming.GeoCall, request.data))
    return downloads.geo_answer(request, answer)


@extend_schema(responses=outgoing.PolicyOut)
@api_view(["GET"])
def policy(request: Request) -> Response:
    """What the team's policy offers just now."""
    return Response(offers.current())


@extend_schema(responses=outgoing.StorageOut)
@api_view(["GET"])
def storage(request: Request) -> Response:
    """How much you have stored, and how much you may."""
    return Response(
        {"used": quota.used_by(cast(User, request.user)), "quota": current_policy().storage_quota}
    )


def _words(request: Request) -> str:
    return incoming.validated(incoming.WordsQuery, request.query_params.dict())["q"]
