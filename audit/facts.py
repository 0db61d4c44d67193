"""Divides an event's data into facts, which are kept for good, and content, which can be erased."""

from typing import Any

#: Who changed the system and how. These hold nobody's work and are never erased.
ADMINISTRATIVE = ("account.", "policy.", "model.", "site.", "skill.", "schema.", "audit.")

#: The steps of a generation, which its own page shows.
STEPS = ("generation.", "attempt.")

USAGE = {"finish_reason", "input_tokens", "output_tokens", "cached_tokens", "cost", "ms"}
FACTS = {
    "generation.proposed": {"kind", "origin", "uses_model", "revises"},
    "generation.approved": {"model"},
    "generation.matched": {"skills", "matched", "schema"},
    "attempt.started": {"number", "prompt_version", "model", "repair"},
    "attempt.call_failed": {"number", "code", "retry_in"},
    "attempt.replied": {"number", *USAGE},
    "attempt.judged": {"number", "verified", "ms"},
    "generation.finished": {"outcome", "entity_count", "ms"},
    "generation.ran": {"ok", "entity_count", "line", "cause", "ms"},
    "generation.computed": {"function"},
    "generation.rated": {"rating"},
    "review.recorded": {"verdict"},
    "chat.call_failed": {"model", "code", "retry_in"},
    "chat.replied": {"model", *USAGE},
}

#: Rules whose violation is an attempt at something forbidden, where the others mark mistakes.
POLICY_RULES = {
    "asset-url",
    "banned-global",
    "computed-access",
    "czml-asset",
    "dynamic-code",
    "page-access",
    "reflection",
    "unbounded-loop",
    "unlisted-symbol",
}


def divide(type: str, data: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    if type.startswith(ADMINISTRATIVE):
        return data, {}
    kept = FACTS.get(type, set())
    facts = {key: value for key, value in data.items() if key in kept}
    content = {key: value for key, value in data.items() if key not in kept}
    if type == "attempt.judged":
        rules = {violation["rule"] for violation in data.get("violations") or ()}
        facts |= {"rules": sorted(rules), "broke_policy": bool(rules & POLICY_RULES)}
    if type.endswith(".call_failed"):
        # Providers charge for text that they began to send, but never say how much.
        facts["charged"] = bool(data.get("partial"))
    return facts, content
