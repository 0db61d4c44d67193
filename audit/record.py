"""Appends events to the record, and keeps the listings and totals in step with them."""

from typing import Any
from uuid import UUID

from django.contrib.auth.models import AnonymousUser, User
from django.utils import timezone

from audit import attachments, chain, people
from audit.facts import STEPS
from audit.listings import projection, search, tallies
from audit.models import Event, Listing
from audit.redaction import redact
from storage.transactions import lock_record, writing

Actor = User | AnonymousUser | None


def record(
    type: str,
    /,
    *,
    actor: Actor = None,
    generation: UUID | None = None,
    conversation: UUID | None = None,
    **data: Any,
) -> Event:
    """Appends an event in the caller's transaction, which then holds the chain until it ends."""
    return record_all([(type, data)], actor=actor, generation=generation, conversation=conversation)[0]


def record_all(
    events: list[tuple[str, dict[str, Any]]],
    *,
    actor: Actor = None,
    generation: UUID | None = None,
    conversation: UUID | None = None,
    facts_only: bool = False,
) -> list[Event]:
    """Appends several events, each a type and its data, for little more than the cost of one.

    `facts_only` leaves out their content, for work that was erased while it ran.
    """
    entries = redact([(type, attachments.inline(data)) for type, data in events])
    # This is read before the chain is locked, since every other writer waits while it is.
    actor_name = people.name_of(actor) if actor else ""
    with writing(savepoint=False):
        lock_record()
        stored = Listing.objects.filter(id=generation).first() if generation else None
        is_late = bool(stored and stored.erased) and all(type.startswith(STEPS) for type, _ in events)
        sealed = chain.seal(
            entries,
            chain.current_head(),
            timezone.now(),
            actor_id=actor.pk if actor else None,
            actor_name=actor_name,
            generation_id=UUID(str(generation)) if generation else None,
            conversation_id=UUID(str(conversation)) if conversation else None,
            facts_only=facts_only or is_late,
        )
        Event.objects.bulk_create(sealed)
        for event, (_, data) in zip(sealed, events, strict=True):
            attachments.store(event, data)
        if generation and sealed:
            _project(stored, sealed)
        else:
            for event in sealed:
                tallies.add(tallies.of_event(event, None))
    return sealed


def _project(stored: Listing | None, events: list[Event]) -> None:
    """Brings the events' generation, its search terms and the daily totals up to date."""
    before = projection.row(stored) if stored else {}
    generation, totals = tallies.replay(events, stored)
    tallies.add(totals)
    terms = projection.search_terms(events)
    if stored:
        search.add(generation.seq, terms)
        if changed := [name for name, value in projection.row(generation).items() if value != before[name]]:
            generation.save(update_fields=changed)
    else:
        search.store(generation.seq, terms)
        generation.save(force_insert=True)
