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
from workspace import offers
from workspace.api import inputs, outputs
from workspace.api.base import geo_answer
from workspace.services import access, geography, replays, sources


@extend_schema(request=inputs.SourceToVerify, parameters=[inputs.ShareQuery], responses=outputs.VerdictOut)
@api_view(["POST"])
def verify(request: Request) -> Response:
    """Check a script or a document."""
    body = inputs.validated(inputs.SourceToVerify, request.data)
    user, share = cast(User, request.user), request.query_params.get("share", "")
    id = body.pop("conversation", None)
    geo = geography.geo_in(access.conversation(user, id, share)) if id else geography.gazetteer()
    verdict = outputs.render(outputs.VerdictOut, sources.verify(geo=geo, **body))
    findings = [*verdict["violations"], *verdict["warnings"]]
    if unplaced := [finding for finding in findings if finding["path"] is not None and not finding["line"]]:
        lines = workers.run(lines_of, body["source"], [finding["path"] for finding in unplaced])
        for finding, line in zip(unplaced, lines, strict=True):
            finding["line"] = line
    return Response(verdict)


@extend_schema(parameters=[inputs.WordsQuery], responses=outputs.ExampleOut(many=True))
@api_view(["GET"])
def examples(request: Request) -> Response:
    """The skills' examples that are closest to some words."""
    return Response(outputs.ExampleOut(library.current().examples(_words(request)), many=True).data)


@extend_schema(parameters=[inputs.WordsQuery], responses={200: list[dict]})
@api_view(["GET"])
def places(request: Request) -> Response:
    """Countries, cities, airports and team sites by name."""
    return Response([place.to_json() for place in geography.gazetteer().search(_words(request))])


@extend_schema(tags=["audit"], request=inputs.GeoCall, responses={200: dict})
@api_view(["POST"])
def replay_geo(request: Request, id: UUID) -> HttpResponse:
    """Compute the answer to a `geo` call of a recorded script, for a replay. Nothing is stored."""
    listed = get_object_or_404(Listing.objects.visible_to(request.user), pk=id)
    answer = replays.answer(listed, **inputs.validated(inputs.GeoCall, request.data))
    return geo_answer(answer)


@extend_schema(responses=outputs.PolicyOut)
@api_view(["GET"])
def policy(request: Request) -> Response:
    """What the team's policy offers just now."""
    return Response(offers.current())


def _words(request: Request) -> str:
    return inputs.validated(inputs.WordsQuery, request.query_params.dict())["q"]
