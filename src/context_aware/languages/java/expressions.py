"""Reduces Java's expressions to steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, root_link, text_of, words
from context_aware.languages.java import patterns
from context_aware.model.facts import (
    CALL,
    CONSTRUCT,
    ELEMENT,
    INSTANCE,
    LITERAL,
    MANY,
    UNKNOWN,
    call_step,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_TESTS = words("== != < > <= >= && || !")
_STRING, _BOOLEAN = f"String.{INSTANCE}", f"boolean.{INSTANCE}"


def _step(mark: str, call: Node, with_arguments: bool) -> str:
    listed = call.child_by_field_name("arguments")
    arguments = [each for each in listed.named_children if not each.is_extra] if listed else []
    return call_step(mark, len(arguments), map(_argument, arguments) if with_arguments else ())


def _calls(with_arguments: bool) -> dict[str, Link]:
    def invocation(node: Node) -> tuple[str, Node | None]:
        field = node.child_by_field_name
        return f"{text_of(field('name'))}.{_step(CALL, node, with_arguments)}", field("object")

    def construction(node: Node) -> tuple[str, Node | None]:
        made = node.child_by_field_name("type") or node.child_by_field_name("constructor")
        return _step(CONSTRUCT, node, with_arguments), made

    return {
        "method_invocation": invocation,
        "object_creation_expression": construction,
        "explicit_constructor_invocation": construction,
    }


def _method_reference(node: Node) -> tuple[str, Node | None]:
    name = text_of(node.children[-1])
    return (CONSTRUCT + "}" if name == "new" else name + ".()"), node.child(0)


def _last_part(node: Node) -> tuple[str, Node | None]:
    return text_of(node.children[-1]), node.child(0)


def _integer(node: Node) -> tuple[str, Node | None]:
    return f"{'long' if text_of(node)[-1] in 'lL' else 'int'}.{INSTANCE}", None


def _fraction(node: Node) -> tuple[str, Node | None]:
    return f"{'float' if text_of(node)[-1] in 'fF' else 'double'}.{INSTANCE}", None


def _operation(node: Node) -> tuple[str, Node | None]:
    """Of a sum, only one that has a string at either end is known."""
    operator = text_of(node.child_by_field_name("operator"))
    if operator in _TESTS:
        return _BOOLEAN, None
    operand = node.child_by_field_name("operand")
    if operand is not None and operand.type.endswith("literal") and "char" not in operand.type:
        return "", operand
    is_text = operator == "+" and "string_literal" in (
        node.children[0].type,
        node.children[-1].type,
    )
    return (_STRING if is_text else UNKNOWN), None


def _new_array(node: Node) -> tuple[str, Node | None]:
    depth = sum(
        1 if each.type == "dimensions_expr" else text_of(each).count("[")
        for each in node.children_by_field_name("dimensions")
    )
    return INSTANCE + f".{MANY}" * depth, node.child_by_field_name("type")


_QUALIFIED = ("field_access", "scoped_identifier", "scoped_type_identifier")
DOTTED_TYPES = words(
    "identifier type_identifier this super integral_type floating_point_type boolean_type"
) | set(_QUALIFIED)
LINKS: dict[str, Link] = {
    **dict.fromkeys(_QUALIFIED, _last_part),
    **_calls(with_arguments=True),
    **dict.fromkeys(("string_literal", "class_literal"), root_link(LITERAL)),
    "method_reference": _method_reference,
    "record_pattern": lambda node: (
        text_of(node.child(0)).partition("<")[0].replace(patterns.DOT, "."),
        None,
    ),
    "array_access": lambda node: (ELEMENT, node.child(0)),
    "array_type": lambda node: (
        INSTANCE + f".{MANY}" * text_of(node.children[-1]).count("["),
        node.child(0),
    ),
    "generic_type": lambda node: ("", node.child(0)),
    "annotated_type": lambda node: ("", node.children[-1]),
    "wildcard": lambda node: ("", node.children[-1]),
    "parenthesized_expression": lambda node: ("", node.child(1)),
    "cast_expression": lambda node: (INSTANCE, node.child_by_field_name("type")),
}


class _Arguments(Language):
    """Reads an argument, whose type may choose an overload."""

    name = "java"
    dotted_types = DOTTED_TYPES
    links = LINKS | {
        **_calls(with_arguments=False),
        **{f"{base}_integer_literal": _integer for base in ("decimal", "hex", "octal", "binary")},
        **{f"{base}_floating_point_literal": _fraction for base in ("decimal", "hex")},
        **dict.fromkeys(("true", "false", "instanceof_expression"), root_link(_BOOLEAN)),
        **dict.fromkeys(("binary_expression", "unary_expression"), _operation),
        "string_literal": root_link(_STRING),
        "character_literal": root_link(f"char.{INSTANCE}"),
        "class_literal": root_link(f"Class.{INSTANCE}"),
        "array_creation_expression": _new_array,
        "method_reference": root_link(UNKNOWN),
    }


_argument = _Arguments().expression
