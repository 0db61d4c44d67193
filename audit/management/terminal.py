"""Exit statuses and safe output for every app's commands. No lower app has commands."""

REFUSED, WRONG_USAGE = 1, 2


def printable(text: str, keep: str = "") -> str:
    """Disarms control characters, so that text from a file or a model cannot drive the terminal."""
    return "".join(c if c.isprintable() or c in keep else "?" for c in text)
