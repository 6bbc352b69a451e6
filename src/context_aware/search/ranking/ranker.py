"""Ranks files and symbols in stages, so that costlier signals are computed for fewer candidates.

all files -> leading files -> a shortlist of their symbols -> the files again -> the symbols
"""

from collections.abc import Iterable, Mapping
from itertools import islice

from context_aware.graph.dependencies import Graph
from context_aware.model.ids import Ref
from context_aware.search.ranking import file_signals, history_signals, symbol_signals
from context_aware.search.ranking.bundles import bundles_among
from context_aware.search.ranking.confidence import is_weak
from context_aware.search.ranking.evidence import Evidence, per_file
from context_aware.search.ranking.parts import ranked_passages
from context_aware.search.ranking.result import Ranking
from context_aware.search.ranking.routes import lifted
from context_aware.search.ranking.scorer import (
    Weights,
    fitted_weights,
    for_task,
    score,
    softmax,
    top,
)
from context_aware.search.ranking.task import Task
from context_aware.search.texts.translations import one_of_each
from context_aware.store.snapshot import Snapshot

_LEADING_FILES = 28
_SHORTLIST = 180
_MOST_TRANSLATIONS = 500  # that may stand before the leading files
_TRANSLATION_LEAD = 1.0  # in score, from which a translation is meant rather than its original


def rank(
    graph: Graph,
    task: Task,
    cosines: Mapping[Ref, float] | None = None,
    weights: Weights | None = None,
) -> Ranking:
    snapshot, weights = graph.snapshot, for_task(weights or fitted_weights(), task.brevity)
    evidence = Evidence(graph, task, cosines or {})
    of_files = file_signals.of_all_files(evidence)
    leading = _leading(snapshot, score(of_files, weights["candidates"]))
    for path in bundles_among(snapshot, leading):
        if path not in task.title:
            del leading[path]  # a change belongs in its sources
    for ref in evidence.reserved:
        leading[ref.path] = max(leading.values(), default=0)
    if not leading:
        return Ranking({}, {}, {}, {}, evidence, weights, is_weak=True)

    evidence.term_weights["tests"] = file_signals.words_of_tests(evidence, of_files)
    wanted = set().union(*evidence.term_weights.values())
    for path in leading:
        evidence.passages |= ranked_passages(snapshot, path, wanted)
    of_files |= file_signals.of_leading_files(evidence, leading)
    of_files |= history_signals.of_leading_files(evidence, softmax(leading))

    of_symbols = symbol_signals.of_all_symbols(evidence)
    of_symbols["its file"] = _as_signal(leading, of_symbols["size"])
    shortlist = top(score(of_symbols, weights["symbols"], of_symbols["size"]), _SHORTLIST)
    of_symbols |= symbol_signals.of_shortlist(evidence, shortlist)
    so_far = softmax(score(of_symbols, weights["symbols"], shortlist))
    used_symbols, used_files = symbol_signals.of_neighbours(evidence, so_far)
    of_symbols |= used_symbols

    del of_symbols["its file"]
    own_scores = score(of_symbols, weights["symbols"], shortlist)
    of_files |= used_files | {
        "its symbols": file_signals.of_their_symbols(evidence, leading, own_scores),
        "shares word pairs": per_file(of_symbols["shares word pairs"]),
    }
    file_scores = score(of_files, weights["files"], leading)
    of_symbols["its file"] = _as_signal(file_scores, shortlist)
    symbols = softmax(score(of_symbols, weights["symbols"], shortlist))
    files = softmax(file_scores)
    if reserved := evidence.reserved:
        symbols = lifted(symbols, {ref: each for ref, each in reserved.items() if not ref.is_file})
        files = lifted(files, per_file(reserved))
    return Ranking(files, symbols, of_files, of_symbols, evidence, weights, is_weak(evidence))


def _leading(snapshot: Snapshot, scores: Mapping[str, float]) -> dict[str, float]:
    def is_as_good(original: str, translation: str) -> bool:
        return original in scores and scores[original] >= scores[translation] - _TRANSLATION_LEAD

    ranked = top(scores, _MOST_TRANSLATIONS + _LEADING_FILES)
    paths = islice(one_of_each(snapshot, ranked, is_as_good), _LEADING_FILES)
    return top({path: scores[path] for path in paths}, _LEADING_FILES)


def _as_signal(file_scores: Mapping[str, float], refs: Iterable[Ref]) -> dict[Ref, float]:
    best = max(file_scores.values())
    return {ref: (file_scores[ref.path] - best) / 5 for ref in refs}
