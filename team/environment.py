"""Works out the environment's model from whichever of its variables are set."""

from django.conf import settings

from codegen.llm.providers import DEFAULT_MODELS, provider_of

PROVIDERS = (*DEFAULT_MODELS, "ollama")
FAMILIES = {"claude": "anthropic", "gemini": "gemini", "gpt": "openai"}


def model_name() -> str:
    """litellm's name for it; empty if the provider has no default model and none is named."""
    model, stated = settings.AI_MODEL, provider_of(settings.AI_PROVIDER)
    if "/" in model:
        # A server's own names can hold a slash too, even after another provider's name, as at a gateway.
        prefix = provider_of(model)
        whole = stated in ("", prefix) or (prefix in PROVIDERS and not settings.AI_BASE_URL)
        # OpenRouter's own names always start with their maker's.
        whole = whole and (stated != "openrouter" or prefix == stated)
        return model if whole else f"{stated}/{model}"
    provider = stated or _likely_provider(model)
    if not model and provider in DEFAULT_MODELS:
        # A keyless server, such as llama.cpp's, answers with its one model whatever the name.
        model = "default" if settings.AI_BASE_URL and not key_for(provider) else DEFAULT_MODELS[provider]
    return model and f"{provider}/{model}"


def key_for(name: str) -> str:
    provider = provider_of(name)
    compatible = settings.AI_BASE_URL and provider not in (*PROVIDERS, "bedrock", "vertex_ai")
    return settings.AI_API_KEY or settings.AI_KEYS.get("openai" if compatible else provider, "")


def lacks_key(name: str) -> bool:
    return provider_of(name) in DEFAULT_MODELS and not (settings.AI_BASE_URL or key_for(name))


def _likely_provider(model: str) -> str:
    with_keys = [provider for provider, key in settings.AI_KEYS.items() if key]
    family = FAMILIES.get(model.partition("-")[0], "")
    if family and (family in with_keys or not settings.AI_BASE_URL):
        return family
    return with_keys[0] if with_keys and not (model and settings.AI_BASE_URL) else "openai"
