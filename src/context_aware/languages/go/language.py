from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import (
    Language,
    Module,
    Tree,
    member_link,
    root_link,
    step_link,
    text_of,
    words,
)
from context_aware.manifests import go
from context_aware.model.facts import ELEMENT, INSTANCE, LITERAL, MANY, UNKNOWN, WILDCARD, Import

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link


def _call(node: Node) -> tuple[str, Node | None]:
    function, arguments = node.child(0), node.children[-1]
    if text_of(function) in ("new", "make", "append") and arguments.named_child_count:
        return "" if text_of(function) == "append" else INSTANCE, arguments.named_child(0)
    if function is not None and function.type == "index_expression":
        # The grammar cannot tell `New[T]()` from `handlers[i]()`.
        index = text_of(function.child_by_field_name("index")).rpartition(".")[2]
        if index[:1].isupper() or index[:1] == "*" or index in words(_PREDECLARED):
            return "()", function.child(0)
    return "()", function


def _unary(node: Node) -> tuple[str, Node | None]:
    return ELEMENT if node.children[0].type == "<-" else "", node.child_by_field_name("operand")


def _first_result(node: Node) -> tuple[str, Node | None]:
    return "", next((each.child_by_field_name("type") for each in node.named_children), None)


_LINKS: dict[str, Link] = {
    "selector_expression": member_link("field", "operand"),
    "qualified_type": member_link("name", "package"),
    "call_expression": _call,
    "unary_expression": _unary,
    "parameter_list": _first_result,
    "index_expression": step_link(ELEMENT, "operand"),
    "slice_expression": step_link("", "operand"),
    "generic_type": step_link("", "type"),
    "pointer_type": step_link(""),
    "parenthesized_type": step_link(""),
    "parenthesized_expression": step_link(""),
    "type_conversion_expression": step_link("()", "type"),  # or a call: `New[T](a)`
    "variadic_parameter_declaration": step_link(f"{INSTANCE}.{MANY}", "type"),
    **dict.fromkeys(
        words("composite_literal type_assertion_expression"), step_link(INSTANCE, "type")
    ),
    **dict.fromkeys(("slice_type", "array_type"), step_link(f"{INSTANCE}.{MANY}", "element")),
    **dict.fromkeys(("map_type", "channel_type"), step_link(f"{INSTANCE}.{MANY}", "value")),
    **dict.fromkeys(words("interpreted_string_literal int_literal"), root_link(LITERAL)),
}
_PREDECLARED = """
    any append bool byte cap clear close comparable complex copy delete error float32 float64 int
    int16 int32 int64 int8 len make max min new panic print println recover rune string uint
    uint16 uint32 uint64 uint8 uintptr _
"""


class Go(Language):
    name = "go"
    constructor_format = ""
    is_resolved = True
    dotted_types = words("identifier type_identifier package_identifier selector_expression")
    links = _LINKS
    links_look_around = False
    wrappers = words("type_declaration var_declaration const_declaration")
    function_values = words("func_literal")
    doc_marks = ("//", "/*")
    builtins = words(_PREDECLARED)
    self_names = ()
    super_names = ()
    has_packages = True
    has_detached_members = True
    has_structural_interfaces = True
    library_methods = words("Error String Lock Unlock RLock RUnlock")

    def package(self, declared: str, path: str) -> str:
        """Its folder. External tests are a package of their own in the same folder."""
        suffix = " tests" if declared.endswith("_test") else ""
        return _package_at(posixpath.dirname(path)) + suffix

    def imports(self, statement: Node) -> Iterator[Import]:
        path = text_of(statement.child_by_field_name("path")).strip('"`')
        # With no alias, the package is named for its folder, less any version and "go" affix.
        folder = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
        name = re.sub(r"^go-|[-.]go$", "", folder).replace("-", "")
        alias = text_of(statement.child_by_field_name("name")) or name
        yield Import({".": WILDCARD, "_": ""}.get(alias, alias), path)

    def bases(self, definition: Node) -> list[str]:
        """What it embeds, or the type that it is defined from."""
        shape = definition.child_by_field_name("type")
        embedded: list[Node | None] = []
        if shape is not None and shape.type == "struct_type":
            fields = shape.children[-1].named_children
            embedded += (
                f.child_by_field_name("type") for f in fields if not f.child_by_field_name("name")
            )
        elif shape is not None and shape.type == "interface_type":
            embedded += (each.child(0) for each in shape.named_children if each.type == "type_elem")
        elif definition.type == "type_spec":
            embedded.append(shape)
        return [each for each in map(self.expression, embedded) if not each.startswith(UNKNOWN)]

    def arity(self, definition: Node) -> tuple[int, int] | None:
        listed = definition.child_by_field_name("parameters")
        declared = [each for each in listed.named_children if not each.is_extra] if listed else []
        count = sum(len(each.children_by_field_name("name")) or 1 for each in declared)
        return count, count

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        for module, folder in tree.remember(_modules):
            if go.is_in_module(name, module):
                inner = posixpath.join(folder, name[len(module) + 1 :]).rstrip("/")
                if tree.has_package(_package_at(inner)):
                    return Module(package=_package_at(inner))
        return None

    def submodule(self, parent: Module, name: str, tree: Tree) -> Module | None:
        return None


def _package_at(folder: str) -> str:
    return f"/{folder}/"


def _modules(tree: Tree, _: str) -> list[tuple[str, str]]:
    """Each module's path and folder, the longest path first."""
    found = (
        (module, posixpath.dirname(path))
        for path in tree.files_named("go.mod")
        if (module := go.parse(tree.text(path)).module)
    )
    return sorted(found, key=lambda each: -len(each[0]))
