"""Ranks skills for a request. Any `Matcher` can stand in for the BM25 one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from codegen.skills.skill import Skill


@dataclass(frozen=True)
class Match:
    skill: Skill
    score: float
    terms: tuple[str, ...] = ()


#: Gives a request's matches, best first.
Ranker = Callable[[str], list[Match]]
#: Prepares a ranker for a list of skills. A library calls it once for each kind.
Matcher = Callable[[Sequence[Skill]], Ranker]


def bm25(skills: Sequence[Skill]) -> Ranker:
    from codegen.skills.bm25 import Index  # Loads numpy.

    # The body counts for less, since it mentions many things in passing.
    documents = [("\n".join([s.name, s.description, *s.requests]), s.body) for s in skills]
    index = Index(documents, weights=(1.0, 0.35))

    def rank(intent: str) -> list[Match]:
        return [Match(skills[hit.position], round(hit.score, 3), hit.terms) for hit in index.search(intent)]

    return rank
