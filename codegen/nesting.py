"""Bounds on the shape of JSON. Whatever passes is safe to parse and to recurse into."""

#: Parsed, even an empty object takes fifty times the room of its text.
MAX_OBJECTS = 2_000_000
SQUARE = bytes.maketrans(b"{}", b"[]")
CONTENT = bytes(set(range(256)) - set(b'[]{}"'))


def deeper_than(text: str, limit: int) -> bool:
    """For valid JSON. Working on the text is many times faster than walking what it parses to."""
    unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(SQUARE, CONTENT).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])
    for _ in range(limit):
        brackets = brackets.replace(b"[]", b"")
    return bool(brackets)
