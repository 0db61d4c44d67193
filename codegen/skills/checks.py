"""Verifies a skill's examples, and places what is found on the lines of its body."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from codegen import targets, workers
from codegen.options import Options
from codegen.skills.skill import Example, Skill
from codegen.violations import Violation, unchecked

if TYPE_CHECKING:
    from codegen.czml.schema import Schema

#: The most examples of one skill that are verified. Real skills have up to about 30.
MAX_EXAMPLES = 100


@dataclass(frozen=True)
class Problem:
    example: str
    #: In the skill's body, from 1.
    line: int
    rule: str
    message: str
    hint: str
    #: False for a warning, which would not cost a generation an attempt.
    refused: bool

    def __str__(self) -> str:
        return f"line {self.line} of the body ({self.example}): {self.message} {self.hint}".strip()


def problems(skill: Skill, options: Options, schema: "Schema | None" = None) -> list[Problem]:
    found = [p for example in skill.examples[:MAX_EXAMPLES] for p in problems_in(example, options, schema)]
    for extra in skill.examples[MAX_EXAMPLES:][:1]:
        message = f"Only the first {MAX_EXAMPLES} examples are verified."
        found.append(
            Problem(extra.title, extra.line, "too-many-examples", message, "Split the skill.", False)
        )
    return found


def problems_in(example: Example, options: Options, schema: "Schema | None" = None) -> list[Problem]:
    try:
        findings = _findings(example.kind, example.source, options, schema)
    except workers.JobFailed as failure:
        findings = [(unchecked(failure), True)]
    return [
        Problem(example.title, example.line + _line(example, v) - 1, v.rule, v.message, v.hint, refused)
        for v, refused in findings
    ]


@lru_cache(maxsize=1000)
def _findings(
    kind: str, source: str, options: Options, schema: "Schema | None"
) -> list[tuple[Violation, bool]]:
    """The findings are cached, so that the editor's preview verifies only the example being typed."""
    verdict = workers.run(targets.verify, kind, source, options, schema=schema)
    return [(v, True) for v in verdict.violations] + [(w, False) for w in verdict.warnings]


def _line(example: Example, violation: Violation) -> int:
    if violation.line or not violation.path:
        return violation.line or 1
    from codegen.czml.lines import line_of  # Loads the CZML verifier.

    return line_of(example.source, violation.path) or 1
