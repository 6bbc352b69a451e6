"""The declarations of one name in a file, arranged so that a look-up need not read them all."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from context_aware.model.facts import Binding, Import, Span
from context_aware.model.ids import Ref

Declaration = int | Import | Binding  # a symbol is given by its position

_MANY = 100


class _Namesakes(tuple[Ref, ...]):
    """Each use of them is looked up in several caches, which should not read them all each time."""

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:
        return self._hash


class Declarations:
    """Those that are visible together, by their kind. Bindings are in the order of their values."""

    __slots__ = ("bindings", "imports", "refs", "typed")

    def __init__(self, path: str = "", listed: Iterable[Declaration] = ()) -> None:
        refs = []
        self.imports: list[Import] = []
        self.bindings: list[Binding] = []
        for each in listed:
            if isinstance(each, int):
                refs.append(Ref(path, each))
            elif isinstance(each, Import):
                self.imports.append(each)
            else:
                self.bindings.append(each)
        self.refs = _Namesakes(refs) if len(refs) > _MANY else tuple(refs)
        self.bindings.sort(key=_offset)
        self.typed = [at for at, each in enumerate(self.bindings) if each.is_declared]

    def __bool__(self) -> bool:
        return bool(self.bindings or self.refs or self.imports)

    def __iter__(self) -> Iterator[Declaration]:
        return iter((*(ref.position for ref in self.refs), *self.imports, *self.bindings))

    def bound_before(self, offset: int) -> int:
        """How many of the bindings count at an offset: the earlier ones, or else all."""
        return bisect_left(self.bindings, offset, key=_offset) or len(self.bindings)


def _offset(binding: Binding) -> int:
    return binding.values[0].offset if binding.values else -1


UNDECLARED = -1, Declarations()


class Scopes:
    __slots__ = ("_by_start", "_found", "_outer", "_path", "_spans")

    def __init__(self, path: str, declared: Iterable[tuple[Span, Declaration]]) -> None:
        self._path = path
        self._by_start: dict[int, list[tuple[int, Declaration]]] = defaultdict(list)
        for (start, end), each in declared:
            self._by_start[start].append((end, each))
        self._spans = spans = sorted(
            {(start, -end) for start, listed in self._by_start.items() for end, _ in listed}
        )
        self._found: dict[int, tuple[int, Declarations]] = {}
        self._outer: list[int] = []  # for each span, the last one before it that ends later
        for at, (_, negated_end) in enumerate(spans):
            self._outer.append(self._last_that_holds(at - 1, -negated_end))

    def at(self, offset: int) -> tuple[int, Declarations]:
        """The innermost declarations, after their scope's start."""
        at = self._last_that_holds(bisect_right(self._spans, (offset, 1)) - 1, offset)
        if at < 0:
            return UNDECLARED
        if at not in self._found:
            start, _ = self._spans[at]
            holding = (each for end, each in self._by_start[start] if offset < end)
            self._found[at] = start, Declarations(self._path, holding)
        return self._found[at]

    def _last_that_holds(self, at: int, offset: int) -> int:
        while at >= 0 and -self._spans[at][1] <= offset:
            at = self._outer[at]
        return at
