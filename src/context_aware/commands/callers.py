"""Turns uses into references with their lines, and names a function's main callers."""

from collections.abc import Iterable

from msgspec.structs import replace

from context_aware.graph.callers import Site, users_of
from context_aware.graph.occurrences import Linked, has_mentions, linked_use
from context_aware.graph.routes import routing_files
from context_aware.graph.testing import is_test
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.model.results import Item, Reference
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Fitter
from context_aware.reply.short_forms import with_callees
from context_aware.store.snapshot import Snapshot
from context_aware.text.quoting import around, first_few

LONGEST_LINE = 500  # characters
_MAIN_CALLERS, _MOST_ROUTES = 5, 4
_BRIEF_CALLERS, _BRIEF_CALLEES = 3, 4
_FILES_FOR_MAIN_CALLERS, _FILES_FOR_MENTIONS = 12, 30


def with_callers(codebase: Codebase, item: Item, ref: Ref, most: int = _MAIN_CALLERS) -> Item:
    """A function's main callers: certain before likely, source before tests."""
    graph = codebase.graph
    users = users_of(graph, [ref], _FILES_FOR_MAIN_CALLERS)
    first_sites: dict[Ref, Site] = {}
    start, end = graph.span_of(ref)
    for site in in_order(codebase.snapshot, users.sites):
        is_own_decorator = site.user == Ref(ref.path) and start <= site.use.offset < end
        if not is_own_decorator:
            first_sites.setdefault(site.user, site)
    uses = (linked_use(graph, site, ref) for site in list(first_sites.values())[:most])
    callers = tuple(reference_at(codebase, use) for use in uses)
    has_more = (
        len(first_sites) > most
        or not users.is_complete
        or has_mentions(graph, [ref], users, _FILES_FOR_MENTIONS, in_prose=not callers)
    )
    if (routes := routes_handled(codebase, [ref])) and routes not in item.reasons:
        others = (each for each in item.reasons if not each.startswith("handles "))
        item = replace(item, reasons=(routes, *others))
    return replace(item, callers=callers, has_more_callers=has_more)


def routes_handled(codebase: Codebase, refs: Iterable[Ref]) -> str:
    """A route's own line seldom spells the whole URL. Empty if there are none."""
    if not routing_files(codebase.graph):
        return ""
    from context_aware.graph.routes.endpoints import endpoints_of

    found = (each for ref in refs for each in endpoints_of(codebase.graph, ref))
    routes = list(dict.fromkeys(str(each) for each in found if not each.is_inline))
    return f"handles {first_few(routes, _MOST_ROUTES)}" if routes else ""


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


def in_order(snapshot: Snapshot, sites: Iterable[Site]) -> list[Site]:
    """Source before tests, and exact before likely. What is nested in a test counts as that."""
    sites = (site._replace(user=_test_around(snapshot, site.user)) for site in sites)
    return sorted(
        sites, key=lambda s: (snapshot.roles[s.user.path] is not Role.SOURCE, not s.is_exact)
    )


def _test_around(snapshot: Snapshot, user: Ref) -> Ref:
    found = ref = user
    while not ref.is_file and (symbol := snapshot.symbol(ref)).is_local:
        # A callback with no name is no symbol, so the file stands for such a test.
        if is_test(snapshot, ref := Ref(ref.path, symbol.parent)):
            found = ref
    return found


def reference_at(
    codebase: Codebase, use: Linked, id_: str = "", depth: int = 1, width: int = LONGEST_LINE
) -> Reference:
    """`id_` is that of the other end, if that is not the user."""
    return Reference(
        id=id_ or codebase.id_of(use.user),
        path=use.user.path,
        line=use.line,
        confidence="exact" if use.is_exact else "likely",
        depth=depth,
        text=line_text(codebase, use.user.path, use.line, use.position, width),
        kind=use.kind,
    )


def line_text(codebase: Codebase, path: str, line: int, position: int, width: int) -> str:
    """Without its indentation. A long line is cut around the position."""
    source = codebase.graph.source(path)
    whole = source.lines[line - 1]
    text = whole.lstrip()
    if len(text) <= width:
        return text.rstrip()
    return around(text.rstrip(), position - source.start_of(line) - len(whole) + len(text), width)
