"""What the TypeScript compiler infers about a script."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from codegen.constants import VENDOR
from codegen.script.catalogue import Type, read_types
from codegen.v8 import Engine

# These characters take two UTF-16 units. They are replaced, so that V8 and Python agree on offsets.
ASTRAL = re.compile("[\U00010000-\U0010ffff]")


@dataclass(frozen=True)
class Inference:
    #: The types of each name, member or call, by its start and end offsets.
    types: dict[tuple[int, int], tuple[Type, ...]]
    #: Each has a TypeScript `code`, `start`, `end` and `message`.
    diagnostics: list[dict[str, Any]]


def _sources() -> Iterator[str]:
    yield (VENDOR / "compiler.js").read_text(encoding="utf-8")
    yield f"loadDeclarations({(VENDOR / 'declarations.json').read_text(encoding='utf-8')})"


ENGINE = Engine(_sources, seconds=20, megabytes=512)


def infer(code: str) -> Inference:
    facts = ENGINE.call("readScript", ASTRAL.sub("\u4e00", code))
    return Inference(
        {(start, end): read_types(types) for start, end, types in facts["types"]}, facts["diagnostics"]
    )


def is_date(text: str) -> bool:
    """Whether JavaScript's `new Date` can read it."""
    return ENGINE.call("isDate", text)
