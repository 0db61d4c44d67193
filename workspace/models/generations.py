import uuid

from django.db import models

from audit.models import Outcome
from codegen import targets
from storage.models import Content
from storage.text import AnyJSON, AnyText
from workspace.models.base import Row
from workspace.models.conversations import Conversation, Item
from workspace.models.layers import Layer, RunReport, Version


class Request(Row):
    """Words that wait for approval, and who decided them. Source that no model writes has one too."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="requests")
    origin = models.CharField(max_length=16)
    # What the person typed, and what the generator gets.
    words = AnyText(blank=True)
    intent = AnyText()
    # The ids of the dataset versions that were current when it was asked, which are those a reviewer sees.
    datasets = models.JSONField(default=list)
    expires = models.DateTimeField(null=True)
    # Whoever approved or rejected it, unless that was its owner, and the intent that they replaced.
    decided_by = models.CharField(max_length=150, blank=True)
    proposed_intent = AnyText(blank=True)


class Generation(Item):
    """One run of the pipeline for one target. If it passes, it gives its layer a version."""

    Status = Outcome
    UNFINISHED = (Outcome.PROPOSED, Outcome.RUNNING)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    request = models.ForeignKey(Request, models.CASCADE)
    layer = models.ForeignKey(Layer, models.CASCADE)
    kind = models.CharField(max_length=8, choices=targets.choices)
    uses_model = models.BooleanField(default=True)
    revises = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    # The generation that Retry or Fix made from this one, so that a second click makes no other.
    successor = models.UUIDField(null=True)

    status = models.CharField(max_length=16, choices=Status, default=Status.PROPOSED)
    attempt = models.PositiveIntegerField(default=0)
    max_attempts = models.PositiveIntegerField(default=0)
    # The latest output, and what verification found in it.
    source = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    violations = AnyJSON(default=list)
    warnings = AnyJSON(default=list)
    error = AnyText(blank=True)
    # The error on the globe that its latest attempt was to repair.
    repaired_error = AnyText(blank=True)
    version = models.OneToOneField(Version, models.SET_NULL, null=True, related_name="generation")
    rating = models.CharField(max_length=4, blank=True)

    class Meta:
        ordering = ["created"]
        default_related_name = "generations"
        indexes = [
            models.Index(fields=["conversation", "revision"]),
            models.Index(fields=["status"], name="workspace_generation_status"),
        ]

    @classmethod
    def whole(cls) -> "models.QuerySet[Generation]":
        return cls.objects.select_related("request", "layer", "version")

    @property
    def target(self) -> targets.Target:
        return targets.TARGETS[self.kind]

    @property
    def run(self) -> RunReport | None:
        return self.version.run if self.version else None
