"""A skill's Markdown as HTML, with each example's problems shown at their lines."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

from audit.review import highlighting
from codegen.skills import Skill
from codegen.skills.checks import Problem


def render(skill: Skill, problems: list[Problem]) -> SafeString:
    return mark_safe(_markdown.render(skill.body, {"skill": skill, "problems": problems}))


def _fence(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    token = tokens[index]
    fence, end = token.map or (0, 0)
    first_line = fence + 2
    if not any(example.line == first_line for example in env["skill"].examples):
        return f'<pre class="code">{escape(token.content)}</pre>'
    notes = defaultdict(list)
    for problem in env["problems"]:
        if first_line <= problem.line <= end:
            notes[problem.line - first_line + 1].append(f"{problem.message} {problem.hint}")
    return highlighting.annotate(token.content, env["skill"].kind, notes)


def _heading(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: dict[str, Any]) -> str:
    # The page has its own outline, which a skill's headings must not join.
    return '<p class="heading">' if tokens[index].nesting == 1 else "</p>"


# Raw HTML stays text, and no image is fetched.
_markdown = MarkdownIt("js-default").disable("image")
_markdown.add_render_rule("fence", _fence)
_markdown.add_render_rule("heading_open", _heading)
_markdown.add_render_rule("heading_close", _heading)
