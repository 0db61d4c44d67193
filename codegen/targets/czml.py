"""The target that is a CZML document. Its verifier is imported on first use, since that loads V8."""

from typing import Any

from codegen.options import MAX_DOCUMENT_CHARACTERS, Options
from codegen.targets.target import Target, Tool
from codegen.violations import Rule, Verdict

WARMING_DOCUMENT = """[
  {"id": "document", "version": "1.0"},
  {"id": "a", "position": {"$orbit": {"altitude": 500000, "access": "LHR"}}, "point": {}}
]"""


def _verify(text: str, options: Options, **given: Any) -> Verdict:
    from codegen.czml import verify_czml

    return verify_czml(text, options, **given)


def _rules() -> tuple[Rule, ...]:
    from codegen.czml.rules import RULES

    return RULES


CZML = Target(
    kind="czml",
    label="CZML",
    tool=Tool(
        "generateCzml",
        "Write CZML: anything that moves in time, orbits, routes, places, borders, uploaded data.",
        "write CZML",
    ),
    suffixes=(".czml", ".json"),
    languages=("json", "czml"),
    prompt="czml.j2",
    response_schema={
        "type": "object",
        "properties": {
            "description": {"type": "string"},
            "czml": {"type": "array", "items": {"type": "object"}},
        },
        "required": ["description", "czml"],
    },
    verify=_verify,
    rules=_rules,
    warm=lambda: _verify(WARMING_DOCUMENT, Options()),
    max_skills=lambda options: options.czml_max_skills,
    max_generated_length=lambda options: options.czml_max_length,
    max_length=MAX_DOCUMENT_CHARACTERS,
    characters_per_second=1_000_000,
    uses_schema=True,
    computes_while_running=False,
    result_key="czml",
)
