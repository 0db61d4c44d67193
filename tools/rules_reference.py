"""Writes docs/rules.md from the rules themselves: `python -m tools.rules_reference`."""

from pathlib import Path

from codegen import czml, pipeline, script
from codegen.geo import registry
from codegen.violations import Rule

PAGE = Path(__file__).parent.parent / "docs" / "rules.md"
SECTIONS = {
    "Scripts": script.RULES,
    "CZML": czml.RULES,
    "Computed values": registry.RULES,
    "Generation": pipeline.RULES,
}
INTRODUCTION = """\
# Rules

<!-- Generated from the rules by `python -m tools.rules_reference`. Do not edit. -->

Each violation and warning names one of these rules. A violation refuses the script or document, and the
model is asked to correct it. A warning is recorded and shown, and costs no attempt; any rule warns when it
is unsure.

Generated output, and a file checked with `verify --strict`, is held to every rule. A person's own file is
refused only for what is unsafe or cannot load: the rules marked **refuses**. The others only warn there.
[Verification](verification.md) says how scripts are checked, and what that cannot catch.
"""


def render() -> str:
    return "\n".join([INTRODUCTION, *(_section(title, rules) for title, rules in SECTIONS.items())])


def _section(title: str, rules: tuple[Rule, ...]) -> str:
    rows = "".join(
        f"| `{rule.id}` | {rule.summary.replace('|', '&#124;')} | {'refuses' if rule.always else 'warns'} |\n"
        for rule in rules
    )
    return f"## {title}\n\n| Rule | What it checks | On a person's own file |\n|---|---|---|\n{rows}"


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
