"""Measures parsed JSON without recursion, so that whatever passes is safe to recurse into."""

from typing import Any


def deeper_than(data: Any, limit: int) -> bool:
    level = [[data]]
    for _ in range(limit + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if type(parent) is dict else parent)
            if type(child) is dict or type(child) is list
        ]
    return bool(level)
