"""Which of the ranked symbols and files are worth offering at all."""

from collections.abc import Iterator, Mapping

from context_aware.model.ids import Ref
from context_aware.reply.codebase import Codebase
from context_aware.search.ranking.result import Ranking

MOST_KEYS = 5
_MOST_CANDIDATES = 45
_LEADERS = 3  # for these, any word of the task is evidence enough


def justified(
    codebase: Codebase, ranking: Ranking, ranked: Mapping[Ref, float]
) -> dict[Ref, float]:
    """Those with evidence of their own: a reason about a file does not justify a symbol."""
    found: dict[Ref, float] = {}
    for ref, probability in list(ranked.items())[:_MOST_CANDIDATES]:
        is_leader = not found or (len(found) < _LEADERS and ranking.matching_words(ref))
        if is_leader or ranking.has_own_evidence(ref):
            ref = _implementation(codebase, ranking.part_of(ref))
            found[ref] = max(found.get(ref, 0), probability)
    return found


def _implementation(codebase: Codebase, ref: Ref) -> Ref:
    if not codebase.is_overload_stub(ref):
        return ref
    name, symbols = codebase.snapshot.symbol(ref).name, codebase.snapshot.outline(ref.path).symbols
    namesakes = (Ref(ref.path, at) for at, each in enumerate(symbols) if each.name == name)
    return next((each for each in namesakes if not codebase.is_overload_stub(each)), ref)


def file_leads(
    ranking: Ranking, candidates: Mapping[Ref, float], least: float
) -> Iterator[tuple[Ref, float]]:
    """Each file that is likely enough, by its best candidate or else by itself."""
    for path, probability in ranking.file_probabilities().items():
        if probability >= least:
            yield next((ref for ref in candidates if ref.path == path), Ref(path)), probability
