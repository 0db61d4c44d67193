"""Retention: empties the content of old events, or of one user's, and records which ones.

The other apps hold the same words, and copies of them. Each adds a function to `finders` that
finds its share, as a `Part`.
"""

import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import TypeVar
from uuid import UUID

from django.db import connection, models, transaction
from django.db.models import Exists, OuterRef, Q

from audit.listings import projection, search, tallies
from audit.models import Attachment, Event, EventQuerySet, Listing, ListingQuerySet
from audit.record import record
from audit.verification import Signatures, check_projection
from storage.models import drop_unused
from storage.transactions import lock_record

T = TypeVar("T")

#: How many generations or events one transaction erases. With so few, a running server hardly waits.
BATCH = 200
#: SQLite's waiting writers look for the lock every 100 ms, and would never find it free without a pause.
PAUSE_SECONDS = 0.15


@dataclass(frozen=True)
class Scope:
    """What to erase. If both limits are set, only what meets both is erased."""

    before: datetime | None = None
    user_id: int | None = None

    def asked(self) -> ListingQuerySet:
        """The generations asked for by this user or before this time. Each goes with all its events."""
        found = Listing.objects.all()
        if self.before:
            found = found.filter(created__lt=self.before)
        return found if self.user_id is None else found.filter(user_id=self.user_id)

    def generations(self) -> ListingQuerySet:
        """The generations in scope that still have content."""
        written = Event.objects.filter(generation_id=OuterRef("id")).exclude(content="")
        return self.asked().filter(Exists(written))

    def other_events(self) -> EventQuerySet:
        whose = Q(generation_id=None)
        if self.user_id is not None:
            chats = Event.objects.filter(type="chat.message", actor_id=self.user_id).values("conversation_id")
            whose &= Q(actor_id=self.user_id) | Q(actor_id=None, conversation_id__in=chats)
            comments = Q(type="review.recorded", actor_id=self.user_id)
            whose |= comments & ~Q(generation_id__in=self.asked().values("id"))
        found = Event.objects.filter(whose).exclude(content="")
        return found.filter(at__lt=self.before) if self.before else found


@dataclass
class Part:
    """What one app holds of the work in a scope."""

    #: Each function deletes something of the app's own, and is called in a transaction of its own.
    removals: list[Callable[[], object]] = field(default_factory=list)
    #: The number of copies of each kind, keyed by a plural noun, to show before anything is erased.
    copies: Counter[str] = field(default_factory=Counter)
    #: Other people's generations that are copies of the work, or were made from it. They go whole.
    generations: set[UUID] = field(default_factory=set)
    #: The numbers of other people's events that quote it.
    events: set[int] = field(default_factory=set)

    def add(self, other: "Part") -> None:
        self.removals += other.removals
        self.copies += other.copies
        self.generations |= other.generations
        self.events |= other.events


#: Each app adds its own when it is ready, so they are in the order of INSTALLED_APPS.
finders: list[Callable[[Scope, Part], Part]] = []


def find(scope: Scope) -> Part:
    """Changes nothing. Each finder is also given what those before it have found."""
    found = Part()
    for finder in finders:
        found.add(finder(scope, found))
    return found


def erase(scope: Scope) -> int:
    """Returns how many events lost their content. Raises Broken rather than erase signs of tampering.

    The apps' rows go first, which ends their jobs. Copies are traced through the record, so they come
    before the person's own events: an erasure that is cut short can then be run again.
    """
    found = find(scope)
    own = Event.objects.filter(generation_id__in=scope.asked().values("id")).exclude(content="")
    for events in (own, scope.other_events()):
        _check_content(events.iterator(chunk_size=20))
    _remove(found)
    # A second search finds any fork or copy that was made during the erasure.
    _remove(late := find(scope))
    found.add(late)
    count = _erase_generations(scope, sorted(found.generations))
    count += _erase_events(scope, sorted(found.events))
    count += _erase_generations(scope, list(scope.generations().order_by("seq").values_list("id", flat=True)))
    count += _erase_events(scope, list(scope.other_events().order_by("seq").values_list("seq", flat=True)))
    with transaction.atomic():
        drop_unused()
        if not count:
            _record(scope, [])
    _purge_files()
    return count


def _remove(part: Part) -> None:
    for batch in _batches(part.removals):
        for removal in batch:
            with transaction.atomic():
                removal()


def _erase_generations(scope: Scope, ids: list[UUID]) -> int:
    count = 0
    for batch in _batches(ids):
        with transaction.atomic():
            lock_record()
            emptied = [seq for each in Listing.objects.filter(id__in=batch) for seq in _empty_steps(each)]
            count += _record(scope, emptied) if emptied else 0
    return count


def _erase_events(scope: Scope, numbers: list[int]) -> int:
    count = 0
    for batch in _batches(numbers):
        with transaction.atomic():
            lock_record()
            owners: dict[UUID | None, list[Event]] = defaultdict(list)
            for event in Event.objects.filter(seq__in=batch).exclude(content=""):
                owners[event.generation_id].append(event)
            emptied = _empty(owners.pop(None, []))
            for generation in Listing.objects.filter(id__in=[id for id in owners if id]):
                emptied += _empty_steps(generation, owners[generation.id])
            count += _record(scope, emptied) if emptied else 0
    return count


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    for start in range(0, len(items), BATCH):
        if start:
            time.sleep(PAUSE_SECONDS)
        yield items[start : start + BATCH]


def _check_content(events: Iterable[Event]) -> None:
    signatures = Signatures()
    for event in events:
        signatures.check_content(event)


def _empty_steps(generation: Listing, only: list[Event] | None = None) -> list[int]:
    events = list(Event.objects.of(generation.id))
    before = check_projection(generation, events)
    emptied = _empty(only or events)
    events = list(Event.objects.of(generation.id))
    after, totals = tallies.replay(events)
    Listing.objects.filter(pk=generation.pk).update(**projection.row(after))
    search.store(generation.seq, projection.search_terms(events))
    totals.subtract(before)
    tallies.add(totals)
    return emptied


def _empty(events: list[Event]) -> list[int]:
    _check_content(events)
    # Content that is already missing is not claimed, or this erasure would vouch for its removal.
    numbers = [event.seq for event in events if event.content]
    # A plain QuerySet is used because the events' own refuses every update.
    models.QuerySet(Event).filter(seq__in=numbers).update(content="")
    Attachment.objects.filter(seq__in=numbers).delete()
    return numbers


def _record(scope: Scope, numbers: list[int]) -> int:
    ranges: list[list[int]] = []
    for seq in sorted(numbers):
        if ranges and ranges[-1][1] == seq - 1:
            ranges[-1][1] = seq
        else:
            ranges.append([seq, seq])
    record("audit.erased", before=scope.before, user_id=scope.user_id, count=len(numbers), records=ranges)
    return len(numbers)


def _purge_files() -> None:
    """SQLite keeps deleted text in its search index, its free space and its log until told otherwise."""
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO audit_search (audit_search) VALUES ('optimize')")
            cursor.execute("VACUUM")
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
