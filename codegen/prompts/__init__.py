"""The messages that the model gets, from the templates here and each target's own.

The system message holds what changes least, so that providers can cache it. Whatever a user or a model
wrote comes later, between tags.
"""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

import jinja2

from codegen import targets
from codegen.model import Message
from codegen.options import Options
from codegen.prompts.excerpts import excerpt
from codegen.prompts.tokens import count_tokens
from codegen.skills import Selection
from codegen.violations import Violation

__all__ = ["VERSION", "correction_prompt", "count_tokens", "first_prompt"]

FOLDERS = [Path(__file__).parent / "templates", Path(targets.__file__).parent]
_TEMPLATES = sorted(path for folder in FOLDERS for path in folder.glob("*.j2"))
#: Follows the templates' text, so that nobody has to remember to raise it.
VERSION = hashlib.sha256(b"".join(p.read_bytes() for p in _TEMPLATES)).hexdigest()[:12]
#: More than this in one correction drowns the first faults, which often cause the rest.
MAX_VIOLATIONS = 25


def first_prompt(
    kind: str,
    intent: str,
    selection: Selection,
    options: Options,
    *,
    now: datetime,
    base: str = "",
    context: str = "",
) -> list[Message]:
    """`base` is the source of the layer being revised, and `context` is more data, such as a file summary."""
    used = [match.skill for match in selection.matches + selection.addons]
    guides = [skill.body for skill in selection.core]
    guides += [excerpt(skill, intent, options.skill_token_budget) for skill in used]
    return [
        _message("system", targets.TARGETS[kind].prompt, options=options, guides=guides),
        _message("user", "request.j2", intent=intent, base=base, context=context, now=now.astimezone(UTC)),
    ]


def correction_prompt(
    first: list[Message],
    output: str,
    violations: Iterable[Violation],
    signatures: Iterable[str] = (),
    *,
    on_globe: bool = False,
) -> list[Message]:
    """The first prompt, the latest rejected output and its faults. Earlier attempts are left out."""
    faults = list(violations)
    return [
        *first,
        # Some providers refuse an empty message.
        {"role": "assistant", "content": output or "(no output)"},
        _message(
            "user",
            "correction.j2",
            faults=faults[:MAX_VIOLATIONS],
            omitted=len(faults[MAX_VIOLATIONS:]),
            signatures=list(signatures),
            on_globe=on_globe,
        ),
    ]


def _delimit(text: str, name: str) -> str:
    """The text, unchanged, between tags that it does not contain and so cannot close."""
    if f"</{name}" in text.lower():
        name += "-" + hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return f"<{name}>\n{text}\n</{name}>"


_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(FOLDERS),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    auto_reload=False,
)
_environment.filters["delimit"] = _delimit


def _message(role: str, template: str, **values: object) -> Message:
    return {"role": role, "content": _environment.get_template(template).render(values).strip()}
