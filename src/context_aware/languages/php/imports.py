"""PHP's namespaces, `use` declarations and includes."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Module, Tree, text_of
from context_aware.model.facts import WILDCARD, Import

if TYPE_CHECKING:
    from tree_sitter import Node

GLOBAL = "\\"
ANYWHERE = "@"  # before the end of a class's path, where its namespace is not known
_INCLUDED_PATH = re.compile(
    r"""\w+[\s(]*(?:(__DIR__|dirname\(__FILE__\))\s*\.\s*)?['"]([^'"$]+\.php)['"][\s)]*"""
)


def imports_of(statement: Node) -> Iterator[Import]:
    if statement.type == "namespace_definition":
        yield Import(WILDCARD, GLOBAL)  # functions and constants fall back on it
    elif statement.type == "namespace_use_declaration":
        yield from _used(statement)
    elif match := _INCLUDED_PATH.fullmatch(text_of(statement)):
        yield Import("", "./" + match[2].lstrip("/") if match[1] else match[2])


def steps_of(written: str, place: Node) -> str:
    r"""`A\B\C` starts with an imported `A`, or else with its whole namespace as one step."""
    if not written.startswith(GLOBAL):
        namespace, aliases = _surroundings(place)
        if written.partition("\\")[0] in aliases:
            return written.replace("\\", ".")
        written = f"{namespace}\\" + written.removeprefix("namespace\\")
    namespace, _, last = written.lstrip("\\").rpartition("\\")
    return f"\\{namespace}.{last}"


def find_module(name: str, importer: str, tree: Tree) -> Module | None:
    if name.startswith(ANYWHERE):
        return _autoloaded(name.removeprefix(ANYWHERE).split("/"), tree)
    if name.endswith(".php"):
        beside = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
        return next((Module(path) for path in (beside, name) if tree.has_file(path)), None)
    package = name.strip("\\").replace("\\", ".")
    return Module(package=package) if not package or tree.has_package(package) else None


def _autoloaded(names: list[str], tree: Tree) -> Module | None:
    """The one file whose path ends most like a class's name, which PSR-4 has them do."""
    paths = tree.files_named(names[-1] + ".php")
    for start in range(len(names)):
        ending = f"/{'/'.join(names[start:])}.php"
        if found := [path for path in paths if f"/{path}".endswith(ending)]:
            depth = min(path.count("/") for path in found)
            found = [path for path in found if path.count("/") == depth]
            return Module(found[0]) if len(found) == 1 else None
    return None


def _used(declaration: Node) -> Iterator[Import]:
    group = declaration.child_by_field_name("body")
    prefix = "".join(text_of(n) for n in declaration.children if n.type == "namespace_name")
    for clause in (group or declaration).named_children:
        if clause.type == "namespace_use_clause":
            path = f"{prefix}\\{text_of(clause.named_child(0))}".strip("\\")
            namespace, _, name = path.rpartition("\\")
            alias = text_of(clause.child_by_field_name("alias")) or name
            yield Import(alias, namespace or GLOBAL, name)


def _surroundings(node: Node) -> tuple[str, set[str]]:
    """The namespace that a node is in, and the names that are imported into it."""
    top = node
    while (parent := top.parent) is not None:
        top = parent
    namespace, aliases = "", set[str]()
    pending = top.named_children[::-1]
    while pending and (statement := pending.pop()).start_byte < node.start_byte:
        if statement.type == "namespace_definition":
            namespace, aliases = text_of(statement.child_by_field_name("name")), set()
            if body := statement.child_by_field_name("body"):
                pending += body.named_children[::-1]
        elif statement.type == "namespace_use_declaration":
            aliases.update(each.alias for each in _used(statement))
    return namespace, aliases
