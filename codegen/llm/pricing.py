"""What a call costs, from an operator's own prices or litellm's packaged list."""

import json
from dataclasses import dataclass
from typing import Any

from codegen.llm.runtime import litellm
from codegen.model import Call

# Prose and code take about four bytes a token, and seldom come to twice that estimate.
BYTES_A_TOKEN = 4
MOST_TOKENS = 2


@dataclass(frozen=True)
class Prices:
    """US dollars for a million tokens."""

    input: float
    output: float


def tokens_in(text: str) -> int:
    """An estimate, for when the provider has not said."""
    return -(-len(text.encode(errors="replace")) // BYTES_A_TOKEN)


def prompt_tokens(call: Call) -> int:
    return tokens_in(json.dumps([call.messages, call.tools, call.response_schema], ensure_ascii=False))


def listed(name: str) -> dict[str, Any]:
    """litellm's facts about a model, with `name` as litellm prices it; empty if it has none."""
    name = name.replace("/responses/", "/")
    provider, _, model = name.partition("/")
    facts = litellm().model_cost.get(name) or litellm().model_cost.get(model, {})
    if facts.get("litellm_provider", "").startswith(provider) and "input_cost_per_token" in facts:
        return {**facts, "name": name}
    if provider == "openrouter":
        # It charges the makers' own prices, and litellm lists few of its names.
        maker, _, model = model.partition("/")
        spelling = model.replace(".", "-") if maker == "anthropic" else model
        return listed(f"{'gemini' if maker == 'google' else maker}/{spelling}")
    return {}


def cost(facts: dict[str, Any], prices: Prices | None, usage: Any) -> float | None:
    """The cost of litellm's `usage`, cache reads and writes included; None if the price is unknown."""
    if prices:
        return (usage.prompt_tokens * prices.input + usage.completion_tokens * prices.output) / 1e6
    return sum(litellm().cost_per_token(model=facts["name"], usage_object=usage)) if facts else None
