"""The signals of files: cheap ones for all, then costlier ones for those that lead."""

import heapq
import math
import posixpath
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise

from context_aware.model.facts import Role, stem_of
from context_aware.model.ids import Ref
from context_aware.search import bm25
from context_aware.search.ranking import history_signals, kind_signals
from context_aware.search.ranking.evidence import Evidence, Signals, per_file
from context_aware.store.schema import Field
from context_aware.text.stop_words import STOP_TERMS
from context_aware.text.terms import name_pieces, term_line, terms

_MATCHES: tuple[tuple[Field, str], ...] = (
    ("body", "title"),
    ("body", "all"),
    ("path", "prose"),
    ("path", "all"),
    ("names", "prose"),
)
_TITLE_PRIORITY = 2.0
_FEW_PATHS = 500
_TEST_FILES, _TEST_CASES = 3, 6
_SMALL_FILE = 300  # terms added to each file's length, so that a tiny file is not the densest
_LEAST_MASS = 0.01
_MOST_PAIRS, _MOST_TEXTS, _MOST_HOLDERS = 10, 12, 30
_OUTSIDE_TITLE, _OUTSIDE_SOURCE = 0.6, 0.2


def of_all_files(evidence: Evidence) -> Signals[str]:
    snapshot, task, mentions = evidence.snapshot, evidence.task, evidence.mentions
    views = task.views
    priority = {
        t: w + _TITLE_PRIORITY if t in views["title"] else w for t, w in views["all"].items()
    }
    chosen = bm25.affordable(snapshot, priority)
    # A word that is in most texts may still be in few paths.
    most_paths = max(len(snapshot.roles) // 4, _FEW_PATHS)
    for_paths = {t for t in views["all"] if 0 < snapshot.frequency(t, "path") <= most_paths}
    signals: Signals[str] = {}
    for field, view in _MATCHES:
        wanted = for_paths if field == "path" else chosen
        weights = {term: weight for term, weight in views[view].items() if term in wanted}
        scores = bm25.file_scores(snapshot, field, weights)
        signals[f"{field} matches {view}"] = evidence.scaled(scores)
    signals |= {
        "defines a name": evidence.scaled(per_file(mentions.names, total=True), floor=1),
        "defines a title name": evidence.scaled(per_file(mentions.title_names), floor=1),
        "defines a qualified name": per_file(mentions.qualified),
        "path is named": mentions.paths,
        "behind a matching test": _behind_tests(evidence, _matching_tests(evidence, signals)),
        "has the title's word pairs": evidence.scaled(_title_pairs(evidence)),
        "has a quoted text": _holders(evidence, task.quotes, 1),
        "has a name of the task": _holders(evidence, task.identifiers, task.brevity),
        **history_signals.of_all_files(evidence),
        "close in meaning": per_file(evidence.closeness()),
    }
    return signals | kind_signals.of_files(evidence, signals)


def words_of_tests(evidence: Evidence, signals: Signals[str]) -> dict[str, float]:
    """The words in the names of the best-matching tests: the task, as the developers put it."""
    snapshot, weights = evidence.snapshot, evidence.term_weights
    scores = {
        ref: bm25.score(passage, weights["all"]) + 2 * bm25.score(passage, weights["title"])
        for path in _matching_tests(evidence, signals)
        for ref, passage in bm25.passages(snapshot, path, weights["all"]).items()
        if passage.counts and not ref.is_file
    }
    best = heapq.nlargest(_TEST_CASES, scores, key=scores.__getitem__)
    counts = Counter(t for ref in best for t in dict.fromkeys(terms(snapshot.symbol(ref).name)))
    return {
        term: count**0.5 * bm25.rarity(snapshot, term)
        for term, count in counts.items()
        if term not in STOP_TERMS and term != "test"
    }


def of_leading_files(evidence: Evidence, paths: Collection[str]) -> Signals[str]:
    counts = {path: Counter[str]() for path in paths}
    lengths = dict.fromkeys(paths, _SMALL_FILE)
    for (path, _), passage in evidence.passages.items():
        lengths[path] += passage.length
        if passage.counts:
            counts[path].update(passage.counts)
    weights = evidence.term_weights["all"]
    density = {
        path: sum(weights.get(t, 0) * math.sqrt(n / lengths[path]) for t, n in held.items())
        for path, held in counts.items()
    }
    return {
        "dense in the task's words": evidence.scaled(density),
        "has the words of matching tests": evidence.scaled(
            per_file(evidence.passage_scores("tests"))
        ),
        "path says other things": _unmatched_paths(evidence, paths),
    }


def of_their_symbols(
    evidence: Evidence, paths: Collection[str], scores: Mapping[Ref, float]
) -> dict[str, float]:
    """The probability that a file's symbols have together, on a logarithmic scale from 0 to 1."""
    best, mass = max(scores.values(), default=0), dict.fromkeys(paths, 0.0)
    for ref, score in scores.items():
        mass[ref.path] += math.exp(score - best)
    most = max(mass.values()) or 1
    found = {
        p: 1 - math.log(m / most + _LEAST_MASS) / math.log(_LEAST_MASS) for p, m in mass.items()
    }
    # A file with no symbols is judged by its text.
    text = evidence.scaled(per_file(evidence.passage_scores("all")))
    return {p: found[p] if evidence.has_code(p) else min(text.get(p, 0), 1) for p in paths}


def tested_stem(test_path: str) -> str:
    stem = stem_of(test_path)
    for suffix in ("_tests", "_test", "-test", "Tests", "Test"):
        stem = stem.removesuffix(suffix)
    return stem.removeprefix("test_").removeprefix("unittest_")


def _title_pairs(evidence: Evidence) -> dict[str, float]:
    """Words that stand together in the title, and in a name or a sentence of the file."""
    words = [word for each in evidence.task.title.split() for word in name_pieces(each)]
    pairs = [" ".join(pair) for pair in pairwise(words) if STOP_TERMS.isdisjoint(pair)]
    return bm25.file_scores(evidence.snapshot, "body", dict.fromkeys(pairs[:_MOST_PAIRS], 1))


def _holders(evidence: Evidence, texts: list[str], weight: float) -> dict[str, float]:
    """The files that have one of the texts word for word. The fewer do, the more it tells."""
    snapshot, found = evidence.snapshot, defaultdict[str, float](float)
    for text in texts[:_MOST_TEXTS] if weight else ():
        phrase = term_line(text) if " " in text else "".join(terms(text)[-1:])
        if phrase and snapshot.frequency(phrase) <= _MOST_HOLDERS:
            paths = snapshot.files_with([phrase])
            rivals = sum(1 if snapshot.roles[p] is Role.SOURCE else _OUTSIDE_SOURCE for p in paths)
            strength = 1 if text in evidence.task.title else _OUTSIDE_TITLE
            for path in paths:
                found[path] = math.hypot(found[path], strength / max(rivals, 1) ** 0.5)
    return {path: weight * min(value, 1.5) for path, value in found.items()}


def _matching_tests(evidence: Evidence, signals: Signals[str]) -> list[str]:
    roles, scores = evidence.snapshot.roles, defaultdict[str, float](float)
    for name in ("body matches all", "body matches title", "names matches prose"):
        for path, score in signals[name].items():
            if roles[path] is Role.TEST:
                scores[path] += score
    return heapq.nsmallest(_TEST_FILES, scores, key=lambda path: (-scores[path], path))


def _behind_tests(evidence: Evidence, tests: list[str]) -> dict[str, float]:
    """Tests use the words that users do, and are named after the file that they test."""
    found: dict[str, float] = {}
    for rank, test in enumerate(tests):
        paths = evidence.graph.tree.files_with_stem(tested_stem(test))
        sources = [path for path in paths if evidence.snapshot.roles[path] is Role.SOURCE]
        for path in sources:
            found.setdefault(path, 1 / (rank + 1) / len(sources))
    return found


def _unmatched_paths(evidence: Evidence, paths: Collection[str]) -> dict[str, float]:
    """A task that never says "oracle" is not about `backends/oracle/`."""
    said = evidence.task.views["all"].keys()
    words = {path: set(terms(posixpath.splitext(path)[0])) - said for path in paths}
    holders = Counter(word for each in words.values() for word in each)
    return {
        path: math.fsum(
            bm25.rarity(evidence.snapshot, word) * (1 - holders[word] / len(paths)) for word in each
        )
        / 10
        for path, each in words.items()
    }
