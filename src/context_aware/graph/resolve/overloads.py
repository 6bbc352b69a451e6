"""Chooses between functions of one name by the number and the types of a call's arguments."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from context_aware.graph.resolve.conversions import GENERIC, POSSIBLE, SAME, TOP, UNDECIDED, Fit
from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.values import (
    UNKNOWN_VALUE,
    Class,
    Found,
    Imported,
    Instance,
    Outside,
    Value,
)
from context_aware.languages.core.language import Language
from context_aware.model.facts import INSTANCE, MANY, TYPE_ARGUMENTS, Written
from context_aware.model.ids import Ref

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

_FEW = 16  # so many overloads are just tried in turn


class _Match(NamedTuple):
    """A function that may take the arguments."""

    types: list[str]  # as written, one for each argument
    fits: list[Fit]
    is_plain: bool  # it is not generic, and each parameter takes one of the arguments


class Overloads:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._symbol = resolver.facts.symbol
        self._type = resolver.memo.cached(self._find_type)
        self._fitting = resolver.memo.cached(self._find_fitting, most=10_000)
        self._by_first_type = resolver.memo.cached(self._sort_by_first_type, most=1000)

    def narrowed(
        self,
        view: FileView,
        receivers: list[Value],
        values: list[Value],
        call: str,
        arguments: Sequence[Written] | None,
    ) -> list[Value]:
        """Of what a name means on its receivers, what a call of it may run."""
        if len(receivers) > 1:
            return values
        has_receiver = bool(receivers) and not isinstance(receivers[0], Class | Imported)
        refs = sum((each.refs for each in values if isinstance(each, Found)), ())
        if not refs or (fitting := self._fitting(refs, call, has_receiver)) is None:
            return values
        if not fitting:  # a library may have the one that is meant
            return [replace(e, is_certain=False) if isinstance(e, Found) else e for e in values]
        chosen = self.best(view, fitting, arguments, has_receiver)
        if len(chosen) == len(refs):
            return values
        is_chosen = set(chosen).__contains__
        kept = (
            replace(each, refs=tuple(filter(is_chosen, each.refs)))
            if isinstance(each, Found)
            else each
            for each in values
        )
        return [each for each in kept if not isinstance(each, Found) or each.refs]

    def _find_fitting(
        self, refs: tuple[Ref, ...], call: str, has_receiver: bool
    ) -> list[Ref] | None:
        """Those that take so many arguments. None unless all are functions."""
        symbols = {ref: self._symbol(ref) for ref in refs}
        if any(each.kind != "function" or each.is_property for each in symbols.values()):
            return None
        return [ref for ref in refs if symbols[ref].takes(call, has_receiver)]

    def best(
        self,
        view: FileView,
        refs: list[Ref],
        arguments: Sequence[Written] | None,
        has_receiver: bool = False,
    ) -> list[Ref]:
        """Those that may take the arguments, less those that another certainly beats.

        `has_receiver` is true for a call on a value, which fills an extension's first place.
        """
        if arguments is None or len(refs) < 2:
            return refs
        tried = self._plausible(view, refs, arguments[0]) if refs[_FEW:] and arguments else refs
        matches = {
            ref: m for ref in tried if (m := self._match(view, ref, arguments, has_receiver))
        }
        unbeaten = [
            ref
            for ref, match in matches.items()
            if not any(_beats(other, match) for other in matches.values())
        ]
        return unbeaten or refs

    def _plausible(self, view: FileView, refs: list[Ref], first: Written) -> list[Ref]:
        """Less those that want an unrelated class of the project's, as a visitor's do."""
        resolver, language = self._resolver, view.language
        given = [] if first.expression == TYPE_ARGUMENTS else resolver.evaluate(view.path, [first])
        if len(given) != 1 or not isinstance(value := given[0], Instance):
            return refs
        ancestors = resolver.classes.ancestors(value.ref)
        is_open = any(not isinstance(each, Class | Outside) for each in ancestors)
        if is_open or resolver.conversions.converts(language, value):
            return refs
        table = self._by_first_type(tuple(refs), language)
        keys = (None, *resolver.classes.lineage(value.ref))
        return [refs[at] for at in sorted({at for key in keys for at in table.get(key, ())})]

    def _sort_by_first_type(
        self, refs: tuple[Ref, ...], language: Language
    ) -> dict[Ref | None, list[int]]:
        """Their positions, by the class that the first argument has to be; or else under None."""
        resolver, found = self._resolver, defaultdict[Ref | None, list[int]](list)
        for at, ref in enumerate(refs):
            symbol = self._symbol(ref)
            wanted = self._type(ref, (types := symbol.parameters[1:-1].split(","))[0])
            is_plain = not symbol.extends and not (symbol.arity and symbol.arity[1] > len(types))
            is_plain = is_plain and not resolver.conversions.converts(language, wanted)
            if is_plain and isinstance(wanted, Class | Instance):
                for part in resolver.packages.parts(wanted.ref):
                    found[part].append(at)
            else:
                found[None].append(at)
        return found

    def accepts(self, view: FileView, ref: Ref, arguments: Sequence[Written] | None) -> bool:
        """False only if the type of an argument rules it out."""
        return not arguments or bool(self._match(view, ref, arguments, False))

    def _match(
        self, view: FileView, ref: Ref, arguments: Sequence[Written], has_receiver: bool
    ) -> _Match | None:
        symbol = self._symbol(ref)
        if arguments and arguments[-1].expression == TYPE_ARGUMENTS:
            if not symbol.type_parameters:
                return None
            arguments = arguments[:-1]
        given = [self._resolver.evaluate(view.path, [e]) or [UNKNOWN_VALUE] for e in arguments]
        types = list(filter(None, symbol.parameters[1:-1].split(",")))
        is_variadic = symbol.arity is not None and symbol.arity[1] > len(types)
        types = types[has_receiver and bool(symbol.extends) :]
        # The types have lost their arguments, so `Box<T>` must not pass for a generic `Box`.
        is_generic = symbol.type_parameters and "<" not in symbol.signature.partition("(")[2]
        is_plain = not is_variadic and len(types) == len(given) and not is_generic
        match = _Match([], [], is_plain)
        for position, values in enumerate(given):
            written = types[min(position, len(types) - 1)] if types else ""
            fit = self._fit(view, ref, values, written)
            if is_variadic and position >= len(types) - 1:
                one = written.removesuffix("..." if written.endswith("...") else "[]")
                is_open = fit or one == written or self._fit(view, ref, values, one)
                fit = (UNDECIDED if fit == UNDECIDED else POSSIBLE) if is_open else None
            if fit is None:
                return None
            match.types.append(written)
            match.fits.append(fit)
        return match

    def _fit(self, view: FileView, ref: Ref, given: list[Value], written: str) -> Fit | None:
        return self._resolver.conversions.fit(view.language, given, self._type(ref, written))

    def _find_type(self, ref: Ref, written: str) -> Value:
        name, *dimensions = written.replace("...", "[]").split("[]")
        if not all(map(str.isidentifier, name.split("."))):
            return UNKNOWN_VALUE
        expression = ".".join([name, INSTANCE, *[MANY] * len(dimensions)])
        where = self._symbol(ref).span[0]
        found = self._resolver.conversions.declared(ref.path, Written(expression, where))
        return found[0] if len(found) == 1 else UNKNOWN_VALUE


def _beats(one: _Match, other: _Match) -> bool:
    """True if `one` takes the arguments whenever `other` does, and is then preferred."""
    is_better = one.is_plain and not other.is_plain
    for ours, theirs, fit, rival in zip(one.types, other.types, one.fits, other.fits, strict=True):
        if ours == theirs:
            continue
        # A type variable takes the argument's own type, which some languages count as the best.
        is_vague = fit in (TOP, GENERIC) or (rival == GENERIC and fit != SAME)
        if is_vague or not fit.is_certain or rival == UNDECIDED or fit.distance >= rival.distance:
            return False
        is_better = True
    return is_better
