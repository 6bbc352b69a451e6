"""A schema or a file of settings is ranked whole, as text. This finds the part that is meant."""

from collections import Counter

from context_aware.model.facts import NO_PARENT
from context_aware.model.ids import Ref
from context_aware.search import bm25
from context_aware.search.ranking.evidence import Evidence
from context_aware.store.snapshot import Snapshot
from context_aware.text.terms import terms

_SHORT_FILE, _LONGEST_PART, _SHORTEST_PART = 30, 60, 12  # lines
_LEAST_SHARE = 0.5  # of what the file has of the task's words


def ranked_passages(snapshot: Snapshot, path: str, wanted: set[str]) -> dict[Ref, bm25.Passage]:
    """Thousands of keys would otherwise outnumber the functions."""
    found = bm25.passages(snapshot, path, wanted)
    if snapshot.entry(path).language or not found:
        return found
    counts = Counter[str]()
    for each in found.values():
        counts.update(each.counts)
    return {Ref(path): bm25.Passage(counts, sum(each.length for each in found.values()))}


def best_part(evidence: Evidence, ref: Ref) -> Ref:
    """The file itself if it is short, or if the matches are spread over it."""
    snapshot, path = evidence.snapshot, ref.path
    entry = snapshot.entry(path)
    if not ref.is_file or entry.language or entry.lines <= _SHORT_FILE:
        return ref
    if not (symbols := snapshot.outline(path).symbols):
        return ref
    if named := {r: each for r, each in evidence.asked_parts.items() if r.path == path}:
        return max(named, key=named.__getitem__)

    weights = evidence.term_weights["all"]
    weights = {t: w + evidence.term_weights["title"].get(t, 0) for t, w in weights.items()}
    held: list[set[str]] = [set() for _ in symbols]
    for (_, position), passage in bm25.passages(snapshot, path, weights).items():
        while position != NO_PARENT and passage.counts:
            held[position].update(passage.counts)
            position = symbols[position].parent
    lengths = [each.end_line - each.start_line + 1 for each in symbols]
    in_names = [
        weights.keys() & terms(s.name) if own else own for s, own in zip(symbols, held, strict=True)
    ]
    covered = {
        at: sum(weights[term] for term in sorted(own | in_names[at]))
        for at, own in enumerate(held)
        if own and lengths[at] <= _LONGEST_PART
    }
    if not covered:
        return ref

    def worth(at: int) -> float:
        in_name = sum(weights[term] for term in sorted(in_names[at]))
        return float((covered[at] + in_name / 2) / max(lengths[at], _SHORTEST_PART) ** 0.25)

    best = max(covered, key=worth)
    if covered[best] < _LEAST_SHARE * sum(weights[term] for term in sorted(set().union(*held))):
        return ref
    # A key is read with its neighbours.
    parent = symbols[best].parent
    is_bare = lengths[best] < 3 and parent != NO_PARENT and lengths[parent] <= _SHORT_FILE
    return Ref(path, parent if is_bare else best)
