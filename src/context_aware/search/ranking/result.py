"""A ranking, as the rest of the program reads it."""

import math
from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple

from context_aware.model.ids import Ref
from context_aware.model.results import Confidence
from context_aware.search import bm25
from context_aware.search.ranking.confidence import calibrated, confidence_of
from context_aware.search.ranking.evidence import Evidence, Signals
from context_aware.search.ranking.kinds import Kind
from context_aware.search.ranking.parts import best_part
from context_aware.search.ranking.scorer import Weights, contributions
from context_aware.search.ranking.task import Task
from context_aware.search.texts.screens import ScreenText, asks_only_for

_STRONG = 0.3  # the value from which a signal is a reason
_OWN_COVERAGE, _OWN_WORDS = 0.6, 3  # a share of the title's words; a count of the task's
# The least shares, relative to the best candidate's, of what a reader needs but no label has.
_SOURCE_BESIDE_A_TEST = 0.1  # a test that the task names may be failing for a fault in the source
_PAGE_ASKED_FOR = 0.5  # the best document, if the title starts by speaking of documents


class Reason(Enum):
    NAMED = "named in the task"
    IN_TRACE = "in the stack trace"
    LINE_NAMED = "the task names a line of it"
    HANDLES_URL = "handles a URL that the task has"
    SHOWS_TEXT = "shows a text that the task has"
    PHRASE = "shares a phrase with the task"
    USED_BY_MATCH = "used by a best match"
    MEANING = "close in meaning"
    CLASS_NAMED = "the title names its class"
    FILE_NAMED = "the task names its file"
    SIMILAR_COMMITS = "similar commits changed its file"


_SYMBOL_REASONS = {
    Reason.NAMED: (
        "has a qualified name",
        "is named with its class",
        "is named",
        "is the whole task",
    ),
    Reason.IN_TRACE: ("in a trace",),
    Reason.LINE_NAMED: ("has a named line",),
    Reason.PHRASE: ("shares phrases",),
    Reason.USED_BY_MATCH: ("used by a best match",),
    Reason.MEANING: ("close in meaning",),
}
_OWN_REASONS = {*_SYMBOL_REASONS, Reason.SHOWS_TEXT, Reason.HANDLES_URL}


