"""Reads the parts of a Ruby call."""

from __future__ import annotations

from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of

if TYPE_CHECKING:
    from tree_sitter import Node


def called(call: Node | None) -> str:
    return text_of(call.child_by_field_name("method")) if call else ""


def arguments(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    return [each for each in listed.named_children if not each.is_extra] if listed else []


def call_taking(argument: Node) -> Node | None:
    listed = argument.parent
    holder = listed.parent if listed is not None and listed.type == "argument_list" else None
    return holder if holder and holder.type == "call" else None  # `return` and `yield` have one too


def literal(node: Node | None) -> str:
    """The text of a symbol, a key or a string."""
    return text_of(node).removeprefix(":").strip("'\"")


def option(call: Node, key: str) -> str:
    """The value of a keyword argument; empty if it is not given."""
    for each in arguments(call):
        if each.type == "pair" and literal(each.child_by_field_name("key")) == key:
            return literal(each.child_by_field_name("value"))
    return ""


def method_name(written: str) -> str:
    """A setter shares its getter's name, since one `attr_accessor` stands for both."""
    name = written.removeprefix(":")
    return name[:-1] if name.endswith("=") and name[:-1].isidentifier() else name
