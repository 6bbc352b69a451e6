"""Reports the ranking, and says in a few words why a candidate ranks where it does."""

from itertools import islice

from context_aware.model.ids import Ref
from context_aware.model.results import RankedFile, RankedSymbol
from context_aware.reply.codebase import Codebase
from context_aware.search import bm25
from context_aware.search.ranking.ranker import Ranking
from context_aware.text.quoting import code

FILES_REPORTED, SYMBOLS_REPORTED = 20, 50
_LEAST_SHARE_SHOWN = 0.02
_STRONG = 0.3
_WORDS_SHOWN = 4
_SYMBOL_REASONS = (
    (
        ("has a qualified name", "is named with its class", "is named", "is the whole task"),
        "named in the task",
    ),
    (("in a trace",), "in the stack trace"),
    (("has a named line",), "the task names a line of it"),
    (("shares phrases",), "shares a phrase with the task"),
    (("used by a best match",), "used by a best match"),
    (("close in meaning",), "close in meaning"),
)


def reasons_for(ranking: Ranking, ref: Ref, most: int = 2) -> tuple[str, ...]:
    signals, evidence = ranking.symbol_signals, ranking.evidence
    reasons = [
        reason
        for names, reason in _SYMBOL_REASONS
        if any(signals.get(name, {}).get(ref, 0) >= _STRONG for name in names)
    ]
    if signals.get("title has its class's words", {}).get(ref, 0) > 0.6:
        reasons.append("the title names its class")
    if evidence.mentions.paths.get(ref.path, 0) >= _STRONG:
        reasons.append("the task names its file")
    if ranking.file_signals["changed by similar commits"].get(ref.path, 0) >= 1:
        reasons.append("similar commits changed its file")
    reasons = reasons[: max(most - 1, 1)]
    if len(reasons) < most and (passage := evidence.passages.get(ref)):
        scores = bm25.term_scores(passage, evidence.term_weights["all"])
        words = evidence.task.words_for(sorted(scores, key=lambda term: -scores[term]))
        if words:
            reasons.append(f"has {code(' '.join(words[:_WORDS_SHOWN]))}")
    reasons = reasons or ["its file matches the task"]
    if ranking.is_explained:
        reasons += [f"signals: {_shares(ranking.parts_of(ref))}"] * (not ref.is_file)
        reasons.append(f"file's signals: {_shares(ranking.parts_of(Ref(ref.path)))}")
    return tuple(reasons)


def _shares(parts: dict[str, float]) -> str:
    total = sum(map(abs, parts.values()))
    shares = ((name, part / total) for name, part in parts.items())
    return ", ".join(f"{name} {s:.0%}" for name, s in shares if abs(s) >= _LEAST_SHARE_SHOWN)


def ranked_files(ranking: Ranking) -> tuple[RankedFile, ...]:
    return tuple(
        RankedFile(path=path, score=_rounded(chance), signals=_signals(ranking, Ref(path)))
        for path, chance in islice(ranking.files.items(), FILES_REPORTED)
    )


def ranked_symbols(codebase: Codebase, ranking: Ranking) -> tuple[RankedSymbol, ...]:
    return tuple(
        RankedSymbol(
            id=codebase.id_of(ref),
            kind=codebase.snapshot.symbol(ref).kind,
            path=ref.path,
            name=codebase.snapshot.symbol(ref).name,
            score=_rounded(chance),
            signals=_signals(ranking, ref),
        )
        for ref, chance in islice(ranking.symbols.items(), SYMBOLS_REPORTED)
    )


def _signals(ranking: Ranking, ref: Ref) -> dict[str, float] | None:
    if not ranking.is_explained:
        return None
    return {name: _rounded(part) for name, part in ranking.parts_of(ref).items()}


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
