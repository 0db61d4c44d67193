"""Where providers differ: their names, and what each needs in a request."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from codegen.llm import runtime
from codegen.llm.adaptations import Adaptations
from codegen.llm.pricing import MOST_TOKENS, prompt_tokens
from codegen.model import Call, Message, ModelError

DEFAULT_MODELS = {"openai": "gpt-6.2-sol", "anthropic": "claude-sonnet-5-5", "gemini": "gemini-3.8-flash"}
ALIASES = {"google": "gemini", "ollama_chat": "ollama", "vertex": "vertex_ai"}
#: Who serves each family of models under its maker's rules, the maker first.
HOSTS = {
    "claude": ("anthropic", "bedrock", "vertex_ai", "openrouter"),
    "gemini": ("gemini", "vertex_ai", "openrouter"),
}
#: Tokens for reasoning at each effort. "default" sends no effort, which some providers take for "high".
REASONING_ROOM = {"low": 16_384, "medium": 32_768, "high": 65_536, "default": 65_536}
# Ollama's own default can be 4,096 tokens, and it drops the start of a longer prompt without a word.
OLLAMA_CONTEXT = 16384


def provider_of(name: str) -> str:
    provider = name.partition("/")[0].lower()
    return ALIASES.get(provider, provider)


def full_name(name: str, base_url: str) -> str:
    """`provider/model`. At a URL of its own, a name with no provider is an OpenAI-compatible server's."""
    provider, (_, slash, model) = provider_of(name), name.partition("/")
    if slash and provider in runtime.litellm().provider_list:
        return f"{provider}/{model}"
    if not base_url:
        raise ModelError(f"“{name}” does not start with a known provider, such as openai/.", code="not_found")
    return f"openai/{name}"


@dataclass(frozen=True)
class Request:
    """One request for a call, as far as it depends on the provider."""

    #: From `full_name`.
    name: str
    #: From `pricing.listed`.
    facts: dict[str, Any]
    adaptations: Adaptations
    effort: str
    has_url: bool

    @property
    def reasons(self) -> bool:
        if self.adaptations.reasons:
            return True
        # Claude models from before adaptive thinking do not think unless they are asked to.
        if self._is("claude") and not self.facts.get("supports_adaptive_thinking"):
            return self.effort in ("medium", "high") and bool(self.facts.get("supports_reasoning"))
        return bool(self.facts.get("supports_reasoning"))

    def wanted(self, call: Call, rooms: int) -> int:
        """The tokens to ask for: the answer's, and so many times the effort's room for reasoning."""
        tokens = call.max_tokens + rooms * REASONING_ROOM[self.effort]
        return min(tokens, self.facts.get("max_output_tokens") or tokens)

    def arguments(self, call: Call, max_tokens: int) -> dict[str, Any]:
        """For `litellm.acompletion`."""
        is_renamed = self.adaptations.renamed_cap or self._provider == "azure" or self._is_current_gpt
        cap = "max_completion_tokens" if is_renamed else "max_tokens"
        arguments: dict[str, Any] = {
            "model": self._route(call),
            "messages": [self._message(message) for message in call.messages],
            cap: max_tokens,
            **self._effort(call),
        }
        if call.tools:
            arguments["tools"] = list(map(self._tool, call.tools))
        if self.adaptations.structured and call.response_schema:
            arguments["response_format"] = self._response_format(call.response_schema)
        if self._provider == "anthropic" or (
            self._is("claude") and self.facts.get("supports_prompt_caching")
        ):
            arguments["messages"][0] = _cached(call.messages[0])
        if self._provider == "ollama":
            arguments["num_ctx"] = _context_size(call, max_tokens)
        return arguments

    @property
    def _provider(self) -> str:
        return self.name.partition("/")[0]

    @property
    def _speaks_openai(self) -> bool:
        """Azure and OpenRouter go by litellm's own routes only if it is left to find their addresses."""
        return self._provider == "openai" or (self._provider in ("azure", "openrouter") and self.has_url)

    @property
    def _is_current_gpt(self) -> bool:
        is_listed = self.facts.get("supports_reasoning") and "/v1/responses" in self.facts.get(
            "supported_endpoints", ()
        )
        return bool(is_listed) and self._provider in ("openai", "azure")

    def _is(self, family: str) -> bool:
        """Whether the model is of this family, and reached in a way that keeps its maker's rules."""
        return self._provider in HOSTS[family] and (
            self._provider == HOSTS[family][0] or family in self.facts.get("name", self.name)
        )

    def _route(self, call: Call) -> str:
        model = self.name.partition("/")[2]
        if self._provider == "ollama":
            # litellm's plain `ollama/` is the completion endpoint, which has no tools.
            runtime.introduce(f"ollama_chat/{model}")
            return f"ollama_chat/{model}"
        if self._provider == "bedrock" and model.startswith("arn:"):
            return f"bedrock/converse/{model}"
        if not self._speaks_openai:
            return self.name
        # Current OpenAI models refuse tools on Chat Completions, wherever they are hosted.
        at_responses = self.adaptations.tools_at == "responses" or (
            self._is_current_gpt and not self.adaptations.tools_at
        )
        if call.tools and at_responses and not model.startswith("responses/"):
            # For a name that it does not list, litellm would neither stream there nor send the effort.
            runtime.introduce(f"openai/{model}", supports_native_streaming=True, supports_reasoning=True)
            return f"openai/responses/{model}"
        return f"openai/{model}"

    def _effort(self, call: Call) -> dict[str, Any]:
        # With an effort and tools, litellm would go to the Responses API by itself.
        held_on_chat = call.tools and self.adaptations.tools_at == "chat"
        if self.effort == "default" or held_on_chat or not (self.reasons and self.adaptations.takes_effort):
            return {}
        if self._provider == "openrouter":
            return {"extra_body": {"reasoning": {"effort": self.effort}}}
        allowed = {"allowed_openai_params": ["reasoning_effort"]} if self._speaks_openai else {}
        return {"reasoning_effort": self.effort, **allowed}

    def _message(self, message: Message) -> Message:
        """The message to send. It is a copy, because litellm edits messages in place."""
        copy = deepcopy(message)
        reasoning = copy.pop("reasoning", {})
        return copy | reasoning if self.adaptations.replays else copy

    def _tool(self, tool: dict[str, Any]) -> dict[str, Any]:
        """Unless told otherwise, the Responses API makes a tool strict, and so every argument required."""
        if self._provider not in ("openai", "azure", "openrouter"):
            return tool
        return {**tool, "function": {"strict": False, **tool["function"]}}

    def _response_format(self, schema: dict[str, Any]) -> dict[str, Any] | None:
        """CZML packets are free-form objects, which the strict modes either refuse or force to be empty."""
        if self._is("gemini") or self._provider == "ollama":
            return {"type": "json_object"}
        if self._is("claude") or self._provider == "bedrock":
            # Here litellm uses a forced tool where it can, and otherwise the strict mode.
            can_force = self.facts and self.facts.get("supports_forced_tool_use", True) and not self.reasons
            if not (can_force and self._provider == "anthropic"):
                return None
        return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": False}}


def _cached(message: Message) -> Message:
    block = {"type": "text", "text": message["content"], "cache_control": {"type": "ephemeral"}}
    return {**message, "content": [block]}


def _context_size(call: Call, max_tokens: int) -> int:
    """Grows by doubling, because Ollama reloads the model for each new size."""
    size = OLLAMA_CONTEXT
    while size < MOST_TOKENS * prompt_tokens(call) + max_tokens:
        size *= 2
    return size
