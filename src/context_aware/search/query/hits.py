"""What the searches by words and by pattern have in common."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from context_aware.model.facts import Symbol
from context_aware.model.ids import FILE, Ref
from context_aware.model.results import Kind


class Hit(NamedTuple):
    ref: Ref
    reasons: tuple[str, ...] = ()
    lines: tuple[int, ...] = ()  # those that match, where the search knows them
    is_named: bool = False  # the query asks for this very thing, not for some text in it
    is_exact: bool = False  # and it spells its name or its path


class Filter(NamedTuple):
    """What a search is limited to."""

    kind: Kind | None
    has_path: Callable[[str], bool]


def lines_by_symbol(
    symbols: list[Symbol], lines: list[int], kind: Kind | None = None
) -> dict[int, list[int]]:
    """Groups lines under the innermost symbol around them, or the innermost of one kind."""
    owners = dict.fromkeys(lines, FILE)
    for position, symbol in enumerate(symbols if lines else ()):
        if kind == symbol.kind or (kind is None and not symbol.is_local):
            first, last = (
                bisect_left(lines, symbol.start_line),
                bisect_right(lines, symbol.end_line),
            )
            owners.update(dict.fromkeys(lines[first:last], position))
    groups = defaultdict(list)
    for line, position in owners.items():
        groups[position].append(line)
    return groups
