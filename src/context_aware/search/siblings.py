"""Finds the existing name that a new option, field or command is to be like."""

import re
from collections.abc import Iterable, Iterator

from context_aware.graph.dependencies import Graph
from context_aware.search import bm25
from context_aware.search.ranking.task import Task
from context_aware.text.stop_words import STOP_TERMS
from context_aware.text.terms import name_key, name_pieces

_ADDING = {"add", "new", "support", "introduc", "implement", "allow", "option"}  # terms
_COMPARISON = r"(?i)\b(?:like|similar to|same as|analogous to|mirrors?|mirroring)(?: the)? [`'\"]?"
_NAME = r"\b[A-Za-z][a-z\d]{0,30}(?:[A-Z][a-z\d]{1,30}|_[a-z\d]{1,30}){1,6}\b"
_LONGEST_TEXT = 150_000
_MOST_FILES = 25  # a name in more is the project's vocabulary, and no one feature's
_LEAST_SHARE, _MOST_TRIED = 0.4, 8


def sibling_of(graph: Graph, task: Task, paths: Iterable[str]) -> str | None:
    """The name that the task compares with, or else the one in `paths` most like its new name."""
    if _ADDING.isdisjoint(task.views["title"]):
        return None
    said = f"{task.title}\n{task.prose[:2000]}"
    compared = [name for name in task.identifiers[:_MOST_TRIED] if name in said]
    compared = [name for name in compared if re.search(_COMPARISON + re.escape(name), said)]
    for names in (compared, _alike(graph, task, paths)):
        for name in names:
            if 1 < graph.snapshot.frequency(name_key(name)) <= _MOST_FILES:
                return name
    return None


def _alike(graph: Graph, task: Task, paths: Iterable[str]) -> Iterator[str]:
    """Names that differ from the title's new one in a single word, the closest first."""
    snapshot = graph.snapshot
    named = (name for name in task.identifiers if name in task.title)
    if not (new := next((name for name in named if not snapshot.frequency(name_key(name))), None)):
        return
    pieces = name_pieces(new)
    texts = (graph.tree.text(path)[:_LONGEST_TEXT] for path in paths)
    likeness = {}
    for name in sorted({name for text in texts for name in re.findall(_NAME, text)}):
        own = name_pieces(name)
        shared = [a for a, b in zip(own, pieces, strict=False) if a == b and a not in STOP_TERMS]
        if len(own) == len(pieces) == len(shared) + 1 and ("_" in name) == ("_" in new):
            likeness[name] = sum(bm25.rarity(snapshot, piece) for piece in shared)
    whole = sum(bm25.rarity(snapshot, piece) for piece in pieces if snapshot.frequency(piece))
    ranked = sorted(likeness, key=lambda name: -likeness[name])[:_MOST_TRIED]
    yield from (name for name in ranked if likeness[name] >= _LEAST_SHARE * whole)
