"""Checks the chain, and then that everything derived from it still agrees with it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from django.db import DatabaseError, connection

from audit import attachments, chain, rekeying
from audit.chain import Head
from audit.listings import projection, search, tallies
from audit.models import Event, Listing, Seal, SearchText, Tally

#: What reading a row raises when its columns no longer hold values of their types.
UNREADABLE = (AttributeError, DatabaseError, KeyError, TypeError, ValueError)


class Broken(Exception):
    """The record is not as it was written. `seq` is the number of the event at fault, if one is."""

    def __init__(self, message: str, seq: int | None = None) -> None:
        super().__init__(message)
        self.seq = seq


@dataclass
class Summary:
    head: Head
    generations: int = 0
    erased: int = 0
    #: The event up to which the record is sealed, because its own key was lost.
    rekeyed: Event | None = None


def verify(known: Head | None = None) -> Summary:
    """Raises Broken at the first fault. `known` is a head from an earlier run, which must still be there."""
    totals = tallies.Totals()
    with _snapshot():
        summary, steps = _check_chain(known, totals)
        try:
            summary.generations = _check_generations(steps, totals)
            _check_totals(totals)
        except UNREADABLE as error:
            raise Broken(f"The tables behind the review pages cannot be read: {error}") from error
    if not search.index_is_whole():
        raise Broken("The search index was altered.")
    return summary


class Signatures:
    """Checks events against the present key: their own hashes or, if their key was lost, their seals."""

    def __init__(self) -> None:
        self.rekeyed = rekeying.latest()
        self._attachments: set[str] = set()

    def check_link(self, event: Event, previous: Head) -> None:
        if event.seq > previous.seq + 1:
            raise Broken(f"Record {previous.seq + 1} is missing.", previous.seq + 1)
        if seal := self._seal(event):
            is_signed = seal.hash == chain.countersign(event, seal.digest)
        else:
            is_signed = event.hash == chain.link(event, previous.hash)
        if not is_signed:
            doubt = ", or AUDIT_KEY is not the key that it was written with" if event.seq == 1 else ""
            raise Broken(f"Record {event.seq} ({event.type}) was altered{doubt}.", event.seq)

    def check_content(self, event: Event) -> None:
        if event.content and not (
            chain.digest(event) == (self._seal(event) or event).digest
            and attachments.are_whole(event, self._attachments)
        ):
            raise Broken(f"The content of record {event.seq} ({event.type}) was altered.", event.seq)

    def _seal(self, event: Event) -> Seal | None:
        is_sealed = self.rekeyed and event.seq < self.rekeyed.seq
        return Seal.objects.filter(seq=event.seq).first() if is_sealed else None


def check_projection(stored: Listing, events: list[Event]) -> tallies.Totals:
    """Compares a generation's row and search terms with its events, and returns what they add to totals."""
    if not events:
        raise Broken(f"Generation {stored.id} is listed, but the record has no event for it.")
    expected, totals = tallies.replay(events)
    altered = [name for name, value in projection.row(expected).items() if getattr(stored, name) != value]
    if search.stored_terms(expected.seq) != search.stored_form(projection.search_terms(events)):
        altered.append("search terms")
    if altered:
        message = f"The listing of generation {stored.id} (record {expected.seq}) was altered"
        raise Broken(f"{message}: {', '.join(altered)}.", expected.seq)
    return totals


def _check_chain(known: Head | None, totals: tallies.Totals) -> tuple[Summary, int]:
    """Also returns the number of events that belong to generations."""
    summary, steps = Summary(Head()), 0
    try:
        erasures, signatures = _erasures(), Signatures()
        summary.rekeyed = signatures.rekeyed
        for event in Event.objects.order_by("seq").iterator(chunk_size=20):
            signatures.check_link(event, summary.head)
            signatures.check_content(event)
            summary.head = Head(event.seq, event.hash)
            if known and known.seq == event.seq and known != summary.head:
                raise Broken(f"Record {event.seq} is not the one that the given head names.", event.seq)
            if event.erased:
                summary.erased += 1
                _check_erased(event, erasures)
            if event.generation_id:
                steps += 1
            else:
                totals.update(tallies.of_event(event, None))
    except UNREADABLE as error:
        seq = summary.head.seq + 1
        raise Broken(f"Record {seq}, or one just after it, cannot be read: {error}", seq) from error
    if known and known.seq > summary.head.seq:
        seq = summary.head.seq + 1
        raise Broken(f"Record {seq} is missing: the given head shows that there were {known.seq}.", seq)
    return summary, steps


def _erasures() -> list[tuple[int, int]]:
    """The ranges that erasures claim, last first. A forged claim fails when the chain reaches it."""
    ranges = []
    for event in Event.objects.filter(type="audit.erased"):
        with suppress(*UNREADABLE):
            ranges += [(int(first), int(last)) for first, last in event.data["records"]]
    return sorted(ranges, reverse=True)


def _check_erased(event: Event, erasures: list[tuple[int, int]]) -> None:
    while erasures and erasures[-1][1] < event.seq:
        erasures.pop()
    if not erasures or erasures[-1][0] > event.seq:
        raise Broken(f"The content of record {event.seq} was removed, and no erasure claims it.", event.seq)


def _check_generations(steps: int, totals: tallies.Totals) -> int:
    count = 0
    for generation in Listing.objects.in_order():
        events = list(Event.objects.of(generation.id))
        totals.update(check_projection(generation, events))
        count += 1
        steps -= len(events)
    if steps:
        listed = Listing.objects.filter(seq__gt=0).values("id")
        hidden = Event.objects.filter(generation_id__isnull=False).exclude(generation_id__in=listed)
        event = hidden.earliest("seq")
        raise Broken(f"Generation {event.generation_id} (record {event.seq}) is not listed.", event.seq)
    if Listing.objects.count() != count or SearchText.objects.count() != count:
        raise Broken("The review pages list a generation that the record does not have.")
    return count


def _check_totals(expected: tallies.Totals) -> None:
    for measure, key, day, value in Tally.objects.values_list("measure", "key", "day", "value").iterator():
        expected[measure, key, day] -= value
    for (measure, key, day), difference in expected.items():
        if difference:
            raise Broken(f"The dashboard's total of {measure} {key!r} for {day} was altered.")


@contextmanager
def _snapshot() -> Iterator[None]:
    """One moment's view of the database, which does not hold up those who write to it."""
    if connection.in_atomic_block:
        yield
        return
    sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
