"""The target that is a CesiumJS script. Its verifier is imported on first use, since that loads V8."""

import re
from dataclasses import replace
from typing import Any

from codegen.inputs import Used, files_named
from codegen.options import MAX_SCRIPT_CHARACTERS, Options
from codegen.targets.target import Target, Tool
from codegen.violations import Rule, Verdict

TITLE_COMMENT = re.compile(r"\s*//[ \t]*(?:title:[ \t]*)?(\w[^\r\n]{0,59}?)\.?[ \t]*\r?\n", re.IGNORECASE)
READS_TIME = re.compile(r"\bDate\b|JulianDate\.now|currentTime|geo\.(orbit|route)")


def _verify(text: str, options: Options, *, strict: bool, **_: Any) -> Verdict:
    from codegen.script import verify_script

    title = TITLE_COMMENT.match(text)
    # Its calls to `geo` show more exactly what it uses, but it may never run.
    used = Used(files=files_named(text), time=bool(READS_TIME.search(text)))
    return replace(verify_script(text, options, strict=strict), title=title[1] if title else "", used=used)


def _rules() -> tuple[Rule, ...]:
    from codegen.script.rules import RULES

    return RULES


def _warm() -> None:
    from codegen import script

    script.warm()


SCRIPT = Target(
    kind="script",
    label="Script",
    tool=Tool(
        "executeCesiumCode",
        "Write and run a CesiumJS script: interaction, camera work, imagery, tiles, effects, static shapes.",
        "write a script",
    ),
    suffixes=(".js", ".mjs"),
    languages=("js", "javascript"),
    prompt="script.j2",
    response_schema=None,
    verify=_verify,
    rules=_rules,
    warm=_warm,
    max_skills=lambda options: options.max_skills,
    max_generated_length=lambda options: options.max_code_length,
    max_length=MAX_SCRIPT_CHARACTERS,
    characters_per_second=100_000,
    uses_schema=False,
    computes_while_running=True,
    result_key="code",
)
