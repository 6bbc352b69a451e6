"""Go's routers: net/http, gorilla/mux, chi, Gin, Echo and Fiber."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of
from context_aware.languages.frameworks.routes import is_function, joined, mounts, routes
from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, File, is_literal, literal, text_value
from context_aware.model.routing import METHODS, Mount

if TYPE_CHECKING:
    from tree_sitter import Node

_GROUPS = ("Group", "Route", "PathPrefix", "Path")
_VERBS = " ".join([*METHODS, *map(str.title, METHODS), "Any All Handle HandleFunc HandlerFunc"])
_ROUTER_NAME = re.compile(
    rb"\b(\w+) (?::?= [\w.]+\.(?:Group|PathPrefix)\(|\*?\w+\.(?:RouterGroup|Group|Router)[,)])"
)
_is_client = re.compile(r"(?i)client|request|^http$").search


@on_calls(_VERBS, r"\(")
def _route(call: Call) -> Iterator[Fact]:
    """`mux.HandleFunc("GET /users", list)`, `r.GET("/users", list)` and `.Methods("GET")`"""
    given = call.arguments
    if not given or not call.receiver or is_literal(given[-1]) or text_of(given[-1]) == "nil":
        return
    method, _, path = (text_value(given[0]) if given[1:] else "").rpartition(" ")
    is_path = path.startswith("/") or (given[1:] and not path) or re.match(r"\$\{.*\}/", path)
    is_chained = call.name == "HandlerFunc" and call.file.call(call.receiver)
    if not (is_path or is_chained) or (
        call.name[:6] != "Handle" and _is_client(text_of(call.receiver))
    ):
        return
    limits = [each for each in (*call.chain(), *call.chained()) if each.name == "Methods"]
    methods = [
        literal(a) or text_of(a).rpartition("Method")[2] for c in limits for a in c.arguments
    ]
    if call.name.startswith("Handle") and path.endswith("/") and not limits:
        path += "{rest...}"  # net/http's pattern for a whole subtree
    prefix, router = _base(call, call.receiver)
    # Echo takes its middleware after the handler, and the others before it.
    handler = given[1] if given[1:] and b"labstack/echo" in call.file.source else given[-1]
    path = joined(prefix, path.removesuffix("{$}"))
    yield from routes(call, path, methods or [method or call.name], router, handler)


@on_calls("Group Route PathPrefix Mount StripPrefix", r"\(")
def _group(call: Call) -> Iterator[Fact]:
    """`v1 := r.Group("/v1")`, `r.Mount("/admin", admin())` and `users.Register(r.Group("/u"))`"""
    if not call.arguments or is_function(call.arguments[-1]):
        return
    outer = next(call.around(), None)
    if call.name in ("Mount", "StripPrefix", "Route") and call.arguments[1:]:
        prefix, router = _base(
            call, (outer if outer and call.name == "StripPrefix" else call).receiver
        )
        yield from mounts(
            call, joined(prefix, text_value(call.arguments[0])), router, call.arguments[-1]
        )
    elif target := call.target():
        prefix, router = _base(call, call.node)
        yield Mount(*call.place, prefix, call.expression(target), router)
    elif outer and (whole := [call, *call.chained()][-1].node) in outer.arguments:
        yield _passed(outer, whole)


def _passed_on(file: File) -> Iterator[Fact]:
    """In `users.Register(v1)`, the function's routes are those of the router `v1`."""
    is_worth_a_look = any(word in file.source for word in (b"Group", b"Router", b"PathPrefix"))
    if is_worth_a_look and (names := set(_ROUTER_NAME.findall(file.source))):
        for found in re.finditer(rb"[(,]\s*(\w+)(?=[,)])", file.source):
            node = (
                file.root.descendant_for_byte_range(*found.span(1)) if found[1] in names else None
            )
            if node and node.parent and (call := file.call(node.parent.parent)):
                yield _passed(call, node)


def _passed(call: Call, router: Node) -> Mount:
    prefix, name = _base(call, router)
    return Mount(*call.place, prefix, call.expression(call.node).rpartition(".")[0], name)


def _base(call: Call, receiver: Node | None) -> tuple[str, str]:
    """The prefix that a chain of calls and the blocks around it give, and the first router."""
    paths = []
    blocks = [each for each in call.around() if each.name in _GROUPS]
    for node in (receiver, *(each.node for each in blocks)):
        receiver = node
        for link in inner.chain() if (inner := call.file.call(node)) else ():
            if link.name in _GROUPS and link.arguments and not is_function(link.arguments[0]):
                paths.append(text_value(link.arguments[0]))
            receiver = link.receiver
    return joined(*reversed(paths), ""), call.expression(receiver)


RULES = [_route, _group, _passed_on]
