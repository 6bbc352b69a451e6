"""Gives a member's type variables the meaning that they have for its receiver."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from context_aware.graph.resolve.values import (
    Arguments,
    Class,
    Instance,
    Many,
    Method,
    Tuple,
    Value,
    Variable,
    nestable,
)
from context_aware.model.facts import SELF_TYPE
from context_aware.model.ids import Ref

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver

Meanings = Callable[[str], Sequence[Value]]  # of a variable, by its name; none if it has none


class Generics:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._seen_as = resolver.memo.cached(self._find_seen_as)

    def bind(self, values: Iterable[Value], owner: Ref, receiver: Instance | None) -> list[Value]:
        """For the values of a member of `owner`. A variable with no meaning becomes its bound."""
        meanings = partial(self._meaning, owner, receiver)
        return [new for old in values for new in _replaced(old, meanings)]

    def _meaning(self, owner: Ref, receiver: Instance | None, name: str) -> Sequence[Value]:
        if receiver is None or owner.is_file:
            return ()
        if name == SELF_TYPE:
            return (receiver,)
        names = self._resolver.facts.symbol(owner).type_parameters
        if name not in names:
            return ()
        return dict(zip(names, self._seen_as(receiver, owner), strict=False)).get(name, ())

    def _find_seen_as(self, instance: Instance, ancestor: Ref) -> Arguments:
        """The type arguments that an instance has for one of the classes above it."""
        classes, seen, pending = self._resolver.classes, {instance.ref}, [instance]
        for each in pending:
            if each.ref == ancestor:
                return each.arguments
            for base in self.bind(classes.written_bases(each.ref), each.ref, each):
                if isinstance(base, Class | Instance) and base.ref not in seen:
                    seen.add(base.ref)
                    pending.append(Instance(base.ref) if isinstance(base, Class) else base)
        return ()


def _replaced(value: Value, meanings: Meanings) -> Sequence[Value]:
    match value:
        case Variable(name, bound, is_instance):
            found = meanings(name)
            if not is_instance:
                found = [Class(each.ref) for each in found if isinstance(each, Instance)]
            return found or [bound]
        case Many(element, key):
            key = key and nestable(_replaced(key, meanings)[0])
            return [Many(nestable(each), key) for each in _replaced(element, meanings)]
        case Method(result):
            return [Method(nestable(each)) for each in _replaced(result, meanings)]
        case Instance(ref, arguments) if arguments:
            return [Instance(ref, _all_replaced(arguments, meanings))]
        case Tuple(arguments):
            return [Tuple(_all_replaced(arguments, meanings))]
    return [value]


def _all_replaced(arguments: Arguments, meanings: Meanings) -> Arguments:
    return tuple(
        tuple(dict.fromkeys(nestable(new) for old in each for new in _replaced(old, meanings)))
        for each in arguments
    )
