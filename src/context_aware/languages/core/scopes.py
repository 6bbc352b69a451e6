"""The nested scopes of one file, searchable by offset."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Literal, NamedTuple

from context_aware.model.facts import WHOLE_FILE, Span

ScopeKind = Literal["file", "class", "function", "block"]


class LexicalScope(NamedTuple):
    kind: ScopeKind
    span: Span
    visible: Span  # where its names can be used: a function's are not seen by its own header
    owner: str = ""  # the type that the definitions in it are added to


class Scopes:
    def __init__(self, scopes: Iterable[LexicalScope]) -> None:
        inner = sorted(scopes, key=lambda scope: (scope.span[0], -scope.span[1]))
        self._scopes = [LexicalScope("file", WHOLE_FILE, WHOLE_FILE), *inner]
        self._starts = [scope.span[0] for scope in self._scopes]
        self._parents = [0]
        for position, scope in enumerate(inner):
            self._parents.append(self._climb(position, scope.span[0]))

    def at(self, offset: int, kind: str | None = None) -> LexicalScope:
        """The innermost scope that holds an offset, or the innermost of one kind."""
        position = self._climb(bisect_right(self._starts, offset) - 1, offset)
        while position and kind and self._scopes[position].kind != kind:
            position = self._parents[position]
        return self._scopes[position]

    def around(self, span: Span) -> LexicalScope:
        """The innermost scope that holds a definition, other than its own."""
        position = self._climb(bisect_right(self._starts, span[0]) - 1, span[0])
        while position and self._scopes[position].span[0] == span[0]:
            if self._scopes[position].span[1] > span[1]:
                break
            position = self._parents[position]
        return self._scopes[position]

    def _climb(self, position: int, offset: int) -> int:
        while self._scopes[position].span[1] <= offset:
            position = self._parents[position]
        return position
