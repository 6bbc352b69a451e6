"""Ranks files and symbols by weighted sums of signals, the dearer ones for fewer candidates.

all files -> leading files -> a shortlist of their symbols -> the files again -> the symbols
"""

import heapq
import math
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from msgspec import json

from context_aware.graph.dependencies import Graph
from context_aware.model.ids import Ref
from context_aware.search import bm25
from context_aware.search.ranking import file_signals, history_signals, symbol_signals
from context_aware.search.ranking.bundles import bundles_among
from context_aware.search.ranking.confidence import is_weak
from context_aware.search.ranking.evidence import Evidence, K, Signals, per_file
from context_aware.search.ranking.task import Task

Weights = Mapping[str, Mapping[str, float]]  # for "candidates", "files" and "symbols"

WEIGHTS_PATH = os.path.join(os.path.dirname(__file__), "weights.json")

_LEADING_FILES = 26
_SHORTLIST = 180
_BESIDE_A_TEST = 0.1  # a test that the task names may be failing for a fault in the source
_ASKED_FOR = 0.5  # the best document or setting, if the title speaks of such files


class Ranking(NamedTuple):
    """The chances are a softmax of the scores, best first."""

    files: dict[str, float]
    symbols: dict[Ref, float]
    file_signals: Signals[str]
    symbol_signals: Signals[Ref]
    evidence: Evidence
    is_weak: bool  # nothing matches well
    is_explained: bool = False  # the reply is to show each signal's part

    def parts_of(self, ref: Ref) -> dict[str, float]:
        """What each signal adds to a score, the most first."""
        weights = fitted_weights()["files" if ref.is_file else "symbols"]
        if ref.is_file:
            values = {name: each.get(ref.path, 0) for name, each in self.file_signals.items()}
        else:
            values = {name: each.get(ref, 0) for name, each in self.symbol_signals.items()}
        parts = {name: weights.get(name, 0) * value for name, value in values.items()}
        return dict(sorted(filter(itemgetter(1), parts.items()), key=lambda part: -part[1]))

    def relative_chances(self) -> dict[Ref, float]:
        """Symbols, and files that have none, on one scale on which the best is 1."""
        evidence, snapshot = self.evidence, self.evidence.snapshot
        plain = {p: chance for p, chance in self.files.items() if not snapshot.outline(p).symbols}
        # The best symbol stands for its file, so that files with and without symbols compare.
        first = next(iter(self.symbols), None)
        scale = self.files[first.path] / self.symbols[first] if first else 1
        chances = {ref: chance * scale for ref, chance in self.symbols.items()}
        for path, chance in plain.items():
            if snapshot.entry(path).lines or not snapshot.entry(path).has_text:
                chances[Ref(path)] = chance
        best = max(chances.values(), default=1) or 1
        chances = {ref: chance / best for ref, chance in chances.items()}

        def lift(refs: list[Ref], least: float) -> None:
            factor = max(least / (max(map(chances.__getitem__, refs), default=1) or 1), 1)
            chances.update({ref: chances[ref] * factor for ref in refs})

        # The weights are fitted on changes to source. These two kinds of task are not among them.
        if chances and snapshot.entry(max(chances, key=chances.__getitem__).path).is_test:
            lift([ref for ref in chances if not snapshot.entry(ref.path).is_test], _BESIDE_A_TEST)
        lift(
            [r for r in chances if r.is_file and 0 < evidence.apartness(r.path) < 1][:1], _ASKED_FOR
        )
        return {ref: chances[ref] for ref in sorted(chances, key=lambda ref: -chances[ref])}


@cache
def fitted_weights() -> Weights:
    with open(WEIGHTS_PATH, "rb") as file:
        return json.decode(file.read(), type=dict[str, dict[str, float]])


def rank(graph: Graph, task: Task, cosines: Mapping[Ref, float] | None = None) -> Ranking:
    snapshot = graph.snapshot
    evidence, weights = Evidence(graph, task, cosines or {}), fitted_weights()
    of_files = file_signals.of_all_files(evidence)
    rough = _best(_scores(of_files, weights["candidates"]), _LEADING_FILES)
    for path in bundles_among(snapshot, rough):
        if path not in task.title:
            del rough[path]  # a change belongs in its sources
    if not rough:
        return Ranking({}, {}, {}, {}, evidence, is_weak=True)

    evidence.term_weights["tests"] = file_signals.words_of_tests(evidence, of_files)
    wanted = set().union(*evidence.term_weights.values())
    for path in rough:
        evidence.passages |= bm25.passages(snapshot, path, wanted)
    of_files |= file_signals.of_leading_files(evidence, rough)
    of_files |= history_signals.of_leading_files(evidence, _chances(rough))

    of_symbols = symbol_signals.of_all_symbols(evidence)
    of_symbols["its file"] = _as_signal(rough, of_symbols["size"])
    shortlist = _best(_scores(of_symbols, weights["symbols"], of_symbols["size"]), _SHORTLIST)
    of_symbols |= symbol_signals.of_shortlist(evidence, shortlist)
    so_far = _chances(_scores(of_symbols, weights["symbols"], shortlist))
    used_symbols, used_files = symbol_signals.of_neighbours(evidence, so_far)
    of_symbols |= used_symbols

    del of_symbols["its file"]
    own_scores = _scores(of_symbols, weights["symbols"], shortlist)
    of_files |= used_files | {
        "its symbols": file_signals.of_their_symbols(evidence, rough, own_scores),
        "shares word pairs": per_file(of_symbols["shares word pairs"]),
    }
    file_scores = _scores(of_files, weights["files"], rough)
    of_symbols["its file"] = _as_signal(file_scores, shortlist)
    symbols = _chances(_scores(of_symbols, weights["symbols"], shortlist))
    files = _chances(file_scores)
    return Ranking(files, symbols, of_files, of_symbols, evidence, is_weak(evidence))


def _scores(
    signals: Signals[K], weights: Mapping[str, float], among: Iterable[K] | None = None
) -> dict[K, float]:
    totals: dict[K, float] = defaultdict(float) if among is None else dict.fromkeys(among, 0)
    for name, values in signals.items():
        if weight := weights.get(name):
            for candidate in values if among is None else totals.keys() & values.keys():
                totals[candidate] += weight * values[candidate]
    return totals


def _best(scores: Mapping[K, float], count: int) -> dict[K, float]:
    best = heapq.nsmallest(count, scores, key=lambda candidate: (-scores[candidate], candidate))
    return {candidate: scores[candidate] for candidate in best}


def _chances(scores: Mapping[K, float]) -> dict[K, float]:
    ordered = _best(scores, len(scores))
    best = max(scores.values(), default=0)
    total = sum(math.exp(score - best) for score in ordered.values())
    return {candidate: math.exp(score - best) / total for candidate, score in ordered.items()}


def _as_signal(file_scores: Mapping[str, float], refs: Iterable[Ref]) -> dict[Ref, float]:
    best = max(file_scores.values())
    return {ref: (file_scores[ref.path] - best) / 5 for ref in refs}
