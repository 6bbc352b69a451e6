"""Finds the code that asks for an endpoint by its URL. That is never more than likely."""

from collections.abc import Iterator, Sequence

from context_aware.graph.dependencies import Graph
from context_aware.graph.routes.endpoints import Endpoint, endpoints_at, table_of
from context_aware.graph.routes.patterns import literal_segments, match
from context_aware.model.routing import ANY_METHOD, Request
from context_aware.text.terms import terms


def clients_of(
    graph: Graph, endpoints: Sequence[Endpoint], most_files: int | None = None
) -> Iterator[tuple[str, Request]]:
    """Each request with its file, if no other endpoint matches it better."""
    paths = sorted({path for each in endpoints for path in _files_that_may_ask(graph, each)})
    for path in paths[:most_files]:
        if not (requests := graph.snapshot.usage(path).requests):
            continue
        # To the rules, `app.get("/users", list)` is also a request.
        declared = {each.offset for each in graph.snapshot.usage(path).routing}
        for request in requests:
            if request.offset not in declared and _asks_for(graph, path, request, endpoints):
                yield path, request


def _files_that_may_ask(graph: Graph, endpoint: Endpoint) -> list[str]:
    words = [word for each in literal_segments(endpoint.url)[-1:] for word in terms(each)[:1]]
    return graph.snapshot.files_with(words) if words else []


def _asks_for(graph: Graph, path: str, request: Request, endpoints: Sequence[Endpoint]) -> bool:
    url = table_of(graph).prefixes.text(path, request.path, request.offset)
    if "://" in url and not url.partition("://")[2].startswith(("localhost", "127.0.0.1", "test")):
        return False  # another site
    if request.method == ANY_METHOD and url.startswith("${"):
        return False  # it may as well be the path of a file
    if not any(match(each.url, url, may_lack_prefix=True) for each in endpoints):
        return False
    best = endpoints_at(graph, request.method, url, may_lack_prefix=True)
    wanted = {(each.path, each.route, each.handler) for each in endpoints}
    return any(fit.has_literal and (e.path, e.route, e.handler) in wanted for e, fit in best)
