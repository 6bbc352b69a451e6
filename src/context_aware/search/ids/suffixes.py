"""The suffix of an id, such as `(int)` or `#2`, which tells overloads apart."""

import re
from collections import defaultdict
from collections.abc import Sequence

from context_aware.model.facts import Symbol
from context_aware.model.ids import group_id, symbol_id


def name_and_suffix(written: str) -> list[tuple[str, str]]:
    """Each way to split it, the longest name first: `operator()` and `adds_(twice)` are names."""
    unnumbered = re.sub(r"#\d+$", "", written)
    names = dict.fromkeys([written, unnumbered, re.sub(r"\([^()]*\)$", "", unnumbered)])
    return [(name, written[len(name) :].replace(" ", "")) for name in names]


def positions_by_id(path: str, symbols: Sequence[Symbol]) -> dict[str, list[int]]:
    """An id without its suffix has all the overloads."""
    positions = defaultdict(list)
    for position, symbol in enumerate(symbols):
        for id_ in {symbol_id(path, symbol), group_id(path, symbol)}:
            positions[id_].append(position)
    return dict(positions)
