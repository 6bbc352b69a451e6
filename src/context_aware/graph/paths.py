"""Finds the chains of uses that lead from one definition to another."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from context_aware.graph.callers import Site
from context_aware.graph.dependencies import Graph
from context_aware.graph.edges import Namesakes
from context_aware.graph.hierarchy import overrides
from context_aware.model.facts import NO_PARENT
from context_aware.model.ids import Ref

_DETOUR = 2  # a chain may be this much longer than the shortest
_MOST_DEFINITIONS = 5000  # whose uses are followed


class Link(NamedTuple):
    site: Site
    used: Namesakes


class Chains(NamedTuple):
    found: list[list[Link]]  # the shortest first
    has_more: bool  # there are more than were asked for
    is_complete: bool  # False if a limit stopped the search before it found any
    followed: list[Ref]  # the definitions whose uses were read, the nearest first


def chains_between(
    graph: Graph,
    starts: Sequence[Ref],
    ends: Sequence[Ref],
    depth: int,
    most: int,
    keeps: Callable[[Link], bool] = lambda _: True,
    most_definitions: int = _MOST_DEFINITIONS,
) -> Chains:
    """An end counts with all that is inside it. `keeps` chooses among the last links."""
    search = _Search(graph, ends, keeps)
    longest, is_complete = search.explore(starts, depth, most_definitions)
    chains = search.chains(starts, longest)
    found = [chain for _, chain in zip(range(most + 1), chains, strict=False)]
    return Chains(found[:most], len(found) > most, is_complete or bool(found), search.followed)


class _Search:
    def __init__(self, graph: Graph, ends: Sequence[Ref], keeps: Callable[[Link], bool]) -> None:
        self._graph = graph
        self._ends = ends
        self._keeps = keeps
        self._onward: dict[Ref, dict[Ref, Link]] = {}  # from each definition, by the next one
        self._last: dict[Ref, Link] = {}  # from each definition, its link to an end
        self._overrides: dict[Ref, list[Ref]] = {}

    @property
    def followed(self) -> list[Ref]:
        return list(self._onward)

    def explore(self, starts: Sequence[Ref], depth: int, most: int) -> tuple[int, bool]:
        """Breadth first. Gives the longest chain worth listing, and whether nothing was left."""
        waiting, seen = deque((start, 1) for start in starts), set(starts)
        while waiting and waiting[0][1] <= depth and len(self._onward) < most:
            user, length = waiting.popleft()
            onward = self._onward.setdefault(user, {})
            for link in sorted(self._links(user), key=lambda link: not link.site.is_exact):
                if any(self._graph.is_inside(ref, end) for ref in link.used for end in self._ends):
                    if self._keeps(link):
                        self._last.setdefault(user, link)
                        depth = min(depth, length + _DETOUR)
                else:
                    for ref in filter(self._leads_on, link.used):
                        onward.setdefault(ref, link)
            waiting.extend((ref, length + 1) for ref in onward if ref not in seen)
            seen.update(onward)
        return depth, not waiting

    def _links(self, user: Ref) -> Iterator[Link]:
        """A call of a method may also reach any of its overrides."""
        graph = self._graph
        if not graph.snapshot.entry(user.path).language:
            return
        for use, resolution in graph.resolved_uses(user, guessed=True):
            for edge in resolution.edges:
                site, first = Site(user, use, edge.name, edge.is_exact), edge.targets[0]
                yield Link(site, edge.targets)
                if edge.is_call and edge.name and not edge.is_through_super and not first.is_file:
                    if first not in self._overrides:
                        self._overrides[first] = overrides(graph, first)
                    likely = site._replace(is_exact=False)
                    yield from (Link(likely, (ref,)) for ref in self._overrides[first])

    def _leads_on(self, ref: Ref) -> bool:
        """A function does, and so does a table of handlers. To name a class runs no method."""
        if ref.is_file:
            return False
        symbol = self._graph.snapshot.symbol(ref)
        return symbol.kind == "function" or (symbol.kind, symbol.parent) == ("variable", NO_PARENT)

    def chains(self, starts: Sequence[Ref], longest: int) -> Iterator[list[Link]]:
        # For each length, the definitions from which a chain of that many links reaches an end.
        reaching = [set[Ref](), set(self._last)]
        while len(reaching) <= longest:
            last = reaching[-1]
            reaching.append({ref for ref, to in self._onward.items() if not last.isdisjoint(to)})

        def of_length(user: Ref, length: int, passed: set[Ref]) -> Iterator[list[Link]]:
            if length == 1:
                yield [self._last[user]]
                return
            for ref, link in self._onward[user].items():
                if ref in reaching[length - 1] and ref not in passed:
                    yield from (
                        [link, *rest] for rest in of_length(ref, length - 1, {ref, *passed})
                    )

        for length in range(1, longest + 1):
            for start in filter(reaching[length].__contains__, starts):
                yield from of_length(start, length, set(starts))
