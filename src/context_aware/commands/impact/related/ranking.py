"""Weighs the signals of relatedness, and gives each place its strongest reasons."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import product

from msgspec import json

from context_aware.commands.impact.edits import Edits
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
COMPLETE = "nothing is missing"  # competes with the files, with its weight as its score
_MOST_PATHS, _MOST_CANDIDATES = 20, 150
_LONGEST_LINE = 160
_LEAST_PROBABILITY = 0.01
# The list of tests has the tests, and the others are not edited by hand.
_ROLES = (Role.SOURCE, Role.DATA, Role.DOCS, Role.EXAMPLE)
# These point at a definition or a line, so they also count inside a changed file.
_WITHIN_A_FILE = ("has a copy", "overrides redeclared")
# A reader can act on these at once, so they are given as the reason even if others weigh more.
_MOST_TELLING = ("has a copy", "lists siblings", "lacks a member", "does not fit a call")
_BROKEN = "has a broken use"
_IN_A_CHANGED_FILE = 0.05  # as a probability; commits cannot tell it, so it is not fitted


@cache
def _fitted_weights() -> Mapping[str, float]:
    with open(WEIGHTS_PATH, "rb") as file:
        return json.decode(file.read(), type=dict[str, float])


def gather(edits: Edits, broken: Sequence[BrokenUse]) -> tuple[Clues, list[str]]:
    """The signals, and the unchanged files that compete."""
    snapshot, clues = edits.codebase.snapshot, Clues()
    paths = [*(each.old_path for each in edits.diff.patches if each.lines), *edits.named]
    # A changelog changes with everything.
    telling = [path for path in paths if snapshot.roles.get(path) is not Role.DOCS]
    paths = list(dict.fromkeys(telling or paths))[:_MOST_PATHS]
    if not paths:
        return clues, []
    for each in broken:
        clues.add("is broken", each.user.path, 1 if each.is_exact else 0.7, 0, _BROKEN)
    history.add_history(clues, snapshot, paths)
    history.add_names(clues, snapshot, paths)
    words.add_words(clues, edits)
    words.add_copies(clues, edits)
    words.add_siblings(clues, edits)
    links.add_users(clues, edits)
    links.add_used(clues, edits)
    links.add_naming(clues, edits, paths)
    unchanged = [p for p in clues.paths - edits.paths if snapshot.roles.get(p) in _ROLES]
    # By the plain sum, so that the candidates do not depend on the weights that are fitted on them.
    sums = score(clues.signals, dict.fromkeys(clues.signals, 1.0), unchanged)
    candidates = list(top(sums, _MOST_CANDIDATES))
    history.add_priors(clues, snapshot, paths, candidates)
    return clues, candidates


def find_related(edits: Edits, broken: Sequence[BrokenUse], most: int) -> list[Related]:
    places = ranked(*gather(edits, broken), edits.paths, _fitted_weights())
    return [_related(edits, path, reasons) for path, reasons in list(places.items())[:most]]


def ranked(
    clues: Clues, candidates: Sequence[str], changed: Collection[str], weights: Mapping[str, float]
) -> dict[str, list[Clue]]:
    """Each file with its reasons, the likeliest first. One with no reason to give is left out."""
    scores = {**score(clues.signals, weights, candidates), COMPLETE: weights.get(COMPLETE, 0)}
    probabilities, found = softmax(scores), {}
    for path, probability in probabilities.items():
        parts = contributions(clues.signals, weights, path)
        signals = sorted(parts, key=lambda signal: signal not in _MOST_TELLING)
        reasons = [clues.best[each, path] for each in signals if (each, path) in clues.best]
        if reasons and probability >= _LEAST_PROBABILITY:
            found[path] = reasons
    for signal, path in product(_WITHIN_A_FILE, sorted(changed)):
        if clues.signals[signal].get(path, 0) > 0.5:
            found[path], probabilities[path] = [clues.best[signal, path]], _IN_A_CHANGED_FILE
    return {path: found[path] for path in sorted(found, key=lambda path: -probabilities[path])}


def _related(edits: Edits, path: str, clues: list[Clue]) -> Related:
    """With the best reason that has a line, and the best that is about the whole file."""
    codebase = edits.codebase
    clues = [each for each in clues if each.reason == _BROKEN] or clues
    placed = next((each for each in clues if each.line), None)
    whole = next((each for each in clues if not each.line), None)
    reason = "; ".join(each.reason for each in clues[:3] if each in (placed, whole))
    if placed not in clues[:3] or not placed:
        return Related(path=path, id=codebase.id_of(Ref(path)), line=0, reason=reason)
    (position,) = lines_by_symbol(codebase.snapshot.outline(path).symbols, [placed.line])
    text = around(codebase.graph.source(path).lines[placed.line - 1].strip(), 0, _LONGEST_LINE)
    id_ = codebase.id_of(Ref(path, position))
    return Related(path=path, id=id_, line=placed.line, reason=reason, text=text)
