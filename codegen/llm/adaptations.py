"""How requests are adapted to a server, as learnt from its refusals.

A gateway can put any model behind any name, so no list of models can say what a server takes.
"""

import re
from dataclasses import dataclass, replace
from typing import Any, Literal

from codegen.llm.errors import CallFailed


@dataclass(frozen=True)
class Adaptations:
    structured: bool = True
    #: Where an OpenAI-compatible server takes tools, once it has refused them at the other endpoint.
    tools_at: Literal["", "responses", "chat"] = ""
    takes_effort: bool = True
    #: Whether it wants `max_completion_tokens`, which older compatible servers ignore.
    renamed_cap: bool = False
    #: Whether the model has been seen to reason.
    reasons: bool = False
    #: Whether earlier reasoning is sent back. A refusal of it concerns one call, so it is not remembered.
    replays: bool = True

    def after(self, error: CallFailed, sent: dict[str, Any]) -> "Adaptations | None":
        """Adaptations that may get round the refusal of the arguments `sent`, if there are any."""
        undecided = "tools" in sent and sent["model"].startswith("openai/") and not self.tools_at
        at_responses = sent["model"].startswith("openai/responses/")
        if error.code == "not_found" and undecided and at_responses and sent["api_base"]:
            return replace(self, tools_at="chat")
        if error.code != "refused":
            return None
        if undecided and not at_responses and "/responses" in error.detail:
            return replace(self, tools_at="responses", reasons=True)
        if "max_completion_tokens" in error.detail and "max_tokens" in sent and not self.renamed_cap:
            return replace(self, renamed_cap=True, reasons=True)
        if any(key.startswith(("thinking", "reasoning")) for turn in sent["messages"] for key in turn):
            return replace(self, replays=False)
        has_effort = "reasoning_effort" in sent or "extra_body" in sent
        if has_effort and re.search("reasoning|thinking|effort", error.detail):
            return replace(self, takes_effort=False)
        # Servers word this refusal in many ways, and the prompt asks for JSON anyway.
        return replace(self, structured=False) if sent.get("response_format") else None
