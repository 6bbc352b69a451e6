"""Caches the resolver's answers, and lets them depend on each other to any depth."""

from collections.abc import Callable, Hashable, Iterable

from context_aware.graph.resolve.values import Value

Answer = Callable[[], Iterable[Value]]

_MAX_DEPTH = 24  # keeps within Python's stack


class _TooDeepError(Exception):
    def __init__(self, question: Hashable, answer: Answer) -> None:
        self.postponed = (question, answer)


class Memo:
    def __init__(self) -> None:
        self._answers: dict[Hashable, list[Value]] = {}
        self._depth = 0

    def once(self, question: Hashable, answer: Answer) -> list[Value]:
        """A recursive request for the same question gets an empty list."""
        if (known := self._answers.get(question)) is not None:
            return known
        if self._depth >= _MAX_DEPTH:
            raise _TooDeepError(question, answer)
        if self._depth:
            return self._store(question, answer)
        # What lies too deep is answered first, from here, and then what needed it is tried again.
        pending = [(question, answer)]
        while pending:
            try:
                self._store(*pending[-1])
                pending.pop()
            except _TooDeepError as error:
                self._answers[pending[-1][0]] = []  # still under way, in case it is in a cycle
                pending.append(error.postponed)
        return self._answers[question]

    def _store(self, question: Hashable, answer: Answer) -> list[Value]:
        self._answers[question] = []
        self._depth += 1
        try:
            values = self._answers[question] = list(dict.fromkeys(answer()))
        except BaseException:
            del self._answers[question]
            raise
        finally:
            self._depth -= 1
        return values
