"""TypeScript and JavaScript."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import (
    Implied,
    Language,
    Module,
    Tree,
    member_link,
    root_link,
    step_link,
    text_of,
    words,
)
from context_aware.languages.typescript import aliases, patterns, types
from context_aware.languages.typescript.imports import imports_of
from context_aware.languages.typescript.modules import find_module
from context_aware.languages.typescript.syntax import (
    TRANSPARENT,
    loaded_module,
    parts,
)
from context_aware.languages.typescript.values import Values
from context_aware.model.facts import ELEMENT, INSTANCE, LITERAL, Import, unspellable

if TYPE_CHECKING:
    from tree_sitter import Node

    from context_aware.languages.core.language import Link


def _element(node: Node) -> tuple[str, Node | None]:
    name = node.child_by_field_name("name")
    return (
        (LITERAL, None)
        if text_of(name)[:1].islower() and "." not in text_of(name)
        else ("()", name)
    )


def _call(node: Node) -> tuple[str, Node | None]:
    callee = node.child_by_field_name("function")
    if callee and callee.type != "member_expression" and (source := loaded_module(node)):
        return unspellable(source), None
    return "{}" if callee and callee.type == "super" else "()", callee


def _cast(node: Node) -> tuple[str, Node | None]:
    is_const = node.children[-1].type == "const"
    return ("", node.child(0)) if is_const else (INSTANCE, node.children[-1])


_LINKS: dict[str, Link] = {
    "member_expression": member_link("property", "object"),
    "nested_type_identifier": member_link("name", "module"),
    "private_property_identifier": lambda node: (text_of(node), None),
    "call_expression": _call,
    "new_expression": step_link("{}", "constructor"),
    "subscript_expression": step_link(ELEMENT, "object"),
    "generic_type": step_link("", "name"),
    "type_annotation": step_link(INSTANCE),
    "as_expression": _cast,
    "jsx_opening_element": _element,
    "jsx_self_closing_element": _element,
    **dict.fromkeys(TRANSPARENT, step_link("")),
    **dict.fromkeys(
        words("string template_string number regex array true false array_type predefined_type"),
        root_link(LITERAL),
    ),
}
_GLOBALS = """
    Array ArrayBuffer BigInt Boolean Buffer Date Error Function Infinity JSON Map Math NaN Number
    Object Promise Proxy RangeError Reflect RegExp Set String Symbol SyntaxError TypeError URL
    Uint8Array WeakMap WeakSet arguments clearInterval clearTimeout console document exports fetch
    globalThis isNaN module parseFloat parseInt process require setInterval setTimeout undefined
    window Exclude Extract Parameters ReturnType
