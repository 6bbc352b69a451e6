from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, root_link, step_link, text_of, words
from context_aware.model.facts import ELEMENT, INSTANCE, MANY, UNKNOWN, Import

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_MANY_ARGUMENTS = 255
_CONDITIONAL = re.compile(rb"(?m)^[ \t]*#(?:if|elseif|else|endif|error|warning)\b.*")
_STANDARD = """
    Any AnyObject Array Bool Character Dictionary Double Error Float Int Never Optional Result Set
    String UInt Void assert fatalError max min newValue oldValue precondition print
"""


def _call(node: Node) -> tuple[str, Node | None]:
    called, count = node.children[0], 0
    for part in node.children[-1].named_children:
        if part.type == "value_arguments":
            if part.children[0].type == "[":
                return ELEMENT, called
            count += sum(each.type == "value_argument" for each in part.children)
        count += part.type == "lambda_literal"
    return f"({count})", called


def _member(node: Node) -> tuple[str, Node | None]:
    return text_of(node.children[-1].child_by_field_name("suffix")) or UNKNOWN, node.child(0)


def _type_name(node: Node) -> tuple[str, Node | None]:
    names = [text_of(each) for each in node.children if each.type == "type_identifier"]
    return ".".join(names) or UNKNOWN, None


def _prefixed(node: Node) -> tuple[str, Node | None]:
    """The type of `.member` is the compiler's to infer."""
    if node.children[0].type == ".":
        name = text_of(node.children[-1])
        return f"{UNKNOWN}.{name}" if name.isidentifier() else UNKNOWN, None
    return "", node.children[-1]


def _last_part(node: Node) -> tuple[str, Node | None]:
    return "", node.children[-1]


_LINKS: dict[str, Link] = {
    "call_expression": _call,
    "constructor_expression": _call,
    "navigation_expression": _member,
    "user_type": _type_name,
    "->": lambda node: ("", node.next_named_sibling),
    "prefix_expression": _prefixed,
    "as_expression": lambda node: (INSTANCE, node.children[-1]),
    "array_type": step_link(f"{INSTANCE}.{MANY}"),
    "dictionary_type": lambda node: (f"{INSTANCE}.{MANY}", node.named_children[-1]),
    **dict.fromkeys(
        words("type_annotation optional_type postfix_expression tuple_expression"), step_link("")
    ),
    **dict.fromkeys(
        words("try_expression await_expression existential_type opaque_type"), _last_part
    ),
    # The grammar reads `a + b.c()` as a call of `a + b.c`.
    **dict.fromkeys(words("additive_expression multiplicative_expression"), _last_part),
    "line_string_literal": root_link(f"String.{INSTANCE}"),
    # These take the type that their place asks for.
    **dict.fromkeys(
        words("integer_literal real_literal array_literal dictionary_literal"), root_link(UNKNOWN)
    ),
}


class Swift(Language):
    name = "swift"
    constructor_format = "init"
    doc_format = "/// {}"
    dotted_types = words("simple_identifier type_identifier self_expression super_expression")
    links = _LINKS
    function_values = words("lambda_literal")
    doc_marks = ("///", "/**")
    builtins = words(_STANDARD)
    conversions = dict.fromkeys(words("Bool Character Double Float Int String UInt"), ())
    collection_types = words("Array Collection Dictionary Optional Sequence Set")
    self_names = ("self",)
    class_names = ("Self",)
    has_global_names = True
    has_detached_members = True
    has_extensions = True
    members_in_scope = True
    has_overloads = True
    element_methods = words("removeFirst removeLast popLast remove removeValue")
    collection_methods = words("filter sorted reversed dropFirst dropLast prefix suffix")
    library_methods = (
        element_methods
        | collection_methods
        | words("append compactMap contains first flatMap forEach insert joined map reduce")
    )

    def prepare(self, source: bytes) -> bytes:
        """The grammar reads `#if` only between statements, and not among a type's members."""
        return _CONDITIONAL.sub(b"", source)

    def is_damaged(self, root: Node) -> bool:
        """The grammar reads the empty tuple, `()`, as one that lacks a `!`."""
        pending = [root] if root.has_error else []
        while pending:
            node = pending.pop()
            if node.is_error or (node.is_missing and node.type != "!"):
                return True
            pending += (child for child in node.children if child.has_error)
        return False

    def name_of(self, name: Node) -> str:
        return text_of(name.next_sibling if name.type == "func" else name).strip("`")

    def owner(self, node: Node) -> str | None:
        return {"array_type": "Array", "dictionary_type": "Dictionary"}.get(
            node.type, self.expression(node)
        )

    def imports(self, statement: Node) -> Iterator[Import]:
        """It binds no name: the project's own modules are all taken to be in scope."""
        for part in statement.named_children:
            if part.type == "identifier":
                yield Import("", text_of(part))

    def bases(self, definition: Node) -> list[str]:
        listed = (each for each in definition.children if each.type == "inheritance_specifier")
        return [self.expression(each.child_by_field_name("inherits_from")) for each in listed]

    def parameter_types(self, definition: Node) -> list[str]:
        """Overloads mostly differ by their labels, so a type is given only where there is none."""
        return [
            text_of(each.named_children[-1] if each.children[0].text == b"_" else each.children[0])
            for each in definition.children
            if each.type == "parameter"
        ]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        listed = [each for each in definition.children if each.type == "parameter"]
        optional = sum(each.type == "=" for each in definition.children)
        variadic = sum(each.children[-1].type == "..." for each in listed)
        return len(listed) - optional - variadic, _MANY_ARGUMENTS if variadic else len(listed)

    def decorators(self, definition: Node) -> list[Node]:
        modifiers = definition.children[0]
        listed = modifiers.children if modifiers.type == "modifiers" else ()
        return [each for each in listed if each.type == "attribute"]

    def header(self, definition: Node, name: Node | None, written: str) -> str:
        """A closure in a value or a default argument is a body too."""
        return re.sub(r"\{(?:[^{}]|\{[^{}]*\})+\}", "{...}", written) if "{" in written else written
