import uuid
from functools import cached_property
from typing import NotRequired, TypedDict

from django.db import models

from storage.models import Content
from storage.text import AnyJSON, AnyText
from workspace.models.base import Row
from workspace.models.conversations import Conversation
from workspace.models.datasets import DatasetVersion


class RunReport(TypedDict):
    """What a browser says happened when a version ran on its globe."""

    ok: bool
    entity_count: int | None
    error: str
    line: int | None
    cause: str | None
    #: Whether it failed after its first seconds, too late for a repair under the same approval.
    late: NotRequired[bool]


class Layer(Row):
    """Something on the globe. Its row exists from its first request, and stays when it leaves the scene."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="layers")
    name = AnyText()
    # None while the layer is not in the scene.
    shown = models.OneToOneField("Version", models.SET_NULL, null=True, related_name="showing")
    # Its place in the scene, from the bottom.
    position = models.PositiveIntegerField(default=0)
    visible = models.BooleanField(default=True)
    opacity = models.FloatField(default=1)


class Version(Row):
    """One verified artifact of a layer, with all that it was made from. It has its generation's id."""

    id = models.UUIDField(primary_key=True)
    layer = models.ForeignKey(Layer, models.CASCADE, related_name="versions")
    artifact = models.ForeignKey(Content, models.PROTECT, related_name="+")
    # Rises when a repair replaces the artifact, so that a report on the earlier one is not taken for this.
    build = models.PositiveIntegerField(default=1)
    # What its source calls it. The layer's name follows this until a person gives it another.
    title = AnyText(blank=True)
    description = AnyText(blank=True)
    notes = AnyJSON(default=list)
    entity_count = models.PositiveIntegerField(null=True)

    datasets = models.ManyToManyField(DatasetVersion, related_name="users")
    scenario_time = models.DateTimeField()
    uses_time = models.BooleanField(default=False)
    # Its pasted satellites and team sites, if it has any: see `services.layers.inputs.Carried`.
    carried = models.ForeignKey(Content, models.PROTECT, null=True, related_name="+")

    # The version that this one took the place of in the scene, which comes back if this one fails there.
    displaced = models.UUIDField(null=True)
    # A RunReport, and when the first one came.
    run = AnyJSON(null=True)
    ran_at = models.DateTimeField(null=True)

    @cached_property
    def used_datasets(self) -> list[DatasetVersion]:
        return list(self.datasets.select_related("dataset"))


class Computed(models.Model):
    """The answer to one of a script's `geo` calls, kept so that the version always replays the same."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="computed")
    key = models.CharField(max_length=64)
    function = models.CharField(max_length=64)
    # JSON text, because PostgreSQL's JSON column would reorder the keys that a script sees.
    args = AnyText()
    answer = models.ForeignKey(Content, models.PROTECT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["version", "key"], name="one_answer_per_call")]


class SavedScene(models.Model):
    """A scene that undo or redo goes to. Each direction is a stack, with the highest id on top."""

    conversation = models.ForeignKey(Conversation, models.CASCADE, related_name="saved_scenes")
    direction = models.CharField(max_length=4)
    # The fields of a `services.layers.scenes.Scene`.
    scene = AnyJSON()
    time = models.DateTimeField(null=True)
    datasets = models.JSONField(default=dict)

    class Meta:
        ordering = ["id"]
