from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers as s
from rest_framework.exceptions import NotFound, PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from audit.models import MAY_REVIEW
from storage.transactions import writing
from workspace.api import downloads, incoming
from workspace.api.base import Resource, get, post
from workspace.api.outgoing import GenerationDetailOut, GenerationOut, render
from workspace.models import Generation
from workspace.services import access, conversations, messages
from workspace.services.generations import approvals, lifecycle, run_reports
from workspace.services.layers import answers, inputs


class Generations(Resource):
    queryset = Generation.objects.none()
    serializer_class = GenerationOut

    def own(self) -> Generation:
        return access.generation_to_change(self.user, self.kwargs["id"])

    def readable(self) -> Generation:
        return access.generation(self.user, self.kwargs["id"], self.share)

    def list(self, request: Request) -> Response:
        """Your generations, latest first."""
        return self.page_of(access.generations(self.user).reverse())

    @extend_schema(request=incoming.NewGeneration, responses={201: GenerationOut})
    @writing()
    def create(self, request: Request) -> Response:
        """Propose an intent. Nothing is spent until it is approved."""
        body = self.body(incoming.NewGeneration)
        id = body.pop("conversation", None)
        conversation = access.conversation(self.user, id) if id else conversations.create(self.user)
        message = messages.send(conversation, text=body.pop("intent"), origin="rest", **body)
        return Response(render(GenerationOut, message.generation), 201)

    @extend_schema(parameters=[incoming.ShareQuery], responses=GenerationDetailOut)
    def retrieve(self, request: Request, id: str) -> Response:
        """Its state and its latest output, which is safe to use only once `status` is `verified`."""
        return Response(render(GenerationDetailOut, self.readable()))

    @post(incoming.Approval, GenerationOut)
    def approve(self, request: Request, id: str) -> Response:
        """Start it. Read it until `status` is no longer `running`."""
        generation = access.generation_to_decide(self.user, id)
        return _out(approvals.approve(generation, self.user, **self.body(incoming.Approval)))

    @post(incoming.Rejection, GenerationOut)
    def reject(self, request: Request, id: str) -> Response:
        """Refuse it."""
        generation = access.generation_to_decide(self.user, id)
        return _out(approvals.reject(generation, self.user, **self.body(incoming.Rejection)))

    @post(None, GenerationOut)
    def stop(self, request: Request, id: str) -> Response:
        """End it now."""
        return _out(lifecycle.stop(self.own()))

    @post(None, GenerationOut)
    def retry(self, request: Request, id: str) -> Response:
        """Run the same intent again, as a new generation."""
        return _out(approvals.retry(self.own()))

    @post(None, GenerationOut)
    def fix(self, request: Request, id: str) -> Response:
        """Ask for a new version without the error that this one met on the globe."""
        return _out(approvals.fix(self.own()))

    @post(incoming.Rating, GenerationOut)
    def rate(self, request: Request, id: str) -> Response:
        """Thumbs up or down, for the review queue."""
        return _out(lifecycle.rate(self.own(), **self.body(incoming.Rating)))

    @post(incoming.Report, GenerationOut)
    def outcome(self, request: Request, id: str) -> Response:
        """Report what happened on the globe. An early error starts a repair if attempts are left."""
        return _out(run_reports.report(self.own(), **self.body(incoming.Report)))

    @post(incoming.GeoCall, {200: dict}, parameters=[incoming.ShareQuery])
    def geo(self, request: Request, id: str) -> HttpResponse:
        """Answer one of its script's `geo` calls."""
        generation = self.readable()
        is_owner = generation.conversation.owner_id == self.user.pk
        answer = answers.answer(generation, is_owner=is_owner, **self.body(incoming.GeoCall))
        return downloads.geo_answer(request, answer)

    @get(incoming.ArtifactQuery, {(200, "text/plain"): str})
    def artifact(self, request: Request, id: str) -> HttpResponseBase:
        """The verified script, or plain CZML with its computed values filled in."""
        generation = self.readable()
        if generation.status != Generation.Status.VERIFIED or not (version := generation.version):
            raise NotFound("This generation has no verified result.")
        download = self.query(incoming.ArtifactQuery)["download"]
        name = downloads.file_name(generation.layer.name, generation.target.suffixes[0])
        return downloads.stored(request, version.artifact_id, name, download=download)


class ApprovalOut(GenerationOut):
    requester = s.CharField(source="conversation.owner.username")
    base = s.CharField(source="revises.source.text", default="", help_text="The source that it changes.")
    given = s.SerializerMethodField(help_text="What else the generator is told: files and pasted satellites.")

    def get_given(self, generation: Generation) -> list[str]:
        return inputs.told_to_generator(generation)


class Approvals(Resource):
    queryset = Generation.objects.none()
    serializer_class = ApprovalOut

    def list(self, request: Request) -> Response:
        """Other people's requests that wait for a reviewer, oldest first."""
        if not self.user.has_perm(MAY_REVIEW):
            raise PermissionDenied
        return self.page_of(approvals.waiting_for(self.user))


def _out(generation: Generation) -> Response:
    return Response(render(GenerationOut, generation))
