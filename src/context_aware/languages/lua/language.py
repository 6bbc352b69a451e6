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
from context_aware.model.facts import (
    ELEMENT,
    EXPORTED,
    LITERAL,
    WHOLE_MODULE,
    Import,
    Symbol,
    unspellable,
)

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link

_REQUIRED = re.compile(r"""require\s*\(?\s*["']([\w./-]+)["']\s*\)?((?:\.\w+)*)""")
_STANDARD = """
    _G assert coroutine debug error getmetatable io ipairs math next os package pairs pcall print
    rawget rawset require select setmetatable string table tonumber tostring type unpack xpcall
    describe it
"""


def _required(node: Node) -> re.Match[str] | None:
    return _REQUIRED.fullmatch(text_of(node)) if node.end_byte - node.start_byte < 300 else None


def _call(node: Node) -> tuple[str, Node | None]:
    callee, listed = node.child_by_field_name("name"), node.children[-1].named_children
    name = text_of(callee) if callee and callee.type == "identifier" else ""
    if name == "require" and (found := _required(node)):
        return unspellable(found[1]), None
    return ("", listed[1]) if name == "setmetatable" and len(listed) == 2 else ("()", callee)


_LINKS: dict[str, Link] = {
    "function_call": _call,
    "dot_index_expression": member_link("field", "table"),
    "method_index_expression": member_link("method", "table"),
    "bracket_index_expression": step_link(ELEMENT, "table"),
    "parenthesized_expression": step_link(""),
    **dict.fromkeys(words("string number true false"), root_link(LITERAL)),
}


class Lua(Language):
    """A table with functions is a variable with members, as an object is in JavaScript."""

    name = "lua"
    constructor_format = ""
    dotted_types = words("identifier dot_index_expression")
    links = _LINKS
    links_look_around = False
    wrappers = words("variable_declaration")
    function_values = words("function_definition")
    body_signs = ("function",)
    comment_mark = "--"
    doc_marks = ("--",)
    builtins = words(_STANDARD)
    self_names = ("self",)
    super_names = ()
    prototype_attribute = "__index"
    exports_its_imports = False
    follows_aliases = True
    has_global_names = True
    has_detached_members = True
    library_methods = words(
        "close find format gmatch gsub len lower match read rep sub upper write"
    )

    def alternatives(self, value: Node) -> list[Node]:
        is_default = value.type == "binary_expression" and value.children[1].type == "or"
        return value.named_children if is_default else [value]

    def owner(self, node: Node) -> str | None:
        written = self.expression(node)
        return written if all(map(str.isidentifier, written.split("."))) else None

    def imports(self, statement: Node) -> Iterator[Import]:
        if statement.type == "function_call":
            if found := _required(statement):
                yield Import(unspellable(found[1]), found[1])
        elif statement.type == "assignment_statement":
            yield from _bound(statement)
        else:
            yield from _exports(statement)

    def doc(self, definition: Node, first: Node) -> tuple[str, Node | None]:
        line, top = super().doc(definition, first)
        line = line.lstrip("-[= ").removesuffix("]]").strip()
        return "" if line.startswith("@") else line, top

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        """The package path is not known, so the nearest file of that path is taken."""
        path = name.replace(".", "/")
        found = [
            each
            for file in (f"{path}.lua", f"{path}/init.lua")
            for each in tree.files_named(posixpath.basename(file))
            if f"/{each}".endswith(f"/{file}") and each != importer
        ]

        def nearness(other: str) -> tuple[int, int]:
            shared = posixpath.commonprefix([other.split("/"), importer.split("/")])
            return -other.removesuffix("/init.lua").count("/"), len(shared)

        return Module(max(found, key=nearness)) if found else None

    def is_private(self, path: str, symbol: Symbol) -> bool:
        return symbol.signature.startswith("local ")


def _bound(statement: Node) -> list[Import]:
    """Of `local a = require("b").c`."""
    name, found = text_of(statement.child(0)), _required(statement.children[-1])
    return [Import(name, found[1], found[2][1:])] if found and name.isidentifier() else []


def _exports(statement: Node) -> Iterator[Import]:
    """Of a module's `return M` or `return { f = f }`."""
    listed = statement.named_child(0) if statement.named_child_count else None
    value = listed.named_child(0) if listed and listed.named_child_count else None
    if value is not None and text_of(value.child_by_field_name("name")) == "setmetatable":
        value = next(iter(value.children[-1].named_children), None)
    if value is not None and value.type == "identifier":
        yield Import(EXPORTED + WHOLE_MODULE, "", text_of(value))
    for field in value.named_children if value and value.type == "table_constructor" else ():
        name, held = map(field.child_by_field_name, ("name", "value"))
        if name and held and held.type == "identifier":
            yield Import(EXPORTED + text_of(name), "", text_of(held))
