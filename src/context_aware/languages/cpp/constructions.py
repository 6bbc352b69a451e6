"""Finds the calls of constructors that are written as declarations or as initializers."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Implied, Language, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_LISTS = ("argument_list", "initializer_list", "parameter_list")
_CALL_OR_INDEX = ("abstract_function_declarator", "abstract_array_declarator")
_BLOCKS = ("compound_statement", "case_statement", "for_statement", "init_statement")


def argument_count(arguments: Node | None) -> int:
    return sum(not each.is_extra for each in arguments.named_children) if arguments else 0


def of_variables(language: Language, declaration: Node) -> Iterator[Implied]:
    """`Lock a(1), b{1}, c;`"""
    written = declaration.child_by_field_name("type")
    if written is None or text_of(written).startswith("std::"):
        return
    for declarator in declaration.children_by_field_name("declarator"):
        if (count := _count(declaration, declarator)) is not None:
            yield Implied(written, use=f"{language.expression(written)}.({count})")


def of_argument(language: Language, parameter: Node) -> Iterator[Implied]:
    """In `Lock a(make())`, the grammar takes the call for a parameter that is a function."""
    declaration = parameter
    while declaration.type != "declaration" and declaration.parent is not None:
        declaration = declaration.parent
    if declaration.parent is not None and declaration.parent.type in _BLOCKS:
        name, arguments = parameter.children[0], parameter.children[-1].children[0]
        yield Implied(name, use=f"{language.expression(name)}.({argument_count(arguments)})")


def of_base(language: Language, initializer: Node) -> Iterator[Implied]:
    """`Derived() : Base(1) {}`. A field looks the same, but is seldom named as a class is."""
    name, arguments = initializer.named_children[0], initializer.named_children[-1]
    if name.type != "field_identifier" or text_of(name)[:1].isupper():
        yield Implied(name, use=f"{language.expression(name)}.({argument_count(arguments)})")


def _count(declaration: Node, declarator: Node) -> int | None:
    """Of the constructor's arguments; None if this declares no object, or copies one."""
    if declarator.type == "identifier":
        return None if declaration.children[0].text == b"extern" else 0
    name, listed = declarator.child_by_field_name("declarator"), declarator.children[-1:]
    if name is None or not name.type.endswith("identifier") or listed[0].type not in _LISTS:
        return None
    count = argument_count(listed[0])
    if declarator.type == "function_declarator":
        # The grammar takes `Lock a(b)` for a prototype, which is rare inside a function.
        holder = declaration.parent
        names = (each.child_by_field_name("declarator") for each in listed[0].named_children)
        is_typed = any(each and each.type not in _CALL_OR_INDEX for each in names)
        return count if count and not is_typed and holder and holder.type in _BLOCKS else None
    return count
