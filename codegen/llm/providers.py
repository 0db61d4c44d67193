"""Where providers differ: their names, and what each needs in a request."""

from typing import Any

from codegen.llm import runtime
from codegen.llm.pricing import MOST_TOKENS, listed, prompt_tokens
from codegen.model import Call, Message, ModelError

DEFAULT_MODELS = {"openai": "gpt-6.2-sol", "anthropic": "claude-sonnet-5-5", "gemini": "gemini-3.8-flash"}
ALIASES = {"google": "gemini", "ollama_chat": "ollama"}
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


def request(name: str, call: Call, *, structured: bool) -> dict[str, Any]:
    """Arguments for `litellm.acompletion`, given a name from `full_name`."""
    provider, _, model = name.partition("/")
    arguments: dict[str, Any] = {
        "model": name,
        # Copies, because litellm edits messages in place.
        "messages": [dict(message) for message in call.messages],
        "max_tokens": min(call.max_tokens, listed(name).get("max_output_tokens") or call.max_tokens),
    }
    if call.tools:
        arguments["tools"] = call.tools
    if structured and call.response_schema:
        arguments["response_format"] = _response_format(name, call.response_schema)
    if provider == "anthropic":
        arguments["messages"][0] = _cached(call.messages[0])
    if provider == "ollama":
        # litellm's plain `ollama/` is the completion endpoint, which has no tools.
        arguments |= {"model": f"ollama_chat/{model}", "num_ctx": _context_size(call)}
        runtime.introduce(arguments["model"])
    return arguments


def _response_format(name: str, schema: dict[str, Any]) -> dict[str, Any] | None:
    """CZML packets are free-form objects, which the strict modes either refuse or force to be empty."""
    provider = name.partition("/")[0]
    if provider in ("gemini", "ollama"):
        return {"type": "json_object"}
    # For Anthropic litellm uses a tool where it can, and otherwise the strict mode.
    if provider == "anthropic" and not (listed(name) and listed(name).get("supports_forced_tool_use", True)):
        return None
    return {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema, "strict": False}}


def _cached(message: Message) -> Message:
    block = {"type": "text", "text": message["content"], "cache_control": {"type": "ephemeral"}}
    return {**message, "content": [block]}


def _context_size(call: Call) -> int:
    """Grows by doubling, because Ollama reloads the model for each new size."""
    size = OLLAMA_CONTEXT
    while size < MOST_TOKENS * prompt_tokens(call) + call.max_tokens:
        size *= 2
    return size
