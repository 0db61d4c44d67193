"""The two things that the pipeline can write, and how each is read and checked."""

import re
from typing import TYPE_CHECKING, Any

from codegen.options import Options
from codegen.violations import Kind, Verdict

if TYPE_CHECKING:
    from codegen.czml.schema import Schema
    from codegen.geo import Geo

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
    """Gate 1. It blocks, so async callers run it in a thread."""
    if kind == "script":
        from codegen.script import verify_script

        return verify_script(text, options, strict=strict)
    from codegen.czml import verify_czml

    return verify_czml(text, options, strict=strict, schema=schema, geo=geo)
