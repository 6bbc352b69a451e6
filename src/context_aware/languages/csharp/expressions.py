"""Reduces C#'s expressions to steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, root_link, step_link, text_of, words
from context_aware.model.facts import (
    CALL,
    CONSTRUCT,
    ELEMENT,
    INSTANCE,
    LITERAL,
    MANY,
    TYPE_ARGUMENTS,
    UNKNOWN,
    Compound,
    call_step,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_TYPED = words(
    "variable_declaration property_declaration method_declaration local_function_statement"
)
_PASSING_A_TYPE_ON = words(
    "variable_declarator arrow_expression_clause return_statement block if_statement"
)
_GIVE_THEIR_TYPE = {
    **dict.fromkeys(("OfType", "Cast", "GetServices"), f".{INSTANCE}.{MANY}"),
    **dict.fromkeys(("GetService", "GetRequiredService"), f".{INSTANCE}"),
}
_STRING, _BOOL = f"string.{INSTANCE}", f"bool.{INSTANCE}"


def arguments_of(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments") or call.children[-1]
    if listed.type == "initializer_expression":  # `new(a) { ... }`
        listed = listed.prev_named_sibling or listed
    return [each for each in listed.named_children if each.type == "argument"]


def plain_name(name: Node | None) -> str:
    is_generic = name is not None and name.type == "generic_name"
    return text_of(name.child(0) if name and is_generic else name) or UNKNOWN


def _step(mark: str, call: Node, with_arguments: bool, is_generic: bool = False) -> str:
    """Arguments that are named may be in any order, so they choose no overload."""
    arguments = arguments_of(call)
    if not with_arguments or (arguments and arguments[-1].child_by_field_name("name")):
        return call_step(mark, len(arguments))
    values = [plain_expression(each.children[-1]) for each in arguments]
    return call_step(mark, len(arguments), values + [TYPE_ARGUMENTS] * is_generic)


def _calls(with_arguments: bool) -> dict[str, Link]:
    def invocation(node: Node) -> tuple[str, Node | None]:
        callee = node.children[0]
        name = (
            callee
            if callee.type in ("identifier", "generic_name")
            else callee.child_by_field_name("name")
        )
        if name is None or name.type != "generic_name":
            return _step(CALL, node, with_arguments), callee
        return _typed_result(name) or _step(CALL, node, with_arguments, is_generic=True), callee

    def construction(node: Node) -> tuple[str, Node | None]:
        return _step(CONSTRUCT, node, with_arguments), _made_by(node)

    def target_typed(node: Node) -> tuple[str, Node | None]:
        return construction(node) if _made_by(node) else (UNKNOWN, None)

    return {
        "invocation_expression": invocation,
        "object_creation_expression": construction,
        "implicit_object_creation_expression": target_typed,
        "constructor_initializer": lambda n: (_step(CONSTRUCT, n, with_arguments), n.child(1)),
        "primary_constructor_base_type": lambda n: (
            _step(CONSTRUCT, n, with_arguments),
            n.child(0),
        ),
    }


def _typed_result(name: Node) -> str:
    """The step for a call such as `OfType<Movie>()`, whose type argument says what it gives."""
    if (steps := _GIVE_THEIR_TYPE.get(plain_name(name))) is None:
        return ""
    return Compound.LIBRARY_CALL.of(plain_expression(name.children[-1].child(1)) + steps)


def _made_by(creation: Node) -> Node | None:
    """The type that `new` names, or else the one that is declared for its value."""
    if creation.type != "implicit_object_creation_expression":
        return creation.child_by_field_name("type")
    holder = creation.parent
    while holder is not None and holder.type in _PASSING_A_TYPE_ON:
        holder = holder.parent
    if holder is None or holder.type not in _TYPED:
        return None
    return holder.child_by_field_name("type") or holder.child_by_field_name("returns")


def _member(node: Node) -> tuple[str, Node | None]:
    return plain_name(node.child_by_field_name("name")), node.child(0)


def _after_question_mark(step: str, node: Node) -> tuple[str, Node | None]:
    """The `.b` of `a?.b`, whose receiver is further up the tree."""
    above = node.parent
    while above is not None and above.start_byte == node.start_byte:
        above = above.parent
    receiver = above.child_by_field_name("condition") if above else None
    return (step, receiver) if receiver else (f"{UNKNOWN}.{step}", None)


def _named_member(node: Node) -> tuple[str, Node | None]:
    """The `B` of `new A { B = 1 }`, `a with { B = 1 }` and `a is A { B: 1 }`."""
    first, holder = node.children[0], node.parent
    if holder is None or first.type != "identifier":
        return UNKNOWN, None
    if holder.type == "with_expression":
        return text_of(first), holder.child(0)
    is_listed = holder.type in ("initializer_expression", "property_pattern_clause")
    if not is_listed:
        return "", first  # an assignment has the type of its variable
    made = _made_by(holder.parent) if holder.parent else None
    name = text_of(first)
    return (f"{INSTANCE}.{name}", made) if made else (f"{UNKNOWN}.{name}", None)


def _attribute(node: Node) -> tuple[str, Node | None]:
    """`[Audit]` names the class `AuditAttribute`."""
    name = node.children[0]
    is_qualified = name.type == "qualified_name"
    last, qualifier = _member(name) if is_qualified else (plain_name(name), None)
    return last.removesuffix("Attribute") + "Attribute", qualifier


def _number(node: Node) -> tuple[str, Node | None]:
    last = text_of(node)[-1].lower()
    if node.type == "integer_literal":
        return f"{ {'l': 'long', 'u': 'uint'}.get(last, 'int') }.{INSTANCE}", None
    return f"{ {'f': 'float', 'm': 'decimal'}.get(last, 'double') }.{INSTANCE}", None


def _operation(node: Node) -> tuple[str, Node | None]:
    operator = text_of(node.child_by_field_name("operator"))
    if operator in ("==", "!=", "<", ">", "<=", ">=", "&&", "||"):
        return _BOOL, None
    return ("", node.child(0)) if operator == "??" else (UNKNOWN, None)


DOTTED_TYPES = words("identifier this base qualified_name predefined_type")
LINKS: dict[str, Link] = {
    **_calls(with_arguments=True),
    "member_access_expression": _member,
    "qualified_name": _member,
    "member_binding_expression": lambda node: _after_question_mark(
        plain_name(node.child_by_field_name("name")), node
    ),
    "element_binding_expression": lambda node: _after_question_mark(ELEMENT, node),
    **dict.fromkeys(("assignment_expression", "with_initializer", "subpattern"), _named_member),
    "attribute": _attribute,
    "conditional_access_expression": lambda node: ("", node.children[-1]),
    "alias_qualified_name": step_link("", "name"),
    "element_access_expression": step_link(ELEMENT, "expression"),
    "cast_expression": step_link(INSTANCE, "type"),
    "as_expression": step_link(INSTANCE, "right"),
    "array_type": step_link(f"{INSTANCE}.{MANY}", "type"),
    "array_creation_expression": step_link("", "type"),
    "binary_expression": _operation,
    **dict.fromkeys(
        words(
            "generic_name nullable_type ref_type parenthesized_expression await_expression"
            " postfix_unary_expression with_expression"
        ),
        step_link(""),
    ),
    **dict.fromkeys(
        words(
            "string_literal verbatim_string_literal raw_string_literal"
            " interpolated_string_expression"
        ),
        root_link(_STRING),
    ),
    **dict.fromkeys(("integer_literal", "real_literal"), _number),
    "boolean_literal": root_link(_BOOL),
    "character_literal": root_link(f"char.{INSTANCE}"),
    "typeof_expression": root_link(f"Type.{INSTANCE}"),
    "null_literal": root_link(LITERAL),
}


class _Plain(Language):
    """Leaves out the arguments of calls, for an expression that is an argument itself."""

    name = "csharp"
    dotted_types = DOTTED_TYPES
    links = LINKS | _calls(with_arguments=False)


plain_expression = _Plain().expression
