"""Retention: empties the content of old events, or of one user's, and records which ones."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.contrib.auth.models import User
from django.db import connection, models, transaction
from django.db.models import Exists, OuterRef, Q
from django.utils.module_loading import import_string

from audit import chain, projection, search, tallies
from audit.models import Event, EventQuerySet, Generation, GenerationQuerySet
from audit.record import record
from audit.verification import check_content, check_projection

#: Generations, or other events, for each transaction: few enough that the running server hardly waits.
BATCH = 200
#: SQLite's waiting writers look for the lock every 100 ms, and would never find it free without a pause.
PAUSE_SECONDS = 0.15


@dataclass(frozen=True)
class Scope:
    """What to erase. With both limits set, only what meets both."""

    before: datetime | None = None
    user_id: int | None = None

    def generations(self) -> GenerationQuerySet:
        """A generation goes whole, with its approval and review comments, by when and who it was asked."""
        found = Generation.objects.all()
        if self.before:
            found = found.filter(created__lt=self.before)
        if self.user_id is not None:
            found = found.filter(user_id=self.user_id)
        return found.filter(Exists(Event.objects.filter(generation_id=OuterRef("id")).exclude(content="")))

    def other_events(self) -> EventQuerySet:
        found = Event.objects.filter(generation_id=None).exclude(content="")
        if self.before:
            found = found.filter(at__lt=self.before)
        if self.user_id is not None:
            chats = Event.objects.filter(type="chat.message", actor_id=self.user_id).values("conversation_id")
            found = found.filter(Q(actor_id=self.user_id) | Q(actor_id=None, conversation_id__in=chats))
        return found


def user_id_of(name: str) -> int | None:
    """The account with this name or, if it has been removed, the last one that acted under it."""
    account = User.objects.filter(username=name).values_list("pk", flat=True).first()
    actions = Event.objects.filter(actor_name=name).order_by("seq")
    return account or actions.values_list("actor_id", flat=True).last()


def erase(scope: Scope) -> int:
    """Returns how many events lost their content. Raises Broken rather than erase signs of tampering."""
    count = 0
    for batch in _batches(scope.generations()):
        with transaction.atomic():
            chain.lock()
            generations = Generation.objects.filter(seq__in=batch)
            count += _record(scope, [seq for each in generations for seq in _erase_generation(each)])
    for batch in _batches(scope.other_events()):
        with transaction.atomic():
            chain.lock()
            count += _record(scope, _empty(list(Event.objects.filter(seq__in=batch))))
    with transaction.atomic():
        for path in settings.AUDIT_ERASERS:
            import_string(path)(before=scope.before, user_id=scope.user_id)
        if not count:
            _record(scope, [])
    _purge_files()
    return count


def _batches(rows: GenerationQuerySet | EventQuerySet) -> Iterator[list[int]]:
    numbers = list(rows.order_by("seq").values_list("seq", flat=True))
    for start in range(0, len(numbers), BATCH):
        if start:
            time.sleep(PAUSE_SECONDS)
        yield numbers[start : start + BATCH]


def _erase_generation(generation: Generation) -> list[int]:
    events = list(Event.objects.of(generation.id))
    before = check_projection(generation, events)
    emptied = _empty(events)
    erased, totals = tallies.replay(list(Event.objects.of(generation.id)))
    Generation.objects.filter(pk=generation.pk).update(**projection.row(erased))
    search.store(generation.seq, set())
    totals.subtract(before)
    tallies.add(totals)
    return emptied


def _empty(events: list[Event]) -> list[int]:
    for event in events:
        check_content(event)
    # Content that is already missing is not claimed, or this erasure would vouch for its removal.
    numbers = [event.seq for event in events if event.content]
    # The one place that goes round the queryset's refusal to update.
    models.QuerySet(Event).filter(seq__in=numbers).update(content="")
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
