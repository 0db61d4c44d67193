"""What verification finds, as data."""

from dataclasses import asdict, dataclass, field
from typing import Any

from codegen.inputs import Used


def pointer(*steps: str | int) -> str:
    """The JSON Pointer for these keys and indexes."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in steps)


@dataclass(frozen=True)
class Violation:
    """One fault. A script's has a line and column, both from 1; a document's has a JSON Pointer, or both
    if it is not JSON.
    """

    rule: str
    message: str
    hint: str = ""
    line: int | None = None
    column: int | None = None
    path: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {key: value for key, value in asdict(self).items() if value is not None}

    @property
    def place(self) -> str:
        return f"line {self.line}" if self.line else self.path or ""

    def __str__(self) -> str:
        text = f"{self.message} {self.hint}".strip()
        return f"{self.place}: {text}" if self.place else text


@dataclass(frozen=True)
class Rule:
    """A named check."""

    id: str
    summary: str
    #: It finds what is unsafe or cannot load, and so refuses a person's own file too.
    always: bool = False
    #: Breaking it is an attempt at something forbidden, which reviewers see first. Other rules find mistakes.
    policy: bool = False

    def violation(
        self,
        message: str,
        hint: str = "",
        *,
        line: int | None = None,
        column: int | None = None,
        path: str | None = None,
    ) -> Violation:
        return Violation(self.id, _storable(message), _storable(hint), line, column, path and _storable(path))


@dataclass(frozen=True)
class Verdict:
    """The outcome of gate 1."""

    violations: tuple[Violation, ...] = ()
    warnings: tuple[Violation, ...] = ()
    #: What may run: the script, or the expanded and sanitised document as JSON. Empty unless verified.
    artifact: str = ""
    #: A few words that the author gave as its name, if any.
    title: str = ""
    description: str = ""
    entity_count: int | None = None
    #: Sentences for the user on which values were computed and which the author supplied.
    notes: tuple[str, ...] = ()
    #: True signatures of the APIs that were misused, for the correction prompt.
    signatures: tuple[str, ...] = ()
    #: What its computed values drew on.
    used: Used = field(default_factory=Used)

    @property
    def verified(self) -> bool:
        return not self.violations


UNCHECKED = Rule("unchecked", "The check must finish, within its worker's time and memory.", always=True)


def unchecked(failure: Exception) -> Violation:
    """Stands in for the findings of a check whose worker failed."""
    return UNCHECKED.violation(f"It could not be checked. {failure}", path="")


def _storable(text: str) -> str:
    """Findings quote keys and values, which may hold what UTF-8 or PostgreSQL cannot."""
    return text.encode(errors="replace").decode().replace("\0", "?")
