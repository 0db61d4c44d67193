"""Signs the record again with a new key, after the audit key has been lost.

No event is changed, so heads that were kept elsewhere still match. Each gets a seal made with the new key,
which shows any change from then on. What was changed before that can no longer be told.
"""

from itertools import islice

from django.db import transaction
from django.utils import timezone

from audit import chain
from audit.listings import tallies
from audit.models import Event, Seal
from storage.transactions import lock_record

BATCH = 500


@transaction.atomic
def seal_record() -> int:
    """Seals every event with AUDIT_KEY, records that, and returns how many there were."""
    lock_record()
    Seal.objects.all().delete()
    seals = map(_seal, Event.objects.order_by("seq").iterator(chunk_size=20))
    while batch := list(islice(seals, BATCH)):
        Seal.objects.bulk_create(batch)
    head = chain.Head(*Event.objects.values_list("seq", "hash").latest("seq"))
    # `record` cannot write this event, since it refuses to follow one that another key signed.
    [event] = chain.seal(
        [(chain.KEY_REPLACED, {"sealed": head.seq, "head": str(head)})], head, timezone.now()
    )
    Event.objects.bulk_create([event])
    tallies.add(tallies.of_event(event, None))
    return head.seq


def latest() -> Event | None:
    """The event that began the present key's use, unless that key is the first."""
    return Event.objects.filter(type=chain.KEY_REPLACED).order_by("seq").last()


def _seal(event: Event) -> Seal:
    digest = chain.digest(event)
    return Seal(event.seq, digest, chain.countersign(event, digest))
