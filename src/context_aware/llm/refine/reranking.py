"""Turns the model's choices into a ranking, from which a pack is made as usual."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeVar

from context_aware.llm.refine.candidates import Candidates
from context_aware.model.ids import Ref
from context_aware.search.ranking.ranker import Ranking

K = TypeVar("K")

_DECAY = 0.85  # of the chance, from one choice to the next
# The best of the rest in the chosen files, beside the last choice.
_PASSED_OVER, _NOT_JUDGED = 0.1, 0.5
_ELSEWHERE = 0.007  # enough for a line among the candidates, in case the model is wrong


def reranked(
    ranking: Ranking, files: Sequence[str], symbols: Sequence[Ref], candidates: Candidates
) -> Ranking:
    # A file of which the model named no symbol has its likeliest one stand for it.
    covered = {ref.path for ref in symbols}
    stand_ins = [ref for p in files if p not in covered for ref in candidates.symbols(p)[:1]]
    beside = {ref: chance for ref, chance in ranking.symbols.items() if ref.path in files}
    share = _PASSED_OVER if symbols else _NOT_JUDGED
    first = _followed_by(_descending([*symbols, *stand_ins]), beside, share)
    others = {ref: chance for ref, chance in ranking.symbols.items() if ref not in first}
    return ranking._replace(
        files=_as_chances(_followed_by(_descending(files), ranking.files, _ELSEWHERE)),
        symbols=_as_chances(first | _scaled(others, _ELSEWHERE)),
        file_signals=defaultdict(dict, ranking.file_signals),  # there are none if no word matched
        is_weak=False,
    )


def _descending(chosen: Sequence[K]) -> dict[K, float]:
    return {each: _DECAY**place for place, each in enumerate(chosen)}


def _followed_by(first: dict[K, float], rest: Mapping[K, float], share: float) -> dict[K, float]:
    scaled = _scaled(rest, share * min(first.values(), default=1))
    return first | {each: weight for each, weight in scaled.items() if each not in first}


def _scaled(weights: Mapping[K, float], best: float) -> dict[K, float]:
    most = max(weights.values(), default=1) or 1
    return {each: weight * best / most for each, weight in weights.items()}


def _as_chances(weights: Mapping[K, float]) -> dict[K, float]:
    total = sum(weights.values()) or 1
    return {each: weights[each] / total for each in sorted(weights, key=lambda e: -weights[e])}
