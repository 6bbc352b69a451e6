from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Language, root_link, step_link, text_of, words
from context_aware.languages.java.language import Java
from context_aware.languages.scala.imports import imports_of, name_in, package_of
from context_aware.model.facts import CONSTRUCT, INSTANCE, LITERAL, MANY, UNKNOWN, Import

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_MANY_ARGUMENTS = 255


def _argument_count(arguments: Node | None) -> int:
    if arguments is None:
        return 0
    if arguments.type != "arguments":
        return 1  # a block
    return len([each for each in arguments.named_children if not each.is_extra])


def _call(node: Node) -> tuple[str, Node | None]:
    callee = node.child(0)
    if callee is None or callee.type == "call_expression":
        return "", callee  # `f(a)(b)` is one call
    count = _argument_count(node.child_by_field_name("arguments"))
    is_constructor = callee.type == "identifier" and callee.text == b"this"
    return (f"{CONSTRUCT}{count}}}" if is_constructor else f"({count})"), callee


def _infix_call(node: Node) -> tuple[str, Node | None]:
    name = name_in(node, "operator")
    return (f"{name}.()", node.child(0)) if name.isidentifier() else (UNKNOWN, None)


def _construction(node: Node) -> tuple[str, Node | None]:
    count = _argument_count(node.child_by_field_name("arguments"))
    return f"{CONSTRUCT}{count}}}", node.child(1)


def _type_application(node: Node) -> tuple[str, Node | None]:
    function, types = node.children[0], node.children[-1]
    if name_in(function, "field") == "asInstanceOf":
        return INSTANCE, types.child(1)
    return "", function


def _last_part(node: Node) -> tuple[str, Node | None]:
    return text_of(node.children[-1]).strip("`"), node.child(0)


_QUALIFIED = ("field_expression", "stable_identifier", "stable_type_identifier")
_LINKS: dict[str, Link] = {
    **dict.fromkeys(_QUALIFIED, _last_part),
    **dict.fromkeys(
        ("generic_type", "compound_type", "annotated_type", "parenthesized_expression"),
        step_link(""),
    ),
    **dict.fromkeys(
        ("string", "interpolated_string_expression", "integer_literal", "boolean_literal"),
        root_link(LITERAL),
    ),
    "compilation_unit": lambda node: (package_of(node), None),
    "identifier": lambda node: (text_of(node).strip("`"), None),
    "call_expression": _call,
    "infix_expression": _infix_call,
    "instance_expression": _construction,
    "generic_function": _type_application,
    "lazy_parameter_type": step_link("", "type"),
}

# Their last type argument is what they hold.
_CONTAINERS = words(
    """
    Array ArrayBuffer Buffer Future IndexedSeq Iterable Iterator List ListBuffer Option Optional
    Seq Set Try Vector
    """
)
_STANDARD = words(
    """
    Any AnyRef AnyVal BigDecimal BigInt Char Either Int Left Map Nil None Nothing Right Some Unit
    assert classOf identity implicitly println require summon synchronized
    """
)


class Scala(Language):
    name = "scala"
    family = "jvm"
    constructor_format = "this"
    doc_format = "/** {} */"
    dotted_types = frozenset({"identifier", "type_identifier", *_QUALIFIED})
    links = _LINKS
    links_look_around = False
    function_values = words("lambda_expression block indented_block case_block match_expression")
    body_signs = ("{", "=>")
    builtins = Java.builtins | _STANDARD | (_CONTAINERS - words("ArrayBuffer Buffer Future Try"))
    element_methods = words("get getOrElse head last next orNull")
    collection_methods = words(
        "filter filterNot find headOption lastOption iterator sortBy tail toList toSeq toSet"
    )
    identity_methods = words("copy")
    universal_methods = Java.universal_methods | words("synchronized isInstanceOf asInstanceOf")
    library_methods = (
        Java.library_methods
        | universal_methods
        | element_methods
        | collection_methods
        | words("apply map flatMap foreach exists forall isDefined nonEmpty length keys toMap")
    )
    has_packages = True
    has_rooted_paths = True
    members_in_scope = True
    has_overloads = True
    has_bare_calls = True
    inherits_constructors = False

    def expression(self, node: Node | None) -> str:
        written = super().expression(node)
        return UNKNOWN + written[1:] if written.startswith("_.") else written

    def instances(self, declared_type: Node) -> list[str]:
        written = self.expression(declared_type)
        held = declared_type.child_by_field_name("type_arguments")
        if held is not None and written.rpartition(".")[2] in _CONTAINERS:
            return [f"{self.expression(held.child(1))}.{INSTANCE}.{MANY}"]
        return [] if written.startswith(UNKNOWN) else [f"{written}.{INSTANCE}"]

    def name_of(self, name: Node) -> str:
        given = name.parent
        if given is not None and given.type == "given_definition" and not name_in(given):
            return "_".join(["given", *re.findall(r"\w+", text_of(name))])  # as the compiler does
        return text_of(name).strip("`")

    def package(self, declared: str, path: str) -> str:
        return "" if declared == UNKNOWN else declared

    def imports(self, statement: Node) -> Iterable[Import]:
        return imports_of(statement)

    def bases(self, definition: Node) -> list[str]:
        clause = definition.child_by_field_name("extend")
        listed = clause.children_by_field_name("type") if clause else []
        if definition.type == "given_definition":
            listed = definition.children_by_field_name("return_type")
        # The last trait that is mixed in is the first to be asked for a member.
        return [self.expression(each) for each in reversed(listed) if each.is_named]

    def parameter_types(self, definition: Node) -> list[str]:
        return [text_of(each.child_by_field_name("type")) for each in _parameters(definition)]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        parameters = _parameters(definition)
        required = sum(each.child_by_field_name("default_value") is None for each in parameters)
        if parameters and text_of(parameters[-1]).endswith("*"):
            return required - 1, _MANY_ARGUMENTS
        return required, len(parameters)

    def decorators(self, definition: Node) -> list[Node]:
        return [each for each in definition.children if each.type == "annotation"]

    def context(self, definition: Node) -> str:
        holder = definition.parent
        if holder is None or holder.type != "extension_definition":
            return ""
        return f"extension {text_of(holder.child_by_field_name('parameters'))} "


def _parameters(definition: Node) -> list[Node]:
    """Of the first list, which is what a call's first brackets fill."""
    lists = definition.children_by_field_name("parameters")
    first = next((each for each in lists if each.type == "parameters"), None)
    return [each for each in first.named_children if each.type == "parameter"] if first else []
