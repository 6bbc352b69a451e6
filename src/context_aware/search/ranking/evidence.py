"""What the signals of files and of symbols are computed from."""

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, TypeVar

from context_aware.graph.dependencies import Graph
from context_aware.graph.routes import routing_files
from context_aware.languages.formats.outlines import format_of
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.search import bm25
from context_aware.search.ranking.kinds import asked_kinds, kind_of
from context_aware.search.ranking.mentions import Mentions
from context_aware.search.ranking.routes import handler_shares
from context_aware.search.ranking.task import Task
from context_aware.text.terms import terms

if TYPE_CHECKING:
    from context_aware.search.routes import Named

K = TypeVar("K", str, Ref)
Signals = dict[str, dict[K, float]]  # by signal, then by candidate; a missing value is 0

_CEILING = 1.5  # a test or a document may match better than any source, but only so much counts
_FRAMES_SHARE = 0.96


class Evidence:
    def __init__(self, graph: Graph, task: Task, cosines: Mapping[Ref, float]) -> None:
        self.graph = graph
        self.snapshot = snapshot = graph.snapshot
        self.task = task
        self.mentions = Mentions(graph, task)
        self.cosines = cosines
        self.term_weights = {
            name: {term: weight * bm25.rarity(snapshot, term) for term, weight in view.items()}
            for name, view in task.views.items()
        }
        self.passages: dict[Ref, bm25.Passage] = {}  # of the leading files
        self.passage_scores = cache(self._passage_scores)  # call only once `passages` is full
        self.kind = cache(lambda path: kind_of(path, snapshot.roles[path]))
        self.asked_kinds = asked_kinds(task)

    def _passage_scores(self, view: str) -> dict[Ref, float]:
        weights = self.term_weights[view]
        return {
            ref: bm25.score(each, weights) for ref, each in self.passages.items() if each.counts
        }

    @cached_property
    def title_coverage(self) -> dict[Ref, float]:
        """The share of the title's words, by weight, that each passage's own text has."""
        weights = self.term_weights["title"]
        total = sum(weights.values()) or 1
        return {
            ref: sum(weights.get(term, 0) for term in passage.counts) / total
            for ref, passage in self.passages.items()
        }

    @cached_property
    def endpoints(self) -> list["Named"]:
        """Those whose URL the task has."""
        if "/" not in self.task.text or not routing_files(self.graph):
            return []
        from context_aware.search.routes import named_endpoints

        return named_endpoints(self.graph, self.task.text)

    @cached_property
    def handlers(self) -> dict[Ref, float]:
        """Of those endpoints, each with the share of the ranking that is set aside for it."""
        return handler_shares(self.endpoints)

    @cached_property
    def reserved(self) -> dict[Ref, float]:
        """The shares that are set aside: for those handlers, or for a bare trace's frames."""
        frames = self.mentions.frames if self.task.is_only_a_trace else {}
        total = sum(strength**2 for strength in frames.values())
        return {r: _FRAMES_SHARE * s**2 / total for r, s in frames.items()} or self.handlers

    def has_code(self, path: str) -> bool:
        """False for a file that is ranked whole, since it has no symbols or is no code."""
        return bool(self.snapshot.entry(path).language and self.snapshot.outline(path).symbols)

    @cached_property
    def asked_parts(self) -> dict[Ref, float]:
        """The definitions that the title names with their kind, as in "the Memo message"."""
        return {
            ref: strength
            for ref, strength in self.mentions.title_names.items()
            if (kind := format_of(ref.path)) and self.task.views["title"].keys() & terms(kind.words)
        }

    @cached_property
    def asked_paths(self) -> set[str]:
        named = {path for path, strength in self.mentions.paths.items() if strength == 1}
        roles = self.snapshot.roles
        return named | {path for path, _ in self.asked_parts if roles[path] is Role.DATA}

    def is_asked_for(self, path: str) -> float:
        """How clearly the task asks for this file, or for its kind."""
        return 1 if path in self.asked_paths else self.asked_kinds.get(self.kind(path), 0)

    def closeness(self) -> dict[Ref, float]:
        """The cosines of the nearest symbols, stretched from 0 to 1."""
        least = min(self.cosines.values(), default=0)
        return self.scaled({ref: cosine - least for ref, cosine in self.cosines.items()})

    def scaled(self, scores: Mapping[K, float], floor: float = 0) -> dict[K, float]:
        """Relative to the best source, so that signals compare across tasks and repositories."""
        roles = self.snapshot.roles
        of_source = (
            score
            for key, score in scores.items()
            if roles[key if isinstance(key, str) else key.path] is Role.SOURCE
        )
        best = max(max(of_source, default=0), max(scores.values(), default=0) / 4, floor) or 1
        return {key: min(score / best, _CEILING) for key, score in scores.items()}


def per_file(scores: Mapping[Ref, float], total: bool = False) -> dict[str, float]:
    found: dict[str, float] = defaultdict(float)
    for (path, _), score in scores.items():
        found[path] = math.hypot(found[path], score) if total else max(found[path], score)
    return found
