"""The reply of `refs`."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sized
from functools import partial
from itertools import groupby, zip_longest

from msgspec.structs import replace

from context_aware.commands.callers import as_callers, line_of, reference_at, reference_to
from context_aware.commands.scope import scope_notices
from context_aware.errors import UsageError
from context_aware.graph import hierarchy
from context_aware.graph.callers import Site, importers_of_file, users_of
from context_aware.graph.edges import Namesakes
from context_aware.graph.resolve.values import Outside
from context_aware.graph.traversal import walk_callees, walk_users
from context_aware.model.facts import CALL, NO_PARENT, Use
from context_aware.model.ids import Ref, file_id
from context_aware.model.notices import Call, Notice
from context_aware.model.results import Reference
from context_aware.reply.codebase import Codebase, unresolved_names
from context_aware.reply.document import NAME_GROUPS, REFERENCE_GROUPS, Document, Name, Part, Row
from context_aware.reply.fitter import Fitter, Output, fit
from context_aware.reply.formats import document_tokens
from context_aware.reply.replies import STOPPED_EARLY, References, document_of
from context_aware.search.covering_tests import is_test
from context_aware.search.ids.lookup import Lookup
from context_aware.text.quoting import brief

# With a budget, a search ends once it has read this many files and found more than can be shown.
_LEAST_FILES, _LEAST_TOKENS_PER_SITE = 500, 8


def references(codebase: Codebase, typed: str, depth: int, output: Output) -> References:
    found = Lookup(codebase.root, codebase.snapshot).find(typed)
    targets = [each.ref for each in found]
    if found[0].lines or len({ref.path for ref in targets}) > 1:
        raise UsageError(f"{brief(typed)} is not one symbol or file; `map` shows a folder")
    collector = _Collector(codebase, targets, depth, output.budget)
    notices = scope_notices(codebase.snapshot)
    if not codebase.snapshot.entry(targets[0].path).language:
        notices.append(
            (
                "References are not followed in this kind of file; ",
                Call("query"),
                " finds its name.",
            )
        )
        return fit(
            output, partial(_fitted, References(id=codebase.id_of(targets[0])), notices, depth)
        )

    callers, tests = collector.callers_and_tests()
    callees = collector.callees()
    outside_uses, unresolved = collector.calls_without_a_target()
    library_callees, outside = collector.in_libraries(outside_uses)
    importers = (
        reference_to(file_id(path), path, n, exact) for path, n, exact in collector.imports
    )
    if collector.has_stopped_early:
        notices.append(STOPPED_EARLY)
    if undecided := collector.undecided:
        name = codebase.snapshot.symbol(targets[0]).short_name
        search = Call("query", rf"\b{re.escape(name)}\(", regex=True)
        text = f"{undecided} more calls of {brief(name)} have a receiver whose type is not known,"
        notices.append((f"{text} and may be callers too; ", search, " searches for them."))
    reply = References(
        id=codebase.id_of_all(tuple(targets)),
        callers=_unique(callers),
        callees=_unique(callees + library_callees),
        importers=_unique(importers),
        supertypes=_unique(collector.supertypes()),
        subtypes=_unique(collector.subtypes()),
        tests=_unique(tests),
        external=tuple(outside),
        missing=tuple(name for name, absence in outside.items() if absence == "missing"),
        without_source=tuple(n for n, absence in outside.items() if absence == "without source"),
        unresolved=tuple(dict.fromkeys(unresolved)),
    )
    return fit(output, partial(_fitted, reply, notices, depth))


def _fitted(whole: References, notices: list[Notice], depth: int, fitter: Fitter) -> References:
    """The lists take turns, so that each is cut to about the same length."""
    fitter.notice(*notices)
    fitter.frame(Document(subject=whole.id))
    lists: dict[str, list[Part]] = {}
    for part in document_of(whole).parts:
        lists.setdefault(part.group if isinstance(part, Row | Name) else "", []).append(part)
    all(fitter.offer([part]) for turn in zip_longest(*lists.values()) for part in turn if part)

    def kept(parts: list[Part]) -> dict[str, tuple[object, ...]]:
        shown = {(p.group, r) for p in parts if isinstance(p, Row) for r in p.references}
        shown |= {("callers", reference) for group, reference in shown if group == "tests"}
        return {
            group: tuple(each for each in getattr(whole, group) if (group, each) in found)
            for groups, found in (
                (REFERENCE_GROUPS, shown),
                (NAME_GROUPS, {p for p in parts if isinstance(p, Name)}),
            )
            for group in groups
        }

    def omission() -> Notice:
        counts = {k: len(getattr(whole, k)) - len(v) for k, v in kept(fitter.parts).items()}
        if not (lost := ", ".join(f"{count} {group}" for group, count in counts.items() if count)):
            return ""
        options = {"depth": depth} if depth > 1 else {}
        enough = document_tokens(document_of(whole), fitter.output.format) + fitter.budget
        call = Call("refs", whole.id, **options, budget=enough)
        return f"The budget left out {lost}; ", call, " has more."

    return fitter.finish(lambda parts: replace(whole, **kept(parts)), omission)


class _Collector:
    """Turns the graph's walks into references, and stops them when the budget is spent."""

    def __init__(
        self, codebase: Codebase, targets: list[Ref], depth: int, budget: int | None
    ) -> None:
        self.has_stopped_early = False
        self.imports: list[tuple[str, int, bool]] = []
        self.undecided = 0
        self._sites_wanted = math.inf if budget is None else budget / _LEAST_TOKENS_PER_SITE
        self._longest_list = max(self._sites_wanted, _LEAST_FILES)
        self._files_searched = 0
        self._codebase = codebase
        self._graph = codebase.graph
        self._snapshot = codebase.snapshot
        self._targets = targets
        self._depth = depth

    def callers_and_tests(self) -> tuple[list[Reference], list[Reference]]:
        """Also finds `imports` and `undecided`."""
        first, starts = self._targets[0], [tuple(self._targets)]
        if first.is_file:
            symbols = enumerate(self._snapshot.outline(first.path).symbols)
            starts = [(Ref(first.path, at),) for at, s in symbols if s.parent == NO_PARENT]
            for each in importers_of_file(self._graph, first.path):
                if self._overflows(self.imports):
                    break
                self.imports.append(each)
        callers, tests = [], []
        walk = walk_users(self._graph, starts, self._depth, self._find_sites)
        for (_, depth), hops in groupby(walk, lambda hop: (hop.used, hop.depth)):
            sites = [hop.site._replace(is_exact=hop.is_exact) for hop in hops]
            callers += as_callers(self._codebase, sites, depth)
            in_tests = (site for site in sites if is_test(self._snapshot, site.user))
            tests += as_callers(self._codebase, in_tests, depth)
        return callers, tests

    def _find_sites(self, used: Namesakes) -> list[Site]:
        if self._sites_wanted < 0 and self._files_searched >= _LEAST_FILES:
            self.has_stopped_early = True
            return []
        most_files = _LEAST_FILES
        users = users_of(self._graph, used, most_files if self._sites_wanted < math.inf else None)
        while not users.is_complete and len(users.sites) <= self._sites_wanted:
            most_files *= 4
            users = users_of(self._graph, used, most_files)
        self.has_stopped_early |= not users.is_complete
        self._sites_wanted -= len(users.sites)
        self._files_searched += users.files_searched
        if (first := self._targets[0]).is_file:
            return [site for site in users.sites if site.user.path != first.path]
        if first in used:
            self.imports, self.undecided = users.imports, users.undecided
        return users.sites

    def _overflows(self, found: Sized) -> bool:
        """Asked before adding to a list, so that a yes means that something is left out."""
        self.has_stopped_early |= len(found) > self._longest_list
        return len(found) > self._longest_list

    def callees(self) -> list[Reference]:
        codebase, found = self._codebase, list[Reference]()
        walk = walk_callees(self._graph, self._targets, self._depth)
        for (_, depth), hops in groupby(walk, lambda hop: (hop.site.user, hop.depth)):
            if depth > 1 and self._overflows(found):
                break
            for hop in hops:
                site = hop.site._replace(is_exact=hop.is_exact)
                found.append(reference_at(codebase, codebase.id_of_all(hop.used), site, depth))
        return found

    def calls_without_a_target(self) -> tuple[list[tuple[Use, Outside]], list[str]]:
        """The targets' uses of names outside the project, and their unresolved calls."""
        outside: list[tuple[Use, Outside]] = []
        unresolved: list[str] = []
        for target in self._targets:
            for use, resolution in self._graph.resolved_uses(target, guessed=True):
                guessed = {edge.name for edge in resolution.edges if edge.is_guess}
                outside += ((use, name) for name in resolution.outside)
                unresolved += (name for name in resolution.unresolved if name not in guessed)
        return outside, unresolved

    def in_libraries(
        self, outside: list[tuple[Use, Outside]]
    ) -> tuple[list[Reference], Mapping[str, str | None]]:
        """The callees among the targets' outside names, and the names that lead to nothing."""
        codebase, path = self._codebase, self._targets[0].path
        answers = codebase.libraries.resolve(path, [name for _, name in outside]) if outside else {}
        callees = []
        for use, name in outside:
            found = answers[name].definitions
            last = str(name).rpartition(".")[2]
            line, is_call = line_of(codebase, path, use, last), f"{last}.{CALL}" in use.expression
            for each in found:
                is_one = len(found) == 1 and (each.overloads <= 1 or each.id.startswith("class:"))
                if is_call or each.id.startswith(("function:", "class:")):
                    callees.append(reference_to(each.id, path, line, is_one))
        return callees, unresolved_names((str(name), each) for name, each in answers.items())

    def supertypes(self) -> Iterator[Reference]:
        for target in self._symbols():
            pairs = [(each, target) for each in hierarchy.overridden(self._graph, target)]
            if self._snapshot.symbol(target).kind == "class":
                pairs = hierarchy.supertypes(self._graph, target, self._depth)
            depths = {target: 0}
            for above, below in pairs:
                depths[above] = depths[below] + 1
                yield self._related(above, below, above, depths[above])

    def subtypes(self) -> Iterator[Reference]:
        for target in self._symbols():
            pairs = [(each, 1) for each in hierarchy.overrides(self._graph, target)]
            if self._snapshot.symbol(target).kind == "class":
                pairs = hierarchy.subtypes(self._graph, target, self._depth)
            yield from (self._related(below, below, target, depth) for below, depth in pairs)

    def _symbols(self) -> list[Ref]:
        return [ref for ref in self._targets if not ref.is_file]

    def _related(self, ref: Ref, declarer: Ref, above: Ref, depth: int) -> Reference:
        language = self._graph.resolver.view(declarer.path).language
        is_exact = language.is_resolved or ref.path == declarer.path == self._targets[0].path
        is_exact = is_exact and hierarchy.is_declared(self._graph, declarer, above)
        line = self._snapshot.symbol(declarer).name_line
        return reference_to(self._codebase.id_of(ref), declarer.path, line, is_exact, depth)


def _unique(found: Iterable[Reference]) -> tuple[Reference, ...]:
    """One for each id and place, and the exact one if there is one."""
    best: dict[tuple[str, str, int], Reference] = {}
    for each in found:
        known = best.setdefault((each.id, each.path, each.line), each)
        if each.confidence == "exact" and each.depth == known.depth:
            best[each.id, each.path, each.line] = each
    return tuple(best.values())
