from typing import Any


def between(before: dict[str, Any], after: dict[str, Any]) -> dict[str, list[Any]]:
    """The old and new value of each field that differs, as the record shows changes."""
    pairs = {name: [before.get(name), after.get(name)] for name in before | after}
    return {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
