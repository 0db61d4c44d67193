"""The kinds of output that the pipeline can write. Each is one `Target`, listed in `TARGETS`."""

import re
from functools import cache
from typing import TYPE_CHECKING

from codegen import workers
from codegen.options import Options
from codegen.targets.czml import CZML
from codegen.targets.script import SCRIPT
from codegen.targets.target import Target
from codegen.violations import Verdict

if TYPE_CHECKING:
    from codegen.czml.schema import Schema
    from codegen.geo import Geo

TARGETS: dict[str, Target] = {target.kind: target for target in (SCRIPT, CZML)}

_LANGUAGES = "|".join(language for target in TARGETS.values() for language in target.languages)
REASONING = re.compile(r"\A\s*<think>.*?</think>", re.DOTALL)
FENCE = re.compile(rf"^[ \t]*`{{3,}}(?:(?:{_LANGUAGES})\b|[\w+-]*(?=[ \t]*\r?$))", re.M | re.I)


def choices() -> list[tuple[str, str]]:
    """Each kind with its label. A model's field takes the function, so a new target needs no migration."""
    return [(target.kind, target.label) for target in TARGETS.values()]


@cache
def policy_rules() -> frozenset[str]:
    return frozenset(rule.id for target in TARGETS.values() for rule in target.rules() if rule.policy)


def clean(reply: str) -> str:
    """The source in a reply: what its Markdown fences hold if it has any, or else all of it."""
    parts = FENCE.split(REASONING.sub("", reply))
    blocks = [block.strip() for block in parts[1::2] if block.strip()]
    return "\n".join(blocks or parts[:1]).strip().removesuffix("```").rstrip()


def verify(
    kind: str,
    text: str,
    options: Options,
    *,
    strict: bool = True,
    schema: "Schema | None" = None,
    geo: "Geo | None" = None,
) -> Verdict:
    """Gate 1. It blocks, and uses V8: a server calls it through `workers`."""
    target = TARGETS[kind]
    workers.expect(len(text) / target.characters_per_second)
    return target.verify(text, options, strict=strict, schema=schema, geo=geo)


def warm(kind: str | None = None) -> None:
    """Loads all that the first verification of this kind, or of any, would wait for."""
    for target in [TARGETS[kind]] if kind else TARGETS.values():
        target.warm()
