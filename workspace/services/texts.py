"""Sources, artifacts and answers, made ready before the transaction that stores them.

One may be tens of megabytes. Compressing and redacting it under the lock would hold up every other writer.
"""

from dataclasses import dataclass
from typing import Any

from audit.attachments import attach
from codegen.violations import Verdict
from storage.models import Content


@dataclass(frozen=True)
class Text:
    content: Content
    #: The same, as a value for an event.
    recorded: Any

    @classmethod
    def of(cls, value: str | Content, *, is_json: bool = False) -> "Text":
        text, content = (value, Content.of(value)) if isinstance(value, str) else (value.text, value)
        return cls(content, attach(text, content, is_json=is_json))


@dataclass(frozen=True)
class Output:
    """A source, and what gate 1 made of it."""

    source: Text
    verdict: Verdict
    artifact: Text | None

    @classmethod
    def of(cls, source: str, verdict: Verdict) -> "Output":
        text = Text.of(source)
        if not verdict.verified:
            return cls(text, verdict, None)
        return cls(text, verdict, text if verdict.artifact == source else Text.of(verdict.artifact))
