from typing import Any

from django.http import HttpResponse
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from codegen.data import DataError
from workspace.api import inputs, outputs
from workspace.api.base import Resource, get, post, text_file
from workspace.models import Conversation
from workspace.services import access, conversations, forks, messages, scenes, sources, uploads


class Conversations(Resource):
    queryset = Conversation.objects.none()
    serializer_class = outputs.ConversationOut

    def own(self) -> Conversation:
        return access.conversation(self.user, self.kwargs["id"])

    def readable(self) -> Conversation:
        return access.conversation(self.user, self.kwargs["id"], self.share)

    def snapshot(self, conversation: Conversation, since: int = 0, status: int = 200) -> Response:
        snapshot: Any = conversations.with_changes(conversation, since)
        snapshot.share_url = self.share_url(snapshot)
        return Response(outputs.render(outputs.SnapshotOut, snapshot), status)

    def share_url(self, conversation: Conversation) -> str | None:
        if not conversation.share_token or self.user.pk != conversation.owner_id:
            return None
        return self.request.build_absolute_uri(reverse("workspace:shared", args=[conversation.share_token]))

    @extend_schema(parameters=[inputs.ConversationQuery])
    def list(self, request: Request) -> Response:
        """Your conversations, latest first."""
        return self.page_of(conversations.find(self.user, **self.query(inputs.ConversationQuery)))

    @extend_schema(request=inputs.NewConversation, responses={201: outputs.SnapshotOut})
    def create(self, request: Request) -> Response:
        """Start a conversation."""
        return self.snapshot(conversations.create(self.user, **self.body(inputs.NewConversation)), status=201)

    @extend_schema(parameters=[inputs.SnapshotQuery], responses=outputs.SnapshotOut)
    def retrieve(self, request: Request, id: str) -> Response:
        """A conversation and its scene, or what has changed in it."""
        return self.snapshot(self.readable(), self.query(inputs.SnapshotQuery)["since"])

    @extend_schema(request=inputs.ConversationEdit)
    def partial_update(self, request: Request, id: str) -> Response:
        """Rename or archive it, or save its view."""
        conversations.edit(self.own(), **self.body(inputs.ConversationEdit))
        return Response(outputs.render(outputs.ConversationOut, self.own()))

    @post(inputs.NewMessage, {201: outputs.MessageOut})
    def messages(self, request: Request, id: str) -> Response:
        """Say something to the chat model or, with a kind, straight to a generator."""
        return Response(
            outputs.render(outputs.MessageOut, messages.send(self.own(), **self.body(inputs.NewMessage))), 201
        )

    @post(None, {204: None})
    def stop(self, request: Request, id: str) -> Response:
        """Stop the chat reply and every running generation."""
        messages.stop_all(self.own())
        return Response(status=204)

    @post(None, {204: None})
    def retry(self, request: Request, id: str) -> Response:
        """Ask the chat model again after a reply that failed."""
        messages.retry_reply(self.own())
        return Response(status=204)

    @post(inputs.SceneChange, {204: None})
    def scene(self, request: Request, id: str) -> Response:
        """Show, hide or remove a layer, restore a version, undo or redo."""
        scenes.change(self.own(), **self.body(inputs.SceneChange))
        return Response(status=204)

    @post(inputs.NewSource, {201: outputs.GenerationOut})
    def sources(self, request: Request, id: str) -> Response:
        """Verify your own script or CZML and add it to the scene, with no model."""
        return Response(
            outputs.render(outputs.GenerationOut, sources.submit(self.own(), **self.body(inputs.NewSource))),
            201,
        )

    @post(inputs.NewUpload, {201: outputs.UploadedOut})
    def uploads(self, request: Request, id: str) -> Response:
        """Add a file. A 400 with a `question` wants the file again, with the answer in `choices`."""
        try:
            upload, generation = uploads.add(self.own(), **self.body(inputs.NewUpload))
        except DataError as error:
            return Response({"detail": str(error), "question": error.question}, 400)
        return Response(
            outputs.render(outputs.UploadedOut, {"upload": upload, "generation": generation}), 201
        )

    @extend_schema(request=None, responses={200: outputs.ShareOut})
    @action(detail=True, methods=["post", "delete"], url_path="share", url_name="share")
    def sharing(self, request: Request, id: str) -> Response:
        """Make, or revoke, a read-only link for teammates."""
        conversation = conversations.share(self.own(), enabled=request.method == "POST")
        return Response({"share_url": self.share_url(conversation)})

    @post(None, {201: outputs.SnapshotOut}, parameters=[inputs.ShareQuery])
    def fork(self, request: Request, id: str) -> Response:
        """Copy the scene and its files into a conversation of your own."""
        return self.snapshot(forks.fork(self.readable(), self.user), status=201)

    @get(inputs.ShareQuery, {(200, "text/plain"): str})
    def export(self, request: Request, id: str) -> HttpResponse:
        """The scene as a standalone page."""
        conversation = self.readable()
        return text_file(
            conversations.export(conversation, self.user), conversation.title, ".html", download=True
        )
