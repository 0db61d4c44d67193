import uuid
from typing import Any, ClassVar, TypedDict

from django.conf import settings
from django.db import models

from storage.text import AnyJSON, AnyText
from workspace.models.base import Row


class Conversation(Row):
    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="conversations")
    title = AnyText(blank=True)
    archived = models.BooleanField(default=False)
    # Rises with every change. Rows carry the revision that last touched them, so clients can catch up.
    revision = models.PositiveIntegerField(default=0)
    # What "now" means for its layers. The first request or layer pins it.
    scenario_time = models.DateTimeField(null=True)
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

    @property
    def opening_view(self) -> dict[str, Any] | None:
        """The saved view, less a clock time left from another scenario time, when its layers may not show."""
        view, time = self.view, self.scenario_time and self.scenario_time.strftime("%Y-%m-%dT%H:%M:%SZ")
        if not (view and isinstance(view.get("clock"), dict)) or view.get("scenarioTime") in (None, time):
            return view
        return view | {"clock": {key: value for key, value in view["clock"].items() if key != "time"}}


class Item(Row):
    """A row of a conversation, which a background job may be writing."""

    #: By job, the failures that a full disk has kept this process from storing.
    unsaved_errors: ClassVar[dict[uuid.UUID | None, str]] = {}

    conversation = models.ForeignKey(Conversation, models.CASCADE)
    revision = models.PositiveIntegerField(default=0)
    # The job that may write this row, and what that job is doing.
    job = models.UUIDField(null=True, db_index=True)
    stage = models.CharField(max_length=16, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @classmethod
    def whole(cls) -> models.QuerySet[Any]:
        """The rows, each with the related rows that are nearly always wanted."""
        return cls._default_manager.all()

    def update(self, conversation: Conversation, **fields: Any) -> None:
        """Saves `fields` as part of the change under way in `conversation`, so that clients get the row."""
        self.change(revision=conversation.revision, **fields)


class GlobeAction(TypedDict):
    """What open pages do when they get a notice."""

    name: str
    args: dict[str, Any]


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
    generation = models.ForeignKey("Generation", models.CASCADE, null=True)
    # The chat model's tool call that this notice answers: id, name, arguments and result.
    call = AnyJSON(null=True)
    # A GlobeAction.
    action = AnyJSON(null=True)
    # For a reply that reasoned and called tools, until the user speaks again: its model, and as JSON text
    # the prompt with the reply at its end. Signed reasoning is valid only after that very prompt.
    model = models.CharField(max_length=250, blank=True)
    transcript = AnyText(blank=True)

    class Meta:
        ordering = ["id"]
        default_related_name = "messages"
        indexes = [models.Index(fields=["conversation", "revision"])]
