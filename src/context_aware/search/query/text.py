"""Reads a query's text: its terms, and the names that it may be a typo of."""

import heapq
import re
import string
from collections.abc import Iterator

from context_aware.search import bm25
from context_aware.store.snapshot import Snapshot
from context_aware.text.stop_words import content_terms
from context_aware.text.terms import terms

MOST_TERMS = 64


def without_id_marks(text: str) -> str:
    """An id is searched for as a path, or as a name with its module."""
    if symbol := re.fullmatch(r"(?:class|function|variable):(\S+)\.\w+:(\S+)", text):
        return f"{symbol[1].replace('/', '.')}.{symbol[2]}"
    return re.sub(r"^file:(?=\w)", "", text)


def query_weights(snapshot: Snapshot, text: str) -> dict[str, float]:
    """The rarest terms of a query that occur anywhere, with their rarity."""
    found = list(dict.fromkeys(content_terms(terms(text))))
    if len(found) > MOST_TERMS:  # a log's times and serial numbers match only by chance
        found = [term for term in found if not re.search(r"\d\d|^\d", term)] or found
    weights = {term: bm25.rarity(snapshot, term) for term in found[:1500] + found[-1500:]}
    if len(weights) > MOST_TERMS:
        present = filter(snapshot.frequency, weights)
        return {t: weights[t] for t in heapq.nlargest(MOST_TERMS, present, key=weights.__getitem__)}
    return weights


def one_letter_off(key: str) -> Iterator[str]:
    letters = dict.fromkeys(string.ascii_lowercase + string.digits + key)
    for cut in range(len(key) + 1):
        head, tail = key[:cut], key[cut:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in letters:
            yield head + letter + tail
            yield head + letter + tail[1:]
