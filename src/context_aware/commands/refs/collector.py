"""Turns the graph's walks into references, and stops them when the budget is spent."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sized
from functools import cache
from itertools import groupby

from context_aware.commands.callers import in_order
from context_aware.commands.refs.lines import Lines
from context_aware.graph import hierarchy
from context_aware.graph.callers import Site, Users, module_name, search_for_users
from context_aware.graph.edges import Namesakes
from context_aware.graph.file_users import importers_of_file, renderers_of_file
from context_aware.graph.occurrences import (
    Line,
    Linked,
    Mentioned,
    Scanned,
    linked_import,
    linked_use,
    mentions_of_file,
    occurrences_of,
)
from context_aware.graph.positions import position_in, start_of
from context_aware.graph.resolve.values import Outside
from context_aware.graph.testing import is_test
from context_aware.graph.traversal import walk_callees, walk_users
from context_aware.languages import language_named
from context_aware.libraries.answers import Absence
from context_aware.model.facts import CALL, INSTANCE, NO_PARENT, Role, Use
from context_aware.model.ids import Ref
from context_aware.model.results import MENTION_KINDS, PROSE_KINDS, Mention, Reference, UseKind
from context_aware.reply.codebase import Codebase, unresolved_names
from context_aware.reply.fitter import Output

# With a budget, a search ends once it has read this many files and found more than can be shown.
_LEAST_FILES, _LEAST_TOKENS_PER_SITE = 500, 8
# Mentions count as found only after this many files, or as much work, since uses may still follow.
_LEAST_FILES_FOR_MENTIONS, _USES_PER_FILE, _FILES_AT_ONCE = 1000, 4, 125
_LEAST_TOKENS_PER_MENTION = 2
_SITES_PER_FILE = 20  # in a walk, so many found uses count as a file


class Collector:
    def __init__(
        self, codebase: Codebase, lines: Lines, targets: list[Ref], depth: int, output: Output
    ) -> None:
        self.has_stopped_early = False
        self.has_all_mentions = True
        self.unlisted = Counter[bool]()  # mentions that cannot be shown, by whether they are prose
        self.is_followed = bool(codebase.snapshot.entry(targets[0].path).language)
        self.definitions: list[Ref] = []
        self.elsewhere: dict[Line, Ref | None] = {}
        self._imports: list[Linked] = []
        self._mentions: list[Mentioned] = []
        self._sites_wanted = (output.budget or math.inf) / _LEAST_TOKENS_PER_SITE
        self._longest_list = max(self._sites_wanted, _LEAST_FILES)
        # A pattern may keep any of them, so none counts as found.
        budget = math.inf if lines.has_pattern else output.budget or math.inf
        self._mentions_wanted = budget / _LEAST_TOKENS_PER_SITE
        self._most_mentions = budget / _LEAST_TOKENS_PER_MENTION
        self._scanned: Scanned = {}
        self._work = 0.0  # in files
        self._codebase = codebase
        self._graph = codebase.graph
        self._snapshot = codebase.snapshot
        self._lines = lines
        self._targets = targets
        self._depth = depth
        self._is_brief = output.is_brief
        self._linked: dict[tuple[Use, str, str], Linked] = {}
        self._overrides = cache(lambda ref: hierarchy.overrides(self._graph, ref))

    def callers_and_tests(self) -> tuple[list[Reference], list[Reference]]:
        """Comes first, since it also finds the definitions, the imports and the mentions."""
        first, starts = self._targets[0], [tuple(self._targets)]
        if first.is_file:
            symbols = enumerate(self._snapshot.outline(first.path).symbols)
            starts = [(Ref(first.path, at),) for at, s in symbols if s.parent == NO_PARENT]
            self._find_importers_of_file(first.path)
        callers, tests, direct = [], [], []
        for hop in walk_users(self._graph, starts, self._depth, self._find_sites):
            use = self._use(hop.site, hop.used[0])._replace(is_exact=hop.is_exact)
            callers.append((use.user, self._lines.reference(use, depth=hop.depth)))
            if hop.depth == 1:
                direct.append(use)
        if first.is_file:
            for site in renderers_of_file(self._graph, first.path):
                if self._overflows(callers):
                    break
                direct.append(use := self._use(site, first))
                callers.append((use.user, self._lines.reference(use)))
            lines = {(each.user.path, each.line) for each in direct if each.kind == "call"}
            self._imports = [e for e in self._imports if (e.user.path, e.line) not in lines]
            self._mentions = list(mentions_of_file(self._graph, first.path, self._imports, direct))
        roles = self._snapshot.roles
        callers.sort(key=lambda each: (each[1].depth, roles[each[0].path] is not Role.SOURCE))
        tests = [reference for user, reference in callers if is_test(self._snapshot, user)]
        return [reference for _, reference in callers], tests

    def _find_importers_of_file(self, path: str) -> None:
        for each in importers_of_file(self._graph, path) if self.is_followed else ():
            if self._overflows(self._imports):
                break
            self._imports.append(linked_import(self._graph, each))

    def _use(self, site: Site, used: Ref) -> Linked:
        key = site.use, site.user.path, site.name
        if key not in self._linked:
            self._linked[key] = linked_use(self._graph, site, used)
        return self._linked[key]._replace(user=site.user)

    def _find_sites(self, used: Namesakes) -> list[Site]:
        if self._sites_wanted < 0 and self._work >= _LEAST_FILES:
            self.has_stopped_early = True
            return []
        search, is_own = search_for_users(self._graph, used), self._targets[0] in used
        least_files = max(_LEAST_FILES_FOR_MENTIONS, self._mentions_wanted)
        most_files = _LEAST_FILES if self._sites_wanted < math.inf else None
        while True:
            sites = self._wanted(used, users := search(most_files))
            is_enough = users.is_complete or len(sites) > self._sites_wanted
            work = max(users.files_searched, users.uses_resolved / _USES_PER_FILE)
            if is_own and (is_enough or work >= least_files):
                self._find_occurrences(used, users, least_files)
                is_enough |= len(self._mentions) > self._mentions_wanted
            if is_enough or not most_files:
                break
            is_near = most_files < _LEAST_FILES_FOR_MENTIONS
            most_files += _FILES_AT_ONCE if is_near else most_files // 2
        self.has_stopped_early |= not users.is_complete
        self._sites_wanted -= len(sites)
        self._work += max(users.files_searched, len(sites) / _SITES_PER_FILE)
        return in_order(self._snapshot, sites)

    def _find_occurrences(self, used: Namesakes, users: Users, least_files: float) -> None:
        graph, roles = self._graph, self._snapshot.roles
        found = occurrences_of(
            graph, used, users, least_files, self._mentions_wanted, self._scanned
        )
        self.definitions, uses, imports, self._mentions, self.elsewhere, _ = found
        self._imports = sorted(imports, key=lambda each: roles[each.user.path] is not Role.SOURCE)
        self.has_all_mentions = found.is_complete
        keys = ((site.use, site.user.path, site.name) for site in users.sites)
        self._linked.update(zip(keys, uses, strict=True))

    def _wanted(self, used: Namesakes, users: Users) -> list[Site]:
        """A pattern chooses among the direct users only."""
        first = self._targets[0]
        sites, is_direct = users.sites, first in used
        if first.is_file:
            sites = [site for site in sites if site.user.path != first.path]
            is_direct = used[0].path == first.path
        if is_direct and self._lines.has_pattern:
            sites = [site for site in sites if self._lines.keeps(self._use(site, used[0]))]
        return sites

    def _overflows(self, found: Sized) -> bool:
        """Asked before adding to a list, so that a yes means that something is left out."""
        self.has_stopped_early |= len(found) > self._longest_list
        return len(found) > self._longest_list

    def importers(self) -> list[Reference]:
        return [self._lines.reference(each) for each in self._imports if self._lines.keeps(each)]

    def mentions(self) -> list[Mention]:
        """The likeliest to be uses first: code in our language, and files that name our class."""
        first, snapshot = self._targets[0], self._snapshot
        symbol = None if first.is_file else snapshot.symbol(first)
        owner = symbol and (symbol.owner or symbol.name.rpartition(".")[0]).rpartition(".")[2]
        near = {first.path, *self._graph.files_with_word(owner or module_name(first.path))}

        def family(path: str) -> str:
            name = snapshot.entry(path).language
            return name and language_named(name).family

        @cache
        def remoteness(path: str) -> tuple[bool, bool, bool]:
            is_foreign = family(path) not in ("", family(first.path))
            return (
                is_foreign,
                snapshot.roles[path] not in (Role.SOURCE, Role.DATA),
                path not in near,
            )

        def rank(each: Mentioned) -> tuple[object, ...]:
            is_prose = each.kind in PROSE_KINDS
            is_a_word = is_prose and not self._graph.source(each.path).looks_like_code(
                each.position
            )
            return is_prose, is_a_word, remoteness(each.path), MENTION_KINDS.index(each.kind)

        ranked = sorted((e for e in self._mentions if self._lines.matches(*e[:3])), key=rank)
        listed, counts = [], Counter[bool]()
        for each in ranked:
            counts[is_prose := each.kind in PROSE_KINDS] += 1
            if counts[is_prose] <= self._most_mentions:
                listed.append(each)
            else:
                self.unlisted[is_prose] += 1
        made = dict(self._lines.mentions(sorted(listed)))
        return [made[each] for each in listed]

    def uses_of_overrides(self) -> int:
        """They mean another symbol, but a change of our signature concerns them too."""
        overrides = {ref for each in self._symbols() for ref in self._overrides(each)}
        return sum(
            ref in overrides and line != (ref.path, self._snapshot.symbol(ref).name_line)
            for line, ref in self.elsewhere.items()
            if ref
        )

    def callees(self) -> tuple[list[Reference], Mapping[str, Absence | None], list[str]]:
        """Also the outside names that lead to nothing, and the calls that are unresolved."""
        first = self._targets[0]
        is_class = not first.is_file and self._snapshot.symbol(first).kind != "function"
        is_unasked = self._lines.has_pattern or (is_class and self._depth == 1)
        if not self.is_followed or (self._is_brief and is_unasked):
            return [], {}, []
        found, (outside, unresolved) = self._own_callees(), self._calls_without_a_target()
        if self._is_brief:
            return found, {}, list(filter(self._graph.is_defined_somewhere, unresolved))
        in_libraries, names = self._in_libraries(outside)
        if self._lines.has_pattern:
            names, unresolved = {}, []
        return found + in_libraries, names, unresolved

    def _own_callees(self) -> list[Reference]:
        found: list[Reference] = []
        walk = walk_callees(self._graph, self._targets, self._depth)
        for (_, depth), hops in groupby(walk, lambda hop: (hop.site.user, hop.depth)):
            if depth > 1 and self._overflows(found):
                break
            for hop in hops:
                use = linked_use(self._graph, hop.site._replace(is_exact=hop.is_exact), hop.used[0])
                if use.kind != "type" and self._lines.keeps(use, counts=False):
                    id_ = self._codebase.id_of_all(hop.used)
                    found.append(self._lines.reference(use, id_, depth))
        return found

    def _calls_without_a_target(self) -> tuple[list[tuple[Use, Outside]], list[str]]:
        """The targets' uses of names outside the project, and their unresolved calls."""
        outside: list[tuple[Use, Outside]] = []
        unresolved: list[str] = []
        for target in self._targets:
            for use, resolution in self._graph.resolved_uses(target, guessed=True):
                guessed = {edge.name for edge in resolution.edges if edge.is_guess}
                outside += ((use, name) for name in resolution.outside)
                unresolved += (name for name in resolution.unresolved if name not in guessed)
        return outside, unresolved

    def _in_libraries(
        self, outside: list[tuple[Use, Outside]]
    ) -> tuple[list[Reference], Mapping[str, Absence | None]]:
        """The callees among the targets' outside names, and the names that lead to nothing."""
        codebase, path = self._codebase, self._targets[0].path
        answers = codebase.libraries.resolve(path, [name for _, name in outside]) if outside else {}
        source, callees = self._graph.source(path), []
        for use, name in outside:
            found, last = answers[name].definitions, str(name).rpartition(".")[2]
            position = position_in(source, use, last) or start_of(source, use)
            kind: UseKind = "call" if f"{last}.{CALL}" in use.expression else "value"
            for each in found:
                is_class = each.id.startswith("class:")
                is_type = use.expression.endswith(INSTANCE) or (
                    source.is_in_type(position, position + len(last), is_class)
                )
                is_named = not is_type and (is_class or each.id.startswith("function:"))
                is_one = len(found) == 1 and (each.overloads <= 1 or is_class)
                linked = Linked(Ref(path), source.line_at(position), position, kind, is_one)
                if (kind == "call" or is_named) and self._lines.keeps(linked, counts=False):
                    callees.append(self._lines.reference(linked, each.id))
        return callees, unresolved_names((str(name), each) for name, each in answers.items())

    def supertypes(self) -> Iterator[Reference]:
        for target in self._symbols():
            pairs = [(each, target) for each in hierarchy.overridden(self._graph, target)]
            if self._snapshot.symbol(target).kind == "class":
                pairs = hierarchy.supertypes(self._graph, target, self._depth)
            depths = {target: 0}
            for above, below in pairs:
                depths[above] = depths[below] + 1
                if self._lines.keeps(use := self._declared(above, below, above), counts=False):
                    yield self._lines.reference(use, self._codebase.id_of(above), depths[above])

    def subtypes(self) -> Iterator[Reference]:
        for target in self._symbols():
            pairs = [(each, 1) for each in self._overrides(target)]
            if self._snapshot.symbol(target).kind == "class":
                pairs = hierarchy.subtypes(self._graph, target, self._depth)
            for below, depth in pairs:
                if self._lines.keeps(use := self._declared(below, below, target)):
                    yield self._lines.reference(use, depth=depth)

    def _symbols(self) -> list[Ref]:
        return [ref for ref in self._targets if self.is_followed and not ref.is_file]

    def _declared(self, ref: Ref, declarer: Ref, above: Ref) -> Linked:
        language = self._graph.resolver.view(declarer.path).language
        is_exact = language.is_resolved or ref.path == declarer.path == self._targets[0].path
        is_exact = is_exact and hierarchy.is_declared(self._graph, declarer, above)
        return self._lines.declared(declarer, is_exact)
