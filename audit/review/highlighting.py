"""Source code and diffs as HTML. Any text is safe to pass, and the time taken is bounded."""

import html
import re
import time
from collections.abc import Iterator, Mapping
from itertools import islice

from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES
from rapidfuzz.distance import Levenshtein

from codegen.targets import TARGETS
from storage.text import storable

LEXERS = {kind: target.languages[0] for kind, target in TARGETS.items()}
MAX_COLOURED = 30_000
#: Unclosed strings and comments take Pygments quadratic time.
MAX_COLOURING_SECONDS = 0.1

MAX_CHARACTERS = 300_000
MAX_LINES = 5_000
#: A diff compares this many times the limits above, since most of what it compares is not shown.
COMPARED = 4
MAX_DIFF_LINE = 10_000
MAX_NOTE = 500
CONTEXT_LINES = 3
LINE_BREAK = re.compile(r"\r\n?|\n")
CLIPPED = mark_safe('<span class="line gap">The rest is too long to show.</span>')


def annotate(source: str, kind: str, notes: Mapping[int, list[str]]) -> SafeString:
    """A `pre.highlight` of `span.line`. Each line in `notes`, counted from 1, is marked and annotated."""
    lines, clipped = _lines(source)
    rows = []
    for number, line in enumerate(_coloured("\n".join(lines), kind).split("\n"), 1):
        rows.append(f'<span class="line{" marked" * (number in notes)}" data-line="{number}">{line}\n</span>')
        rows += [
            f'<span class="line-note">{_shortened(note, MAX_NOTE)}\n</span>' for note in notes.get(number, ())
        ]
    return _block("numbered", rows, clipped)


def _coloured(text: str, kind: str) -> str:
    """No span crosses a line break. What is past the limits on length or time is left plain."""
    lexer = get_lexer_by_name(LEXERS.get(kind, "text"))
    deadline = time.thread_time() + MAX_COLOURING_SECONDS
    parts, done = [], 0
    for _, token, value in lexer.get_tokens_unprocessed(text[:MAX_COLOURED] + "\n"):
        name = STANDARD_TYPES.get(token)
        pieces = html.escape(text[done : done + len(value)]).split("\n")
        parts.append(
            "\n".join(f'<span class="{name}">{p}</span>' if name and p.strip() else p for p in pieces)
        )
        done += len(value)
        if time.thread_time() > deadline:
            break
    return "".join(parts) + html.escape(text[done:])


def diff(before: str, after: str) -> SafeString:
    """A `pre.diff` of `span.line`, some `.added` or `.removed`, with a `.gap` between hunks."""
    (old, old_clipped), (new, new_clipped) = _lines(before, COMPARED), _lines(after, COMPARED)
    if before == after or (old == new and not old_clipped and not new_clipped):
        return _block("diff", ['<span class="line gap">No differences.</span>'], False)
    rows = list(islice(_diff_rows(old, new), MAX_LINES + 1))
    return _block("diff", rows[:MAX_LINES], old_clipped or new_clipped or len(rows) > MAX_LINES)


def _diff_rows(old: list[str], new: list[str]) -> Iterator[str]:
    def row(state: str, sign: str, line: str) -> str:
        return f'<span class="line {state}">{sign} {_shortened(line, MAX_DIFF_LINE)}\n</span>'

    added: list[str] = []  # Held back so that each hunk shows what was removed first.
    for change in Levenshtein.opcodes(old, new):
        lines = old[change.src_start : change.src_end]
        if change.tag != "equal":
            yield from (row("removed", "-", line) for line in lines)
            added += [row("added", "+", line) for line in new[change.dest_start : change.dest_end]]
            continue
        yield from added
        added = []
        head = CONTEXT_LINES if change.src_start or change.dest_start else 0
        tail = CONTEXT_LINES if change.src_end < len(old) or change.dest_end < len(new) else 0
        rows = [row("same", " ", line) for line in lines]
        if (skipped := len(rows) - head - tail) > 1:
            rows[head : head + skipped] = [f'<span class="line gap">{skipped} unchanged lines\n</span>']
        yield from rows
    yield from added


def _lines(text: str, times: int = 1) -> tuple[list[str], bool]:
    """The lines within `times` the limits, and whether there are more."""
    characters, count = times * MAX_CHARACTERS, times * MAX_LINES
    lines = LINE_BREAK.split(storable(text[:characters]), count)
    if len(lines) > 1 and not lines[-1]:
        lines.pop()
    return lines[:count], len(text) > characters or len(lines) > count


def _shortened(text: str, limit: int) -> str:
    return html.escape(storable(text[:limit])) + "…" * (len(text) > limit)


def _block(name: str, rows: list[str], clipped: bool) -> SafeString:
    # The block can take the focus, so that it can be scrolled by keyboard.
    code = mark_safe("".join(rows) + CLIPPED * clipped)
    return format_html('<pre class="highlight {}" tabindex="0"><code>{}</code></pre>', name, code)
