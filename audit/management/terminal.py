"""What every app's commands share. It is here because this is the lowest app."""

REFUSED, WRONG_USAGE = 1, 2


def printable(text: str, keep: str = "") -> str:
    """Text may quote a file or a model, which must not be able to drive the terminal."""
    return "".join(c if c.isprintable() or c in keep else "?" for c in text)
