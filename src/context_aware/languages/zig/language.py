from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import (
    Language,
    Module,
    Tree,
    root_link,
    step_link,
    text_of,
    words,
)
from context_aware.model.facts import (
    ELEMENT,
    INSTANCE,
    LITERAL,
    MANY,
    UNKNOWN,
    Import,
    unspellable,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_THIS = "@This"
_IMPORTED = re.compile(r'@import\("([^"]+)"\)((?:\.\w+)*)')
_DECLARING = words("function_declaration parameter container_field")
_LISTING = words("payload error_set_declaration block_label break_label error_type")


def _identifier(node: Node) -> tuple[str, Node | None]:
    """A name that is declared here is no use."""
    parent, before = node.parent, node.prev_sibling
    is_declared = parent is not None and (
        parent.type in _LISTING
        or (parent.type in _DECLARING and parent.child_by_field_name("name") == node)
        or (before is not None and before.type in ("const", "var") and parent.type.endswith("ion"))
        or (before is not None and before.type == ".")
    )
    return LITERAL if is_declared else _name(node), None


def _name(node: Node | None) -> str:
    return re.sub(r"\W", "_", text_of(node).removeprefix("@").strip('"')) or UNKNOWN


def _member(node: Node) -> tuple[str, Node | None]:
    """The type of `.member` is the compiler's to infer."""
    holder, name = node.child_by_field_name("object"), _name(node.child_by_field_name("member"))
    return (name, holder) if holder else (f"{UNKNOWN}.{name}", None)


def _builtin(node: Node) -> tuple[str, Node | None]:
    name, listed = text_of(node.child(0)), node.children[-1].named_children
    if name == "@import" and (found := _IMPORTED.fullmatch(text_of(node))):
        return unspellable(found[1]), None
    if name == "@as" and listed:
        return INSTANCE, listed[0]
    return _THIS if name == _THIS else UNKNOWN, None


def _last_part(step: str) -> Link:
    return lambda node: (step, node.named_children[-1] if node.named_child_count else None)


_LINKS: dict[str, Link] = {
    "identifier": _identifier,
    "field_expression": _member,
    "builtin_function": _builtin,
    "call_expression": step_link("()", "function"),
    "index_expression": step_link(ELEMENT, "object"),
    "struct_initializer": step_link(INSTANCE),
    **dict.fromkeys(("slice_type", "array_type"), _last_part(f"{INSTANCE}.{MANY}")),
    **dict.fromkeys(
        words("pointer_type nullable_type error_union_type unary_expression"), _last_part("")
    ),
    **dict.fromkeys(
        words(
            "try_expression catch_expression null_coercion_expression dereference_expression"
            " parenthesized_expression comptime_expression"
        ),
        step_link(""),
    ),
    **dict.fromkeys(words("builtin_type string integer float boolean"), root_link(LITERAL)),
}


class Zig(Language):
    name = "zig"
    constructor_format = ""
    doc_format = "/// {}"
    doc_marks = ("///",)
    dotted_types = frozenset[str]()
    links = _LINKS
    builtins = words("_")
    self_names = super_names = ()
    class_names = (_THIS,)
    members_in_scope = True
    library_methods = words(
        "alloc append appendSlice create deinit destroy dupe free get items print put writeAll"
    )

    def alternatives(self, value: Node) -> list[Node]:
        is_default = value.type == "binary_expression" and value.children[1].type == "orelse"
        return [value.children[0] if is_default else value]

    def name_of(self, name: Node) -> str:
        is_test = name.parent is not None and name.parent.type == "test_declaration"
        return "test " + re.sub(r"\W+", " ", text_of(name)).strip() if is_test else _name(name)

    def owner(self, node: Node) -> str | None:
        return ""

    def imports(self, statement: Node) -> Iterator[Import]:
        if statement.type == "variable_declaration":
            yield from _bound(statement)
        elif found := _IMPORTED.fullmatch(text_of(statement)):
            yield Import(unspellable(found[1]), found[1])

    def file_doc(self, root: Node) -> str:
        first = text_of(root.child(0)) if root.child_count else ""
        return first[3:].strip()[:160] if first.startswith("//!") else ""

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        """A module that the build names is taken to start at the file of that name."""
        if name == _THIS:
            return Module(importer)
        if name.endswith(".zig"):
            path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
            return Module(path) if tree.has_file(path) else None
        found = [] if name in ("std", "builtin", "root") else tree.files_named(f"{name}.zig")
        return Module(found[0]) if len(found) == 1 and found != [importer] else None


def _bound(statement: Node) -> list[Import]:
    """Of `const a = @import("b.zig").c`. A file is a struct, which `@This()` names."""
    name, value = text_of(statement.named_child(0)), text_of(statement.named_children[-1])
    if value == f"{_THIS}()" and statement.parent and statement.parent.type == "source_file":
        return [Import(name, _THIS)]
    found = _IMPORTED.fullmatch(value)
    return [Import(name, found[1], found[2][1:])] if found else []
