"""pytest's fixtures: a parameter of a test or a fixture names the function that fills it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Implied, Tree, text_of
from context_aware.model.facts import EXPORTED, WILDCARD, Compound, Import

if TYPE_CHECKING:
    from tree_sitter import Node

_PROVIDED = Compound.PROVIDED.of()
_FIXTURE = re.compile(r"@\s*(\w+\.)*(yield_)?fixture\b")
_PARAMETRIZED = re.compile(r"""parametrize\(\s*(?:argnames=)?(["'][^"']*|[(\[][^)\]]*)""")


def is_fixture_decorator(text: str) -> bool:
    return bool(_FIXTURE.match(text))


def is_fixture(function: Node) -> bool:
    return any(map(is_fixture_decorator, _decorators(function)))


def requests(node: Node) -> Iterator[Implied]:
    """Of a test function, or of the decorator that makes a fixture or says `usefixtures`."""
    if node.type == "function_definition":
        yield from _parameters(node)
    elif not is_fixture_decorator(text_of(node)):
        for string in _strings(node):
            if (name := text_of(string).strip("'\"")).isidentifier():
                yield Implied(string, use=f"{_PROVIDED}.{name}")
    elif (function := _decorated(node)) and not _name(function).startswith("test"):
        yield from _parameters(function)


def exports(node: Node) -> Iterator[Import]:
    """Of `pytest_plugins = [...]`, and of `@fixture(name="other")`."""
    if node.type == "expression_statement":
        for string in _strings(node):
            yield Import(EXPORTED + WILDCARD, text_of(string).strip("'\""))
    elif (named := re.search(r"""\bname\s*=\s*["'](\w+)""", text_of(node))) and (
        function := _decorated(node)
    ):
        yield Import(EXPORTED + named[1], "", _name(function))


def conftest_files(user: str, tree: Tree) -> Iterator[str]:
    folder = user
    while folder:
        folder = posixpath.dirname(folder)
        if tree.has_file(path := posixpath.join(folder, "conftest.py")):
            yield path


def _parameters(function: Node) -> Iterator[Implied]:
    listed = function.child_by_field_name("parameters")
    names = [
        each if each.type == "identifier" else each.children[0]
        for each in (listed.named_children if listed else ())
        if each.type in ("identifier", "typed_parameter")
    ]
    names = [n for n in names if n.type == "identifier" and n.text not in (b"self", b"cls")]
    decorators = "".join(_decorators(function)) if names else ""
    given = re.findall(r"\w+", " ".join(_PARAMETRIZED.findall(decorators)))
    for node in names:
        if (name := text_of(node)) not in given:
            yield Implied(node, [f"{_PROVIDED}.{name}.()"], f"{_PROVIDED}.{name}")


def _name(function: Node) -> str:
    return text_of(function.child_by_field_name("name"))


def _decorated(decorator: Node) -> Node | None:
    return decorator.parent.child_by_field_name("definition") if decorator.parent else None


def _decorators(function: Node) -> list[str]:
    parent = function.parent
    if parent is None or parent.type != "decorated_definition":
        return []
    return [text_of(each) for each in parent.children if each.type == "decorator"]


def _strings(node: Node) -> Iterator[Node]:
    pending = [node]
    for each in pending:
        if each.type == "string":
            yield each
        else:
            pending += each.named_children
