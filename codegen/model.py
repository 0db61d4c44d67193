"""What the engine needs from a language model. `codegen.llm` has the litellm implementation."""

from dataclasses import dataclass
from typing import Any, Protocol

Message = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """One request, in OpenAI's chat format. The first message holds the text that providers may cache."""

    messages: list[Message]
    max_tokens: int
    tools: list[dict[str, Any]] | None = None
    #: A JSON Schema that the reply should follow.
    response_schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    #: JSON text as the model wrote it, which may not parse.
    arguments: str


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0
    #: In US dollars; None when the model's price is unknown.
    cost: float | None = None


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    finish_reason: str = "stop"
    usage: Usage = Usage()

    @property
    def truncated(self) -> bool:
        return self.finish_reason not in ("stop", "tool_calls")


class ModelError(Exception):
    """A call that gave no reply. The message is for users and never holds a key."""

    def __init__(self, message: str, *, code: str = "provider") -> None:
        super().__init__(message)
        self.code = code


class Listener:
    """Follows a call as it runs."""

    async def text(self, chunk: str) -> None:
        """More of the reply has arrived."""

    async def retry(self, error: ModelError, delay: float) -> None:
        """A request failed and will be sent again in `delay` seconds; its text so far is void."""


class Model(Protocol):
    name: str

    async def complete(self, call: Call, listener: Listener) -> Reply:
        """Returns the whole reply or raises ModelError. Cancelling it ends the request."""
