"""The two things that the pipeline can write, and how each is read and checked."""

import re
from typing import TYPE_CHECKING, Any

from codegen import workers
from codegen.options import MAX_DOCUMENT_CHARACTERS, MAX_SCRIPT_CHARACTERS, Options
from codegen.violations import Kind, Verdict

if TYPE_CHECKING:
    from codegen.czml.schema import Schema
    from codegen.geo import Geo

WARMING_DOCUMENT = """[
  {"id": "document", "version": "1.0"},
  {"id": "a", "position": {"$orbit": {"altitude": 500000, "access": "LHR"}}, "point": {}}
]"""
RESPONSE_SCHEMAS: dict[Kind, dict[str, Any] | None] = {
    "script": None,
    "czml": {
        "type": "object",
        "properties": {
            "description": {"type": "string"},
            "czml": {"type": "array", "items": {"type": "object"}},
        },
        "required": ["description", "czml"],
    },
}

#: Roughly, to tell a quick verification from a large one.
CHARACTERS_PER_SECOND = {"script": 100_000, "czml": 1_000_000}

REASONING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
FENCE = re.compile(r"^[ \t]*`{3,}(?:(?:javascript|js|json|czml)\b|[\w+-]*(?=[ \t]*\r?$))", re.M | re.I)


def clean(reply: str) -> str:
    """The source in a reply: what its Markdown fences hold if it has any, or else all of it."""
    parts = FENCE.split(REASONING.sub("", reply))
    blocks = [block.strip() for block in parts[1::2] if block.strip()]
    return "\n".join(blocks or parts[:1]).strip().removesuffix("```").rstrip()


def verify(
    kind: Kind,
    text: str,
    options: Options,
    *,
    strict: bool = True,
    schema: "Schema | None" = None,
    geo: "Geo | None" = None,
) -> Verdict:
    """Gate 1. It blocks, and uses V8: a server calls it through `workers`."""
    workers.expect(len(text) / CHARACTERS_PER_SECOND[kind])
    if kind == "script":
        from codegen.script import verify_script

        return verify_script(text, options, strict=strict)
    from codegen.czml import verify_czml

    return verify_czml(text, options, strict=strict, schema=schema, geo=geo)


def warm(kind: Kind | None = None) -> None:
    """Loads all that the first verification of this kind, or of either, would wait for."""
    if kind != "czml":
        from codegen import script

        script.warm()
    if kind != "script":
        verify("czml", WARMING_DOCUMENT, Options())


def length_limit(kind: Kind) -> int:
    """The most characters that a person's own source may have."""
    return MAX_SCRIPT_CHARACTERS if kind == "script" else MAX_DOCUMENT_CHARACTERS