class Ranking(NamedTuple):
    files: dict[str, float]  # the softmax of their scores, best first
    symbols: dict[Ref, float]  # likewise
    file_signals: Signals[str]
    symbol_signals: Signals[Ref]
    evidence: Evidence
    weights: Weights
    is_weak: bool  # nothing matches well
    is_explained: bool = False  # the reply is to show each signal's part

    @property
    def task(self) -> Task:
        return self.evidence.task

    @property
    def term_weights(self) -> Mapping[str, float]:
        """How much each of the task's terms counts, with its rarity in the project."""
        return self.evidence.term_weights["all"]

    @property
    def title_weights(self) -> Mapping[str, float]:
        return self.evidence.term_weights["title"]

    @property
    def text_matches(self) -> Mapping[str, float]:
        """How well each file's text matches the task, where the best source file has 1."""
        return self.file_signals.get("body matches all", {})

    @property
    def texts(self) -> list[ScreenText]:
        """Those from the screen that the task has, with the code that shows them."""
        return self.evidence.mentions.texts

    def route_lines(self, ref: Ref) -> list[int]:
        """Those of a handler that the task asks for, if that is written in place inside `ref`."""
        return [line for each in self.evidence.endpoints if each.ref == ref for line in each.lines]

    @property
    def asks_for_text(self) -> bool:
        """True if the task asks only where such a text comes from."""
        return asks_only_for(self.task, self.texts)

    @property
    def confidence(self) -> Confidence:
        if self.asks_for_text:
            uses = sum(len(each.uses) for each in self.texts)
            return "high" if uses <= len(self.texts) + 1 else "medium"
        return confidence_of(self.evidence, max(self.candidates().values(), default=0))

    def candidates(self) -> dict[Ref, float]:
        """Symbols, and files that have none, best first, with the probability that each changes."""
        shares = self._relative_shares()
        total = math.fsum(shares.values())
        return {ref: calibrated(share / total) for ref, share in shares.items()}

    def file_probabilities(self) -> dict[str, float]:
        return {path: calibrated(share) for path, share in self.files.items()}

    def reasons(self, ref: Ref) -> list[Reason]:
        """The most telling first."""
        signals, ref = self.symbol_signals, self._ranked_as(ref)
        found = [
            reason
            for reason, names in _SYMBOL_REASONS.items()
            if any(signals.get(name, {}).get(ref, 0) >= _STRONG for name in names)
        ]
        if ref in self.evidence.handlers:
            return [Reason.HANDLES_URL, *found]
        if ref in self.evidence.mentions.showing:
            return [Reason.SHOWS_TEXT, *(each for each in found if each is not Reason.LINE_NAMED)]
        if signals.get("title has its class's words", {}).get(ref, 0) > 0.6:
            found.append(Reason.CLASS_NAMED)
        if not ref.is_file:
            return found
        if self.evidence.mentions.paths.get(ref.path, 0) >= _STRONG:
            found.append(Reason.FILE_NAMED)
        if self.file_signals.get("changed by similar commits", {}).get(ref.path, 0) >= 1:
            found.append(Reason.SIMILAR_COMMITS)
        return found

    def matching_words(self, ref: Ref) -> list[str]:
        """The task's words that a candidate's own text has, the weightiest first."""
        passage = self.evidence.passages.get(self._ranked_as(ref))
        scores = bm25.term_scores(passage, self.term_weights) if passage else {}
        return self.task.words_for(sorted(scores, key=lambda term: -scores[term]))

    def has_own_evidence(self, ref: Ref) -> bool:
        """False for a symbol that ranks only for its file or its class."""
        reasons, words = set(self.reasons(ref)) & _OWN_REASONS, self.matching_words(ref)
        if ref.is_file or reasons - {Reason.USED_BY_MATCH} or (reasons and words):
            return True
        return self.evidence.title_coverage.get(ref, 0) >= _OWN_COVERAGE or len(words) >= _OWN_WORDS

    def parts_of(self, ref: Ref) -> dict[str, float]:
        """What each signal adds to a score, the most first. The names are for display."""
        if self._ranked_as(ref).is_file:
            return contributions(self.file_signals, self.weights["files"], ref.path)
        return contributions(self.symbol_signals, self.weights["symbols"], ref)

    def part_of(self, ref: Ref) -> Ref:
        """What to show of a candidate: of a schema or of settings, the part that matches."""
        return best_part(self.evidence, ref)

    def _ranked_as(self, ref: Ref) -> Ref:
        return ref if self.evidence.has_code(ref.path) else Ref(ref.path)

    def _relative_shares(self) -> dict[Ref, float]:
        """Symbols, and files that have none, on one scale on which the best is 1."""
        snapshot = self.evidence.snapshot
        # The best symbol stands for its file, so that files with and without symbols compare.
        first = next(iter(self.symbols), None)
        scale = self.files[first.path] / self.symbols[first] if first else 1
        shares = {ref: share * scale for ref, share in self.symbols.items()}
        for path, share in self.files.items():
            entry = snapshot.entry(path)
            is_whole = not self.evidence.has_code(path) or Ref(path) in self.evidence.reserved
            if is_whole and (entry.lines or not entry.has_text):
                shares[Ref(path)] = share
        best = max(shares.values(), default=1) or 1
        shares = {ref: share / best for ref, share in shares.items()}

        def lift(refs: list[Ref], least: float) -> None:
            factor = max(least / (max(map(shares.__getitem__, refs), default=1) or 1), 1)
            shares.update({ref: shares[ref] * factor for ref in refs})

        if shares and snapshot.entry(max(shares, key=shares.__getitem__).path).is_test:
            lift([r for r in shares if not snapshot.entry(r.path).is_test], _SOURCE_BESIDE_A_TEST)
        if self.evidence.asked_kinds.get(Kind.DOCUMENT) == 1:
            pages = [ref for ref in shares if self.evidence.kind(ref.path) is Kind.DOCUMENT]
            lift(pages[:1], _PAGE_ASKED_FOR)
        return {ref: shares[ref] for ref in sorted(shares, key=lambda ref: -shares[ref])}
