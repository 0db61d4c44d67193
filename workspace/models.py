"""The live state of people's work. The lasting record of it is in the audit app."""

import uuid
from typing import Any, ClassVar

from django.conf import settings
from django.db import models

from audit.models import Outcome
from codegen import targets
from storage import prepared
from storage.models import Content
from storage.text import AnyJSON, AnyText


class Conversation(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="conversations")
    title = AnyText(blank=True)
    archived = models.BooleanField(default=False)
    # Rises with every change. Rows carry the revision that last touched them, so clients can catch up.
    revision = models.PositiveIntegerField(default=0)
    # Ordered {"layer", "version", "visible"} entries.
    scene = models.JSONField(default=list)
    # Whether it has saved scenes in either direction, so that reading it needs no second query.
    can_undo = models.BooleanField(default=False)
    can_redo = models.BooleanField(default=False)
    view = AnyJSON(null=True)
    share_token = models.CharField(max_length=64, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    updated = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-updated"]
        indexes = [models.Index(fields=["owner", "-updated"]), models.Index(fields=["share_token"])]


class SavedScene(models.Model):
    """A scene that undo or redo goes to. Each direction is a stack, with the highest id on top."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="saved_scenes")
    direction = models.CharField(max_length=4)
    scene = models.JSONField()

    class Meta:
        ordering = ["id"]


class Item(models.Model):
    """A row of a conversation, which a background job may be writing."""

    #: By job, the failures that a full disk has kept this process from storing.
    unsaved_errors: ClassVar[dict[uuid.UUID | None, str]] = {}

    conversation = models.ForeignKey(Conversation, models.CASCADE)
    revision = models.PositiveIntegerField(default=0)
    # The job that may write this row.
    job = models.UUIDField(null=True, db_index=True)
    # What that job is doing.
    stage = models.CharField(max_length=16, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    def update(self, conversation: Conversation, **fields: Any) -> None:
        """Saves `fields` as part of the change under way in `conversation`."""
        fields["revision"] = conversation.revision
        for name, value in fields.items():
            setattr(self, name, value)
        prepared.update(self, fields)


class Generation(Item):
    """One request for a script or a document. Once verified it is a version of a layer."""

    Status = Outcome

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    kind = models.CharField(max_length=8, choices=targets.choices)
    origin = models.CharField(max_length=16)
    uses_model = models.BooleanField(default=True)
    words = AnyText(blank=True)
    intent = AnyText()
    layer = models.UUIDField()
    name = AnyText()
    revises = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # The version that this one took the place of in the scene, which comes back if this one fails there.
    displaced = models.UUIDField(null=True)
    # The generation that Retry or Fix made from this one, so that a second click makes no other.
    successor = models.UUIDField(null=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.PROPOSED)
    expires = models.DateTimeField(null=True)
    # Whoever approved or rejected it, unless that was its owner, and the intent that they replaced.
    decided_by = models.CharField(max_length=150, blank=True)
    proposed_intent = AnyText(blank=True)
    attempt = models.PositiveIntegerField(default=0)
    max_attempts = models.PositiveIntegerField(default=0)
    violations = AnyJSON(default=list)
    warnings = AnyJSON(default=list)
    error = AnyText(blank=True)

    source = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    artifact = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    description = AnyText(blank=True)
    notes = AnyJSON(default=list)
    entity_count = models.PositiveIntegerField(null=True)
    # Rises with each artifact, so that a report on an earlier one is not taken for this one's.
    build = models.PositiveIntegerField(default=0)
    run = AnyJSON(null=True)
    ran_at = models.DateTimeField(null=True)
    repaired_error = AnyText(blank=True)
    rating = models.CharField(max_length=4, blank=True)

    class Meta:
        ordering = ["created"]
        default_related_name = "generations"
        indexes = [
            models.Index(fields=["conversation", "revision"]),
            models.Index(fields=["status", "expires"]),
        ]


class Message(Item):
    class Role(models.TextChoices):
        USER = "user"
        ASSISTANT = "assistant"
        NOTICE = "notice"

    class State(models.TextChoices):
        STREAMING = "streaming"
        DONE = "done"
        FAILED = "failed"
        STOPPED = "stopped"

    role = models.CharField(max_length=16, choices=Role)
    state = models.CharField(max_length=16, choices=State, default=State.DONE)
    text = AnyText(blank=True)
    client_id = models.CharField(max_length=64, blank=True)
    # What the browser said of the globe when the user sent this.
    context = AnyJSON(null=True)
    generation = models.ForeignKey(Generation, models.CASCADE, null=True)
    # The chat model's tool call that this notice answers: id, name, arguments and result.
    call = AnyJSON(null=True)
    # What open pages do to their globe: name and args.
    action = AnyJSON(null=True)
    # For a reply that reasoned and called tools, until the user speaks again: its model, and as JSON text
    # the prompt with the reply at its end. Signed reasoning is valid only after that very prompt.
    model = models.CharField(max_length=250, blank=True)
    transcript = AnyText(blank=True)

    class Meta:
        ordering = ["id"]
        default_related_name = "messages"
        indexes = [models.Index(fields=["conversation", "revision"])]


class Computed(models.Model):
    """The answer to one of a script's `geo` calls, kept so that the layer always replays the same."""

    generation = models.ForeignKey(Generation, models.CASCADE, related_name="computed")
    key = models.CharField(max_length=64)
    function = models.CharField(max_length=64)
    # JSON text, because PostgreSQL's JSON column would reorder the keys that a script sees.
    args = AnyText()
    answer = models.ForeignKey(Content, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["generation", "key"], name="one_answer_per_call")]


class Upload(models.Model):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="uploads")
    name = models.CharField(max_length=255)
    content = models.ForeignKey(Content, models.PROTECT, related_name="+")
    size = models.PositiveIntegerField()
    # The user's answers to the reader's questions about this file.
    choices = AnyJSON(default=dict)
    format = models.CharField(max_length=16)
    rows = models.PositiveIntegerField()
    skipped = AnyJSON(default=list)
    skipped_count = models.PositiveIntegerField(default=0)
    summary = AnyText()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["created"]
