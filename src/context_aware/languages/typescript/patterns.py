"""What destructured names hold, and the parameters whose type follows from their place."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Implied, Language, text_of
from context_aware.languages.typescript.syntax import (
    arguments_of,
    callee_name,
    is_plain_name,
    parts,
    unquoted,
)
from context_aware.languages.typescript.values import Values
from context_aware.model.facts import EACH, UNKNOWN, Compound

if TYPE_CHECKING:
    from tree_sitter import Node

_MAX_DEPTH = 6


def implied(language: Language, node: Node) -> Iterator[Implied]:
    values = Values(language)
    target = node.child_by_field_name("name") or node.child_by_field_name("pattern")
    declared, value = node.child_by_field_name("type"), node.child_by_field_name("value")
    if node.type == "for_in_statement":
        held = [f"{each}.{EACH}" for each in values.of(node.children_by_field_name("right")[0])]
        target = node.child_by_field_name("left")
    elif node.type == "call_expression":
        target, held = _first_parameter(arguments_of(node)[0]), _passed(language, node)
    elif target and target.type == "identifier" and declared and value:  # const A: FC<Props> = ...
        target, held = _first_parameter(value), _type_argument(language, parts(declared)[0], 0)
    else:
        held = language.instances(declared) if declared else values.of(value) if value else []
    if target is not None and held:
        # Names are looked up outside the pattern, whose own names may hide them.
        yield from unpacked(target, [Compound.AT.of(str(node.start_byte), held)])


def unpacked(target: Node, held: list[str], depth: int = 0) -> Iterator[Implied]:
    if target.type in ("identifier", "shorthand_property_identifier_pattern"):
        yield Implied(target, held)
    elif depth > _MAX_DEPTH:
        return
    elif target.type in ("assignment_pattern", "object_assignment_pattern"):
        yield from unpacked(target.children[0], held, depth + 1)
    elif target.type == "array_pattern":
        position = 0
        for each in target.children:
            position += each.type == ","
            if each.is_named:
                step = Compound.ITEM.of(str(position))
                yield from unpacked(each, [f"{e}.{step}" for e in held], depth + 1)
    elif target.type == "object_pattern":
        for each in parts(target):
            key = each.children[0] if each.child_count else each
            if each.type == "rest_pattern":
                yield from unpacked(each.children[-1], held, depth + 1)
            elif is_plain_name(name := unquoted(key)):
                members = [f"{e}.{name}" for e in held]
                yield from (Implied(key, use=member) for member in members)
                inner = each.children[-1] if each.type == "pair_pattern" else key
                yield from unpacked(inner, members, depth + 1)


def _first_parameter(function: Node) -> Node | None:
    """Unless it has a type of its own."""
    first = next(iter(parts(function.child_by_field_name("parameters"))), None)
    if first is None:
        return function.child_by_field_name("parameter")
    if first.child_by_field_name("type"):
        return None
    return first.child_by_field_name("pattern") or first


def _type_argument(language: Language, node: Node, position: int) -> list[str]:
    listed = parts(node.child_by_field_name("type_arguments"))
    return language.instances(listed[position]) if position < len(listed) else []


def _passed(language: Language, call: Node) -> list[str]:
    """What a call gives the function that is its first argument."""
    name, callee = callee_name(call), call.children[0]
    if name in ("memo", "forwardRef"):
        return _type_argument(language, call, 1 if name == "forwardRef" else 0)
    if callee.type != "member_expression":
        return [f"{text_of(callee)}.()"]  # a store's hook, with a selector
    held = [each for each in Values(language).of(callee.children[0]) if each != UNKNOWN]
    return held if name == "then" else [f"{each}.{EACH}" for each in held]
