"""Turns uses into references with their lines, and names a function's main callers."""

import re
from collections.abc import Iterable

from msgspec.structs import replace

from context_aware.graph.callers import Site, users_of
from context_aware.model.facts import Role, Use
from context_aware.model.ids import Ref
from context_aware.model.results import Item, Reference
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Fitter
from context_aware.reply.short_forms import with_callees

_MAIN_CALLERS = 5
_BRIEF_CALLERS, _BRIEF_CALLEES = 3, 4
_FILES_FOR_MAIN_CALLERS = 12
_LONGEST_CHAIN = 200  # lines
_TOKEN = re.compile(
    r""" "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])*' | [\w$#]+ | [()\[\]{}] """, re.VERBOSE
)


def with_callers(codebase: Codebase, item: Item, ref: Ref, most: int = _MAIN_CALLERS) -> Item:
    """A function's main callers: certain before likely, source before tests."""
    users = users_of(codebase.graph, [ref], _FILES_FOR_MAIN_CALLERS)
    first_sites: dict[str, Reference] = {}
    for each in reversed(as_callers(codebase, users.sites)):
        first_sites[each.id] = each
    callers = list(reversed(first_sites.values()))
    has_more = len(callers) > most or not users.is_complete or users.undecided > 0
    return replace(item, callers=tuple(callers[:most]), has_more_callers=has_more)


def offer_callers(fitter: Fitter, codebase: Codebase, item: Item, ref: Ref) -> bool:
    """For an item that was taken. False if it is not the source of a function."""
    if item.kind != "function" or item.mode not in ("full", "excerpt") or item.library:
        return False
    whole = with_callers(codebase, item, ref)
    callers = whole.callers or ()
    fewer = (
        replace(whole, callers=callers[:count], has_more_callers=True)
        for count in reversed(range(len(callers)))
    )
    fitter.offer([whole, *fewer])
    return True


def with_links(codebase: Codebase, item: Item, ref: Ref) -> Item:
    """For a brief: a function's main callers and callees."""
    if item.kind != "function" or item.library:
        return item
    item = with_callers(codebase, item, ref, _BRIEF_CALLERS)
    return with_callees(codebase, item, ref, _BRIEF_CALLEES)


def offer_links(fitter: Fitter, codebase: Codebase, item: Item, ref: Ref) -> None:
    fitter.offer([with_links(codebase, item, ref)])


def reference_to(id_: str, path: str, line: int, is_exact: bool, depth: int = 1) -> Reference:
    return Reference(
        id=id_, path=path, line=line, confidence="exact" if is_exact else "likely", depth=depth
    )


def as_callers(codebase: Codebase, sites: Iterable[Site], depth: int = 1) -> list[Reference]:
    roles = codebase.snapshot.roles
    ordered = sorted(sites, key=lambda s: (roles[s.user.path] is not Role.SOURCE, not s.is_exact))
    return [reference_at(codebase, codebase.id_of(site.user), site, depth) for site in ordered]


def reference_at(codebase: Codebase, id_: str, site: Site, depth: int) -> Reference:
    line = line_of(codebase, site.user.path, site.use, site.name)
    return reference_to(id_, site.user.path, line, site.is_exact, depth)


def line_of(codebase: Codebase, path: str, use: Use, name: str) -> int:
    """The line of one name in a chain, which may run over many lines."""
    starts = (f"{name}.", f"super.{name}.")  # Ruby's `super` does not spell the name
    if not name or use.expression.startswith(starts) or "." not in use.expression:
        return use.line
    first, *rest = codebase.lines(path)[use.line - 1 : use.line + _LONGEST_CHAIN]
    first = first[max(first.find(use.expression.partition(".")[0]), 0) :]
    depth = 0
    for number, line in enumerate([first, *rest], use.line):
        for token in _TOKEN.findall(line):
            if token in (name.rstrip("?!"), "$" + name) and (depth <= 0 or number == use.line):
                return number
            if number == use.line and token[0] in "\"'" and name in re.findall(r"\w+[?!]?", token):
                return number  # a string names it
            depth += (token in "([{") - (token in ")]}")
    return use.line
