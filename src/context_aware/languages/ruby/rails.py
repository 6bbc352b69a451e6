"""Rails' conventions for the classes that routes and associations name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import words
from context_aware.languages.ruby.calls import arguments, called, literal, option
from context_aware.model.facts import INSTANCE

if TYPE_CHECKING:
    from tree_sitter import Node

_RESOURCES = words("resource resources")
ROUTE_VERBS = _RESOURCES | words("get post put patch delete match root")
# A relation answers to its model's scopes, so it is taken for one record. These keep the model.
QUERY_METHODS = words(
    """
    all build create create! distinct eager_load find find_by find_by! find_or_create_by
    find_or_create_by! find_or_initialize_by first first! includes joins last left_joins limit not
    offset order preload reload reorder take unscoped where
    """
)
_is_path = re.compile(r"/?\w+(?:(?:/|::)\w+)*").fullmatch
_SINGULARS = (
    ("people$", "person"),
    ("children$", "child"),
    ("(?<=[^aeiou])(?<!mov)(?<!cook)(?<!ser)ies$", "y"),
    ("(ss|x|ch|sh|status|alias)es$", r"\1"),
    ("(?<!s)(?<!serie)s$", ""),
)


def associated(call: Node) -> list[str]:
    """What the method that `belongs_to`, `has_many` or `scope` defines gives."""
    verb, name = called(call), literal(arguments(call)[0])
    if verb == "scope":
        return ["self"]
    if "many" in verb:
        name = singular(name)
    name = option(call, "class_name").lstrip(":") or singular(option(call, "source")) or name
    is_known = _is_path(name) and not option(call, "polymorphic")
    return [f"{constant(name)}.{INSTANCE}"] if is_known else []


def action(route: Node, node: Node, key: str) -> str:
    """The call of the action that a symbol or a string in a route names; empty if it names none."""
    written, verb = literal(node), called(route)
    controller, mark, name = written.rpartition("#")
    blocks = [route, *_blocks_around(route)]
    if not mark:
        is_sole_path = not key and not option(route, "to") and not option(route, "action")
        is_action = key == "only" if verb in _RESOURCES else key == "action" or is_sole_path
        controller = next(filter(None, map(_controller, blocks)), "") if is_action else ""
    if not _is_path(controller) or not name.isidentifier():
        return ""
    modules = [] if controller.startswith("/") else list(filter(None, map(_module, blocks)))
    path = "/".join([*reversed(modules), controller.lstrip("/")])
    return f"{constant(path)}Controller.{INSTANCE}.{name}.()" if _is_path(path) else ""


def _blocks_around(route: Node) -> Iterator[Node]:
    node = route.parent
    while node is not None:
        if node.type == "call" and arguments(node):
            yield node
        node = node.parent


def _controller(call: Node) -> str:
    verb, name = called(call), literal(arguments(call)[0])
    if verb == "resource":
        name = plural(name)
    return option(call, "controller") or (name if verb in (*_RESOURCES, "controller") else "")


def _module(call: Node) -> str:
    is_namespace = called(call) == "namespace"
    return option(call, "module") or (literal(arguments(call)[0]) if is_namespace else "")


def plural(name: str) -> str:
    if name.endswith("s"):
        return name
    return re.sub("(?<=[^aeiou])y$", "ie", name) + "e" * name.endswith(("ch", "sh", "x")) + "s"


def singular(name: str) -> str:
    for ending, replacement in _SINGULARS:
        if re.search(ending, name):
            return re.sub(ending, replacement, name)
    return name


def constant(path: str) -> str:
    """`admin/line_item` is `Admin.LineItem`."""
    dotted = re.sub("/|::", ".", path)
    return re.sub(r"(?:\b|_)([a-z\d])", lambda start: start[1].upper(), dotted)
