from uuid import UUID

from django.http import HttpResponse, HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from codegen.data import DataError
from workspace import snapshots
from workspace.api import downloads, incoming, outgoing
from workspace.api.base import Resource, get, post
from workspace.models import Conversation
from workspace.services import access, conversations, forks, messages
from workspace.services.datasets import uploads
from workspace.services.generations import sources
from workspace.services.layers import scenes

UPLOAD_ID = OpenApiParameter("upload", UUID, OpenApiParameter.PATH)


class Conversations(Resource):
    queryset = Conversation.objects.none()
    serializer_class = outgoing.ConversationOut

    def own(self) -> Conversation:
        return access.conversation(self.user, self.kwargs["id"])

    def readable(self) -> Conversation:
        return access.conversation(self.user, self.kwargs["id"], self.share)

    def snapshot(self, conversation: Conversation, since: int = 0, status: int = 200) -> Response:
        snapshot = snapshots.settled(conversation, since)
        snapshot.share_url = self.share_url(snapshot.conversation)
        return Response(outgoing.render(outgoing.SnapshotOut, snapshot), status)

    def share_url(self, conversation: Conversation) -> str | None:
        if not conversation.share_token or self.user.pk != conversation.owner_id:
            return None
        return self.request.build_absolute_uri(reverse("workspace:shared", args=[conversation.share_token]))

    @extend_schema(parameters=[incoming.ConversationQuery])
    def list(self, request: Request) -> Response:
        """Your conversations, latest first."""
        return self.page_of(conversations.find(self.user, **self.query(incoming.ConversationQuery)))

    @extend_schema(request=incoming.NewConversation, responses={201: outgoing.SnapshotOut})
    def create(self, request: Request) -> Response:
        """Start a conversation."""
        return self.snapshot(
            conversations.create(self.user, **self.body(incoming.NewConversation)), status=201
        )

    @extend_schema(parameters=[incoming.SnapshotQuery], responses=outgoing.SnapshotOut)
    def retrieve(self, request: Request, id: str) -> Response:
        """A conversation and its scene, or what has changed in it."""
        return self.snapshot(self.readable(), self.query(incoming.SnapshotQuery)["since"])

    @extend_schema(request=incoming.ConversationEdit)
    def partial_update(self, request: Request, id: str) -> Response:
        """Rename or archive it, save its view, or change its scenario time."""
        conversations.edit(self.own(), **self.body(incoming.ConversationEdit))
        return Response(outgoing.render(outgoing.ConversationOut, self.own()))

    def destroy(self, request: Request, id: str) -> Response:
        """Delete it for good, with its chat, layers and files. The audit record keeps what it has."""
        conversations.delete(self.own())
        return Response(status=204)

    @post(incoming.NewMessage, {201: outgoing.MessageOut})
    def messages(self, request: Request, id: str) -> Response:
        """Say something to the chat model or, with a kind, straight to a generator."""
        return Response(
            outgoing.render(outgoing.MessageOut, messages.send(self.own(), **self.body(incoming.NewMessage))),
            201,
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

    @post(incoming.SceneChange, {204: None})
    def scene(self, request: Request, id: str) -> Response:
        """Show, hide, remove, rename or move a layer, set its opacity, restore a version, undo or redo."""
        scenes.change(self.own(), **self.body(incoming.SceneChange))
        return Response(status=204)

    @post(incoming.NewSource, {201: outgoing.GenerationOut})
    def sources(self, request: Request, id: str) -> Response:
        """Verify your own script or CZML and add it to the scene, with no model."""
        return Response(
            outgoing.render(
                outgoing.GenerationOut, sources.submit(self.own(), **self.body(incoming.NewSource))
            ),
            201,
        )

    @post(incoming.NewUpload, {201: outgoing.UploadedOut})
    def uploads(self, request: Request, id: str) -> Response:
        """Add a file. A 400 with a `question` wants the file again, with the answer in `choices`."""
        try:
            dataset, generation, rebuilt = uploads.add(self.own(), **self.body(incoming.NewUpload))
        except DataError as error:
            return Response({"detail": str(error), "question": error.question}, 400)
        listed = snapshots.read(conversation := self.own(), conversation.revision).datasets
        if not (upload := next((each for each in listed if each.version.dataset_id == dataset.id), None)):
            raise NotFound("The file has been deleted.")
        added = {"upload": upload, "generation": generation, "rebuilt": rebuilt}
        return Response(outgoing.render(outgoing.UploadedOut, added), 201)

    @extend_schema(parameters=[incoming.ShareQuery, UPLOAD_ID], responses={(200, downloads.BYTES): bytes})
    @action(detail=True, url_path=f"uploads/(?P<upload>{Resource.lookup_value_regex})")
    def upload(self, request: Request, id: str, upload: str) -> HttpResponseBase:
        """The file as it was uploaded."""
        dataset = access.dataset(self.readable(), upload)
        assert dataset.current
        return downloads.stored(
            request, dataset.current.original_id, dataset.name, type=downloads.BYTES, download=True
        )

    @extend_schema(parameters=[UPLOAD_ID], responses={204: None})
    @upload.mapping.delete
    def delete_upload(self, request: Request, id: str, upload: str) -> Response:
        """Delete the file for good, with every layer version that was made from it."""
        uploads.delete(conversation := self.own(), access.dataset(conversation, upload))
        return Response(status=204)

    @extend_schema(request=None, responses={200: outgoing.ShareOut})
    @action(detail=True, methods=["post", "delete"], url_path="share", url_name="share")
    def sharing(self, request: Request, id: str) -> Response:
        """Make, or revoke, a read-only link for teammates."""
        conversation = conversations.share(self.own(), enabled=request.method == "POST")
        return Response({"share_url": self.share_url(conversation)})

    @post(None, {201: outgoing.SnapshotOut}, parameters=[incoming.ShareQuery])
    def fork(self, request: Request, id: str) -> Response:
        """Copy the scene and its files into a conversation of your own."""
        return self.snapshot(forks.fork(self.readable(), self.user), status=201)

    @get(incoming.ShareQuery, {(200, "text/plain"): str})
    def export(self, request: Request, id: str) -> HttpResponse:
        """The scene as a standalone page."""
        conversation = self.readable()
        page = conversations.export(conversation, self.user)
        return downloads.attachment(page, downloads.file_name(conversation.title, ".html"))
