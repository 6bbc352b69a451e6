"""Reads the declarators of C and C++, in which the name is the innermost part."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node

_FUNCTIONS = ("function_declarator", "abstract_function_declarator")
_INDIRECT = ("pointer_declarator", "reference_declarator", "array_declarator")


def _layers(declarator: Node | None) -> Iterator[Node]:
    """From the outside in."""
    while declarator is not None:
        yield declarator
        if not declarator.type.endswith("declarator"):
            return
        inner = declarator.child_by_field_name("declarator")
        if inner is None and declarator.named_child_count:
            inner = declarator.named_children[0 if declarator.type[0] == "a" else -1]
        declarator = inner


def declared_name(declarator: Node) -> Node:
    if not declarator.type.endswith("declarator"):
        return declarator
    *_, name = _layers(declarator)
    return name


def unqualified(name: Node) -> Node:
    """The `c` of `a::b::c<T>`."""
    while inner := name.child_by_field_name("name"):
        name = inner
    return name


def function_declarator(declarator: Node | None) -> Node | None:
    """The layer that has the parameters; None for a variable, even a pointer to a function."""
    found = None
    for layer in _layers(declarator):
        if layer.type in _FUNCTIONS:
            found = layer
        elif layer.type in _INDIRECT:
            found = None
        elif (name := unqualified(layer)).type == "operator_cast":
            layers = _layers(name.child_by_field_name("declarator"))
            return next((each for each in layers if each.type in _FUNCTIONS), None)
    return found


def parameters(definition: Node) -> list[Node]:
    function = function_declarator(definition.child_by_field_name("declarator")) or definition
    listed = function.child_by_field_name("parameters")
    return [
        each
        for each in (listed.children if listed else ())
        if (each.is_named or each.type == "...") and not each.is_extra and each.text != b"void"
    ]
