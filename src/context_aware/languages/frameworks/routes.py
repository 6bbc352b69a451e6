"""What the rules for routes share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import words
from context_aware.languages.frameworks.syntax import Call, is_literal
from context_aware.model.facts import CALL, CONSTRUCT, LITERAL, UNKNOWN
from context_aware.model.routing import ANY_METHOD, METHODS, Mount, Route

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = words(
    "lambda arrow_function function_expression func_literal lambda_expression anonymous_function"
)
_ADAPTERS = words("as_view as_asgi bind routes")  # the handler or the router is their receiver
_MOST_WRAPPERS = 5


def routes(
    call: Call, path: str, methods: Iterable[str], router: str, handler: Node
) -> Iterator[Route]:
    """One for each method of a call that registers a handler, or one for any method."""
    names = candidates(call, handler)
    last_line = 0 if names else handler.end_point[0] + 1
    for method in [each.upper() for each in methods] or [ANY_METHOD]:
        method = method if method in METHODS else ANY_METHOD
        yield Route(*call.place, path, method, router, names, last_line=last_line)


def mounts(call: Call, path: str, router: str, child: Node) -> Iterator[Mount]:
    return (Mount(*call.place, path, name, router) for name in candidates(call, child))


def candidates(call: Call, node: Node, depth: int = 0) -> tuple[str, ...]:
    """What an argument may name. In `a(b)`, `a` may wrap the handler `b` or make one from it."""
    if is_function(node) or depth > _MOST_WRAPPERS:
        return ()
    inner = call.file.call(node)
    if inner and inner.name in _ADAPTERS and inner.receiver:
        return candidates(call, inner.receiver, depth + 1) + _named(call, node)
    given = [each for each in inner.arguments if not is_literal(each)] if inner else []
    if given and is_function(given[-1]):
        return ()
    return (candidates(call, given[-1], depth + 1) if given else ()) + _named(call, node)


def _named(call: Call, node: Node) -> tuple[str, ...]:
    written = call.expression(node)
    head, _, last = written.rpartition(".")
    name = head if last.startswith((CALL, CONSTRUCT)) else written
    return () if name.startswith((UNKNOWN, LITERAL)) else (name,)


def is_function(node: Node) -> bool:
    return node.type in _FUNCTIONS


def joined(*paths: str) -> str:
    return "/".join(filter(None, (each.strip("/") for each in paths[:-1]))) + (
        "/" + paths[-1].lstrip("/") if paths[-1] else ""
    )
