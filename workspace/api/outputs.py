"""What callers get back."""

from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from rest_framework import serializers as s

from team import policy
from workspace.models import Conversation, Generation, Message, Upload

# Raw HTML stays text. Images are off because loading one would send the chat to its host.
MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable("image")


def render(serializer: type[s.Serializer], value: Any) -> dict[str, Any]:
    return instance_of(serializer).to_representation(value)


@cache
def instance_of(serializer: type[s.Serializer]) -> s.Serializer:
    """Building a serializer's fields costs ten times as much as using them."""
    return serializer()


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
        exclude = ["job", "revision", "source", "artifact", "ran_at", "repaired_error", "displaced"]

    def to_representation(self, generation: Generation) -> dict[str, Any]:
        error = generation.unsaved_errors.get(generation.job)
        failed = {"status": Generation.Status.ERROR, "stage": "", "error": error} if error else {}
        return super().to_representation(generation) | failed

    def get_needs_reviewer(self, generation: Generation) -> bool:
        return generation.status == Generation.Status.PROPOSED and policy.current().reviewer_approval


class GenerationDetailOut(GenerationOut):
    source = s.CharField(source="source.text", default="")  # type: ignore[assignment]

    class Meta(GenerationOut.Meta):
        exclude = [name for name in GenerationOut.Meta.exclude if name != "source"]


class MessageOut(s.ModelSerializer):
    html = s.SerializerMethodField()

    class Meta:
        model = Message
        fields = [
            "id",
            "role",
            "state",
            "stage",
            "text",
            "html",
            "client_id",
            "generation",
            "action",
            "created",
        ]

    def to_representation(self, message: Message) -> dict[str, Any]:
        error = message.unsaved_errors.get(message.job)
        failed = {"state": Message.State.FAILED, "text": error} if error else {}
        return super().to_representation(message) | failed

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
    share_url = s.URLField(allow_null=True, help_text="Given to the owner only.")


class ChangesOut(ConversationOut):
    """What a socket's announcement carries."""

    messages = MessageOut(source="changed_messages", many=True)
    generations = GenerationOut(source="changed_generations", many=True)
    uploads = UploadOut(source="listed_uploads", many=True)

    class Meta(ConversationOut.Meta):
        fields = [
            *ConversationOut.Meta.fields,
            *("revision", "scene", "can_undo", "can_redo", "messages", "generations", "uploads"),
        ]


class SnapshotOut(ShareOut, ChangesOut):
    """A conversation, with the messages and generations that changed after the revision in `since`."""

    owner = s.CharField(source="owner.username")

    class Meta(ChangesOut.Meta):
        fields = [*ChangesOut.Meta.fields, "owner", "view", "share_url"]


class ExampleOut(s.Serializer):
    title = s.CharField()
    kind = s.CharField()
    source = s.CharField()  # type: ignore[assignment]
    skill = s.CharField()


class PolicyOut(s.Serializer):
    model = s.BooleanField(help_text="Whether a model is configured.")
    tools = s.ListField(child=s.CharField())
    base_maps = s.ListField(child=s.CharField())
    reviewer_approval = s.BooleanField()
    frame = s.CharField(help_text="Changes when the globe's frame must be loaded again.")
