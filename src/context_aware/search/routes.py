"""Finds the endpoints that a query or a task names by their URL."""

import re
from typing import NamedTuple

from context_aware.graph.dependencies import Graph
from context_aware.graph.routes.endpoints import Endpoint, endpoints_at
from context_aware.graph.routes.patterns import Fit
from context_aware.model.ids import Ref
from context_aware.model.routing import ANY_METHOD, METHODS

_METHOD = "|".join(METHODS)
_PATH = r"(?:[\w/.:~%@*=&?+$-]|\{[^{}\s]*\}|<[\w:]*>|\[[\w.]*\])"
_REQUEST = re.compile(
    rf"""(?:(?:\b({_METHOD})|^((?i:{_METHOD})))(?: request)?(?: to| on)?:? +[`"']?)?"""
    rf"(?<![\w/.:<>)}}\]~*-])(https?://[\w.:-]+)?(/{_PATH}{{0,300}})"
)
_RELATIVE_REQUEST = re.compile(rf"\b({_METHOD}) +(?=[\w-]+/\w)")
_is_own_site = re.compile(r"localhost|127\.0\.0\.1|0\.0\.0\.0|example\.|\.test|\.local|:\d").search
_MOST_REQUESTS, _MOST_ENDPOINTS, _LONGEST_TEXT = 6, 6, 20_000


class Named(NamedTuple):
    endpoint: Endpoint
    is_sure: bool  # the whole URL fits, and the method if one is given
    is_in_first_line: bool

    @property
    def ref(self) -> Ref:
        """Its handler, or else the file that declares it."""
        return self.endpoint.handler or Ref(self.endpoint.path)

    @property
    def lines(self) -> tuple[int, ...]:
        """What to show of `ref`, if that is more than the handler."""
        route = self.endpoint.route
        is_whole = self.endpoint.handler and not self.endpoint.is_inline
        return () if is_whole else tuple(range(route.line, max(route.last_line, route.line) + 1))


def named_endpoints(graph: Graph, text: str) -> list[Named]:
    """A path with no method may as well be a file's, so it has to fit a route from its start."""
    text = _RELATIVE_REQUEST.sub(r"\1 /", text[:_LONGEST_TEXT].strip())
    requests: dict[tuple[str, str], bool] = {}
    for found in _REQUEST.finditer(text):
        method, url = (found[1] or found[2] or ANY_METHOD).upper(), found[4].rstrip(".:?") or "/"
        if method != ANY_METHOD or (url != "/" and (not found[3] or _is_own_site(found[3]))):
            requests.setdefault((method, url), "\n" not in text[: found.start()])
    asked = sorted(requests, key=lambda each: each[0] == ANY_METHOD)[:_MOST_REQUESTS]
    return [
        Named(endpoint, is_sure, requests[method, url])
        for method, url in asked
        for endpoint, is_sure in _matching(graph, method, url)[:_MOST_ENDPOINTS]
    ]


def _matching(graph: Graph, method: str, url: str) -> list[tuple[Endpoint, bool]]:
    if method == ANY_METHOD:
        found = endpoints_at(graph, method, url)
        return [(e, fit.is_plain) for e, fit in found if fit.fits[:1] == (Fit.LITERAL,)]
    found = endpoints_at(graph, method, url, may_lack_prefix=True)
    if any(fit.has_literal for _, fit in found):
        return [(each, fit.is_whole) for each, fit in found]
    others = [(each, False) for each, _ in _matching(graph, ANY_METHOD, url)]
    return others or [(each, fit.is_plain) for each, fit in found]
