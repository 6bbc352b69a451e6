"""Cuts source to its most relevant lines, and marks each gap."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache

from context_aware.text.quoting import around
from context_aware.text.terms import terms
from context_aware.text.tokens import count_tokens

_CONTEXT_LINES = 2
_MOST_WINDOWS = 8
_LEAST_RELEVANCE = 0.5  # of the best line's
_GAP_TOKENS = 14
_SHORT_LINE = 50
_LONGEST_LINE = 400


def relevance(lines: Sequence[str], first: int, weights: Mapping[str, float]) -> dict[int, float]:
    """How much each line, by its number, has of the weighted terms."""
    scores = {}
    for number, line in enumerate(lines if weights else (), first):
        if score := math.fsum(map(weights.__getitem__, weights.keys() & terms(line))):
            scores[number] = score
    return scores


def best_lines(
    lines: Sequence[str],
    first: int,
    scores: Mapping[int, float],
    budget: int,
    always: Collection[int],
    weights: Mapping[str, float],
    *,
    fill: bool,
) -> set[int]:
    """Windows around the best lines; with `fill`, widened as far as the budget goes.

    A long line is cut around its word that has the most of the `weights`.
    """
    clipped = cache(lambda number: _clipped(lines[number - first], weights))
    numbers = range(first, first + len(lines))
    kept: set[int] = set()
    spent = _GAP_TOKENS

    def keep(window: Iterable[int]) -> bool:
        nonlocal spent
        new = {number for number in window if number in numbers} - kept
        cost = sum(count_tokens(clipped(number) + "\n") for number in new)
        if new and not any(number - 1 in kept or number + 1 in kept for number in new):
            cost += _GAP_TOKENS
        if fits := spent + cost <= budget:
            kept.update(new)
            spent += cost
        return fits

    keep(always)
    least = _LEAST_RELEVANCE * max(scores.values(), default=0)
    best = sorted((n for n in scores if scores[n] >= least), key=lambda n: (-scores[n], n))
    centres = [
        number
        for number in best[:_MOST_WINDOWS] or [first]
        if keep(range(number - _CONTEXT_LINES, number + _CONTEXT_LINES + 1)) or keep([number])
    ]
    for distance in range(1, len(lines) if fill else 0):
        if not all(keep([centre + distance, centre - distance]) for centre in centres):
            break
    return kept


def only_lines(
    lines: Sequence[str],
    first: int,
    kept: Collection[int],
    comment_mark: str,
    weights: Mapping[str, float],
) -> str:
    numbers = range(first, first + len(lines))
    shown, expected = [], first
    for number in [*sorted(kept), numbers.stop]:
        if number == expected + 1 and len(lines[expected - first].strip()) < _SHORT_LINE:
            shown.append(lines[expected - first])  # no dearer than the mark
        elif number > expected:
            shown.append(f"{comment_mark} … lines {expected}-{number - 1} left out".lstrip())
        if number < numbers.stop:
            shown.append(_clipped(lines[number - first], weights))
        expected = number + 1
    return "\n".join(shown)


def gaps_in(text: str, first: int) -> list[tuple[int, int]]:
    """The first and last line of each gap in an excerpt."""
    gaps, number = [], first
    for line in text.split("\n"):
        if match := re.fullmatch(rf"(?:\S+ )?… lines {number}-(\d+) left out", line):
            gaps.append((number, int(match[1])))
            number = int(match[1])
        number += 1
    return gaps


def _clipped(line: str, weights: Mapping[str, float]) -> str:
    if len(line) <= _LONGEST_LINE:
        return line
    words = list(re.finditer(r"\w{1,100}", line)) if weights else []
    scores = relevance([word[0] for word in words], 0, weights)
    column = words[max(scores, key=scores.__getitem__)].start() if scores else 0
    return around(line, column, _LONGEST_LINE) + " (line cut)"
