"""Proves that a word in the text means another symbol than ours.

A proof is an exact edge to another definition, that definition itself, or a local variable. A
guess is none, nor is a name from outside the project, whose type we have not read.
"""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache

from context_aware.graph.dependencies import Graph
from context_aware.graph.edges import Edge, Resolution
from context_aware.graph.positions import position_in, position_in_import, start_of
from context_aware.graph.resolve.file_view import FileView
from context_aware.languages.lexical import SourceText
from context_aware.model.facts import WHOLE_FILE, Binding, Span, Symbol, Use
from context_aware.model.ids import Ref

_LONGEST_HEADER = 3000  # characters between a parameter and its function's body


class Proofs:
    """`own` are all the declarations of our symbol."""

    def __init__(self, graph: Graph, own: Sequence[Ref]) -> None:
        self._graph = graph
        self._own = set(own)
        self._symbol = graph.snapshot.symbol(own[0])
        self._is_code = bool(graph.snapshot.entry(own[0].path).language)
        self._owner = graph.owner_of(own[0]) if self._is_code else None
        self._is_provided = graph.resolver.view(own[0].path).language.is_provider(self._symbol)
        self._is_other = cache(self._find_is_other)

    def in_file(
        self,
        path: str,
        word: re.Pattern[str],
        found: Sequence[Span],
        wanted: Collection[int],
        resolved: Sequence[tuple[Use, Resolution]] = (),
    ) -> Mapping[int, Ref | None]:
        """What the words that start at the `wanted` positions mean; None stands for a local.

        `found` has all the file's matches of `word`, and `resolved` any uses that are known.
        """
        source = self._graph.source(path)
        if not self._is_code or not source.language:
            return {}  # a key or a column may be the same thing as a field of its name
        view = self._graph.resolver.view(path)
        defined = dict(self._definitions(view, source, word))
        if all(at in defined and view.symbols[defined[at].position].has_body for at in wanted):
            return defined
        used = list(self._uses(view, source, word, dict(resolved)))
        doubted = {position for position, meant in used if meant is None}
        proven = {at: meant for at, meant in (*used, *defined.items()) if at not in doubted}
        proven.update(self._imports(view, source, word))
        if any(at not in proven for at in wanted):
            proven.update(dict.fromkeys(self._locals(view, source, found)))
        return proven

    def _uses(
        self,
        view: FileView,
        source: SourceText,
        word: re.Pattern[str],
        resolved: dict[Use, Resolution],
    ) -> Iterator[tuple[int, Ref | None]]:
        """Each with the other symbol that it means, if that is proven."""
        for use in view.usage.uses:
            if not word.search(use.expression):
                continue
            steps = use.expression.split(".")
            # A name may be longer than the word, as Ruby's `valid?` is.
            for name in set(filter(word.match, steps)):
                resolution = resolved.get(use) or self._graph.edges.of_use(view.path, use)
                edges = [edge for edge in resolution.edges if edge.name == name]
                times = steps.count(name)
                meant = self._meant(edges) if len(edges) >= times else None
                for skipped in range(times):
                    if (position := position_in(source, use, name, skipped)) is not None:
                        yield position, meant

    def _meant(self, edges: Sequence[Edge]) -> Ref | None:
        is_proven = all(e.is_derived and all(map(self._is_other, e.targets)) for e in edges)
        return edges[0].targets[0] if edges and is_proven else None

    def _find_is_other(self, ref: Ref) -> bool:
        """False also for a variable that may hold our symbol, or be the same field."""
        if ref.is_file or ref in self._own:
            return ref.is_file
        if not self._graph.snapshot.entry(ref.path).language:
            return False
        other = self._graph.snapshot.symbol(ref)
        if other.kind == "variable":
            is_held = self._symbol.kind != "variable" and self._may_hold(other)
            if is_held or self._is_shorthand(ref.path, other):
                return False
        if "variable" not in (other.kind, self._symbol.kind) or self._owner is None:
            return True
        lineage, owner = self._graph.resolver.classes.lineage, self._graph.owner_of(ref)
        return owner is None or not (owner in lineage(self._owner) or self._owner in lineage(owner))

    def _is_shorthand(self, path: str, variable: Symbol) -> bool:
        """True in `const { save } = anything`."""
        source, name = self._graph.source(path), variable.short_name
        start = source.text.find(name, source.start_of(variable.name_line))
        return start >= 0 and source.is_shorthand(start, start + len(name))

    def _may_hold(self, variable: Symbol | Binding) -> bool:
        """True if its value is written with our name, as in `save = store.save`."""
        name = self._symbol.short_name
        return not variable.is_declared and any(name in each.expression for each in variable.values)

    def _imports(
        self, view: FileView, source: SourceText, word: re.Pattern[str]
    ) -> Iterator[tuple[int, Ref]]:
        for statement in view.outline.imports:
            if not word.search(f"{statement.member.rpartition('.')[2]} {statement.alias}"):
                continue
            meant = self._meant(self._graph.edges.of_import(view.path, statement).edges)
            if meant is None or (first := position_in_import(source, statement.line, word)) is None:
                continue
            # The module's path may have the name too.
            count = 1 + len(word.findall(statement.module))
            end = source.start_of(source.line_at(first) + 1)
            for number, match in enumerate(word.finditer(source.text, first, end)):
                if number < count or source.text.endswith(f"{match[0]} as ", first, match.start()):
                    yield match.start(), meant

    def _definitions(
        self, view: FileView, source: SourceText, word: re.Pattern[str]
    ) -> Iterator[tuple[int, Ref]]:
        for position, symbol in enumerate(() if view.language.is_template else view.symbols):
            if not word.search(symbol.name) or not word.match(symbol.short_name):
                continue
            line = source.start_of(symbol.name_line), source.start_of(symbol.name_line + 1)
            starts = [match.start() for match in word.finditer(source.text, *line)]
            if len(starts) > 1:
                # In `Name Name`, the type is a use, which needs a proof of its own.
                uses = (use for use in view.uses_in(symbol.span) if use.line == symbol.name_line)
                used = {start_of(source, use) for use in uses}
                starts = [each for each in starts if each not in used]
            if starts and self._is_other(ref := Ref(view.path, position)):
                yield starts[0], ref

    def _locals(self, view: FileView, source: SourceText, found: Sequence[Span]) -> Iterator[int]:
        yield from (start for start, _ in found if source.is_variable_by_sign(start))
        if self._is_provided:
            return  # a parameter of this name asks for it
        for use in view.usage.uses[-1:]:
            if source.line_at(source.position_of(use.offset)) != use.line:
                return  # the offsets are those of a text that was changed for the parser
        for name in {source.text[start:end] for start, end in found} & view.usage.bindings.keys():
            starts = [
                start
                for start, end in found
                if source.text[start:end] == name
                and not source.is_member(start)
                and source.place_of(start) == "code"
            ]
            yield from self._bound(view, source, name, starts)

    def _bound(self, view: FileView, source: SourceText, name: str, starts: list[int]) -> set[int]:
        """Of the bare words at `starts`, those of locals that cannot stand for our symbol."""

        def within(scope: Span) -> list[int]:
            first, last = (bisect_left(starts, source.position_of(each)) for each in scope)
            return starts[first:last]

        is_callable = self._symbol.kind != "variable" and not self._symbol.is_property
        declared, used, doubted = set[int](), set[int](), set[int]()
        for binding in view.usage.bindings[name]:
            declaration = _declaration(source, binding, starts)
            is_unpacked = any(source.is_shorthand(at, at + len(name)) for at in declaration)
            if is_unpacked or (is_callable and self._may_hold(binding)):
                doubted.update(within(binding.scope))
            else:
                declared.update(declaration)
                used.update(within(binding.scope))
        for each in view.outline.imports:
            if each.alias == name and each.scope != WHOLE_FILE:
                doubted.update(within(each.scope))

        def is_plain(start: int) -> bool:
            end = start + len(name)
            if view.language.methods_have_own_names and source.text.startswith("(", end):
                return False
            return not source.is_shorthand(start, end) and not source.is_label(start, end)

        return declared.union(filter(is_plain, used - declared)) - doubted


def _declaration(source: SourceText, binding: Binding, starts: list[int]) -> list[int]:
    """A binding has no position. Its name is beside its value, or else just before its scope."""
    if binding.values:
        value = source.position_of(binding.values[0].offset)
        at, line = bisect_left(starts, value), source.line_at(value)
        near = starts[max(at - 1, 0) : at + 2]
        if beside := [each for each in near if each != value and source.line_at(each) == line]:
            return [min(beside, key=lambda each: abs(each - value))]
    first = source.position_of(binding.scope[0])
    at = bisect_left(starts, first)
    return [each for each in starts[max(at - 1, 0) : at] if first - each < _LONGEST_HEADER]
