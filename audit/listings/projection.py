"""What events mean for a generation's row and search terms. Writing and verifying both use these."""

from collections.abc import Iterable
from typing import Any

from audit.facts import CALLS
from audit.listings.search import terms_of
from audit.models import Event, Listing, Outcome, Review, pack, unpack

TITLE_LENGTH = 200
#: The cap on a reported count. It is far above any real one, and sums of it fit a database integer.
MAX_AMOUNT = 10**13
SEARCHED = {
    "generation.proposed": ("words", "intent"),
    "generation.approved": ("intent",),
    "attempt.call_failed": ("error",),
    "attempt.judged": ("source",),
    "generation.finished": ("description", "error"),
    "generation.ran": ("error",),
    "generation.rated": ("comment",),
    "review.recorded": ("comment",),
}


def begin(event: Event) -> Listing:
    assert event.generation_id
    return Listing(id=event.generation_id, seq=event.seq, created=event.at, day=event.day)


def apply(generation: Listing, event: Event) -> None:
    for field, value in _changes(generation, event).items():
        setattr(generation, field, value)
    # Single later events may be erased alone, such as a prompt that quoted someone else.
    generation.erased |= event.erased and event.seq == generation.seq
    generation.priority = _priority(generation)


def row(generation: Listing) -> dict[str, Any]:
    return {field.attname: getattr(generation, field.attname) for field in Listing._meta.fields}


def search_terms(events: Iterable[Event]) -> set[str]:
    texts = []
    for event in events:
        texts += [event.inline.get(key) for key in SEARCHED.get(event.type, ())]
        if event.type == "attempt.judged":
            texts.append(" ".join(v.get("message", "") for v in event.inline.get("violations") or ()))
    return set().union(*(terms_of(str(text)) for text in texts if text))


def _changes(generation: Listing, event: Event) -> dict[str, Any]:
    data = event.inline
    match event.type:
        case "generation.proposed":
            return {
                "user_id": event.actor_id,
                "user_name": event.actor_name,
                "kind": line(data.get("kind")),
                "origin": line(data.get("origin")),
                "uses_model": bool(data.get("uses_model")),
                "title": line(data.get("intent") or data.get("words")),
            }
        case "generation.approved":
            title = line(data.get("intent")) or generation.title
            return {"outcome": Outcome.RUNNING.value, "model": line(data.get("model")), "title": title}
        case "generation.matched":
            skills = [f"{line(s['name'])}\t{s.get('revision') or ''}" for s in data.get("skills") or ()]
            return {"skills": pack(unpack(generation.skills) + skills), "matched": bool(data.get("matched"))}
        case "attempt.started":
            model = line(data.get("model")) or generation.model
            return {"outcome": Outcome.RUNNING.value, "attempts": amount(data.get("number")), "model": model}
        case "attempt.replied" | "attempt.call_failed" if is_charged(event):
            spent, cost = generation.nanodollars, nanodollars(data)
            total = None if spent is None or cost is None else spent + cost
            return {"tokens": generation.tokens + tokens(data), "nanodollars": total}
        case "attempt.judged":
            return _judged(generation, data)
        case "generation.finished":
            return _finished(generation, data)
        case "generation.ran":
            return {"globe_ok": bool(data.get("ok")), **_reopening(generation, not data.get("ok"))}
        case "generation.rated":
            return {
                "rating": line(data.get("rating")),
                **_reopening(generation, data.get("rating") == "down"),
            }
        case "review.recorded":
            return {"review": line(data.get("verdict")), "reopened": False}
    return {}


def _reopening(generation: Listing, is_bad_news: bool) -> dict[str, Any]:
    return {"reopened": True} if is_bad_news and generation.review == Review.GOOD else {}


def _judged(generation: Listing, data: dict[str, Any]) -> dict[str, Any]:
    number = amount(data.get("number"))
    return {
        "attempts": number,
        "first_pass": bool(data.get("verified")) if number == 1 else generation.first_pass,
        "rules": pack(generation.rule_ids + [line(rule) for rule in data["rules"]]),
        "broke_policy": generation.broke_policy or data["broke_policy"],
    }


def _finished(generation: Listing, data: dict[str, Any]) -> dict[str, Any]:
    return {
        "outcome": line(data.get("outcome")),
        "ms": (generation.ms or 0) + amount(data["ms"]) if data.get("ms") else generation.ms,
    }


def _priority(generation: Listing) -> int | None:
    is_judged = generation.review and not generation.reopened
    if is_judged or generation.erased or generation.origin == "eval" or not generation.is_finished:
        return None
    failed = generation.outcome in (Outcome.FAILED, Outcome.ERROR) or generation.globe_ok is False
    return 4 * generation.broke_policy + 2 * (generation.rating == "down") + failed


def is_charged(event: Event) -> bool:
    if event.type == "model.tested":
        return bool(event.inline.get("input_tokens"))
    return event.type in CALLS and not event.inline.get("free")


def tokens(usage: dict[str, Any]) -> int:
    return amount(usage.get("input_tokens")) + amount(usage.get("output_tokens"))


def nanodollars(usage: dict[str, Any]) -> int | None:
    cost = usage.get("cost")
    return amount(cost * 10**9) if isinstance(cost, int | float) else None


def amount(value: Any) -> int:
    """A count from a provider or a browser, which may be anything."""
    return round(min(max(value, 0), MAX_AMOUNT)) if isinstance(value, int | float) else 0


def line(value: Any) -> str:
    """The start of a text, on one line and without NUL, which PostgreSQL refuses."""
    words = str(value or "")[: 10 * TITLE_LENGTH].replace("\0", " ").split()
    text = " ".join(words)
    return text if len(text) <= TITLE_LENGTH else text[: TITLE_LENGTH - 1] + "…"
