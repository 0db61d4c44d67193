"""Divides an event's data into facts, which are kept for good, and content, which can be erased."""

from typing import Any

from codegen.targets import policy_rules

#: Events that say who changed the system and how. All their data are facts, unless FACTS lists the type.
ADMINISTRATIVE = ("account.", "policy.", "model.", "site.", "skill.", "schema.", "audit.", "system.")

#: The steps of a generation, which its own page shows.
STEPS = ("generation.", "attempt.")
CALLS = ("attempt.replied", "attempt.call_failed", "chat.replied", "chat.call_failed")

USAGE = {"finish_reason", "input_tokens", "output_tokens", "cached_tokens", "cost", "ms"}
FACTS = {
    "generation.proposed": {"kind", "origin", "uses_model", "revises"},
    "generation.approved": {"model"},
    "generation.matched": {"skills", "matched", "schema"},
    "attempt.started": {"number", "prompt_version", "model", "repair"},
    "attempt.call_failed": {"number", "code", "retry_in", *USAGE},
    "attempt.replied": {"number", *USAGE},
    "attempt.judged": {"number", "verified", "ms"},
    "generation.finished": {"outcome", "entity_count", "ms"},
    "generation.ran": {"ok", "entity_count", "line", "cause", "ms"},
    "generation.computed": {"function"},
    "generation.rated": {"rating"},
    "review.recorded": {"verdict"},
    "audit.exported": {"format", "filters", "count"},
    "conversation.forked": {"original"},
    "eval.case_saved": {"case_id", "source"},
    "eval.case_deleted": {"case_id"},
    "chat.call_failed": {"model", "code", "retry_in", *USAGE},
    "chat.replied": {"model", *USAGE},
}


def divide(type: str, data: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    if type.startswith(ADMINISTRATIVE) and type not in FACTS:
        return data, {}
    kept = FACTS.get(type, set())
    facts = {key: value for key, value in data.items() if key in kept}
    content = {key: value for key, value in data.items() if key not in kept}
    if type == "attempt.judged":
        rules = {violation["rule"] for violation in data.get("violations") or ()}
        facts |= {"rules": sorted(rules), "broke_policy": bool(rules and rules & policy_rules())}
    if type in CALLS and not _was_charged(type, data):
        facts["free"] = True
    return facts, content


def _was_charged(type: str, data: dict[str, Any]) -> bool:
    """A provider charges for a call that was stopped or that broke off, though it never says how much."""
    if data.get("billed"):
        return True
    if type.endswith(".call_failed"):
        return bool(data.get("partial")) or data.get("code") == "stopped"
    return bool(data.get("reply")) or data.get("finish_reason") != "error"
