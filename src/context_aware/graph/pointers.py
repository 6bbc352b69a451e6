"""Joins a call through a field or a variable to the functions that are stored in it."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cache

from context_aware.graph.edges import Edge, Namesakes
from context_aware.graph.resolve.resolver import Resolver
from context_aware.graph.resolve.values import Found, Instance, Value
from context_aware.model.facts import COMPOUND, Store, Written, read_compound
from context_aware.model.ids import Ref

# Past these, as for `open` in a kernel, only the field is a callee.
_MOST_FILES = 200
_MOST_TARGETS = 12


class Pointers:
    def __init__(self, resolver: Resolver, files_with_name: Callable[[str], list[str]]) -> None:
        self._resolver = resolver
        self._symbol = resolver.facts.symbol
        self._files_with_name = files_with_name
        self._held_by = cache(self._find_held)

    def holders_of(self, functions: Collection[Ref], paths: Iterable[str]) -> list[Ref]:
        """The fields and variables in which these files store one of some functions."""
        names = {self._symbol(ref).short_name for ref in functions}
        found = (
            holder
            for path in paths
            for store in self._resolver.view(path).usage.stores
            if store.expression in names
            if any(ref in functions for refs in self._functions(path, store) for ref in refs)
            for holder in self._holders(path, store.holder, store.offset)
        )
        return list(dict.fromkeys(found))

    def behind(self, edges: Iterable[Edge]) -> list[Edge]:
        """The functions that those edges may run which call a field or a variable."""
        return [
            Edge(refs, edge.name, is_call=True, is_guess=True)
            for edge in edges
            if edge.is_call and not (ref := edge.targets[0]).is_file
            if self._symbol(ref).kind == "variable"
            and self._resolver.view(ref.path).language.has_function_pointers
            for refs in self._held_by(ref)
        ]

    def _find_held(self, holder: Ref) -> list[Namesakes]:
        # An initializer that goes by position names the struct, and not the field.
        names = self._symbol(holder).name.split(".")[-2:]
        paths = sorted({path for name in names for path in self._files_with_name(name)})
        if len(paths) > _MOST_FILES:
            return []
        found = dict.fromkeys(
            refs
            for path in paths
            for store in self._resolver.view(path).usage.stores
            if store.holder.endswith((names[-1], ">"))
            if holder in self._holders(path, store.holder, store.offset)
            for refs in self._functions(path, store)
            if self._symbol(refs[0]).has_body
        )
        return list(found) if len(found) <= _MOST_TARGETS else []

    def _functions(self, path: str, store: Store) -> Iterator[Namesakes]:
        for each in self._resolver.named(path, [store]):
            if isinstance(each, Found) and self._symbol(each.refs[0]).kind == "function":
                yield each.refs

    def _holders(self, path: str, expression: str, offset: int) -> list[Ref]:
        first, *steps = expression.replace("." + COMPOUND, "\n" + COMPOUND).split("\n")
        values = self._resolver.named(path, [Written(first, offset)])
        for step in (each for later in steps for each in later.split(".")):
            values = [new for old in self._resolver.contents(values) for new in self._in(old, step)]
        refs = (ref for each in values if isinstance(each, Found) for ref in each.refs)
        return [ref for ref in refs if self._symbol(ref).kind == "variable"]

    def _in(self, struct: Value, step: str) -> list[Value]:
        """A field, by its name or by its position."""
        if not isinstance(struct, Instance):
            return []
        if not step.startswith(COMPOUND):
            return self._resolver.classes.member(struct.ref, step, None)
        path, parent = struct.ref
        fields: list[Value] = [
            Found((Ref(path, position),))
            for position, each in enumerate(self._resolver.view(path).symbols)
            if each.parent == parent and each.kind == "variable"
        ]
        return fields[int(read_compound(step)[1][0][0]) :][:1]
