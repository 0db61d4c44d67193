"""Sources, artifacts and answers, made ready before the transaction that stores them.

One may be tens of megabytes. Compressing and redacting it under the lock would hold up every other writer.
"""

from contextlib import nullcontext
from dataclasses import dataclass
from threading import Lock
from typing import Any

from audit.attachments import attach
from codegen.violations import Verdict
from storage.models import Content

LARGE_BYTES = 1_000_000

_one_large_read = Lock()


@dataclass(frozen=True)
class Text:
    content: Content
    #: The same, as a value for an event.
    recorded: Any

    @classmethod
    def of(cls, value: str | Content, *, is_json: bool = False) -> "Text":
        if isinstance(value, str):
            return cls(content := Content.of(value), attach(value, content, is_json=is_json))
        # No worker's queue has paced this, and several at once would crowd out other requests.
        with _one_large_read if value.size > LARGE_BYTES else nullcontext():
            return cls(value, attach(value.text, value, is_json=is_json))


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
