"""What callers get back."""

from datetime import UTC
from functools import cache
from typing import Any

from markdown_it import MarkdownIt
from rest_framework import serializers as s

from team import policy
from workspace.models import Conversation, Generation, Message
from workspace.snapshots import ShownLayer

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


class UsedDatasetOut(s.Serializer):
    id = s.UUIDField(source="dataset_id")
    name = s.CharField(source="dataset.name")
    version = s.IntegerField(source="number")


class GenerationOut(s.ModelSerializer):
    """A generation with its request, its layer's name and, once it is verified, its version."""

    origin = s.CharField(source="request.origin")
    words = s.CharField(source="request.words")
    intent = s.CharField(source="request.intent")
    expires = s.DateTimeField(source="request.expires", allow_null=True)
    decided_by = s.CharField(source="request.decided_by")
    proposed_intent = s.CharField(source="request.proposed_intent")
    needs_reviewer = s.SerializerMethodField()
    name = s.CharField(source="layer.name")
    violations = ViolationOut(many=True)
    warnings = ViolationOut(many=True)
    description = s.CharField(source="version.description", default="")
    notes = s.JSONField(source="version.notes", default=list)
    entity_count = s.IntegerField(source="version.entity_count", allow_null=True)
    build = s.IntegerField(source="version.build", default=0)
    run = s.JSONField(allow_null=True)
    scenario_time = s.DateTimeField(source="version.scenario_time", default_timezone=UTC, allow_null=True)
    datasets = UsedDatasetOut(source="version.used_datasets", many=True, default=list)

    class Meta:
        model = Generation
        exclude = ["job", "revision", "request", "version", "source", "repaired_error"]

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


class UploadOut(s.Serializer):
    """A dataset, as its current version is."""

    id = s.UUIDField(source="version.dataset_id")
    name = s.CharField(source="version.dataset.name")
    version = s.IntegerField(source="version.number")
    size = s.IntegerField(source="version.size")
    format = s.CharField(source="version.format")
    rows = s.IntegerField(source="version.rows")
    skipped = s.ListField(source="version.skipped", child=s.CharField())
    skipped_count = s.IntegerField(source="version.skipped_count")
    error = s.CharField(source="version.error", help_text="Why a stored file can no longer be read.")
    layers = s.ListField(child=s.CharField(), help_text="The names of the layers that were made from it.")


class UploadedOut(s.Serializer):
    upload = UploadOut()
    generation = GenerationOut(allow_null=True)
    rebuilt = GenerationOut(many=True)


class ConversationOut(s.ModelSerializer):
    scenario_time = s.DateTimeField(default_timezone=UTC, allow_null=True)

    class Meta:
        model = Conversation
        fields = ["id", "title", "archived", "scenario_time", "created", "updated"]


class ShareOut(s.Serializer):
    share_url = s.URLField(allow_null=True, help_text="Given to the owner only.")


class EntryOut(s.Serializer):
    layer = s.UUIDField(source="id")
    version = s.UUIDField()
    visible = s.BooleanField()

    def to_representation(self, layer: ShownLayer) -> dict[str, Any]:
        # Every change sends every layer, and going through the fields takes ten times as long.
        return {"layer": layer.id, "version": layer.version, "visible": layer.visible}


class LayerOut(s.Serializer):
    id = s.UUIDField()
    name = s.CharField()
    kind = s.CharField()
    version = s.UUIDField()
    visible = s.BooleanField()
    opacity = s.FloatField()
    outdated = s.BooleanField(help_text="Whether it shows an earlier version of a file that was replaced.")

    def to_representation(self, layer: ShownLayer) -> dict[str, Any]:
        return layer._asdict()


class ChangesOut(s.Serializer):
    """What a socket's announcement carries."""

    id = s.UUIDField(source="conversation.id")
    title = s.CharField(source="conversation.title")
    archived = s.BooleanField(source="conversation.archived")
    scenario_time = s.DateTimeField(
        source="conversation.scenario_time", default_timezone=UTC, allow_null=True
    )
    created = s.DateTimeField(source="conversation.created")
    updated = s.DateTimeField(source="conversation.updated")
    revision = s.IntegerField(source="conversation.revision")
    can_undo = s.BooleanField(source="conversation.can_undo")
    can_redo = s.BooleanField(source="conversation.can_redo")
    scene = EntryOut(source="layers", many=True)
    layers = LayerOut(many=True)
    messages = MessageOut(many=True)
    generations = GenerationOut(many=True)
    uploads = UploadOut(source="datasets", many=True)


class SnapshotOut(ShareOut, ChangesOut):
    """A conversation, with the messages and generations that changed after the revision in `since`."""

    owner = s.CharField(source="conversation.owner.username")
    view = s.JSONField(source="conversation.opening_view", allow_null=True)


class StorageOut(s.Serializer):
    used = s.IntegerField(help_text="In bytes, as stored.")
    quota = s.IntegerField(allow_null=True)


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
