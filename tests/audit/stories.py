"""The events of made-up generations, for tests and the benchmark."""

from uuid import uuid4

from audit.models import Listing
from audit.record import record_all
from tests.support.samples import POINT

SKILLS = [
    {"name": "core", "revision": 1, "hash": "c0", "score": 0.0, "core": True},
    {"name": "entities", "revision": 2, "hash": "e2", "score": 4.25, "core": False},
]


def violation(rule, **place):
    return {"rule": rule, "message": f"This breaks {rule}.", "hint": "Mend it.", **(place or {"line": 2})}


def story(
    intent="draw a red point",
    *,
    kind="script",
    origin="chat",
    words=None,
    attempts=((POINT, ()),),
    model="openai/small",
    skills=SKILLS,
    guidance="Write CesiumJS.",
    cost=0.002,
    ms=1500,
    globe=None,
    rating=None,
):
    """`attempts` holds the source and the violations of each."""
    asked = {"kind": kind, "words": words or intent, "intent": intent, "origin": origin}
    matched = {"skills": skills, "matched": not all(skill["core"] for skill in skills), "schema": None}
    events = [
        ("generation.proposed", {**asked, "uses_model": True, "revises": None}),
        ("generation.approved", {"intent": intent, "model": model}),
        ("generation.matched", matched),
    ]
    messages = [{"role": "system", "content": guidance}, {"role": "user", "content": intent}]
    usage = {"input_tokens": 1000, "output_tokens": 200, "cached_tokens": 0, "cost": cost}
    for number, (source, violations) in enumerate(attempts, 1):
        started = {"messages": messages, "prompt_version": "1", "model": model, "repair": False}
        replied = {"reply": f"```\n{source}\n```", "finish_reason": "stop", "ms": ms / len(attempts), **usage}
        judged = {"source": source, "verified": not violations, "violations": violations, "warnings": []}
        events += [
            ("attempt.started", {"number": number, **started}),
            ("attempt.replied", {"number": number, **replied}),
            ("attempt.judged", {"number": number, "ms": 12.5, **judged}),
        ]
    failed = {"outcome": "failed", "error": "The output still failed verification."}
    result = failed if violations else {"outcome": "verified", "artifact": source}
    events.append(("generation.finished", {**result, "ms": ms}))
    if globe is not None:
        error = {} if globe else {"error": "TypeError: not a function", "line": 3, "cause": "script"}
        events.append(("generation.ran", {"ok": globe, "entity_count": 1, "ms": 40, **error}))
    if rating:
        events.append(("generation.rated", {"rating": rating, "comment": "wrong colour"}))
    return events


def generate(user, *args, conversation=None, **options):
    """Records a story one event at a time, as the server does."""
    id = uuid4()
    for event in story(*args, **options):
        asked = event[0] in ("generation.proposed", "generation.approved", "generation.rated")
        record_all([event], actor=user if asked else None, generation=id, conversation=conversation)
    return Listing.objects.get(pk=id)