"""
_NO_OWNER = ("exports", "module.exports", "module")
_IMPORTED_TYPE = re.compile(
    rb"(\bimport\([^()\n]{1,200}\)(?:\.[\w$]+)+)"
    rb"(<(?:[^<>;]|<(?:[^<>;]|<[^<>;]*+>)*+>)*+>)?(\[\])?"
)


def _as_generic_array(match: re.Match[bytes]) -> bytes:
    return b"Array<%b>" % match[0][:-2] if match[3] else match[0]


def _without_arguments(match: re.Match[bytes]) -> bytes:
    return match[1] + re.sub(rb"[^\n]", b" ", match[2] or b"")


class TypeScript(Language):
    name = "typescript"
    family = "javascript"
    constructor_format = "constructor"
    doc_format = "/** {} */"
    is_resolved = True
    dotted_types = words(
        "identifier type_identifier shorthand_property_identifier this super member_expression"
        " nested_identifier"
    )
    links = _LINKS
    links_look_around = False
    wrappers = words(
        "export_statement lexical_declaration variable_declaration ambient_declaration"
    )
    function_values = words("arrow_function function_expression class")
    prototype_attribute = "prototype"
    builtins = words(_GLOBALS) | types.COLLECTIONS | types.SAME_MEMBERS
    exports_its_imports = False
    has_detached_members = True
    locals_are_hoisted = True
    sets_attributes = True
    has_type_variables = True
    follows_aliases = True
    element_methods = words("get pop shift find at")
    collection_methods = words("filter slice concat values sort reverse")
    universal_methods = words("call apply bind toString hasOwnProperty")
    library_methods = universal_methods | words(
        "add catch clear concat delete every exec filter find forEach get has includes indexOf join"
        " keys map match pop push reduce replace set slice some sort splice split test then trim"
    )

    def grammar(self, path: str) -> tuple[str, str]:
        return "tree_sitter_typescript", "language_tsx" if path.endswith(
            "x"
        ) else "language_typescript"

    def queries(self, path: str) -> tuple[str, ...]:
        jsx = ("typescript/jsx",) if path.endswith("x") else ()
        return ("typescript/javascript", "typescript/typescript", *jsx)

    def reparse(
        self, source: bytes, root: Node, parse: Callable[[bytes], Node]
    ) -> tuple[bytes, Node]:
        """Rewrites `import("a").B<C>` and `import("a").B[]`, which the grammar rejects."""
        if root.has_error and _IMPORTED_TYPE.search(source):
            source = _IMPORTED_TYPE.sub(_as_generic_array, source)
            root = parse(_IMPORTED_TYPE.sub(_without_arguments, source))
        return source, root

    def alternatives(self, value: Node) -> list[Node]:
        found, pending = [], [value]
        while pending:
            node = pending.pop()
            if node.type == "ternary_expression":
                pending += (node.children[-1], node.children[2])
            elif node.type == "binary_expression" and node.children[1].type in ("||", "??"):
                pending += (node.children[-1], node.children[0])
            elif node.type in ("assignment_expression", "binary_expression"):
                pending.append(node.children[-1])
            elif node.type == "parenthesized_expression":
                pending.append(node.children[1])
            elif node.type not in ("null", "undefined"):
                found.append(node)
        return found

    def values(self, value: Node) -> list[str]:
        return Values(self).read(value)

    def implied(self, node: Node) -> Iterator[Implied]:
        return patterns.implied(self, node)

    def instances(self, declared_type: Node) -> list[str]:
        return types.instances(self, declared_type)

    def name_of(self, name: Node) -> str:
        if text_of(name) != "exports":
            return text_of(name)
        assignment = name.parent and name.parent.parent
        own = assignment.children[-1].child_by_field_name("name") if assignment else None
        return text_of(own) or "default"

    def owner(self, node: Node) -> str | None:
        written = self.expression(node).removesuffix(".prototype")
        if written in _NO_OWNER:
            return ""
        return (
            written
            if all(map(str.isidentifier, written.split("."))) and written != "this"
            else None
        )

    def imports(self, statement: Node) -> Iterator[Import]:
        return imports_of(self, statement)

    def bases(self, definition: Node) -> list[str]:
        value = definition.child_by_field_name("value")
        found: list[str] = []
        pending = [*(value or definition).named_children][::-1]
        is_listed = value is not None and value.type == "intersection_type"
        pending = [
            each for each in pending if is_listed or each.type.endswith(("heritage", "_clause"))
        ]
        while pending:
            node = pending.pop()
            if node.type.endswith(("heritage", "_clause", "intersection_type")):
                pending += reversed(node.named_children)
            elif node.type == "type_arguments" and found and parts(node):
                base = found.pop().removesuffix("." + INSTANCE)
                found += types.generic(base, [self.instances(each) for each in parts(node)])
            elif node.type not in ("type_arguments", "object_type", "comment"):
                found += self.instances(node)
        return [each.removesuffix("." + INSTANCE) for each in found]

    def type_parameters(self, definition: Node) -> list[str]:
        listed = parts(definition.child_by_field_name("type_parameters"))
        return [text_of(each.child_by_field_name("name")) for each in listed]

    def parameter_types(self, definition: Node) -> list[str]:
        return [each.lstrip(": ") for each in super().parameter_types(definition)]

    def decorators(self, definition: Node) -> list[Node]:
        found = definition.children_by_field_name("decorator")
        before = definition.prev_sibling if definition.type == "method_definition" else None
        while before is not None and before.type == "decorator":
            found.insert(0, before)
            before = before.prev_sibling
        return found

    def find_module(self, name: str, importer: str, tree: Tree) -> Module | None:
        path = find_module(name, importer, tree)
        return Module(path) if path else None

    def auto_imports(self, name: str, user: str, tree: Tree) -> Iterator[tuple[str, str]]:
        return aliases.auto_imports(name, user, tree)


class JavaScript(TypeScript):
    name = "javascript"

    def grammar(self, path: str) -> tuple[str, str]:
        return "tree_sitter_javascript", "language"

    def queries(self, path: str) -> tuple[str, ...]:
        return ("typescript/javascript", "typescript/javascript-only", "typescript/jsx")
