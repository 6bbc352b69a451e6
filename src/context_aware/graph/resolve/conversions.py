"""Whether a value can be passed for a type, and how closely it fits."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from context_aware.graph.resolve.values import (
    UNKNOWN_VALUE,
    Class,
    Instance,
    Many,
    Outside,
    Super,
    Value,
    erased,
)
from context_aware.languages.core.language import Language
from context_aware.model.facts import MANY, Written

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver


class Fit(NamedTuple):
    distance: int  # the smaller, the more specific the type
    is_certain: bool = True


SAME = Fit(0)
UNDECIDED = Fit(0, is_certain=False)
POSSIBLE = Fit(500, is_certain=False)  # through a library's hierarchy, which we have not read
TOP = Fit(900)
GENERIC = Fit(901)  # a type variable, or a type that could not be followed


class Conversions:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def declared(self, path: str, written: Written) -> list[Value]:
        """The values of a type. A collection of a type variable is still a collection."""
        values = self._resolver.evaluate(path, [written]) or [UNKNOWN_VALUE]
        is_collection = written.expression.endswith("." + MANY)
        return [Many(e) if is_collection and e == UNKNOWN_VALUE else e for e in values]

    def fit(self, language: Language, given: Sequence[Value], wanted: Value) -> Fit | None:
        """None if no alternative of `given` can be a `wanted`."""
        fits = {self._fit(language, erased(each), erased(wanted)) for each in given}
        if len(fits) == 1:
            return fits.pop()
        return UNDECIDED

    def _fit(self, language: Language, given: Value, wanted: Value) -> Fit | None:
        if not isinstance(wanted, Class | Instance | Outside | Many):
            return GENERIC
        name = _name(wanted)
        if isinstance(given, Outside) and given.is_instance and (own := _name(given)):
            fit = _between_outside(language, own, name)
        elif isinstance(given, Instance | Super):
            fit = self._upwards(language, given, wanted)
        elif isinstance(given, Many):
            fit = self._of_collection(language, given, wanted)
        else:
            return UNDECIDED
        if fit is None and name in language.top_types:
            return TOP if name == language.top_types[0] else POSSIBLE
        if fit is None and (self.converts(language, given) or self.converts(language, wanted)):
            return POSSIBLE
        return fit

    def _upwards(self, language: Language, given: Instance | Super, wanted: Value) -> Fit | None:
        ancestors = self._resolver.classes.ancestors(given.ref)
        name = _name(wanted)
        if isinstance(wanted, Class | Instance):
            parts = self._resolver.packages.parts(wanted.ref)
            if given.ref in parts:
                return SAME
            found = [isinstance(each, Class) and each.ref in parts for each in ancestors]
        else:
            found = [bool(name) and _name(each) == name for each in ancestors]
        if any(found):
            return Fit(1 + found.index(True))
        unread = [each for each in ancestors if not isinstance(each, Class)]
        if isinstance(wanted, Outside):
            is_open = name not in language.conversions and name not in language.top_types
            return POSSIBLE if unread and is_open else None
        return POSSIBLE if any(not isinstance(each, Outside) for each in unread) else None

    def _of_collection(self, language: Language, given: Many, wanted: Value) -> Fit | None:
        """Which kind of collection it is has not been kept."""
        if not isinstance(wanted, Many):
            return Fit(1) if _name(wanted) in language.collection_types else None
        own, other = _name(given.element), _name(wanted.element)
        if own != other and own in language.conversions and other in language.conversions:
            return None  # the elements of an array are not converted
        fit = self.fit(language, [given.element], wanted.element)
        return fit and (Fit(1) if fit.is_certain else fit)

    def converts(self, language: Language, value: Value) -> bool:
        if not language.conversion_prefix or not isinstance(value, Class | Instance):
            return False
        view, prefix = self._resolver.view(value.ref.path), language.conversion_prefix
        members = map(view.symbols.__getitem__, view.children.get(value.ref.position, ()))
        return any(not each.owner and each.short_name.startswith(prefix) for each in members)


def _between_outside(language: Language, given: str, wanted: str) -> Fit | None:
    if given == wanted:
        return SAME
    if wanted in (wider := language.conversions.get(given, ())):
        return Fit(1 + wider.index(wanted))
    is_closed = wanted in language.conversions or wanted in language.top_types
    return POSSIBLE if wanted and not is_closed else None


def _name(value: Value) -> str:
    """Of a type outside the project; empty for anything else, such as the result of a call."""
    if not isinstance(value, Outside) or "()" in value.member:
        return ""
    return value.builtin or (value.member or value.module).rpartition(".")[2]
