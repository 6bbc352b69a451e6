"""The steps that hold other expressions: tuples, objects, type arguments and their like."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.values import (
    UNKNOWN_VALUE,
    Arguments,
    Class,
    Found,
    Instance,
    Many,
    Method,
    Object,
    Outside,
    Tuple,
    Value,
    Variable,
    erased,
    instance_of,
    nestable,
)
from context_aware.model.facts import CALL, ELEMENT, SPREAD, Compound, Written, read_compound
from context_aware.model.ids import Ref

if TYPE_CHECKING:
    from context_aware.graph.resolve.resolver import Resolver


class Compounds:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._entries = cache(_entries)

    def first(self, view: FileView, step: str, offset: int) -> list[Value]:
        if step.startswith(Compound.OBJECT, 1) or step.startswith(Compound.PROVIDED, 1):
            return [Object(view.path, offset, step)]
        kind, listed = read_compound(step)
        if kind == Compound.AT:
            return self._evaluate(view.path, listed[1], int(listed[0][0]))
        if kind == Compound.FUNCTION:
            if listed[0] and (position := view.bodies.get(int(listed[0][0]))) is not None:
                return [Found((Ref(view.path, position),))]
            return [Method(each) for each in self._arguments(view, listed[1:], offset)[0]]
        arguments = self._arguments(view, listed, offset)
        if kind == Compound.TUPLE:
            return [Tuple(arguments)]
        keys, elements = arguments
        return [Many(each, keys[0] if len(keys) == 1 else UNKNOWN_VALUE) for each in elements]

    def later(self, view: FileView, value: Value, step: str, offset: int) -> list[Value]:
        kind, listed = read_compound(step)
        if kind == Compound.VARIABLE:
            is_instance = isinstance(value, Instance)
            return [Variable(listed[0][0], nestable(erased(value)), is_instance)]
        if kind == Compound.WITH:
            if isinstance(value, Class) and self._resolver.facts.symbol(value.ref).type_parameters:
                return [Instance(value.ref, self._arguments(view, listed, offset))]
            return [instance_of(value)]
        if kind == Compound.IF_LIBRARY:
            is_outside = isinstance(value, Outside)
            return self._evaluate(view.path, listed[0], offset) if is_outside else [value]
        value = erased(value)
        if kind == Compound.LIBRARY_CALL:
            if isinstance(value, Outside):
                return self._evaluate(view.path, listed[0], offset)
            return self._resolver.call(value, CALL)
        if isinstance(value, Tuple):
            position = int(listed[0][0])
            return (
                list(value.arguments[position])
                if position < len(value.arguments)
                else [UNKNOWN_VALUE]
            )
        return self._resolver.step(view, value, ELEMENT, "")

    def member(self, holder: Object, name: str, following: str) -> list[Value]:
        """None if the object does not have it."""
        resolver, view = self._resolver, self._resolver.view(holder.path)
        if holder.step.startswith(Compound.PROVIDED, 1):
            return resolver.names.provided(view, name, holder.offset)

        def answer() -> list[Value]:
            entries = self._entries(holder.step)
            if name in entries:
                return resolver.named(view.path, [Written(e, holder.offset) for e in entries[name]])
            # Of several that are spread, the last one wins.
            for spread in reversed(entries.get(SPREAD, ())):
                for source in self._evaluate(view.path, [spread], holder.offset):
                    found = resolver.step(view, erased(source), name, following)
                    if any(e != UNKNOWN_VALUE and not isinstance(e, Outside) for e in found):
                        return found
            return []

        return resolver.once((holder, name, following), answer)

    def _evaluate(self, path: str, alternatives: list[str], offset: int) -> list[Value]:
        written = [Written(each, offset) for each in alternatives]
        return self._resolver.evaluate(path, written) or [UNKNOWN_VALUE]

    def _arguments(self, view: FileView, listed: list[list[str]], offset: int) -> Arguments:
        contents = self._resolver.contents
        return tuple(
            tuple(map(nestable, contents(self._evaluate(view.path, each, offset))))
            for each in listed
        )


def _entries(step: str) -> dict[str, list[str]]:
    listed = read_compound(step)[1]
    entries: dict[str, list[str]] = {}
    for key, values in zip(listed[::2], listed[1::2], strict=False):
        entries.setdefault(key[0], []).extend(values)
    return entries
