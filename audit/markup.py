"""Source code and diffs as HTML. Any text is safe to pass, and the time taken is bounded."""

import re
from collections.abc import Collection, Iterator, Mapping

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from pygments.lexers import get_lexer_by_name
from pygments.token import STANDARD_TYPES
from rapidfuzz.distance import Indel

LEXERS = {"script": "javascript", "czml": "json"}
#: Longer text is shown without colours, which cost about 10 ms for each 4,000 characters.
MAX_COLOURED = 30_000
MAX_CHARACTERS = 300_000
MAX_LINES = 5_000
MAX_NOTE = 500
CONTEXT_LINES = 3
LINE_BREAK = re.compile(r"\r\n?|\n")
UNSHOWABLE = re.compile("[\0\ud800-\udfff]")
CLIPPED = mark_safe('<span class="line gap">The rest is too long to show.</span>')


def highlight(source: str, kind: str, *, marked: Collection[int] = ()) -> SafeString:
    """A `pre.highlight` with a `span.line` for each line. Lines in `marked`, from 1, also get `.marked`.

    `kind` is script, czml or the name of a Pygments lexer.
    """
    return annotate(source, kind, {number: [] for number in marked})


def annotate(source: str, kind: str, notes: Mapping[int, list[str]]) -> SafeString:
    """Like `highlight`, with each marked line followed by its notes."""
    lines, clipped = _highlighted_lines(source, kind)
    rows = []
    for number, line in enumerate(lines, 1):
        rows.append(f'<span class="line{" marked" * (number in notes)}" data-line="{number}">{line}\n</span>')
        rows += [
            f'<span class="line-note">{escape(UNSHOWABLE.sub(" ", note[:MAX_NOTE]))}\n</span>'
            for note in notes.get(number, ())
        ]
    return _block("numbered", rows, clipped)


def _highlighted_lines(source: str, kind: str) -> tuple[list[SafeString], bool]:
    """The HTML of each line, and whether more were left out."""
    lines, clipped = _lines(source)
    if len(source) > MAX_COLOURED:
        return [escape(line) for line in lines], clipped
    lexer = get_lexer_by_name(LEXERS.get(kind, kind or "text"), stripnl=False)
    parts = []
    for token, text in lexer.get_tokens("\n".join(lines) + "\n"):
        name = STANDARD_TYPES.get(token)
        pieces = escape(text).split("\n")
        parts.append(
            "\n".join(f'<span class="{name}">{p}</span>' if name and p.strip() else p for p in pieces)
        )
    return [mark_safe(line) for line in "".join(parts).split("\n")[: len(lines)]], clipped


def diff(before: str, after: str) -> SafeString:
    """A `pre.diff` of `span.line`, some `.added` or `.removed`, with a `.gap` between hunks."""
    (old, old_clipped), (new, new_clipped) = _lines(before), _lines(after)
    rows = list(_diff_rows(old, new)) if old != new else ['<span class="line gap">No differences.</span>']
    return _block("diff", rows, old_clipped or new_clipped)


def _diff_rows(old: list[str], new: list[str]) -> Iterator[str]:
    def row(state: str, sign: str, line: str) -> str:
        return f'<span class="line {state}">{sign} {escape(line)}\n</span>'

    added: list[str] = []  # Held back so that each hunk shows what was removed first.
    for change in Indel.opcodes(old, new):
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


def _lines(text: str) -> tuple[list[str], bool]:
    lines = LINE_BREAK.split(UNSHOWABLE.sub("\ufffd", text[:MAX_CHARACTERS]))
    if len(lines) > 1 and not lines[-1]:
        lines.pop()
    return lines[:MAX_LINES], len(text) > MAX_CHARACTERS or len(lines) > MAX_LINES


def _block(name: str, rows: list[str], clipped: bool) -> SafeString:
    # Focusable, so that it can be scrolled by keyboard.
    code = mark_safe("".join(rows) + CLIPPED * clipped)
    return format_html('<pre class="highlight {}" tabindex="0"><code>{}</code></pre>', name, code)
