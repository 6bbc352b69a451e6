"""Finds the members that the project adds to a type from outside it, also to a library's."""

from __future__ import annotations

from itertools import groupby
from typing import TYPE_CHECKING

from msgspec.structs import replace

from context_aware.graph.resolve.conversions import GENERIC, SAME, UNDECIDED, Fit
from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.values import (
    UNKNOWN_VALUE,
    Class,
    Found,
    Instance,
    Many,
    Outside,
    Unknown,
    Value,
    instance_of,
)
from context_aware.languages import language_named
from context_aware.model.facts import CALL, INSTANCE, NO_PARENT, Written
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

_MOST_GUESSES = 4
_SOME_COLLECTION = Outside(builtin="collection")  # which any type of a library may implement


class Extensions:
    """For a language with `has_extensions`. A real member hides an extension."""

    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._symbol = resolver.facts.symbol
        self._named = resolver.memo.cached(self._find_named)

    def added(
        self,
        view: FileView,
        receiver: Value,
        values: list[Value],
        name: Written,
        following: str,
        arguments: list[Written] | None,
    ) -> list[Value]:
        """Takes what a name means among a receiver's own members; gives what it means in all."""
        members = [ref for each in values if isinstance(each, Found) for ref in each.refs]
        if members and not following.startswith(CALL):
            return values
        members = [ref for ref in members if self._symbol(ref).takes(following)]
        if (members and not arguments) or not self._in_scope(view, name):
            return values
        if any(self._resolver.overloads.accepts(view, ref, arguments) for ref in members):
            return values
        found = self.on(view, receiver, name, following)
        if not found and UNKNOWN_VALUE in values and isinstance(receiver, Instance):
            # A test of its type may have made it one of a subclass.
            found = self.on(view, UNKNOWN_VALUE, name, following)
        if isinstance(receiver, Many) and name.expression in view.language.library_methods:
            # Whichever is meant, it is taken to give what the collection's own method does.
            return [*values, *(replace(each, is_hidden=True) for each in found)]
        return [*found, *values] if isinstance(receiver, Unknown) else found or values

    def on(self, view: FileView, receiver: Value, name: Written, following: str) -> list[Value]:
        """The extensions of a name that are in scope and may apply to a receiver."""
        fits = {
            ref: fit
            for ref in self._in_scope(view, name)
            if self._applies(ref, following) and (fit := self._fit(view, receiver, ref))
        }
        certain = [ref for ref, fit in fits.items() if fit.is_certain]
        # The library's type may have a member of such a name itself.
        is_common = name.expression in view.language.library_methods
        if not certain and (is_common or len({ref.path for ref in fits}) > _MOST_GUESSES):
            return []
        if certain and len({self._symbol(ref).parameters for ref in fits}) == 1:
            least = min(fits[ref].distance for ref in certain)
            fits = {ref: fit for ref, fit in fits.items() if fit.distance <= least}
        is_certain = bool(certain) and not (is_common and not isinstance(receiver, Instance))
        return [Found(tuple(refs), is_certain) for _, refs in groupby(fits, lambda ref: ref.path)]

    def declared_in(self, view: FileView, package: str, name: str) -> list[Value]:
        """For an import, which names an extension without its type."""
        refs = [
            ref
            for ref in self._named(name, view.language.family)
            if self._symbol(ref).owner and self._resolver.packages.holder_of(ref) == package
        ]
        return [Found(tuple(group)) for _, group in groupby(refs, lambda ref: ref.path)]

    def is_one(self, ref: Ref) -> bool:
        """Where extensions need no import, that of a project's type counts as its member."""
        symbol, language = self._symbol(ref), self._resolver.view(ref.path).language
        if not language.has_extensions or not (symbol.owner or symbol.extends):
            return False
        return language.imports_extensions or not self._resolver.classes.owners_of(ref)

    def _find_named(self, name: str, family: str) -> list[Ref]:
        facts = self._resolver.facts
        return [
            each.ref
            for each in facts.named(name_key(name))
            if each.name.endswith("." + name) and each.kind != "class"
            if language_named(facts.entry(each.ref.path).language).family == family
            if self._symbol(each.ref).owner or self._symbol(each.ref).extends
            if self.is_one(each.ref)
        ]

    def _in_scope(self, view: FileView, name: Written) -> list[Ref]:
        language, packages = view.language, self._resolver.packages
        named = self._named(name.expression, language.family)
        if not language.imports_extensions:
            return [ref for ref in named if packages.can_use(view, ref)]
        found = [ref for ref in named if self._is_in_scope(view, ref, name.offset)]
        for statement in view.imports_as(name.expression, name.offset):
            package, _, member = f"{statement.module}.{statement.member}".rpartition(".")
            for each in self.declared_in(view, package, member):
                found += each.refs if isinstance(each, Found) else ()
        return sorted(ref for ref in set(found) if packages.can_use(view, ref))

    def _is_in_scope(self, view: FileView, ref: Ref, offset: int) -> bool:
        resolver, symbol = self._resolver, self._symbol(ref)
        opened = resolver.packages.opened(view, offset)
        if resolver.packages.holder_of(ref) in opened:
            return True
        if not symbol.owner or symbol.parent == NO_PARENT:
            return resolver.packages.package_of(ref) in opened
        holder = Ref(ref.path, symbol.parent)
        start, end = self._symbol(holder).span
        return (ref.path == view.path and start <= offset < end) or any(
            isinstance(each, Class | Instance) and holder in resolver.classes.lineage(each.ref)
            for _, classes in resolver.names.classes_around(view, offset)
            for each in classes
        )

    def _applies(self, ref: Ref, following: str) -> bool:
        symbol = self._symbol(ref)
        if following.startswith(CALL) and symbol.kind == "function":
            return symbol.takes(following, has_receiver=True)
        return True

    def _fit(self, view: FileView, receiver: Value, ref: Ref) -> Fit | None:
        symbol, resolver = self._symbol(ref), self._resolver
        written = Written(symbol.extends or f"{symbol.owner}.{INSTANCE}", symbol.span[0])
        wanted, *others = resolver.conversions.declared(ref.path, written)
        if isinstance(wanted, Many) and not isinstance(receiver, Many):
            wanted = _SOME_COLLECTION
        if isinstance(receiver, Class) and not symbol.owner:
            return None
        if isinstance(receiver, Class | Outside):  # a type may stand for its companion
            as_instance = resolver.conversions.fit(view.language, [instance_of(receiver)], wanted)
            if as_instance == SAME or isinstance(receiver, Class):
                return as_instance
        fit = resolver.conversions.fit(view.language, [receiver], wanted)
        return UNDECIDED if others or (fit == GENERIC and isinstance(receiver, Unknown)) else fit
