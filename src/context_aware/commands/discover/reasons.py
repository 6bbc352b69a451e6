"""Reports the ranking, and says in a few words why a candidate ranks where it does."""

from itertools import islice

from context_aware.model.ids import Ref
from context_aware.model.results import RankedFile, RankedSymbol
from context_aware.reply.codebase import Codebase
from context_aware.search.ranking.result import Ranking
from context_aware.text.quoting import code

FILES_REPORTED, SYMBOLS_REPORTED = 20, 50
_LEAST_SHARE_SHOWN = 0.02
_WORDS_SHOWN = 4


def reasons_for(ranking: Ranking, ref: Ref, most: int = 2) -> tuple[str, ...]:
    reasons = [reason.value for reason in ranking.reasons(ref)[: max(most - 1, 1)]]
    if len(reasons) < most and (words := ranking.matching_words(ref)):
        reasons.append(f"has {code(' '.join(words[:_WORDS_SHOWN]))}")
    reasons = reasons or ["its file matches the task"]
    if ranking.is_explained:
        if not ref.is_file:
            reasons.append(f"signals: {_shares(ranking.parts_of(ref))}")
        reasons.append(f"file's signals: {_shares(ranking.parts_of(Ref(ref.path)))}")
    return tuple(reasons)


def _shares(parts: dict[str, float]) -> str:
    total = sum(map(abs, parts.values()))
    shares = ((name, part / total) for name, part in parts.items())
    return ", ".join(f"{name} {s:.0%}" for name, s in shares if abs(s) >= _LEAST_SHARE_SHOWN)


def ranked_files(ranking: Ranking) -> tuple[RankedFile, ...]:
    return tuple(
        RankedFile(path=path, score=_rounded(share), signals=_signals(ranking, Ref(path)))
        for path, share in islice(ranking.files.items(), FILES_REPORTED)
    )


def ranked_symbols(codebase: Codebase, ranking: Ranking) -> tuple[RankedSymbol, ...]:
    return tuple(
        RankedSymbol(
            id=codebase.id_of(ref),
            kind=codebase.snapshot.symbol(ref).kind,
            path=ref.path,
            name=codebase.snapshot.symbol(ref).name,
            score=_rounded(share),
            signals=_signals(ranking, ref),
        )
        for ref, share in islice(ranking.symbols.items(), SYMBOLS_REPORTED)
    )


def _signals(ranking: Ranking, ref: Ref) -> dict[str, float] | None:
    if not ranking.is_explained:
        return None
    return {name: _rounded(part) for name, part in ranking.parts_of(ref).items()}


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
