"""Walks from changed definitions to their users, along the likeliest calls first."""

import heapq
import math
from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from context_aware.commands.discover.seeds.touched import indent_of
from context_aware.commands.impact.edits import Edits
from context_aware.commands.impact.tests.cases import is_test_case
from context_aware.graph.callers import Site, Users, users_of
from context_aware.graph.dependencies import Graph
from context_aware.graph.hierarchy import overridden
from context_aware.model.facts import NO_PARENT
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

_MOST_FILES, _FILES_EACH = 150, 20  # that are searched, beyond those for the changed definitions
_MOST_DEFINITIONS, _MOST_USES = 80, 20_000
_LEAST_CHANCE = 0.04
_MANY_RIVALS = 12
# That running a user runs what it uses.
_ALWAYS, _IN_A_BRANCH, _IF_LIKELY, _BY_ITS_HOLDER = 0.9, 0.55, 0.7, 0.4


class Reached(NamedTuple):
    ref: Ref
    chance: float  # a rough one, that running it runs the changed code
    site: Site | None = None  # its use of the previous one; None if it only holds that
    previous: "Reached | None" = None
    is_supposed: bool = False

    @property
    def is_linked(self) -> bool:
        """False if a step only supposes that whoever uses a class runs one of its members."""
        return not self.is_supposed and (self.previous is None or self.previous.is_linked)

    def chain(self) -> list["Reached"]:
        """From here to the changed definition."""
        return [self, *(self.previous.chain() if self.previous else ())]


class Reach(NamedTuple):
    definitions: dict[Ref, Reached]  # each by its likeliest chain
    users: dict[Ref, Users]  # of those that were followed
    in_tests: list[Reached]  # every use in a test's file
    is_complete: bool


def reach_of(edits: Edits) -> Reach:
    graph, order = edits.codebase.graph, count()
    starts = [*edits.subjects, *_test_helpers(edits)]
    waiting = [(-1.0, next(order), Reached(ref, 1.0)) for ref in starts]
    definitions, users, in_tests = dict[Ref, Reached](), dict[Ref, Users](), list[Reached]()
    files_left, uses_left, is_complete = _MOST_FILES, _MOST_USES, not edits.unfollowed
    while waiting:
        reached = heapq.heappop(waiting)[2]
        if (ref := reached.ref) in definitions:
            continue
        definitions[ref] = reached
        if ref.is_file:
            continue
        if ref in edits.subjects:
            users[ref] = edits.users(ref)
        elif (
            min(files_left, uses_left) > 0
            and len(users) < _MOST_DEFINITIONS
            and reached.chance >= _LEAST_CHANCE
        ):
            users[ref] = users_of(graph, [ref], _FILES_EACH)
            files_left -= users[ref].files_searched
            uses_left -= users[ref].uses_resolved
        else:
            is_complete = False
            continue
        is_complete &= users[ref].is_complete
        for each in _onward(graph, reached, users[ref]):
            if graph.snapshot.entry(each.ref.path).is_test or _is_in_a_test(graph, each.ref):
                in_tests.append(each)
                if _is_in_a_test(graph, each.ref):
                    continue
            heapq.heappush(waiting, (-each.chance, next(order), each))
    return Reach(definitions, users, in_tests, is_complete)


def _test_helpers(edits: Edits) -> list[Ref]:
    graph = edits.codebase.graph
    in_tests = (ref for ref in edits.edited if graph.snapshot.entry(ref.path).is_test)
    return [ref for ref in in_tests if not ref.is_file and not _is_in_a_test(graph, ref)]


def _is_in_a_test(graph: Graph, ref: Ref) -> bool:
    while not ref.is_file:
        if is_test_case(graph.snapshot, ref):
            return True
        ref = Ref(ref.path, graph.snapshot.symbol(ref).parent)
    return False


def _onward(graph: Graph, reached: Reached, users: Users) -> Iterator[Reached]:
    ref, symbol = reached.ref, graph.snapshot.symbol(reached.ref)
    sites = [site for site in users.sites if site.user != ref]
    rivals = _rivals(graph, ref) if not all(site.is_exact for site in sites) else 0
    if_likely = _IF_LIKELY / math.sqrt(rivals) if rivals >= _MANY_RIVALS else _IF_LIKELY
    for site in sites:
        chance = reached.chance * _chance(graph, site) * (1 if site.is_exact else if_likely)
        yield Reached(site.user, chance, site, reached)
    # What nothing names is run by the language or a library, for whoever uses its holder.
    holder = graph.owner_of(ref) or Ref(ref.path, symbol.parent)
    is_named = any(not graph.snapshot.entry(site.user.path).is_test for site in sites)
    if not holder.is_file and rivals >= _MANY_RIVALS:
        # A call through the interface tells less than the making of this very type.
        yield Reached(holder, reached.chance * _ALWAYS, None, reached, is_supposed=True)
    elif not holder.is_file and (symbol.is_local or not is_named):
        yield Reached(holder, reached.chance * _BY_ITS_HOLDER, None, reached, not symbol.is_local)


def _rivals(graph: Graph, method: Ref) -> int:
    """If it implements another type's method, about how many others do."""
    name = graph.snapshot.symbol(method).short_name
    return len(graph.snapshot.named(name_key(name))) if overridden(graph, method) else 0


def _chance(graph: Graph, site: Site) -> float:
    """A use that is indented more than its function's last line is probably in a branch."""
    if site.user.is_file or graph.snapshot.entry(site.user.path).is_test:
        return _ALWAYS
    if (symbol := graph.snapshot.symbol(site.user)).kind != "function":
        return _IN_A_BRANCH if symbol.parent == NO_PARENT else _BY_ITS_HOLDER
    indent = indent_of(graph.source(site.user.path).lines[site.use.line - 1])
    return _ALWAYS if indent <= graph.kept(_least_indent, site.user) else _IN_A_BRANCH


def _least_indent(graph: Graph, function: Ref) -> int:
    symbol, lines = graph.snapshot.symbol(function), graph.source(function.path).lines
    outer = indent_of(lines[symbol.name_line - 1])
    body = [indent_of(line) for line in lines[symbol.name_line : symbol.end_line] if line.strip()]
    return min((each for each in body if each > outer), default=outer)
