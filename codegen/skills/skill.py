"""A skill, and the parts of its Markdown."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property

from markdown_it import MarkdownIt

from codegen.targets import TARGETS

_blocks = MarkdownIt().disable("inline")


@dataclass(frozen=True)
class Example:
    """A fenced block in its skill's language, titled by the heading above it."""

    title: str
    kind: str
    source: str
    skill: str
    #: The line of the skill's body on which the source starts, from 1.
    line: int
    #: Marked by the word `network` after the fence's language.
    needs_network: bool


@dataclass(frozen=True)
class Skill:
    name: str
    kind: str
    description: str
    body: str
    #: Requests that should find this skill, as users would type them. They never reach the model.
    requests: tuple[str, ...] = ()
    #: Whether it is in every prompt of its kind.
    core: bool = False
    #: Joins the matched skills when it fits the request, without taking the place of one.
    addon: bool = False
    revision: int | None = None

    @cached_property
    def hash(self) -> str:
        content = [self.name, self.kind, self.description, self.body, self.requests, self.core, self.addon]
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()

    @cached_property
    def examples(self) -> list[Example]:
        found, title = [], self.name
        tokens = _blocks.parse(self.body)
        for index, token in enumerate(tokens):
            if token.type == "heading_open":
                title = tokens[index + 1].content
            elif token.type == "fence" and token.map:
                language, *marks = token.info.lower().split() or [""]
                if language in TARGETS[self.kind].languages:
                    source, line = token.content.rstrip(), token.map[0] + 2
                    found.append(Example(title, self.kind, source, self.name, line, "network" in marks))
        return found

    def without(self, examples: list[Example]) -> "Skill":
        """A copy without these examples. A heading goes too, if its example is the first thing under it."""
        starts, cut = {example.line - 2 for example in examples}, set[int]()
        blocks = [(token.type, token.map) for token in _blocks.parse(self.body) if token.map]
        blocks = [block for block in blocks if block[0] != "inline"]
        for (earlier, above), (type, (start, end)) in zip([("", [0]), *blocks], blocks, strict=False):
            if type == "fence" and start in starts:
                cut.update(range(above[0] if earlier == "heading_open" else start, end))
        lines = [line for number, line in enumerate(self.body.split("\n")) if number not in cut]
        return replace(self, body="\n".join(lines).rstrip()) if cut else self

    @cached_property
    def sections(self) -> list[list[str]]:
        """The body cut at its headings, each section as its paragraphs, list items and code blocks."""
        lines = self.body.split("\n")
        starts = {
            token.map[0]: token.type == "heading_open"
            for token in _blocks.parse(self.body)
            if token.map and (token.level == 0 or (token.level == 1 and token.type == "list_item_open"))
        }
        sections: list[list[str]] = []
        for start, end in zip(starts, [*list(starts)[1:], len(lines)], strict=False):
            if starts[start] or not sections:
                sections.append([])
            sections[-1].append("\n".join(lines[start:end]) + "\n")
        return sections
