"""Makes symbols of the attributes that a class's methods set and its body does not declare."""

from collections import defaultdict
from typing import NamedTuple

from tree_sitter import Node

from context_aware.languages.core.language import text_of
from context_aware.languages.core.signatures import shortened
from context_aware.model.facts import NO_PARENT, NOWHERE, Binding, Symbol

_LONGEST_SIGNATURE = 100


class Attribute(NamedTuple):
    name: Node
    binding: Binding  # scoped to its class


def with_attributes(source: bytes, symbols: list[Symbol], found: list[Attribute]) -> list[Symbol]:
    """Each stands right after its class. It has the line that first sets it, but owns no code."""
    classes = {each.span[1]: at for at, each in enumerate(symbols) if each.is_type}
    taken = {(each.parent, each.short_name) for each in symbols}
    added = defaultdict(list)
    for node, binding in found:
        start, end = binding.scope
        position, name = classes.get(end, NO_PARENT), text_of(node)
        while position != NO_PARENT and symbols[position].span[0] > start:
            position = symbols[position].parent  # a nested class may end where its parent does
        if position != NO_PARENT and symbols[position].is_type and (position, name) not in taken:
            taken.add((position, name))
            added[position].append(_symbol(source, symbols[position], node))
    if not added:
        return symbols
    merged: list[Symbol] = []
    moved = {NO_PARENT: NO_PARENT}
    for position, symbol in enumerate(symbols):
        moved[position], symbol.parent = len(merged), moved[symbol.parent]
        merged.append(symbol)
        for each in added.get(position, ()):
            each.parent = moved[position]
            merged.append(each)
    return merged


def _symbol(source: bytes, owner: Symbol, name: Node) -> Symbol:
    row, column = name.start_point
    start = name.start_byte - min(column, _LONGEST_SIGNATURE)
    text = source[start : name.end_byte + _LONGEST_SIGNATURE].partition(b"\n")[0]
    return Symbol(
        kind="variable",
        name=f"{owner.name}.{text_of(name)}",
        parent=NO_PARENT,
        start_line=row + 1,
        end_line=row + 1,
        name_line=row + 1,
        span=(owner.body_start, owner.body_start),
        body_start=owner.body_start,
        scope=NOWHERE,
        signature=shortened(text.decode(errors="ignore").strip(), _LONGEST_SIGNATURE),
        is_local=True,  # which keeps it out of skeletons, and its line in its method
        is_attribute=True,
    )
