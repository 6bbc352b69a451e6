"""Finds where a function may be stored in a field or a variable."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.c.declarators import declared_name
from context_aware.languages.core.language import Implied, Language, text_of
from context_aware.model.facts import INSTANCE, LITERAL, UNKNOWN, Compound

if TYPE_CHECKING:
    from tree_sitter import Node

# A name in capitals is a constant. A cast may come first.
_is_function_name = re.compile(rb"(?:\([\w\s*]++\)\s*+)?&?((?=\w*[a-z])[A-Za-z_]\w*+)").fullmatch
_has_function_name = re.compile(rb"[\s{,&=)][A-Z_]*+[a-z]").search
_MOST_NESTING = 8


def assigned(language: Language, assignment: Node) -> Iterator[Implied]:
    """`hooks->run = start`."""
    left, right = assignment.children[0], assignment.children[-1]
    if name := _function_name(right):
        yield Implied(right, [name], holder=language.expression(left))


def initialized(language: Language, declarator: Node) -> Iterator[Implied]:
    """`struct command all[] = {{.run = start}, {"stop", stop}}`, or `int (*run)() = start`."""
    value, declared = declarator.children[-1], declarator.children[0]
    variable = text_of(declared_name(declared))
    if value.type != "initializer_list":
        if name := _function_name(value):
            yield Implied(value, [name], holder=variable)
        return
    written = (declarator.parent or declarator).child_by_field_name("type")
    struct, dimensions = language.expression(written), text_of(declared).count("[")
    holder = variable if struct in (UNKNOWN, LITERAL) else f"{struct}.{INSTANCE}"
    yield from _listed(value, holder, variable, dimensions, _MOST_NESTING)


def literal(language: Language, node: Node) -> Iterator[Implied]:
    """`(struct command){.run = start}`."""
    struct = language.expression(node.child_by_field_name("type"))
    yield from _listed(node.children[-1], f"{struct}.{INSTANCE}", UNKNOWN, 0, _MOST_NESTING)


def _listed(values: Node, holder: str, array: str, dimensions: int, room: int) -> Iterator[Implied]:
    """In the outer `dimensions` of the braces, positions are the `array`'s and not fields."""
    if not room or not _has_function_name(values.text or b""):
        return
    for position, each in enumerate(n for n in values.named_children if not n.is_extra):
        steps = [] if dimensions else [Compound.ITEM.of(str(position))]
        value = each.children[-1] if each.type == "initializer_pair" else each
        if value != each:
            parts = each.children_by_field_name("designator")
            steps = [text_of(part).lstrip(". ") for part in parts if part.type[0] == "f"]
            if steps:
                yield Implied(parts[0], use=".".join([holder, *steps]))
        inner = ".".join([holder, *steps])
        if value.type == "initializer_list":
            yield from _listed(value, inner, array, max(dimensions - 1, 0), room - 1)
        elif name := _function_name(value):
            yield Implied(value, [name], holder=inner if steps else array)


def _function_name(value: Node) -> str:
    found = _is_function_name(value.text or b"")
    return found[1].decode() if found else ""
