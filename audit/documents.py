"""Generations and events as JSON, for the API and for exports."""

from collections.abc import Iterable
from typing import Any

from audit.models import Event, Listing

ATTEMPT: dict[str, Any] = {
    "model": None,
    "messages": None,
    "reply": None,
    "source": None,
    "verified": False,
    "violations": [],
    "warnings": [],
    "failed_calls": [],
}
OPTIONAL = (
    *("conversation", "words", "proposed_intent", "intent", "revises", "approved_by", "approved_at"),
    *("schema", "artifact", "description", "entity_count", "error", "scenario_time"),
)
LISTS = {
    "generation.ran": "runs",
    "generation.computed": "computed",
    "generation.rated": "ratings",
    "review.recorded": "reviews",
}


def summary(generation: Listing) -> dict[str, Any]:
    return {
        "id": str(generation.id),
        "created": generation.created.isoformat(),
        "user": generation.user_name,
        "user_id": generation.user_id,
        "title": generation.title,
        "kind": generation.kind,
        "origin": generation.origin,
        "uses_model": generation.uses_model,
        "model": generation.model,
        "outcome": generation.outcome,
        "verified": generation.outcome == "verified",
        "attempt_count": generation.attempts,
        "first_pass": generation.first_pass,
        "globe_ok": generation.globe_ok,
        "broke_policy": generation.broke_policy,
        "rules": generation.rule_ids,
        "skill_names": generation.skill_names,
        "tokens": generation.tokens,
        "cost": generation.cost,
        "ms": generation.ms,
        "rating": generation.rating,
        "review": generation.review,
        "erased": generation.erased,
    }


def whole(generation: Listing, events: Iterable[Event]) -> dict[str, Any]:
    """The summary, with all that `events` say: the intents, each attempt, the results and the reviews."""
    document: dict[str, Any] = dict.fromkeys(OPTIONAL)
    document |= {name: [] for name in ("skills", "finishes", *LISTS.values(), "other_events", "records")}
    attempts: dict[int, dict[str, Any]] = {}
    for event in events:
        document["records"].append(event.seq)
        if event.type.startswith("attempt."):
            add_to_attempt(attempts.setdefault(event.data["number"], {}), event)
        elif event.type in LISTS:
            document[LISTS[event.type]].append(signed(event))
        else:
            _add_step(document, event)
    document["scenario_time"] = document["scenario_time"] or generation.created.isoformat()
    return summary(generation) | document | {"attempts": list(attempts.values())}


def signed(event: Event) -> dict[str, Any]:
    return event.data | {"at": event.at.isoformat(), "by": event.actor_name or None}


def entry(event: Event) -> dict[str, Any]:
    return {
        "seq": event.seq,
        "at": event.at.isoformat(),
        "type": event.type,
        "actor": event.actor_name or None,
        "actor_id": event.actor_id,
        "generation": event.generation_id and str(event.generation_id),
        "conversation": event.conversation_id and str(event.conversation_id),
        "data": event.data,
        "erased": event.erased,
        "hash": event.hash,
    }


def add_to_attempt(attempt: dict[str, Any], event: Event) -> None:
    data = dict(event.data)
    if not attempt:
        attempt |= {"number": data["number"], "at": event.at.isoformat(), **ATTEMPT}
    if event.type == "attempt.call_failed":
        data = {"failed_calls": [*attempt["failed_calls"], signed(event)]}
    elif "ms" in data:
        data["model_ms" if event.type == "attempt.replied" else "verify_ms"] = data.pop("ms")
    attempt |= data


def _add_step(document: dict[str, Any], event: Event) -> None:
    data = event.data
    match event.type:
        case "generation.proposed":
            document["conversation"] = event.conversation_id and str(event.conversation_id)
            document["proposed_intent"] = data.get("intent")
            document |= {key: data.get(key) for key in ("words", "intent", "revises")}
        case "generation.approved":
            document["intent"] = data.get("intent")
            document |= {"approved_by": event.actor_name or None, "approved_at": event.at.isoformat()}
        case "generation.matched":
            document["skills"] += [each for each in data.get("skills", []) if each not in document["skills"]]
            document["schema"] = data.get("schema")
        case "generation.finished":
            document["finishes"].append(signed(event))
            document |= {key: data.get(key) for key in ("description", "entity_count", "error")}
            document["scenario_time"] = data.get("scenario_time") or document["scenario_time"]
            # The last that passed verification, even if it then failed on the globe for good.
            document["artifact"] = data.get("artifact") or document["artifact"]
        case _:
            document["other_events"].append(entry(event))
