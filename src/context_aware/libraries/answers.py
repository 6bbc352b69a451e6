"""What a name that leaves the project turns out to be."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from context_aware.graph.resolve.resolver import Resolver
from context_aware.graph.resolve.values import Outside
from context_aware.model.facts import EXPORTED, WILDCARD, Symbol

Absence = Literal["missing", "without source"]

MARK = "@"  # starts the path of library code


class Definition(Struct, array_like=True, frozen=True):
    """With enough to print its signature, so that a warm call opens no library."""

    id: str
    path: str
    position: int
    library: str  # its name and version
    is_standard: bool = False
    language: str = ""
    symbols: tuple[Symbol, ...] = ()  # a function's overloads, or a class and its constructors
    overloads: int = 0


class LibraryAnswer(Struct, array_like=True, frozen=True):
    """With neither field, the name was not found, but its library may well be installed."""

    definitions: tuple[Definition, ...] = ()
    absence: Absence | None = None


def wildcard_sources(resolver: Resolver, path: str) -> Iterator[Outside]:
    """The outside modules that a file takes every name from."""
    view = resolver.view(path)
    for statement in view.outline.imports:
        if statement.alias in (WILDCARD, EXPORTED + WILDCARD):
            values = resolver.modules.imported(view, statement)
            yield from (each for each in values if isinstance(each, Outside))
