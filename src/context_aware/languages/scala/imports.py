"""Scala's package clauses and imports."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import text_of
from context_aware.model.facts import WILDCARD, Import

if TYPE_CHECKING:
    from tree_sitter import Node

_SELECTORS = ("namespace_wildcard", "as_renamed_identifier", "arrow_renamed_identifier")


def name_in(node: Node, field: str = "name") -> str:
    return text_of(node.child_by_field_name(field)).replace("`", "")


def package_of(root: Node) -> str:
    """Chained clauses add up, and so does a package object that has the file to itself."""
    statements = root.named_children
    names = [name_in(each) for each in statements if each.type == "package_clause"]
    if not any(each.type.endswith("_definition") for each in statements):
        names += [name_in(each) for each in statements if each.type == "package_object"][:1]
    return ".".join(names)


def imports_of(statement: Node) -> Iterator[Import]:
    if statement.type == "package_clause":
        yield from _outer_package(statement)
        return
    for alias, path in _imported(statement):
        if path[0][:1].isupper():
            # An object: this file's, or else another of its package.
            root = _root(statement)
            home = "" if path[0] in _top_level_names(root) else package_of(root)
            yield Import(alias, home, ".".join(path))
        else:
            yield Import(alias, path[0], ".".join(path[1:]))


def _outer_package(clause: Node) -> Iterator[Import]:
    """After `package a` and `package b`, the names of `a` are in scope as well."""
    root = _root(clause)
    clauses = (each for each in root.children if each.type == "package_clause")
    package = ".".join(name_in(each) for each in clauses if each.start_byte <= clause.start_byte)
    if package and package != package_of(root):
        yield Import(WILDCARD, package)


def _imported(statement: Node) -> Iterator[tuple[str, list[str]]]:
    """Each alias with its path, of `import a.B, c.{D => E, _}`."""
    path: list[str] = []
    for part in [*statement.children, None]:
        if part is None or part.type == ",":
            if path:
                yield path[-1], path
            path = []
        elif part.type == "namespace_selectors" or part.type in _SELECTORS:
            for selector in [part] if part.type in _SELECTORS else part.named_children:
                yield from _selected(selector, path)
            path = []
        elif part.type.endswith("identifier") and (name := text_of(part)) != "_root_":
            path.append(name.strip("`"))


def _selected(selector: Node, path: list[str]) -> Iterator[tuple[str, list[str]]]:
    if selector.type == "namespace_wildcard":
        if path:
            yield WILDCARD, path
    elif selector.type in _SELECTORS:
        if (alias := name_in(selector, "alias")) != "_":
            yield alias, [*path, name_in(selector)]
    elif selector.type in ("identifier", "operator_identifier"):
        name = text_of(selector).strip("`")
        yield name, [*path, name]


def _top_level_names(root: Node) -> Iterator[str]:
    for each in root.named_children:
        if each.type == "import_declaration":
            yield from (alias for alias, _ in _imported(each))
        else:
            yield name_in(each)


def _root(node: Node) -> Node:
    while (parent := node.parent) is not None:
        node = parent
    return node
