"""Which model answers: a connection chosen in the admin, or else the environment's."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, get_args

from django.conf import settings
from django.contrib.auth.models import User

from codegen.llm import LiteLLMModel
from codegen.llm.pricing import Prices
from codegen.llm.providers import DEFAULT_MODELS, provider_of
from codegen.model import Call, Listener, Model, ModelError, Reply
from team import keys, limits
from team.metering import MeteredModel
from team.models import Connection, TeamPolicy

Purpose = Literal["chat", "generation"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)

FAMILIES = {"claude": "anthropic", "gemini": "gemini", "gpt": "openai"}
UNREADABLE_KEY = "The model's stored API key cannot be read. An admin needs to enter it again."


@dataclass(frozen=True)
class Endpoint:
    name: str
    #: None if it is stored but cannot be decrypted.
    api_key: str | None = field(repr=False)
    base_url: str
    prices: Prices | None = None


@dataclass(frozen=True)
class _Locked:
    """Fails when it is called, so that the failure is shown and recorded like any other."""

    name: str

    async def complete(self, call: Call, listener: Listener) -> Reply:
        raise ModelError(UNREADABLE_KEY, code="auth")


def configured() -> bool:
    return bool(from_environment() or chosen("chat", TeamPolicy.load()))


def model_for(purpose: Purpose, user: User | None) -> Model | None:
    """The model for a purpose. Its calls count against the team's budgets, and the user's if there is one."""
    row = TeamPolicy.load()
    endpoint = chosen(purpose, row)
    if endpoint is None:
        return None
    if endpoint.api_key is None:
        return _Locked(endpoint.name)
    return MeteredModel(client(endpoint), limits.of(user, row))


def chosen(purpose: Purpose, row: TeamPolicy) -> Endpoint | None:
    """A purpose with no model of its own borrows the other's."""
    if connection := row.chat_connection if purpose == "chat" else row.generation_connection:
        return from_connection(connection)
    if endpoint := from_environment():
        return endpoint
    other = row.chat_connection or row.generation_connection
    return from_connection(other) if other else None


@lru_cache(maxsize=16)
def client(endpoint: Endpoint) -> LiteLLMModel:
    """Kept, because it learns whether its server has structured output."""
    return LiteLLMModel(
        endpoint.name,
        api_key=endpoint.api_key or "",
        base_url=endpoint.base_url,
        prices=endpoint.prices,
        deadline=settings.AI_DEADLINE,
        idle_timeout=settings.AI_IDLE_TIMEOUT,
    )


def from_connection(connection: Connection) -> Endpoint:
    provider = "openai" if connection.provider == Connection.Provider.COMPATIBLE else connection.provider
    prices = None
    if connection.input_price is not None and connection.output_price is not None:
        prices = Prices(connection.input_price, connection.output_price)
    key = keys.decrypt(connection.encrypted_key)
    return Endpoint(f"{provider}/{connection.model}", key, connection.base_url, prices)


def from_environment() -> Endpoint | None:
    """None unless the environment says enough to make a call."""
    provider, model = environment_model()
    key = settings.AI_API_KEY or settings.AI_KEYS.get(provider, "")
    needs_key = provider in DEFAULT_MODELS and not settings.AI_BASE_URL
    if not model or (needs_key and not key):
        return None
    return Endpoint(f"{provider}/{model}", key, settings.AI_BASE_URL)


def environment_model() -> tuple[str, str]:
    """The provider and its name for the model, from whichever of the variables are set."""
    model, stated = settings.AI_MODEL, provider_of(settings.AI_PROVIDER)
    # A gateway's own names can hold a slash, so with a URL a stated provider comes first.
    if "/" in model and not (stated and settings.AI_BASE_URL and provider_of(model) != stated):
        return provider_of(model), model.partition("/")[2]
    provider = stated or _likely_provider(model)
    if not model and provider in DEFAULT_MODELS:
        # A keyless server, such as llama.cpp's, answers with its one model whatever the name.
        keyless = settings.AI_BASE_URL and not (settings.AI_API_KEY or settings.AI_KEYS[provider])
        model = "default" if keyless else DEFAULT_MODELS[provider]
    return provider, model


def _likely_provider(model: str) -> str:
    with_keys = [provider for provider, key in settings.AI_KEYS.items() if key]
    family = FAMILIES.get(model.partition("-")[0], "")
    if family and (family in with_keys or not settings.AI_BASE_URL):
        return family
    return with_keys[0] if with_keys and not (model and settings.AI_BASE_URL) else "openai"
