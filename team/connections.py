"""Which model answers: a connection chosen in the admin, or else the environment's."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, get_args

from django.conf import settings
from django.contrib.auth.models import User

from codegen.llm import LiteLLMModel
from codegen.llm.pricing import Prices
from codegen.model import Call, Listener, Model, ModelError, Reply
from team import environment, keys, limits
from team.models import Connection, TeamPolicy
from team.spending.metering import MeteredModel

Purpose = Literal["chat", "generation"]
PURPOSES: tuple[Purpose, ...] = get_args(Purpose)

UNREADABLE_KEY = "The model's stored API key cannot be read. An admin needs to enter it again."


@dataclass(frozen=True)
class Endpoint:
    name: str
    #: None if it is stored but cannot be decrypted.
    api_key: str | None = field(repr=False)
    base_url: str
    prices: Prices | None = None
    region: str = ""
    base_model: str = ""
    effort: str = "low"


@dataclass
class _Locked:
    """A model whose key cannot be read. It fails when called, so that this is shown and recorded."""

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
    connection = _connection(purpose, row)
    return from_connection(connection) if connection else from_environment()


def successors(connection: Connection) -> dict[Purpose, Endpoint | None]:
    """For each purpose that this connection serves, what would serve it instead."""
    row, without = TeamPolicy.load(), TeamPolicy.load()
    for name in (f"{purpose}_connection" for purpose in PURPOSES):
        if getattr(row, name) == connection:
            setattr(without, name, None)
    served = [purpose for purpose in PURPOSES if _connection(purpose, row) == connection]
    return {purpose: chosen(purpose, without) for purpose in served}


def _connection(purpose: Purpose, row: TeamPolicy) -> Connection | None:
    """A purpose with no model of its own or from the environment borrows the other's."""
    own = row.chat_connection if purpose == "chat" else row.generation_connection
    return own or (None if from_environment() else row.chat_connection or row.generation_connection)


@lru_cache(maxsize=16)
def client(endpoint: Endpoint) -> LiteLLMModel:
    """The client is cached, because it learns from refusals what its server takes."""
    return LiteLLMModel(
        endpoint.name,
        api_key=endpoint.api_key or "",
        base_url=endpoint.base_url,
        region=endpoint.region,
        base_model=endpoint.base_model,
        effort=endpoint.effort,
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
    tuning = {name: getattr(connection, name) for name in ("region", "base_model", "effort")}
    return Endpoint(f"{provider}/{connection.model}", key, connection.base_url, prices, **tuning)


def from_environment() -> Endpoint | None:
    """The environment's model, or None unless it says enough to make a call."""
    name = environment.model_name()
    if not name or environment.lacks_key(name):
        return None
    tuning = {
        "region": settings.AI_REGION,
        "base_model": settings.AI_BASE_MODEL,
        "effort": settings.AI_EFFORT,
    }
    return Endpoint(name, environment.key_for(name), settings.AI_BASE_URL, None, **tuning)
