"""Reads the namespaces of C++, and the declarations that bring their names into scope."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Tree, text_of
from context_aware.model.facts import LITERAL, WILDCARD, Import, NamespaceBlocks, Span, Written

if TYPE_CHECKING:
    from tree_sitter import Node

ROOT = "::"  # the global namespace; it also starts the module of a namespace's alias
_MOST_NESTING = 40
_OPENING_MACRO = re.compile(r"\n[A-Z_]*NAMESPACE")


def blocks_of(nodes: list[Node]) -> NamespaceBlocks:
    """From the blocks and the forward declarations. Unnamed and inline blocks add no name."""
    found = NamespaceBlocks()
    around: list[tuple[Span, tuple[str, ...]]] = []

    def close_before(offset: int) -> None:
        while around and around[-1][0][1] <= offset:
            found.starts.append(around.pop()[0][1])
            found.paths.append(around[-1][1] if around else ())

    for node in sorted(nodes, key=lambda node: node.start_byte):
        close_before(node.start_byte)
        outer = around[-1][1] if around else ()
        path = (*outer, *_names(node.child_by_field_name("name")))[:_MOST_NESTING]
        if node.type != "namespace_definition":
            found.announced.append(".".join(path))
        elif node.children[0].type != "inline":
            around.append((node.byte_range, path))
            found.starts.append(node.start_byte)
            found.paths.append(path)
    close_before(2**31)
    return found


def imports_of(statement: Node) -> Iterator[Import]:
    """`using namespace a`, `using a::b` and `namespace a = b`."""
    holder = statement.parent
    names = _names(statement.named_children[-1])
    if not names or (holder is not None and holder.type == "field_declaration_list"):
        return
    path, offset = ".".join(names), statement.start_byte
    if statement.type == "namespace_alias_definition":
        yield Import(text_of(statement.child_by_field_name("name")), ROOT + path)
    elif statement.children[1].type == "namespace":
        yield Import(WILDCARD, "", path, values=(Written(LITERAL, offset),))  # it has no id
    elif len(names) > 1:
        yield Import(names[-1], "", path, values=(Written(path, offset),))


def qualifiers_in(tree: Tree, path: str) -> frozenset[str]:
    """The names before a `::`. Read backwards, the search can skip from one to the next."""
    return frozenset(each[::-1] for each in set(re.findall(r"::(\w++)", tree.text(path)[::-1])))


def has_opening_macro(tree: Tree, path: str) -> bool:
    return bool(_OPENING_MACRO.search("\n" + tree.text(path)))


def _names(path: Node | None) -> list[str]:
    return [
        each for each in re.findall(r"\w+", text_of(path).partition("<")[0]) if each != "inline"
    ]
