"""BM25 for files, from the full-text index, and for symbols, from their stored terms."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from context_aware.model.ids import FILE, Ref
from context_aware.store.schema import Field
from context_aware.store.snapshot import Snapshot

_POSTINGS = 10_000  # scoring more matches than this takes time, and only adds the commonest words
_SATURATION = 1.2
_LENGTH_EFFECT = 0.75
_TYPICAL_LENGTH = 120  # terms in a function


class Passage(NamedTuple):
    """A symbol's own text, or the rest of a file: the wanted terms in it, and its length."""

    counts: dict[str, int]
    length: int


def rarity(snapshot: Snapshot, term: str) -> float:
    frequency = snapshot.frequency(term)
    return math.log(1 + (snapshot.text_file_count - frequency + 0.5) / (frequency + 0.5))


def affordable(snapshot: Snapshot, weights: Mapping[str, float]) -> set[str]:
    """The terms that say the most for the time that they take."""
    chosen: set[str] = set()
    spent = 0
    for term in sorted(weights, key=lambda term: snapshot.frequency(term) / weights[term] ** 2):
        spent += snapshot.frequency(term)
        if spent > _POSTINGS and len(chosen) > 2:
            break
        chosen.add(term)
    return chosen


def file_scores(snapshot: Snapshot, field: Field, weights: Mapping[str, float]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for term, weight in weights.items():
        for path, part in snapshot.scores(field, term).items():
            total[path] += weight * part
    return total


def passages(snapshot: Snapshot, path: str, wanted: Iterable[str]) -> dict[Ref, Passage]:
    wanted = frozenset(wanted)
    texts = snapshot.body_terms(path)
    found = {}
    for position, text in zip([*range(len(texts) - 1), FILE], texts, strict=True):
        if words := text.split():
            counts: dict[str, int] = {}  # making a `Counter` takes longer than counting
            for word in filter(wanted.__contains__, words):
                counts[word] = counts.get(word, 0) + 1
            found[Ref(path, position)] = Passage(counts, len(words))
    return found


def score(passage: Passage, weights: Mapping[str, float]) -> float:
    return sum(term_scores(passage, weights).values())


def term_scores(passage: Passage, weights: Mapping[str, float]) -> dict[str, float]:
    """What each term adds to a passage's score. The weights include the terms' rarity."""
    damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * passage.length / _TYPICAL_LENGTH)
    return {
        term: weights[term] * count / (count + damping)
        for term, count in passage.counts.items()
        if term in weights
    }
