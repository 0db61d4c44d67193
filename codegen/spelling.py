"""Comparing names as people and models spell them."""

import re


def plain(name: object) -> str:
    """Without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name).lower())
