"""Cuts source to its most relevant lines, and marks each gap."""

import math
import re
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cache

from context_aware.text.quoting import around
from context_aware.text.terms import terms
from context_aware.text.tokens import count_tokens

_CONTEXT_LINES = 2
_MOST_WINDOWS = 8
_LEAST_RELEVANCE = 0.5  # of the best line's
_GAP_TOKENS = 14
_SHORT_LINE = 50
_LONGEST_LINE, _LONGEST_MATCH = 400, 160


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
    among: Container[int] | None = None,
) -> set[int]:
    """Windows around the best lines; with `fill`, widened as far as the budget goes.

    A long line is cut around its word that has the most of the `weights`.
    """
    clipped = cache(lambda number: _clipped(lines[number - first], weights))
    numbers = range(first, first + len(lines)) if among is None else among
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

    for number in always:
        keep([number])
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
    columns: Mapping[int, int] | None = None,
) -> tuple[str, list[tuple[int, int]]]:
    """The text with a line for each gap, and the gaps.

    With `columns`, the lines are matches: they stand alone, and are cut shorter, around those.
    """
    stop, are_matches = first + len(lines), columns is not None
    shown, gaps, expected = [], [], first
    for number in [*sorted(kept), stop]:
        is_short = number == expected + 1 and len(lines[expected - first].strip()) < _SHORT_LINE
        if is_short and not are_matches:
            shown.append(lines[expected - first])  # it costs no more than the mark
        elif number > expected:
            shown.append(gap_line(comment_mark, expected, number - 1))
            gaps.append((expected, number - 1))
        if number < stop:
            line = lines[number - first]
            if columns is None or len(line) <= _LONGEST_MATCH:
                shown.append(_clipped(line, weights))
            else:
                column = columns.get(number) or _best_column(line, weights)
                shown.append(around(line, column, _LONGEST_MATCH))
        expected = number + 1
    return "\n".join(shown), gaps


def gap_line(comment_mark: str, first: int, last: int) -> str:
    return f"{comment_mark} … lines {first}-{last} left out".lstrip()


def _clipped(line: str, weights: Mapping[str, float]) -> str:
    if len(line) <= _LONGEST_LINE:
        return line
    return around(line, _best_column(line, weights), _LONGEST_LINE) + " (line cut)"


def _best_column(line: str, weights: Mapping[str, float]) -> int:
    words = list(re.finditer(r"\w{1,100}", line)) if weights else []
    scores = relevance([word[0] for word in words], 0, weights)
    return words[max(scores, key=scores.__getitem__)].start() if scores else 0


def block_at(lines: Sequence[str], number: int, most: int) -> range:
    """A line, with the deeper ones under it and their closing bracket unless they exceed `most`."""
    head = lines[number - 1]
    last, depth = number, len(head) - len(head.lstrip())
    if not head.rstrip().endswith(("(", "[", "{", ":", ",", "=", "=>", "->", "do", "|")):
        return range(number, number + 1)
    for at, line in enumerate(lines[number : number + most], number + 1):
        if not (text := line.lstrip()):
            continue
        if len(line) - len(text) <= depth:
            is_closing = text[0] in ")]}" or text.rstrip() == "end"
            return range(number, (at if is_closing else last) + 1)
        last = at
    return range(number, (last if number + most >= len(lines) else number) + 1)
