import uuid

from django.db import models

from storage.models import Content
from storage.text import AnyJSON, AnyText
from workspace.models.base import Row
from workspace.models.conversations import Conversation


class Dataset(Row):
    """A named table. Requests and sources refer to it by its name, and get its current version."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="datasets")
    name = models.CharField(max_length=255)
    current = models.OneToOneField("DatasetVersion", models.SET_NULL, null=True, related_name="current_of")
    created = models.DateTimeField(auto_now_add=True)


class DatasetVersion(Row):
    """One file, read once and stored as it was read, so that no later reader can change it."""

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(default=1)
    # The file as it came, its size in bytes, and the user's answers to the reader's questions about it.
    original = models.ForeignKey(Content, models.PROTECT, related_name="+")
    size = models.PositiveIntegerField()
    choices = AnyJSON(default=dict)
    # None if the file was stored before tables were, and cannot be read now; `error` says why.
    table = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")
    error = AnyText(blank=True)
    # The hash of the CZML that shows the file before anyone has styled it, if it has geometry.
    first_layer = models.CharField(max_length=64, blank=True)
    format = models.CharField(max_length=16)
    rows = models.PositiveIntegerField()
    skipped = AnyJSON(default=list)
    skipped_count = models.PositiveIntegerField(default=0)
    # What a model is told of it.
    summary = AnyText()
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["dataset__created", "number"]
