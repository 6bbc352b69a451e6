"""Finds the tests that exercise some symbols."""

import heapq
from collections.abc import Mapping
from typing import NamedTuple

from context_aware.graph.dependencies import Graph
from context_aware.graph.testing import is_test
from context_aware.model.facts import NO_PARENT, Role, Symbol, stem_of
from context_aware.model.ids import Ref
from context_aware.search import bm25
from context_aware.search.ranking.file_signals import tested_stem
from context_aware.store.snapshot import Snapshot
from context_aware.text.quoting import code
from context_aware.text.terms import name_key, name_pieces, terms

_FILES_PER_SUBJECT = 2
_TESTS_TRIED = 4
_ALIKE_SHARE = 0.6  # of the title's words, by weight
_RARE_NAME = 3  # with no more definitions than this, a call by name is probably a call of ours


class CoveringTest(NamedTuple):
    score: float
    ref: Ref
    reason: str


def covering_tests(
    snapshot: Snapshot,
    graph: Graph,
    subjects: Mapping[Ref, float],
    file_scores: Mapping[str, float],
    term_weights: Mapping[str, float],
    title_weights: Mapping[str, float],
) -> list[CoveringTest]:
    """Tests that use a subject; or else one that reads like the task, or uses a subject's class."""
    best: dict[Ref, CoveringTest] = {}
    has_direct = False
    for subject, probability in subjects.items():
        symbol = snapshot.symbol(subject)
        levels = [(subject, 1.0)]
        if symbol.parent != NO_PARENT:
            levels.append((Ref(subject.path, symbol.parent), 0.4))
        for ref, directness in levels:
            found = _tests_of(snapshot, graph, ref, file_scores, term_weights)
            for test in found:
                weighted = test._replace(score=test.score * directness * probability**0.5)
                best[test.ref] = max(best.get(test.ref, weighted), weighted)
            if found:
                has_direct |= ref == subject
                break
    tests = sorted(best.values(), key=lambda test: (-test.score, test.ref))
    alike = None if has_direct or not subjects else _alike(snapshot, file_scores, title_weights)
    return [alike, *(each for each in tests if each.ref != alike.ref)] if alike else tests


def _alike(
    snapshot: Snapshot, file_scores: Mapping[str, float], term_weights: Mapping[str, float]
) -> CoveringTest | None:
    paths = (path for path in file_scores if snapshot.roles[path] is Role.TEST)
    least = _ALIKE_SHARE * sum(term_weights.values())
    scored = [
        CoveringTest(bm25.score(passage, term_weights), ref, "has the task's words")
        for path in heapq.nlargest(_FILES_PER_SUBJECT, paths, key=lambda p: (file_scores[p], p))
        for ref, passage in bm25.passages(snapshot, path, term_weights).items()
        if sum(map(term_weights.__getitem__, passage.counts)) >= least
        if not ref.is_file and is_test(snapshot, ref)
    ]
    return max(scored, default=None)


def _tests_of(
    snapshot: Snapshot,
    graph: Graph,
    subject: Ref,
    file_scores: Mapping[str, float],
    term_weights: Mapping[str, float],
) -> list[CoveringTest]:
    symbol = snapshot.symbol(subject)
    needle = terms(symbol.short_name)[-1:]
    stem = stem_of(subject.path)
    own_words = {stem, symbol.short_name, *name_pieces(stem)}

    def relevance(path: str) -> float:
        return file_scores.get(path, 0) + (tested_stem(path) in own_words)

    paths = (
        [p for p in snapshot.files_with(needle) if snapshot.roles[p] is Role.TEST] if needle else []
    )
    candidates = [
        (1 + bm25.score(passage, term_weights) * (1 + relevance(path)), ref)
        for path in sorted(paths, key=relevance, reverse=True)[:_FILES_PER_SUBJECT]
        for ref, passage in bm25.passages(snapshot, path, [*term_weights, *needle]).items()
        if needle[0] in passage.counts
        and ref != subject
        and not ref.is_file
        and is_test(snapshot, ref)
    ]
    tests = (
        CoveringTest(score, ref, _link(snapshot, graph, ref, subject, symbol))
        for score, ref in sorted(candidates, reverse=True)[:_TESTS_TRIED]
    )
    return [test for test in tests if test.reason]


def _link(snapshot: Snapshot, graph: Graph, test: Ref, subject: Ref, symbol: Symbol) -> str:
    found = [
        graph.edges.of_use(test.path, use)
        for use in graph.uses_in(test)
        if symbol.short_name in use.expression.split(".")
    ]
    if any(subject in edge.targets for each in found for edge in each.edges):
        return f"uses {code(symbol.name)}"
    if any(symbol.short_name in each.unresolved for each in found):
        files = {each.ref.path for each in snapshot.named(name_key(symbol.short_name))}
        if sum(snapshot.roles[path] is Role.SOURCE for path in files) <= _RARE_NAME:
            return f"likely uses {code(symbol.name)}: matched by name"
    return ""
