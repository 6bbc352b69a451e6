"""Finds the code that asks for an endpoint by its URL. That is never more than likely."""

from collections.abc import Sequence

from context_aware.graph.dependencies import Graph
from context_aware.graph.routes.candidates import Urls
from context_aware.graph.routes.endpoints import Endpoint, endpoints_at, table_of
from context_aware.graph.routes.patterns import literal_segments, match
from context_aware.model.routing import ANY_METHOD, Request
from context_aware.text.terms import terms

_CHEAPER = 20  # than resolving a file's names is a look at its requests


def clients_of(
    graph: Graph, endpoints: Sequence[Endpoint], most_files: int | None = None
) -> tuple[list[tuple[str, Request]], bool]:
    """The requests that no other endpoint matches better, and whether all files were searched."""
    paths = sorted({path for each in endpoints for path in _files_that_may_ask(graph, each)})
    searched = paths[: most_files and _CHEAPER * most_files]
    found = []
    for path in searched:
        requests, urls = graph.kept(_requests_in, path)
        for at in sorted({at for each in endpoints for at in urls.that_may_match(each.url)}):
            if _asks_for(graph, *requests[at], endpoints):
                found.append((path, requests[at][0]))
    return found, searched == paths


def _requests_in(graph: Graph, path: str) -> tuple[list[tuple[Request, str]], Urls]:
    """Each with its URL."""
    usage = graph.snapshot.usage(path)
    # To the rules, `app.get("/users", list)` is also a request.
    seen = {each.offset for each in usage.routing}
    requests = [
        (each, table_of(graph).prefixes.text(path, each.path, each.offset))
        for each in sorted(usage.requests, key=lambda each: each.offset)
        if each.offset not in seen
    ]
    return requests, Urls(url for _, url in requests)


def _files_that_may_ask(graph: Graph, endpoint: Endpoint) -> list[str]:
    words = [word for each in literal_segments(endpoint.url)[-1:] for word in terms(each)[:1]]
    paths = graph.snapshot.files_with(words) if words else []
    return [path for path in paths if graph.snapshot.entry(path).language]


def _asks_for(graph: Graph, request: Request, url: str, endpoints: Sequence[Endpoint]) -> bool:
    if "://" in url and not url.partition("://")[2].startswith(("localhost", "127.0.0.1", "test")):
        return False  # another site
    if request.method == ANY_METHOD and url.startswith("${"):
        return False  # it may as well be the path of a file
    if not any(match(each.url, url, may_lack_prefix=True) for each in endpoints):
        return False
    best = endpoints_at(graph, request.method, url, may_lack_prefix=True)
    wanted = {(each.path, each.route, each.handler) for each in endpoints}
    return any(fit.has_literal and (e.path, e.route, e.handler) in wanted for e, fit in best)
