"""Small readers of syntax that the other modules share."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of, words

if TYPE_CHECKING:
    from tree_sitter import Node

FUNCTIONS = words("arrow_function function_expression generator_function method_definition")
TRANSPARENT = words(
    "parenthesized_expression non_null_expression await_expression satisfies_expression"
)

is_plain_name = re.compile(r"[\w$]+").fullmatch


def unquoted(node: Node | None) -> str:
    return text_of(node).strip("'\"`")


def parts(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if not each.is_extra] if node else []


def arguments_of(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return parts(listed) if listed and listed.type == "arguments" else []


def bare(node: Node) -> Node:
    """Without brackets, `await`, casts and their like."""
    while (node.type in TRANSPARENT or node.type == "as_expression") and (inner := parts(node)):
        node = inner[0]
    return node


def callee_name(call: Node) -> str:
    """The `c` of `a.b.c()`, and of `c()()`."""
    callee = call.child_by_field_name("function") or call.child_by_field_name("constructor")
    while callee is not None and callee.type == "call_expression":
        callee = callee.child(0)
    if callee is not None and callee.type == "member_expression":
        callee = callee.child_by_field_name("property")
    return text_of(callee) if callee and not callee.child_count else ""


def loaded_module(node: Node) -> str:
    """The specifier of `require("a")` or `import("a")`; empty for anything else."""
    if node.type != "call_expression":
        return ""
    callee = node.children[0]
    if callee.type != "import" and (callee.type != "identifier" or callee.text != b"require"):
        return ""
    first = next(iter(arguments_of(node)), None)
    is_constant = first and first.type.endswith("string") and b"${" not in (first.text or b"")
    return unquoted(first) if is_constant else ""


def entries(literal: Node) -> list[tuple[str, Node]]:
    """The keys of an object with their values; `...` is the key of a spread."""
    found = []
    for each in literal.named_children:
        if each.type == "pair":
            found.append((unquoted(each.child(0)), each.children[-1]))
        elif each.type == "shorthand_property_identifier":
            found.append((text_of(each), each))
        elif each.type == "method_definition":
            found.append((unquoted(each.child_by_field_name("name")), each))
        elif each.type == "spread_element":
            found.append(("...", each.children[-1]))
    return [(key, value) for key, value in found if key == "..." or is_plain_name(key)]


def returned(function: Node) -> list[Node]:
    """What a function gives, less what it returns early from an inner block."""
    body = function.child_by_field_name("body")
    if body is None or body.type != "statement_block":
        return [body] if body else []
    return [
        v for each in body.named_children if each.type == "return_statement" for v in parts(each)
    ]
