"""BM25 over documents that have several weighted fields, forgiving of typing mistakes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rank_bm25 import BM25Okapi
from rapidfuzz import process
from rapidfuzz.distance import OSA

from codegen.skills.terms import stem, terms, words

#: A request's topic is plain long before this; the cap bounds the cost of a pasted table.
MAX_QUERY_WORDS = 60
#: A respelled word may be a name that we do not know, so it counts for less.
RESPELLED_WEIGHT = 0.6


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
        """Each document has one text for each weight. Typing mistakes are mended from the first field."""
        self._fields = [
            (weight, _Okapi([terms(text) for text in texts]))
            for weight, texts in zip(weights, zip(*documents, strict=True), strict=False)
        ]
        self._spellings = defaultdict(list)
        for word in sorted({word for document in documents for word in words(document[0])}):
            self._spellings[word[0]].append(word)

    def search(self, query: str) -> list[Hit]:
        """The documents that share a term with the query, best first."""
        scored = {}
        for typed in list(dict.fromkeys(words(query)))[:MAX_QUERY_WORDS]:
            word, weight = (typed, 1.0) if self._knows(typed) else (self._respell(typed), RESPELLED_WEIGHT)
            if word and stem(word) not in scored:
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

    def _knows(self, word: str) -> bool:
        return any(stem(word) in field.idf for _, field in self._fields)

    def _scores(self, term: str) -> np.ndarray:
        return sum(weight * field.get_scores([term]) for weight, field in self._fields if term in field.idf)

    def _respell(self, word: str) -> str | None:
        if len(word) < 4:
            return None
        known, edits = self._spellings.get(word[0], []), 1 if len(word) < 8 else 2
        nearest = process.extractOne(word, known, scorer=OSA.distance, score_cutoff=edits)
        return nearest[0] if nearest else None
