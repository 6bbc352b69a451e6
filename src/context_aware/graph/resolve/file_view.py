"""One file's facts, arranged for looking up names."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from context_aware.graph.resolve.facts import Facts
from context_aware.graph.resolve.scopes import UNDECLARED, Declaration, Declarations, Scopes
from context_aware.languages import language_named
from context_aware.model.facts import (
    CONSTRUCT,
    NO_PARENT,
    NOWHERE,
    Binding,
    Import,
    Span,
    Symbol,
    Usage,
    Use,
)

_MOST_SCANS, _MOST_SCANNED_NAMES = 8, 50  # past these, a table of the uses' names pays


class FileView:
    def __init__(self, facts: Facts, path: str) -> None:
        self._facts = facts
        self.path = path
        self.language = language_named(facts.entry(path).language)
        self.outline = facts.outline(path)
        self.symbols = self.outline.symbols
        self._scopes: dict[tuple[str, bool], Scopes] = {}
        self._assigned: dict[tuple[str, int], list[Binding]] = {}
        self._scans = 0

    @cached_property
    def members(self) -> dict[tuple[int, str], list[int]]:
        """The positions of those in a body, by their parent's position and their name."""
        found = defaultdict(list)
        for position, symbol in enumerate(self.symbols):
            if not symbol.owner:
                found[symbol.parent, symbol.short_name].append(position)
        return found

    @cached_property
    def _declared(self) -> dict[str, list[tuple[Span, Declaration]]]:
        found: dict[str, list[tuple[Span, Declaration]]] = defaultdict(list)
        types = {position for position, symbol in enumerate(self.symbols) if symbol.is_type}
        for position, symbol in enumerate(self.symbols):
            if symbol.parent not in types:
                found[symbol.short_name].append((symbol.scope, position))
        for each in self.outline.imports:
            found[each.alias].append((each.scope, each))
        return found

    @cached_property
    def top_variables(self) -> list[int]:
        symbols = enumerate(self.symbols)
        return [at for at, each in symbols if each.parent == NO_PARENT and each.kind == "variable"]

    @cached_property
    def usage(self) -> Usage:
        return self._facts.usage(self.path)

    @cached_property
    def _starts(self) -> list[int]:
        return [symbol.span[0] for symbol in self.symbols]

    @cached_property
    def _parents(self) -> set[int]:
        return {symbol.parent for symbol in self.symbols if symbol.scope == NOWHERE}

    @cached_property
    def children(self) -> dict[int, list[int]]:
        """The positions of the symbols, by that of their parent."""
        found = defaultdict(list)
        for position, symbol in enumerate(self.symbols):
            found[symbol.parent].append(position)
        return dict(found)

    @cached_property
    def _owners(self) -> set[str]:
        return {symbol.owner for symbol in self.symbols}

    @cached_property
    def bodies(self) -> dict[int, int]:
        """The positions of functions and classes, by the offset of their body."""
        return {s.body_start: at for at, s in enumerate(self.symbols) if s.kind != "variable"}

    @cached_property
    def mentioned_names(self) -> set[str]:
        """The names that this file imports, or starts an expression with."""
        return {*self._declared, *(use.expression.partition(".")[0] for use in self.usage.uses)}

    def is_alias(self, position: int) -> bool:
        """True for a type that stands for another, unless it lists members of its own."""
        return bool(self.symbols[position].values) and position not in self._parents

    def is_object(self, position: int) -> bool:
        """True for a variable whose value is written out, with members of its own."""
        symbol = self.symbols[position]
        if symbol.kind != "variable" or symbol.is_declared:
            return False
        if any(each.expression.endswith("." + CONSTRUCT + "}") for each in symbol.values):
            return False  # what looks like its members is in a constructor's arguments
        is_added_to = self.language.prototype_attribute and symbol.name in self._owners
        return position in self._parents or bool(is_added_to)

    def uses_in(self, span: Span) -> list[Use]:
        uses = self.usage.uses
        first, last = (bisect_left(uses, edge, key=lambda use: use.offset) for edge in span)
        return uses[first:last]

    def uses_with(self, names: Collection[str]) -> list[Use]:
        """Those that have one of the names as a step."""
        uses, self._scans = self.usage.uses, self._scans + 1
        if self._scans > _MOST_SCANS or len(names) > _MOST_SCANNED_NAMES:
            table = self._uses_by_step
            return [
                uses[at] for at in sorted({at for e in table.keys() & names for at in table[e]})
            ]
        may_have = re.compile(
            "|".join(map(re.escape, sorted(names)))
        ).search  # quicker than a split
        return [
            use
            for use in uses
            if may_have(use.expression) and any(e in names for e in use.expression.split("."))
        ]

    @cached_property
    def _uses_by_step(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for at, use in enumerate(self.usage.uses):
            for step in use.expression.split("."):
                found[step].append(at)
        return found

    def count_of(self, name: str) -> int:
        """Of its declarations other than locals."""
        return len(self._declared.get(name, ()))

    def imports_as(self, alias: str, offset: int) -> list[Import]:
        """Of all scopes that hold the offset, the latest first."""
        declared = reversed(self._declared.get(alias, ()))
        return [
            each
            for (start, end), each in declared
            if isinstance(each, Import) and start <= offset < end
        ]

    def around(self, offset: int) -> Iterator[tuple[int, Symbol]]:
        """The symbols that hold an offset, from the inside out."""
        position = bisect_right(self._starts, offset) - 1
        while position != NO_PARENT:
            symbol = self.symbols[position]
            if offset < symbol.span[1]:
                yield position, symbol
            position = symbol.parent

    def visible(self, name: str, offset: int, with_locals: bool) -> tuple[int, Declarations]:
        """The innermost declarations of a name, other than members, after their scope's start."""
        if (scopes := self._scopes.get((name, with_locals))) is None:
            declared = self._declared.get(name, [])
            if with_locals:
                declared = declared + [(e.scope, e) for e in self.usage.bindings.get(name, ())]
            if not declared:
                return UNDECLARED
            scopes = self._scopes[name, with_locals] = Scopes(self.path, declared)
        return scopes.at(offset)

    def assigned_to(self, position: int, name: str) -> list[Binding]:
        """What the methods of the class at a position assign to an attribute."""
        if (name, position) not in self._assigned:
            start, end = self.symbols[position].span
            alike = self._attributes.get((name, end), ())
            if not alike:
                return []
            self._assigned[name, position] = [each for each in alike if each.scope[0] >= start]
        return self._assigned[name, position]

    @cached_property
    def _attributes(self) -> dict[tuple[str, int], list[Binding]]:
        """By their name and the end of their class."""
        found = defaultdict(list)
        for name, bindings in self.usage.attributes.items():
            for each in bindings:
                found[name, each.scope[1]].append(each)
        return found
