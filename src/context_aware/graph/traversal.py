"""Transitive walks over uses, breadth first. They are lazy, so a caller may stop at any point.

A single step is `Graph.resolved_uses` one way, and `callers.users_of` the other.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from context_aware.graph.callers import Site, users_of
from context_aware.graph.dependencies import Graph
from context_aware.graph.edges import Edge, Namesakes
from context_aware.model.ids import Ref


class Hop(NamedTuple):
    """A use that a walk found."""

    site: Site
    used: Namesakes
    previous: "Hop | None"  # how the walk got here; None at depth 1
    depth: int
    is_exact: bool  # of the whole chain; `site.is_exact` is of this hop alone

    def chain(self) -> list["Hop"]:
        """A shortest chain from a start of the walk, ending with this hop."""
        hops = [self]
        while previous := hops[-1].previous:
            hops.append(previous)
        return hops[::-1]


# A hop, and the definitions from which the walk goes on.
_Expand = Callable[[Namesakes, Hop | None], Iterable[tuple[Hop, Sequence[Ref]]]]


def walk_users(
    graph: Graph,
    starts: Sequence[Namesakes],
    depth: int,
    find_sites: Callable[[Namesakes], Iterable[Site]] | None = None,
) -> Iterator[Hop]:
    """The users of the starts, then theirs. `find_sites` may limit or filter each search."""

    def expand(used: Namesakes, previous: Hop | None) -> Iterator[tuple[Hop, Sequence[Ref]]]:
        sites = find_sites(used) if find_sites else users_of(graph, used).sites
        hops = (_hop(site, used, previous) for site in sites)
        for hop in sorted(hops, key=lambda hop: not hop.is_exact):
            yield hop, () if hop.site.user.is_file else (hop.site.user,)

    return _walk(starts, depth, expand)


def walk_callees(graph: Graph, starts: Sequence[Ref], depth: int) -> Iterator[Hop]:
    """What the starts call, and the functions and classes that they name; then those functions'."""

    def expand(users: Namesakes, previous: Hop | None) -> Iterator[tuple[Hop, Sequence[Ref]]]:
        for use, resolution in graph.resolved_uses(users[0], guessed=True):
            for edge in _without_prototypes(graph, resolution.edges):
                target = edge.targets[0]
                kind = "file" if target.is_file else graph.snapshot.symbol(target).kind
                if edge.is_call or kind in ("function", "class"):
                    site = Site(users[0], use, edge.name, edge.is_exact)
                    onward = edge.targets if kind == "function" else ()
                    yield _hop(site, edge.targets, previous), onward

    return _walk([(start,) for start in starts], depth, expand)


def _without_prototypes(graph: Graph, edges: list[Edge]) -> list[Edge]:
    """A prototype adds nothing where the function's definition is certain."""
    symbol = graph.snapshot.symbol
    functions = {
        edge: symbol(ref)
        for edge in edges
        if edge.is_exact and not (ref := edge.targets[0]).is_file and symbol(ref).kind == "function"
        if graph.resolver.view(ref.path).language.has_prototypes
    }
    defined = {each.short_name for each in functions.values() if each.has_body}
    repeats = {
        e for e, each in functions.items() if not each.has_body and each.short_name in defined
    }
    return [edge for edge in edges if edge not in repeats]


def _hop(site: Site, used: Namesakes, previous: Hop | None) -> Hop:
    if previous is None:
        return Hop(site, used, None, 1, site.is_exact)
    return Hop(site, used, previous, previous.depth + 1, site.is_exact and previous.is_exact)


def _walk(starts: Sequence[Namesakes], depth: int, expand: _Expand) -> Iterator[Hop]:
    """Each definition is expanded once, from the first hop that reaches it."""
    seen = {ref for start in starts for ref in start}
    waiting = deque[tuple[Namesakes, Hop | None]]((start, None) for start in starts)
    while waiting:
        for hop, onward in expand(*waiting.popleft()):
            yield hop
            if hop.depth < depth:
                waiting.extend(((ref,), hop) for ref in onward if ref not in seen)
                seen.update(onward)
