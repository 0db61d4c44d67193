"""BM25 over documents that have several weighted fields, forgiving of typing mistakes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rank_bm25 import BM25Okapi
from rapidfuzz import process
from rapidfuzz.distance import OSA

from codegen.skills.terms import WEAK_TERMS, pairs, stem, terms, words

#: These limits bound the cost of a pasted table. A request's topic is clear long before them.
MAX_QUERY_LENGTH = 4000
MAX_QUERY_WORDS = 60
#: This is below the usual 0.75, because a skill that has many example requests should not rank lower.
LENGTH_PENALTY = 0.4
WEAK_WEIGHT = 0.3
PAIR_WEIGHT = 0.5
#: A respelled word may be a name that we do not know, so it counts for less.
RESPELLED_WEIGHT = 0.7


class _Okapi(BM25Okapi):
    def _calc_idf(self, nd: dict[str, int]) -> None:
        # Okapi's own weight is zero or less for a term in half the documents, so a small library
        # would match nothing. This form stays positive.
        self.idf = {term: math.log(1 + (self.corpus_size - n + 0.5) / (n + 0.5)) for term, n in nd.items()}


@dataclass(frozen=True)
class Hit:
    #: The document's place in the list that was indexed.
    position: int
    score: float
    #: The words that matched, weightiest first.
    terms: tuple[str, ...]


class Index:
    def __init__(self, documents: Sequence[Sequence[str]], weights: Sequence[float]) -> None:
        """Each document has one text for each weight. The first also gives phrases and spellings."""
        fields = [[terms(text) for text in texts] for texts in zip(*documents, strict=True)]
        self._spellings = defaultdict(list)
        for position, document in enumerate(documents):
            fields[0][position] += map(stem, pairs(document[0]))
        for word in sorted({word for document in documents for word in words(document[0])}):
            self._spellings[word[0]].append(word)
        self._fields = [
            (w, _Okapi(field, b=LENGTH_PENALTY)) for w, field in zip(weights, fields, strict=False)
        ]

    def search(self, query: str) -> list[Hit]:
        """The documents that share a term with the query, best first."""
        scored = {}
        for word, weight in self._weighted_words(query[:MAX_QUERY_LENGTH]):
            if stem(word) not in scored:
                scored[stem(word)] = (word, weight * self._scores(stem(word)))
        if not scored:
            return []
        found, rows = zip(*scored.values(), strict=True)
        table = np.array(rows).T
        totals, counts = table.sum(axis=1).tolist(), (table > 0).sum(axis=1).tolist()
        orders = np.argsort(-table, axis=1, kind="stable").tolist()
        hits = [
            Hit(position, total, tuple([found[column] for column in orders[position][: counts[position]]]))
            for position, total in enumerate(totals)
            if total > 0
        ]
        return sorted(hits, key=lambda hit: -hit.score)

    def _weighted_words(self, query: str) -> Iterator[tuple[str, float]]:
        for word in list(dict.fromkeys(words(query)))[:MAX_QUERY_WORDS]:
            if self._knows(word):
                yield word, WEAK_WEIGHT if stem(word) in WEAK_TERMS else 1.0
            elif respelled := self._respell(word):
                yield respelled, RESPELLED_WEIGHT
        yield from ((pair, PAIR_WEIGHT) for pair in pairs(query)[:MAX_QUERY_WORDS] if self._knows(pair))

    def _knows(self, word: str) -> bool:
        return any(stem(word) in field.idf for _, field in self._fields)

    def _scores(self, term: str) -> np.ndarray:
        return np.sum(
            [w * field.get_scores([term]) for w, field in self._fields if term in field.idf], axis=0
        )

    def _respell(self, word: str) -> str | None:
        known, edits = self._spellings.get(word[0], []), 1 if len(word) < 9 else 2
        for near, _, _ in process.extract(word, known, scorer=OSA.distance, score_cutoff=edits):
            # A new letter usually turns a short word into another word. A typo drops, doubles or swaps
            # letters.
            plausible = len(word) >= 7 or (len(word) >= 5 and set(word) <= set(near))
            if plausible and stem(near) not in WEAK_TERMS:
                return near
        return None
