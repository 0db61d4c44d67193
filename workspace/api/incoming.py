"""What callers may send, over REST and over the socket."""

import json
import math
import re
from datetime import UTC, datetime
from typing import Any

from rest_framework import serializers as s
from rest_framework.validators import ProhibitSurrogateCharactersValidator

from audit.redaction import redact
from codegen import targets
from codegen.options import MAX_INTENT_LENGTH
from workspace.api.outgoing import instance_of
from workspace.services.generations import run_reports
from workspace.services.layers import scenes

MAX_VIEW_LENGTH = 10_000
MAX_GEO_ARGS_LENGTH = 500_000
MAX_THUMBNAIL_LENGTH = 300_000
LARGEST_COUNT = 2**31 - 1
SCENARIO_YEARS = range(1000, 3000)


def validated(serializer: type[s.Serializer], data: Any) -> dict[str, Any]:
    return dict(instance_of(serializer).run_validation(data))


class Typed(s.CharField):
    """A person's own text. One of our API keys, pasted by mistake, goes no further than here."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        # `redact` replaces surrogates, and this validator would visit each character in Python.
        self.validators = [v for v in self.validators if type(v) is not ProhibitSurrogateCharactersValidator]

    def to_internal_value(self, data: Any) -> str:
        return redact(super().to_internal_value(data))


class Reported(s.CharField):
    """Text that comes from a script or a file by way of the globe. It is cut short, never refused."""

    def __init__(self, length: int) -> None:
        self.length = length
        super().__init__(default="", allow_blank=True, allow_null=True)

    def run_validation(self, data: Any = "") -> str:
        text = str(data) if isinstance(data, str | int | float) else ""
        return text[: self.length]


class Thumbnail(s.RegexField):
    def __init__(self) -> None:
        pattern = re.compile(r"^data:image/jpeg;base64,[\w+/=]+$", re.ASCII)
        super().__init__(pattern, default="", allow_blank=True, max_length=MAX_THUMBNAIL_LENGTH)
        # The pattern refuses surrogates too, and this validator would visit each character in Python.
        self.validators = [v for v in self.validators if type(v) is not ProhibitSurrogateCharactersValidator]


class BoundedJSON(s.JSONField):
    def __init__(self, length: int, shape: type, **kwargs: Any) -> None:
        self.length, self.shape = length, shape
        super().__init__(**kwargs)

    def to_internal_value(self, data: Any) -> Any:
        text = json.dumps(data := super().to_internal_value(data))
        if not isinstance(data, self.shape):
            raise s.ValidationError(f"Expected a JSON {'array' if self.shape is list else 'object'}.")
        if len(text) > self.length:
            raise s.ValidationError(f"Expected at most {self.length} characters.")
        return data


class ConversationQuery(s.Serializer):
    search = s.CharField(default="", allow_blank=True, max_length=200)
    archived = s.BooleanField(default=False)


class ShareQuery(s.Serializer):
    share = s.CharField(required=False, help_text="The token of a read-only link.")


class SnapshotQuery(ShareQuery):
    since = s.IntegerField(
        default=0, min_value=0, max_value=LARGEST_COUNT, help_text="A revision already read."
    )


class ArtifactQuery(ShareQuery):
    download = s.BooleanField(default=False)


class WordsQuery(s.Serializer):
    q = s.CharField(default="", allow_blank=True, max_length=MAX_INTENT_LENGTH)


class NewConversation(s.Serializer):
    title = s.CharField(default="", allow_blank=True, max_length=200)


class ConversationEdit(s.Serializer):
    title = s.CharField(required=False, max_length=200)
    archived = s.BooleanField(required=False)
    view = BoundedJSON(MAX_VIEW_LENGTH, dict, required=False)
    scenario_time = s.DateTimeField(
        required=False, default_timezone=UTC, help_text="Rebuilds the layers that depend on the time."
    )

    def validate_scenario_time(self, time: datetime) -> datetime:
        if time.year not in SCENARIO_YEARS:
            raise s.ValidationError(f"Expected a year from {SCENARIO_YEARS[0]} to {SCENARIO_YEARS[-1]}.")
        return time.replace(second=0, microsecond=0)


class Camera(s.Serializer):
    longitude = s.FloatField(required=False, allow_null=True)
    latitude = s.FloatField(required=False, allow_null=True)
    height = s.FloatField(required=False, allow_null=True)
    heading = s.FloatField(required=False, allow_null=True)
    pitch = s.FloatField(required=False, allow_null=True)


class Clock(s.Serializer):
    time = Reported(20)
    playing = s.BooleanField(default=False)
    multiplier = s.FloatField(default=1)


class Selection(s.Serializer):
    layer = Reported(36)
    id = Reported(100)
    name = Reported(100)


class LayerEntities(s.Serializer):
    count = s.IntegerField(min_value=0, max_value=LARGEST_COUNT)
    names = s.ListField(child=Reported(60), default=list, max_length=100)


class GlobeContext(s.Serializer):
    camera = Camera(required=False, allow_null=True)
    clock = Clock(required=False, allow_null=True)
    selected = Selection(required=False, allow_null=True)
    entities = s.DictField(child=LayerEntities(), required=False)


class NewMessage(s.Serializer):
    text = Typed(max_length=MAX_INTENT_LENGTH)
    kind = s.ChoiceField(targets.choices(), required=False, allow_blank=True, allow_null=True)
    revises = s.UUIDField(required=False, allow_null=True, help_text="The layer to change.")
    client_id = s.CharField(required=False, max_length=64, help_text="Makes sending it twice harmless.")
    context = GlobeContext(required=False, allow_null=True)  # type: ignore[assignment]


class NewGeneration(s.Serializer):
    kind = s.ChoiceField(targets.choices())
    intent = Typed(max_length=MAX_INTENT_LENGTH)
    conversation = s.UUIDField(required=False, help_text="A new one is started if this is left out.")
    revises = s.UUIDField(required=False, help_text="The layer to change.")


class SceneChange(s.Serializer):
    op = s.ChoiceField(scenes.OPERATIONS)
    layer = s.UUIDField(required=False, allow_null=True)
    version = s.UUIDField(required=False, allow_null=True, help_text="The version to restore.")
    name = Typed(required=False, max_length=200, help_text="For rename.")
    index = s.IntegerField(required=False, min_value=0, help_text="For move: its new place, from the bottom.")
    opacity = s.FloatField(required=False, min_value=0, max_value=1)

    def validate_name(self, name: str) -> str:
        return " ".join(name.split())

    def validate_opacity(self, opacity: float) -> float:
        if math.isnan(opacity):
            raise s.ValidationError("Expected a number from 0 to 1.")
        return opacity


class Source(s.Serializer):
    kind = s.ChoiceField(targets.choices())
    source = Typed(trim_whitespace=False)  # type: ignore[assignment]


class SourceToVerify(Source):
    strict = s.BooleanField(default=False, help_text="Apply the rules for generated output.")
    conversation = s.UUIDField(required=False, allow_null=True, help_text="Whose uploads it may use.")
    revises = s.UUIDField(required=False, allow_null=True, help_text="The layer whose inputs it has.")


class NewSource(Source):
    origin = s.ChoiceField(["paste", "example", "edit"], default="paste")
    name = Typed(default="", allow_blank=True, max_length=200, help_text="What to call the layer.")
    words = Typed(default="", allow_blank=True, max_length=MAX_INTENT_LENGTH)
    revises = s.UUIDField(
        required=False, allow_null=True, help_text="The layer that this is a new version of."
    )


class NewUpload(s.Serializer):
    file = s.FileField(max_length=255)
    choices = s.JSONField(default=dict, help_text="Answers to the reader's questions, by key.")
    same_name = s.ChoiceField(
        ["keep", "replace"],
        default="keep",
        help_text="What to do if the conversation has a file of its name.",
    )

    def validate_choices(self, choices: Any) -> dict[str, str]:
        return s.DictField(child=s.CharField(max_length=500, trim_whitespace=False)).run_validation(choices)


class Approval(s.Serializer):
    intent = Typed(required=False, max_length=MAX_INTENT_LENGTH, help_text="Replaces the proposed intent.")


class Rejection(s.Serializer):
    reason = Typed(default="", allow_blank=True, max_length=2000)


class Rating(s.Serializer):
    rating = s.ChoiceField(["up", "down"])
    comment = s.CharField(default="", allow_blank=True, max_length=5000)


class Report(s.Serializer):
    build = s.IntegerField()
    ok = s.BooleanField()
    entity_count = s.IntegerField(default=None, allow_null=True, min_value=0, max_value=LARGEST_COUNT)
    ms = s.FloatField(default=0, allow_null=True, min_value=0, max_value=LARGEST_COUNT)
    error = Reported(2000)
    line = s.IntegerField(default=None, allow_null=True, min_value=0, max_value=LARGEST_COUNT)
    cause = s.ChoiceField(run_reports.CAUSES, default=None, allow_blank=True, allow_null=True)
    late = s.BooleanField(default=False)
    thumbnail = Thumbnail()


class GeoCall(s.Serializer):
    function = s.CharField(max_length=64)
    args = BoundedJSON(MAX_GEO_ARGS_LENGTH, list, default=list)
