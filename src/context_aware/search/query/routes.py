"""The handlers of the URL in a query, as hits."""

import re

from context_aware.graph.dependencies import Graph
from context_aware.model.ids import Ref
from context_aware.search.query.hits import Filter, Hit
from context_aware.search.routes import named_endpoints

_is_only_a_request = re.compile(r"\s*[A-Za-z]+ +\S+(?: HTTP/[\d.]+)?\s*").fullmatch


def with_routes(graph: Graph, text: str, scope: Filter, others: list[Hit]) -> list[Hit]:
    """Where they answer the whole query, the hits for its words would only add noise."""
    hits: dict[Ref, Hit] = {}
    named = named_endpoints(graph, text)
    for each in named:
        ref = each.ref
        kind = "file" if ref.is_file else graph.snapshot.symbol(ref).kind
        if scope.has_path(ref.path) and scope.kind in (None, kind):
            reason = f"{'handles' if each.is_sure else 'the nearest route is'} {each.endpoint}"
            hit = Hit(ref, (reason,), each.lines, not each.lines, each.is_sure)
            hits.setdefault(ref, hit)
    is_answered = all(each.is_sure and each.endpoint.handler for each in named)
    if hits and is_answered and _is_only_a_request(text):
        return list(hits.values())
    return [*hits.values(), *(each for each in others if each.ref not in hits)]
