"""What a name that leaves the project turns out to be."""

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from context_aware.graph.resolve.resolver import Resolver
from context_aware.graph.resolve.values import Outside
from context_aware.model.facts import EXPORTED, WILDCARD, Symbol
from context_aware.model.results import FOR_SOURCE
from context_aware.text.quoting import code, first_few

MARK = "@"  # starts the path of library code
_MOST_COMMANDS = 2


class NoSource(Struct, array_like=True, frozen=True):
    """The library is installed, but only compiled or packed."""

    command: str = ""  # gets its source or its stubs, if any does


Absence = Literal["missing"] | NoSource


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


def how_to_get_source(absences: Iterable[Absence | None]) -> str:
    commands = dict.fromkeys(e.command for e in absences if isinstance(e, NoSource) and e.command)
    return FOR_SOURCE + first_few(list(commands), _MOST_COMMANDS, code) if commands else ""


def wildcard_sources(resolver: Resolver, path: str) -> Iterator[Outside]:
    """The outside modules that a file takes every name from."""
    view = resolver.view(path)
    for statement in view.outline.imports:
        if statement.alias in (WILDCARD, EXPORTED + WILDCARD):
            values = resolver.modules.imported(view, statement)
            yield from (each for each in values if isinstance(each, Outside))
