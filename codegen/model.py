"""What the engine needs from a language model. `codegen.llm` has the litellm implementation."""

from dataclasses import asdict, dataclass, field
from typing import Any, Protocol

Message = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """One request, in OpenAI's chat format. The first message holds the text that providers may cache."""

    messages: list[Message]
    #: For the answer. A model that reasons gets room for that on top.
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

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cached_tokens + other.cached_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


#: The start of a sum. `Usage()` would make its cost unknown.
NOTHING_USED = Usage(cost=0.0)


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    finish_reason: str = "stop"
    usage: Usage = Usage()
    #: What the provider wants back with the results of these tool calls, such as signed thinking blocks.
    reasoning: dict[str, Any] = field(default_factory=dict)

    @property
    def truncated(self) -> bool:
        return self.finish_reason not in ("stop", "tool_calls")

    def as_message(self) -> Message:
        """The turn to put before its tools' results. Its reasoning is valid only after the same prompt."""
        calls = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in self.tool_calls
        ]
        extras = {"tool_calls": calls, "reasoning": self.reasoning}
        return {"role": "assistant", "content": self.text or None} | {k: v for k, v in extras.items() if v}


class ModelError(Exception):
    """A call that gave no reply. The message is for users and never holds a key."""

    def __init__(self, message: str, *, code: str = "provider") -> None:
        super().__init__(message)
        self.code = code
        #: Whether the provider began to answer, and so charges for the request.
        self.billed = False
        #: What the request used, if its reply came to an end.
        self.usage: Usage | None = None

    @property
    def charges(self) -> dict[str, Any]:
        """For the record."""
        return {"billed": self.billed, **(asdict(self.usage) if self.usage else {})}


class Listener:
    """Follows a call as it runs."""

    async def allow(self, wanted: int) -> int:
        """A request is about to be sent. Returns how many tokens it may write, its reasoning included."""
        return wanted

    async def thinking(self) -> None:
        """The model is reasoning, and will be until its first text."""

    async def text(self, chunk: str) -> None:
        """More of the reply has arrived."""

    async def retry(self, error: ModelError, delay: float) -> None:
        """A request failed and will be sent again in `delay` seconds; its text so far is void."""


class Model(Protocol):
    name: str

    async def complete(self, call: Call, listener: Listener) -> Reply:
        """Returns the whole reply or raises ModelError. Cancelling it ends the request."""
