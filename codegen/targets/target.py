"""What the pipeline, the models, the tools, the commands and the page need to know of a kind of output."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from codegen.options import Options
from codegen.violations import Rule, Verdict

if TYPE_CHECKING:
    from codegen.czml.schema import Schema
    from codegen.geo import Geo


class Verifier(Protocol):
    def __call__(
        self, text: str, options: Options, *, strict: bool, schema: "Schema | None", geo: "Geo | None"
    ) -> Verdict: ...


@dataclass(frozen=True)
class Tool:
    """The chat tool that proposes a generation of the target."""

    name: str
    #: For the chat model.
    description: str
    #: For people, to follow "the tool to".
    purpose: str


@dataclass(frozen=True)
class Target:
    kind: str
    #: How pages name it.
    label: str
    tool: Tool
    #: The first suffix is the one that downloads get.
    suffixes: tuple[str, ...]
    #: The names of its Markdown fences. The first is also its language in the editor.
    languages: tuple[str, ...]
    #: The template of its system prompt, in this folder.
    prompt: str
    #: The JSON Schema of the model's reply, or None if the reply is plain text.
    response_schema: dict[str, Any] | None
    #: Parses a source, and checks it against `rules`.
    verify: Verifier
    rules: Callable[[], tuple[Rule, ...]]
    #: Loads all that the first verification would wait for.
    warm: Callable[[], object]
    max_skills: Callable[[Options], int]
    #: The most characters in a generated source, and in a person's own.
    max_generated_length: Callable[[Options], int]
    max_length: int
    #: Roughly, to tell a quick verification from a large one.
    characters_per_second: int
    #: Whether the team's CZML schema takes part in verification.
    uses_schema: bool
    #: Whether its computed values are asked for while it runs, and so are not in the artifact.
    computes_while_running: bool
    #: The key of the artifact in `generate --json`.
    result_key: str

    @property
    def is_json(self) -> bool:
        return self.languages[0] == "json"
