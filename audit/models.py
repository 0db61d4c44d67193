"""The record is `Event`. The other tables are projections of it, which `audit verify` recomputes."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NoReturn
from uuid import UUID

import orjson
from django.contrib.auth.models import AnonymousUser, User
from django.db import models
from django.db.models import Case, Exists, OuterRef, Value, When
from django.db.models.functions import Length
from django.db.models.lookups import GreaterThan
from django.urls import reverse

from storage.models import Content

MAX_LISTED_CONTENT = 100_000
#: The key under which an event names its large values; see `audit.attachments`.
ATTACHED = "$attached"
#: The permission that makes a reviewer.
MAY_REVIEW = "audit.review"


class AppendOnly(Exception):
    def __init__(self) -> None:
        super().__init__("The record cannot be edited or deleted.")


class EventQuerySet(models.QuerySet["Event"]):
    def of(self, generation_id: UUID, type: str = "") -> "EventQuerySet":
        events = self.filter(generation_id=generation_id).order_by("seq")
        # Given `type =`, SQLite may walk the index of types, through every generation's events.
        return events.filter(type__startswith=type) if type else events

    def abridged(self) -> "EventQuerySet":
        """Events for a list, in which a very large one has `abridged` in place of its content."""
        too_large = GreaterThan(Length("content"), MAX_LISTED_CONTENT)
        has_attachment = Exists(Attachment.objects.filter(seq=OuterRef("seq")))
        listed = Case(
            When(has_attachment | too_large, then=Value('{"abridged":true}')),
            default="content",
            output_field=models.TextField(),
        )
        return self.defer("content").annotate(listed_content=listed)

    def update(self, **fields: Any) -> NoReturn:
        raise AppendOnly

    def delete(self) -> NoReturn:
        raise AppendOnly


class Event(models.Model):
    """One link of the chain. It holds people and skills as values, so removing them leaves it whole."""

    seq = models.BigIntegerField("number", primary_key=True)
    at = models.DateTimeField()
    #: The local date when it was written, so that daily figures still verify after TIME_ZONE changes.
    day = models.DateField()
    type = models.TextField()
    actor_id = models.BigIntegerField(null=True)
    actor_name = models.TextField("actor")
    generation_id = models.UUIDField(null=True)
    conversation_id = models.UUIDField(null=True)
    digest = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)
    # The JSON is text, because the hashes cover these very characters, which a JSON column may rewrite.
    facts = models.TextField()
    #: What people and models wrote. Erasure empties it; `digest` keeps its place in the chain.
    content = models.TextField()

    objects = EventQuerySet.as_manager()

    class Meta:
        default_permissions = ()
        indexes = [
            models.Index(fields=["generation_id", "seq"], name="audit_event_generation"),
            models.Index(fields=["conversation_id", "seq"], name="audit_event_conversation"),
            models.Index(fields=["type", "seq"], name="audit_event_type"),
            models.Index(fields=["actor_name", "seq"], name="audit_event_actor"),
        ]

    def __str__(self) -> str:
        return f"Event {self.seq} ({self.type})"

    def save(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnly

    def get_absolute_url(self) -> str:
        return reverse("audit:event", args=[self.seq])

    def delete(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise AppendOnly

    @cached_property
    def inline(self) -> dict[str, Any]:
        """`data`, with only the start of each attached value."""
        return json.loads(self.facts) | json.loads(self._loaded_content or "{}")

    @cached_property
    def data(self) -> dict[str, Any]:
        data = dict(self.inline)
        for key, reference in data.pop(ATTACHED, {}).items():
            content = Content.objects.get(hash=reference["hash"])
            data[key] = orjson.loads(content.data) if reference["json"] else content.text
        return data

    @property
    def erased(self) -> bool:
        return bool(self.digest) and not self._loaded_content

    @property
    def _loaded_content(self) -> str:
        return self.listed_content if hasattr(self, "listed_content") else self.content


class Attachment(models.Model):
    """Keeps content stored for as long as an event refers to it."""

    seq = models.BigIntegerField(db_index=True)
    content = models.ForeignKey(Content, models.PROTECT, related_name="+")

    class Meta:
        default_permissions = ()


class Seal(models.Model):
    """Signs again, with the present key, an event whose own key was lost. See `audit.rekeying`."""

    seq = models.BigIntegerField(primary_key=True)
    digest = models.CharField(max_length=64)
    hash = models.CharField(max_length=64)

    class Meta:
        default_permissions = ()


class Outcome(models.TextChoices):
    PROPOSED = "proposed", "Awaiting approval"
    RUNNING = "running"
    VERIFIED = "verified"
    FAILED = "failed"
    ERROR = "error"
    STOPPED = "stopped"
    REJECTED = "rejected"
    EXPIRED = "expired"


class Review(models.TextChoices):
    GOOD = "good"
    POOR = "poor"
    UNSAFE = "unsafe"


class ListingQuerySet(models.QuerySet["Listing"]):
    def visible_to(self, user: User | AnonymousUser) -> "ListingQuerySet":
        return self.all() if user.has_perm(MAY_REVIEW) else self.filter(user_id__in=[user.pk])

    def queue(self) -> "ListingQuerySet":
        return self.filter(priority__gte=0).order_by("-priority", "-seq")

    def in_order(self) -> Iterator["Listing"]:
        """Oldest first, a page at a time, so that memory stays flat and no query is left open."""
        last = 0
        while page := list(self.filter(seq__gt=last).order_by("seq")[:1000]):
            yield from page
            last = page[-1].seq


class Listing(models.Model):
    """Where a generation stands after its events so far, for lists, filters and statistics."""

    id = models.UUIDField(primary_key=True)
    #: The number of its first event.
    seq = models.BigIntegerField(unique=True)
    created = models.DateTimeField()
    day = models.DateField(db_index=True)
    user_id = models.BigIntegerField(null=True, db_index=True)
    user_name = models.TextField("user", db_index=True)
    kind = models.TextField()
    origin = models.TextField()
    uses_model = models.BooleanField(default=False)
    model = models.TextField()
    outcome = models.TextField(choices=Outcome, default=Outcome.PROPOSED.value)
    attempts = models.BigIntegerField(default=0)
    matched = models.BooleanField("matched a skill", null=True)
    first_pass = models.BooleanField("first attempt passed", null=True)
    globe_ok = models.BooleanField("ran on the globe", null=True)
    broke_policy = models.BooleanField(default=False)
    rating = models.TextField()
    review = models.TextField(choices=Review)
    #: Whether a thumbs down or a failure on the globe has come since a verdict of "good".
    reopened = models.BooleanField(default=False)
    #: Its rank in the review queue, highest first; None if it is not in the queue.
    priority = models.SmallIntegerField(null=True)
    tokens = models.BigIntegerField(default=0)
    #: In billionths of a dollar, so that sums are exact; None once a call's price is unknown.
    nanodollars = models.BigIntegerField(null=True, default=0)
    ms = models.BigIntegerField(null=True)
    erased = models.BooleanField(default=False)
    #: Names with a line break on either side of each; a skill is "name<tab>revision".
    rules = models.TextField()
    skills = models.TextField()
    #: The start of the intent.
    title = models.TextField()

    objects = ListingQuerySet.as_manager()

    class Meta:
        db_table = "audit_generation"
        verbose_name = "generation"
        default_permissions = ()
        permissions = [("review", "Can review every generation")]
        indexes = [models.Index(fields=["priority", "seq"], name="audit_generation_queue")]

    def __str__(self) -> str:
        return self.title or ("Erased request" if self.erased else "Untitled request")

    def get_absolute_url(self) -> str:
        return reverse("audit:generation", args=[self.id])

    @property
    def is_finished(self) -> bool:
        return self.outcome not in (Outcome.PROPOSED, Outcome.RUNNING)

    @property
    def cost(self) -> float | None:
        return None if self.nanodollars is None else self.nanodollars / 1e9

    @property
    def rule_ids(self) -> list[str]:
        return unpack(self.rules)

    @property
    def skill_names(self) -> list[str]:
        return [skill.rpartition("\t")[0] for skill in unpack(self.skills)]


class SearchText(models.Model):
    """A generation's distinct search terms, each after a space. SQLite indexes them with FTS5."""

    seq = models.BigIntegerField(primary_key=True)
    terms = models.TextField()

    class Meta:
        default_permissions = ()


class Tally(models.Model):
    """A running total for one day, so that the dashboard's cost does not grow with the generations."""

    measure = models.TextField()
    key = models.TextField()
    day = models.DateField()
    value = models.BigIntegerField()

    class Meta:
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["measure", "key", "day"], name="audit_tally_cell")]
        # With the value in an index, a sum never visits the table.
        indexes = [models.Index(fields=["measure", "key", "day", "value"], name="audit_tally_values")]


def pack(names: list[str]) -> str:
    return "\n" + "\n".join(sorted(set(names))) + "\n" if names else ""


def unpack(packed: str) -> list[str]:
    return packed.split("\n")[1:-1]
