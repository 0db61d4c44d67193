"""What can go wrong with a computed value."""

from collections.abc import Sequence

from codegen.violations import Rule, Violation

FORM = Rule("computed-form", "A computed value is well formed and stands where its result fits.", always=True)
UNKNOWN_PLACE = Rule("unknown-place", "A place is in the gazetteer or among the team's sites.", always=True)
AMBIGUOUS_PLACE = Rule("ambiguous-place", "A place's name has one clear favourite.", always=True)
BAD_DATA = Rule("bad-data", "The file and columns that are named exist, and give rows to draw.", always=True)
SKIPPED_ROWS = Rule("skipped-rows", "Warns when some rows of a file could not be drawn.")
TOO_LARGE = Rule("expansion-size", "Computed values stay within their own size cap.", always=True)

SHARED_RULES = (FORM, UNKNOWN_PLACE, AMBIGUOUS_PLACE, BAD_DATA, SKIPPED_ROWS, TOO_LARGE)


class GeoError(Exception):
    """A value that cannot be computed. The message names the cause, and the hint a way out."""

    def __init__(self, message: str, hint: str = "", rule: Rule = FORM) -> None:
        self.message, self.hint, self.rule = printable(message), printable(hint), rule
        super().__init__(f"{self.message} {self.hint}".strip())

    def at(self, path: str) -> Violation:
        return self.rule.violation(self.message, self.hint, path=path)


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(char if char.isprintable() else " " for char in text)


def quote(value: object) -> str:
    """A short, printable spelling of someone else's value, for a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    text = printable(str(value)[:81])
    return f'"{text[:80]}…"' if len(text) > 80 else f'"{text}"'


def listed(items: Sequence[str], most: int, separator: str = ", ") -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(items[:most]) + more
