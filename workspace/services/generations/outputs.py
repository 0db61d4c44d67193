"""Sources, artifacts and answers, made ready before the transaction that stores them.

One may be tens of megabytes. Compressing and redacting it under the lock would hold up every other writer.
"""

from dataclasses import dataclass, replace
from threading import Lock
from typing import Any

from django.utils.text import Truncator

from audit.attachments import Attached, attach
from codegen import workers
from codegen.inputs import Used
from codegen.violations import Verdict
from storage.models import Content
from workspace.services.layers.inputs import Inputs, Pinned

LARGE_BYTES = 1_000_000
TITLE_LENGTH = 60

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
        if value.size <= LARGE_BYTES:
            return cls(value, attach(value.text, value, is_json=is_json))
        data = workers.run(value.packed.unpack)
        # Several at once would keep the interpreter from other requests.
        with _one_large_read:
            return cls(value, attach(data.decode(), value, is_json=is_json))

    @classmethod
    def of_rows(cls, text: str, *, is_json: bool = False) -> "Text":
        """For an artifact or an answer, which shares its columns with those of other versions."""
        return cls(content := Content.of_rows(text), attach(text, content, is_json=is_json))

    @property
    def unsearched(self) -> Any:
        """`recorded` without the start that an event keeps of a large text, which only search reads."""
        return replace(self.recorded, start="") if isinstance(self.recorded, Attached) else self.recorded


@dataclass(frozen=True)
class Output:
    """A source, what gate 1 made of it and, if it passed, what it was made from."""

    source: Text
    verdict: Verdict
    artifact: Text | None = None
    pinned: Pinned | None = None

    @classmethod
    def of(cls, source: str, verdict: Verdict, inputs: Inputs, known: Used | None = None) -> "Output":
        """`known` is what the source uses besides what verification found."""
        if not verdict.verified:
            return cls(Text.of(source), verdict)
        artifact = Text.of_rows(verdict.artifact)
        text = artifact if verdict.artifact == source else Text.of(source)
        pinned = inputs.pin(source, verdict.used | (known or Used()), source_hash=text.content.hash)
        title = Truncator(" ".join(verdict.title.split())).chars(TITLE_LENGTH)
        return cls(text, replace(verdict, artifact="", title=title), artifact, pinned)

    def titled(self, title: str) -> "Output":
        """With an empty title, its layer keeps the name that it has."""
        return replace(self, verdict=replace(self.verdict, title=title))
