"""Fits a long skill into its token budget."""

from functools import lru_cache
from typing import TYPE_CHECKING

from codegen.prompts.tokens import count_tokens, first_tokens
from codegen.skills import Skill

if TYPE_CHECKING:
    from codegen.skills.bm25 import Index


def excerpt(skill: Skill, intent: str, budget: int) -> str:
    """The whole body if it fits; otherwise the sections that best fit the request, in their own order."""
    if _length(skill) <= budget:
        return skill.body
    parts, sizes, index = _parts(skill, budget)
    best_first = [hit.position for hit in index.search(intent)] + list(range(len(parts)))
    chosen = []
    for position in dict.fromkeys(best_first):
        if sizes[position] <= budget:
            chosen.append(position)
            budget -= sizes[position]
    return "".join(parts[position] for position in sorted(chosen)).strip()


@lru_cache(maxsize=256)
def _length(skill: Skill) -> int:
    return count_tokens(skill.body)


@lru_cache(maxsize=64)
def _parts(skill: Skill, budget: int) -> tuple[list[str], list[int], "Index"]:
    """Whole sections where they fit the budget, and the blocks of those that do not."""
    from codegen.skills.bm25 import Index  # Loads numpy.

    titled = []
    for blocks in skill.sections:
        whole = "".join(blocks)
        pieces = [whole] if count_tokens(whole) <= budget else blocks
        titled += [(blocks[0].partition("\n")[0], first_tokens(piece, budget)) for piece in pieces]
    parts = [text for _, text in titled]
    return parts, [count_tokens(text) for text in parts], Index(titled, weights=(1.0, 1.0))
