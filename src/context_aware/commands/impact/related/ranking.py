"""Weighs the signals of relatedness, and gives each place its strongest reasons."""

import os
from collections.abc import Mapping, Sequence
from functools import cache

from msgspec import json

from context_aware.commands.impact.change import Change
from context_aware.commands.impact.related import history, links, words
from context_aware.commands.impact.related.clues import Clue, Clues
from context_aware.commands.impact.removed_names import BrokenUse
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.model.impact import Related
from context_aware.search.query.hits import lines_by_symbol
from context_aware.search.ranking.scorer import contributions, score, softmax, top
from context_aware.text.quoting import around

WEIGHTS_PATH = os.path.join(os.path.dirname(__file__), "weights.json")
_MOST_PATHS, _MOST_CANDIDATES = 20, 150
_LONGEST_LINE = 160
_LEAST_PROBABILITY = 0.01
# The list of tests has the tests, and the others are not edited by hand.
_ROLES = (Role.SOURCE, Role.DATA, Role.DOCS, Role.EXAMPLE)
# These point at a definition or a line, so they also count inside a changed file.
_WITHIN_A_FILE = ("has a copy", "overrides redeclared")


@cache
def _fitted_weights() -> Mapping[str, float]:
    with open(WEIGHTS_PATH, "rb") as file:
        return json.decode(file.read(), type=dict[str, float])


def gather(change: Change, broken: Sequence[BrokenUse]) -> tuple[Clues, list[str]]:
    """The signals, and the unchanged files that compete."""
    snapshot, clues = change.codebase.snapshot, Clues()
    paths = [*(each.old_path for each in change.diff.patches), *(r.path for r in change.edited)]
    paths = list(dict.fromkeys(paths))[:_MOST_PATHS]
    if not paths:
        return clues, []
    for each in broken:
        clues.add("is broken", each.user.path, 1 if each.is_exact else 0.7, each.line, each.reason)
    history.add_history(clues, snapshot, paths)
    history.add_names(clues, snapshot, paths)
    words.add_words(clues, change)
    words.add_copies(clues, change)
    words.add_siblings(clues, change)
    links.add_users(clues, change)
    links.add_used(clues, change)
    links.add_naming(clues, change, paths)
    unchanged = [p for p in clues.paths - change.paths if snapshot.roles.get(p) in _ROLES]
    # By the plain sum, so that the candidates do not depend on the weights that are fitted on them.
    sums = score(clues.signals, dict.fromkeys(clues.signals, 1.0), unchanged)
    candidates = list(top(sums, _MOST_CANDIDATES))
    history.add_priors(clues, snapshot, paths, candidates)
    return clues, candidates


def find_related(change: Change, broken: Sequence[BrokenUse], most: int) -> list[Related]:
    """One place for each file, the likeliest first. A file with no reason to give is left out."""
    (clues, candidates), weights = gather(change, broken), _fitted_weights()
    inside = {
        path: [clues.best[signal, path]]
        for signal in _WITHIN_A_FILE
        for path in sorted(change.paths)
        if (signal, path) in clues.best and clues.signals[signal][path] > 0.5
    }
    found = {}
    for path, probability in softmax(score(clues.signals, weights, candidates)).items():
        parts = contributions(clues.signals, weights, path)
        reasons = [clues.best[each, path] for each in parts if (each, path) in clues.best]
        if reasons and probability >= _LEAST_PROBABILITY:
            found[path] = reasons
    listed = [*list(found.items())[: most // 2], *inside.items(), *list(found.items())[most // 2 :]]
    return [_related(change, path, reasons) for path, reasons in listed[:most]]


def _related(change: Change, path: str, clues: list[Clue]) -> Related:
    """With the best reason that has a line, and the best that is about the whole file."""
    codebase = change.codebase
    placed = next((each for each in clues if each.line), None)
    whole = next((each for each in clues if not each.line), None)
    reason = "; ".join(each.reason for each in clues[:3] if each in (placed, whole))
    if placed not in clues[:3] or not placed:
        return Related(path=path, id=codebase.id_of(Ref(path)), line=0, reason=reason)
    (position,) = lines_by_symbol(codebase.snapshot.outline(path).symbols, [placed.line])
    text = around(codebase.graph.source(path).lines[placed.line - 1].strip(), 0, _LONGEST_LINE)
    id_ = codebase.id_of(Ref(path, position))
    return Related(path=path, id=id_, line=placed.line, reason=reason, text=text)
