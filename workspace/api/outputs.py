"""What callers get back."""

from django.urls import reverse
from markdown_it import MarkdownIt
from rest_framework import serializers as s

from team import policy
from workspace.models import Conversation, Generation, Message, Upload

# Raw HTML stays text. Images are off because loading one would send the chat to its host.
MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


class ViolationOut(s.Serializer):
    rule = s.CharField()
    message = s.CharField()
    hint = s.CharField()
    line = s.IntegerField(allow_null=True)
    column = s.IntegerField(allow_null=True)
    path = s.CharField(allow_null=True)


class VerdictOut(s.Serializer):
    verified = s.BooleanField()
    violations = ViolationOut(many=True)
    warnings = ViolationOut(many=True)
    entity_count = s.IntegerField(allow_null=True)
    notes = s.ListField(child=s.CharField())


class GenerationOut(s.ModelSerializer):
    violations = ViolationOut(many=True)
    warnings = ViolationOut(many=True)
    needs_reviewer = s.SerializerMethodField()

    class Meta:
        model = Generation
        exclude = ["job", "lease", "revision", "source", "artifact", "ran_at", "repaired_error"]

    def get_needs_reviewer(self, generation: Generation) -> bool:
        return generation.status == Generation.Status.PROPOSED and policy.current().reviewer_approval


class GenerationDetailOut(GenerationOut):
    class Meta(GenerationOut.Meta):
        exclude = [name for name in GenerationOut.Meta.exclude if name != "source"]


class ApprovalOut(GenerationOut):
    requester = s.CharField(source="conversation.owner.username")


class MessageOut(s.ModelSerializer):
    html = s.SerializerMethodField()

    class Meta:
        model = Message
        fields = ["id", "role", "state", "text", "html", "client_id", "generation", "action", "created"]

    def get_html(self, message: Message) -> str:
        is_answer = message.role == Message.Role.ASSISTANT and message.state == Message.State.DONE
        return MARKDOWN.render(message.text) if is_answer else ""


class UploadOut(s.ModelSerializer):
    class Meta:
        model = Upload
        fields = ["id", "name", "format", "rows", "skipped", "skipped_count"]


class UploadedOut(s.Serializer):
    upload = UploadOut()
    generation = GenerationOut(allow_null=True)


class ConversationOut(s.ModelSerializer):
    class Meta:
        model = Conversation
        fields = ["id", "title", "archived", "created", "updated"]


class ShareOut(s.Serializer):
    share_url = s.SerializerMethodField()

    def get_share_url(self, conversation: Conversation) -> str | None:
        request = self.context["request"]
        if not conversation.share_token or request.user.pk != conversation.owner_id:
            return None
        return request.build_absolute_uri(reverse("workspace:shared", args=[conversation.share_token]))


class SnapshotOut(ShareOut, ConversationOut):
    """A conversation, with the messages and generations that changed after the revision in `since`."""

    owner = s.CharField(source="owner.username")
    can_undo = s.SerializerMethodField()
    can_redo = s.SerializerMethodField()
    messages = MessageOut(source="changed_messages", many=True)
    generations = GenerationOut(source="changed_generations", many=True)
    uploads = UploadOut(source="listed_uploads", many=True)

    class Meta(ConversationOut.Meta):
        fields = [
            *ConversationOut.Meta.fields,
            *("owner", "revision", "view", "scene", "share_url", "can_undo", "can_redo"),
            *("messages", "generations", "uploads"),
        ]

    def get_can_undo(self, conversation: Conversation) -> bool:
        return bool(conversation.undo)

    def get_can_redo(self, conversation: Conversation) -> bool:
        return bool(conversation.redo)


class ExampleOut(s.Serializer):
    title = s.CharField()
    kind = s.CharField()
    source = s.CharField()  # type: ignore[assignment]
    skill = s.CharField()
