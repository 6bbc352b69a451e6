"""Tells quickly which routes and URLs may match, so that not every pair is tried.

A URL needs all of a route's literal segments, or else has to start with one and have the rest.
"""

from collections import defaultdict
from collections.abc import Iterable

from context_aware.graph.routes.patterns import literal_segments, spellings


class Routes:
    """A tree of their literal segments, from the last one back. Each is known by a number."""

    def __init__(self) -> None:
        self._before: dict[str, Routes] = defaultdict(Routes)
        self._ending: list[int] = []  # those that have no further literal segment
        self._all: list[int] = []

    def add(self, number: int, route: str) -> None:
        node = self
        for segment in reversed(literal_segments(route)):
            node = node._before[segment]
            node._all.append(number)
        node._ending.append(number)

    def that_may_match(self, url: str) -> list[int]:
        first, every = spellings(url)
        found, nodes = set[int](), [self]
        for node in nodes:
            found.update(node._ending)
            for segment in node._before.keys() & every:
                if segment in first:
                    found.update(node._before[segment]._all)
                else:
                    nodes.append(node._before[segment])
        return sorted(found)


class Urls:
    """Each is known by its position."""

    def __init__(self, urls: Iterable[str]) -> None:
        self._all: set[int] = set()
        self._starting: dict[str, set[int]] = defaultdict(set)
        self._having: dict[str, set[int]] = defaultdict(set)
        for number, url in enumerate(urls):
            self._all.add(number)
            for table, segments in zip((self._starting, self._having), spellings(url), strict=True):
                for each in segments:
                    table[each].add(number)

    def that_may_match(self, route: str) -> set[int]:
        found, left = set[int](), self._all
        for segment in reversed(literal_segments(route)):
            having = self._having.get(segment, set())
            left = having if left is self._all else left & having
            found |= left & self._starting.get(segment, set())
        return found | left
