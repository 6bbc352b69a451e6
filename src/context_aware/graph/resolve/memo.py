"""Caches the resolver's answers, and lets them depend on each other to any depth.

An answer that rests on a cycle depends on where the cycle was entered, so it lasts for one call.
Any other is the same whoever asked first, and is kept. No reply thus depends on earlier calls.
"""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar, TypeVarTuple, cast

from context_aware.graph.resolve.values import Value

Answer = Callable[[], Iterable[Value]]
Arguments = TypeVarTuple("Arguments")
T = TypeVar("T")

_MAX_DEPTH = 24  # keeps within Python's stack


class _TooDeepError(Exception):
    def __init__(self, question: Hashable, answer: Answer) -> None:
        self.postponed = (question, answer)


class Memo:
    def __init__(self) -> None:
        self._kept: dict[Hashable, list[Value]] = {}
        self._cyclic: dict[Hashable, Any] = {}  # also the questions that are under way
        self._cyclic_reads = 0
        self._depth = 0

    def begin_call(self) -> None:
        self._cyclic.clear()

    def once(self, question: Hashable, answer: Answer) -> list[Value]:
        """A recursive request for the same question gets an empty list."""
        if (known := self._kept.get(question)) is not None:
            return known
        if question in self._cyclic:
            self._cyclic_reads += 1
            return cast(list[Value], self._cyclic[question])
        if self._depth >= _MAX_DEPTH:
            raise _TooDeepError(question, answer)
        if self._depth:
            return self._store(question, answer)
        # What lies too deep is answered first, from here, and then what needed it is tried again.
        pending = [(question, answer)]
        while pending:
            try:
                values = self._store(*pending[-1])
                pending.pop()
            except _TooDeepError as error:
                self._cyclic[pending[-1][0]] = []
                pending.append(error.postponed)
        return values

    def cached(
        self, function: Callable[[*Arguments], T], most: int | None = None
    ) -> Callable[[*Arguments], T]:
        """Stands in for `functools.cache` on a function that asks the resolver."""
        kept: dict[tuple[*Arguments], T] = {}

        def ask(*arguments: *Arguments) -> T:
            if arguments in kept:
                return kept[arguments]
            if (question := (ask, arguments)) in self._cyclic:
                self._cyclic_reads += 1
                return cast(T, self._cyclic[question])
            reads, value = self._cyclic_reads, function(*arguments)
            if self._cyclic_reads != reads:
                self._cyclic[question] = value
                return value
            if len(kept) == most:
                del kept[next(iter(kept))]
            kept[arguments] = value
            return value

        return ask

    def _store(self, question: Hashable, answer: Answer) -> list[Value]:
        self._cyclic[question], reads = [], self._cyclic_reads
        self._depth += 1
        try:
            values = list(dict.fromkeys(answer()))
        finally:
            self._depth -= 1
            del self._cyclic[question]
        (self._kept if self._cyclic_reads == reads else self._cyclic)[question] = values
        return values
