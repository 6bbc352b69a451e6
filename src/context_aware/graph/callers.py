"""Finds the uses of a definition: looks up the files that have its name, and resolves those."""

import math
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, pairwise, zip_longest
from typing import NamedTuple

from context_aware.graph.dependencies import FEW_NAMES, MANY_FILES, Graph
from context_aware.graph.edges import Namesakes, Resolution
from context_aware.graph.hierarchy import overridden, subtypes
from context_aware.graph.other_names import accessor_names, callable_names
from context_aware.graph.resolve.file_view import FileView
from context_aware.graph.resolve.values import UNKNOWN_VALUE, Found, Function
from context_aware.graph.routes import routing_files
from context_aware.languages import language_named
from context_aware.model.facts import (
    CALL,
    COMPOUND,
    CONSTRUCT,
    DEFAULT_EXPORT,
    EXPORTED,
    UNKNOWN,
    WHOLE_MODULE,
    WILDCARD,
    Reach,
    Role,
    Use,
    Written,
    is_name,
    stem_of,
)
from context_aware.model.ids import FILE, Ref
from context_aware.store.snapshot import MOST_OPEN_FILES
from context_aware.text.terms import name_key, name_pieces

_MARKS = re.compile(r"[<>,| ]")  # between the names in a compound step

_ROUTE_LINES = 4
_FILES_IN_A_TURN, _FILES_IN_A_SHORT_TURN, _MOST_OPEN_LINES = 500, 20, 200_000
_SOURCE_FIRST = 500  # files; after them, source and tests take turns


class Site(NamedTuple):
    """A use, with the definition or the file that holds it."""

    user: Ref
    use: Use
    name: str
    is_exact: bool


class ImportSite(NamedTuple):
    path: str
    line: int  # the first of the statement
    is_exact: bool


class Users(NamedTuple):
    sites: list[Site]
    imports: list[ImportSite]
    is_complete: bool
    aliases: dict[str, set[str]]  # for each file that was searched, its own names for the targets
    names: set[str]  # those by which any file may know them
    resolved: dict[str, list[tuple[Use, Resolution]]]  # by path: the uses that have such a name

    @property
    def files_searched(self) -> int:
        return len(self.aliases)

    @property
    def uses_resolved(self) -> int:
        return sum(map(len, self.resolved.values()))


def user_at(view: FileView, offset: int) -> Ref:
    return Ref(view.path, next((position for position, _ in view.around(offset)), FILE))


def users_of(graph: Graph, targets: Sequence[Ref], most_files: int | None = None) -> Users:
    """`targets` are namesakes in one file."""
    return search_for_users(graph, targets)(most_files)


def search_for_users(graph: Graph, targets: Sequence[Ref]) -> Callable[[int | None], Users]:
    """Gives the users in so many files. Asked for more files, it goes on from where it was."""
    if not graph.snapshot.entry(targets[0].path).language:
        return lambda _: Users([], [], True, {}, set(), {})
    search = _UserSearch(graph, targets)
    through = cache(lambda holder: _UserSearch(graph, [holder], wants_calls=True))

    def within(most_files: int | None) -> Users:
        users = search.run(most_files)
        for holder in search.holders():
            others = through(holder).run(most_files)
            users.sites.extend(e._replace(is_exact=False) for e in others.sites if _calls(e))
            users = users._replace(is_complete=users.is_complete and others.is_complete)
        return _with_routes(graph, targets, users, most_files) if routing_files(graph) else users

    return within


def _with_routes(
    graph: Graph, targets: Sequence[Ref], users: Users, most_files: int | None
) -> Users:
    """A handler is used by its route, and likely by the code that asks for its URL."""
    from context_aware.graph.routes.clients import clients_of
    from context_aware.graph.routes.endpoints import endpoints_of

    endpoints = [each for ref in targets for each in endpoints_of(graph, ref) if not each.is_inline]
    known = {(site.user.path, site.use.line) for site in users.sites}
    for path, route in dict.fromkeys((each.path, each.route) for each in endpoints):
        # The route's own call may already name the handler, perhaps a few lines down.
        if known.isdisjoint((path, route.line + n) for n in range(_ROUTE_LINES)):
            view = graph.resolver.view(path)
            user = user_at(view, route.offset) if route.handlers else Ref(path)
            is_exact = view.language.is_resolved or path == targets[0].path
            users.sites.append(Site(user, Use(UNKNOWN, route.offset, route.line), "", is_exact))
    requests, is_complete = clients_of(graph, endpoints, most_files)
    for path, each in requests:
        user = user_at(graph.resolver.view(path), each.offset)
        users.sites.append(Site(user, Use(UNKNOWN, each.offset, each.line), "", False))
    return users._replace(is_complete=users.is_complete and is_complete)


def _calls(site: Site) -> bool:
    return f".{site.name}.{CALL}" in f".{site.use.expression}"


def module_name(path: str) -> str:
    """What an import of this file has to spell."""
    folder, stem = posixpath.dirname(path), stem_of(path)
    return posixpath.basename(folder) if stem in ("__init__", "index", "mod") and folder else stem


def _spell(values: Sequence[Written], names: set[str]) -> bool:
    """True if one of the values may be what one of the names stands for."""
    for each in values:
        last = each.expression.rpartition(".")[2]
        if last in names or (last[:1] == COMPOUND and not names.isdisjoint(_MARKS.split(last))):
            return True
    return False


def _locals_that_hold(view: FileView, names: set[str]) -> list[str]:
    return [
        name
        for name, bindings in view.usage.bindings.items()
        for each in bindings
        if each.values and not each.is_declared and _spell(each.values, names)
    ]


class _Found(NamedTuple):
    """What one file has."""

    sites: list[Site]
    holders: list[Ref]
    names: int  # how many were known when it was read


class _UserSearch:
    def __init__(self, graph: Graph, targets: Sequence[Ref], *, wants_calls: bool = False) -> None:
        """With `wants_calls`, other uses may be missing."""
        self._graph = graph
        self._targets = set(targets)
        self._home = targets[0].path
        self._symbol = symbol = graph.snapshot.symbol(targets[0])
        self._overridden = {ref for target in targets for ref in overridden(graph, target)}
        self._named = set(self._targets)  # an import of one of these may bring an alias
        self._names = {symbol.short_name}
        self._self_words: set[str] = set()
        self._kinship = cache(self._find_kinship)
        self._may_be_a_class = cache(self._find_may_be_a_class)
        self._resolved: dict[str, list[tuple[Use, Resolution]]] = {}
        language, owner = graph.resolver.view(self._home).language, graph.owner_of(targets[0])
        self._owner_name = graph.snapshot.symbol(owner).short_name if owner else symbol.short_name
        if owner and symbol.short_name == language.constructor_name(self._owner_name):
            # A constructor is called by the name of its class, or of one that inherits it.
            subclasses = [] if symbol.short_name == self._owner_name else subtypes(graph, owner, 4)
            self._named.update([owner, *(ref for ref, _ in subclasses)])
            self._names = {graph.snapshot.symbol(ref).short_name for ref in self._named}
            self._self_words = {*language.self_names, *language.class_names, *language.super_names}
        self._wants_calls, self._is_member = wants_calls, owner is not None
        self._passed_over: set[str] = set()
        self._homes = {ref.path for ref in self._named}
        self._names |= accessor_names(graph, targets[0], owner)
        self._holders = callable_names(graph, targets[0], owner)
        self._waiting = deque(
            self._in_order({self._home, *self._files_with(self._names | self._holders)})
        )
        if symbol.name == DEFAULT_EXPORT:
            self._waiting += graph.files_with_name(module_name(self._home))
        self._searched: dict[str, set[str]] = {}
        self._import_sites: list[ImportSite] = []
        self._public_names = set(self._names)
        self._found: dict[str, _Found] = {}

    def run(self, most_files: int | None) -> Users:
        searched, open_lines = self._searched, 0
        # In turns, so that a file is done with while its facts are open.
        while self._waiting and (most_files is None or len(searched) < most_files):
            is_huge = len(searched) + len(self._waiting) > MOST_OPEN_FILES
            turn = _FILES_IN_A_SHORT_TURN if is_huge else _FILES_IN_A_TURN
            for path in self._follow_imports(min(len(searched) + turn, most_files or math.inf)):
                self._read(path)
                open_lines += self._graph.snapshot.entry(path).lines
            if is_huge and open_lines > _MOST_OPEN_LINES:
                self._graph.close_files()
                open_lines = 0
        for path, found in self._found.items():
            if found.names != len(self._names):  # it may have one of the later names too
                self._read(path)
        sites = [site for found in self._found.values() for site in found.sites]
        is_complete = searched.keys() >= set(self._waiting)
        return Users(
            sites, self._import_sites, is_complete, searched, self._public_names, self._resolved
        )

    def holders(self) -> list[Ref]:
        """The fields and variables in which the users store our function."""
        return list(dict.fromkeys(ref for each in self._found.values() for ref in each.holders))

    def _read(self, path: str) -> None:
        graph = self._graph
        self._resolved.pop(path, None)
        sites = [] if path in self._passed_over else list(self._sites(path, self._searched[path]))
        holders = graph.pointers.holders_of(self._targets, [path]) if sites else []
        self._found[path] = _Found(sites, holders, len(self._names))
        for site in sites:
            if not site.user.is_file:
                graph.snapshot.symbol(site.user)  # kept, for when the outline is closed

    def _follow_imports(self, most_files: float) -> list[str]:
        """Returns the files that it has added to those searched."""
        graph, waiting, searched = self._graph, self._waiting, self._searched
        added = []
        while waiting and len(searched) < most_files:
            path = waiting.popleft()
            if path in searched:
                continue
            searched[path] = aliases = set()
            added.append(path)
            if self._wants_calls and not self._may_call(path):
                self._passed_over.add(path)
                continue
            for alias, line, is_exact in self._imports(path):
                name = alias.removeprefix(EXPORTED)
                aliases.add(name)
                if alias != name or module_name(path) != stem_of(path):
                    self._public_names.add(name)
                if path != self._home:
                    self._import_sites.append(ImportSite(path, line, is_exact))
                if name in (DEFAULT_EXPORT, WHOLE_MODULE):
                    waiting += graph.files_with_name(module_name(path))
                elif name not in self._names:
                    # Others may import it from here, under its new name.
                    self._names.add(name)
                    waiting += self._files_with({name})
            for name in self._variables_that_hold(path, aliases):
                self._names.add(name)
                waiting += self._files_with({name})
        return added

    def _may_call(self, path: str) -> bool:
        """A field such as `get` is a word in most files, and is called in few."""
        snapshot = self._graph.snapshot
        # Only a language with a `this` can leave it out.
        is_dotted = self._is_member and not language_named(snapshot.entry(path).language).self_names
        return snapshot.may_use(path, [f"{'.' * is_dotted}{self._symbol.short_name}.{CALL}"])

    def _variables_that_hold(self, path: str, aliases: set[str]) -> Iterator[str]:
        """The new names that a file's top level gives our function, as in `fast = memo(row)`."""
        resolver = self._graph.resolver
        view = resolver.view(path)
        if self._symbol.kind != "function" or not view.language.follows_aliases:
            return
        names = self._names | aliases
        for position in view.top_variables:
            symbol = view.symbols[position]
            if _spell(symbol.values, names) and (ref := Ref(path, position)) not in self._named:
                names.add(symbol.short_name)
                held = resolver.contents([Found((ref,))])
                if any(isinstance(e, Function) and self._targets & set(e.refs) for e in held):
                    self._named.add(ref)
                    yield symbol.short_name

    def _files_with(self, names: set[str]) -> list[str]:
        return sorted({path for name in names for path in self._graph.files_with_name(name)})

    def _in_order(self, paths: set[str]) -> list[str]:
        """The likeliest first, for a search that stops early."""
        roles = self._graph.snapshot.roles
        know_owner = set(self._graph.files_with_name(self._owner_name))
        ordered = sorted(
            paths,
            key=lambda p: (p != self._home, roles[p] is not Role.SOURCE, p not in know_owner, p),
        )
        later: dict[tuple[bool, bool], list[str]] = defaultdict(list)
        for path in ordered[_SOURCE_FIRST:]:
            later[path in know_owner, roles[path] is Role.SOURCE].append(path)
        turns = (zip_longest(later[knows, True], later[knows, False]) for knows in (True, False))
        return ordered[:_SOURCE_FIRST] + [p for turn in chain(*turns) for p in turn if p]

    def _imports(self, path: str) -> Iterator[tuple[str, int, bool]]:
        view = self._graph.resolver.view
        own, home = view(path).language, view(self._home).language
        if own.family != home.family and not own.is_template and not home.is_template:
            return
        spellings = {*self._names, DEFAULT_EXPORT}
        if not own.has_prototypes:  # an include names only its file
            spellings.add("")
        for statement in self._graph.snapshot.outline(path).imports:
            if statement.member.rpartition(".")[2] in spellings and statement.alias != WILDCARD:
                for edge in self._graph.edges.of_import(path, statement).edges:
                    if not self._named.isdisjoint(edge.targets):
                        yield statement.alias, statement.line, edge.is_exact

    def _sites(self, path: str, aliases: set[str]) -> Iterator[Site]:
        view = self._graph.resolver.view(path)
        name = self._symbol.short_name
        names = {name, *self._names, *aliases, *self._holders}
        is_wide = len(self._searched) + len(self._waiting) > MANY_FILES and len(names) <= FEW_NAMES
        is_classes_own = bool(self._self_words) and path in self._homes
        if is_wide and not is_classes_own and not self._graph.snapshot.may_use(path, names):
            return
        uses = view.uses_with(wanted := names | self._self_words)
        if not is_classes_own and all(names.isdisjoint(e.expression.split(".")) for e in uses):
            return
        if view.language.follows_aliases and self._symbol.kind != "variable":
            is_a_value = any(use.expression.rpartition(".")[2] in wanted for use in uses)
            if is_a_value and (held := set(_locals_that_hold(view, wanted)) - wanted):
                names, uses = names | held, view.uses_with(wanted | held)
        if self._self_words:
            uses = self._that_may_construct(view, uses, names)
        has_rivals = uses and self._symbol.reach is not Reach.NONE
        rivals = self._graph.resolver.global_names.rivals(view, name) if has_rivals else ()
        is_among_rivals = self._home in rivals
        for use in uses:
            guessed = frozenset(self._names.intersection(use.expression.split(".")))
            resolution = self._graph.resolution(path, use, guessed)
            self._resolved.setdefault(path, []).append((use, resolution))
            for edge in resolution.edges:
                is_ours, is_all_ours, is_overridden = self._kinship(edge.targets)
                # A call of a method that ours overrides may reach ours, unless it goes by `super`.
                if is_ours or (is_overridden and not edge.is_through_super):
                    # Which overload is meant does not matter if all of them were asked for.
                    is_exact = (edge.is_derived and is_all_ours) or (edge.is_exact and is_ours)
                    yield Site(user_at(view, use.offset), use, edge.name, is_exact)
            if self._is_rare_field and self._is_on_unknown(view, use, resolution):
                yield Site(user_at(view, use.offset), use, name, False)
            if is_among_rivals and use.expression.partition(".")[0] == name:
                is_hidden = view.visible(name, use.offset, with_locals=True)[1]
                if not is_hidden:
                    yield Site(user_at(view, use.offset), use, name, False)

    def _that_may_construct(self, view: FileView, uses: list[Use], names: set[str]) -> list[Use]:
        """Of the uses of `self` and its like, only such as `cls()` and `self.model()` can."""
        words = self._self_words
        properties = {each.short_name for each in view.symbols if each.is_property}

        @cache
        def may_construct(expression: str) -> bool:
            steps = expression.split(".")
            return not names.isdisjoint(steps) or any(
                callee in words or callee in properties or self._may_be_a_class(callee)
                for callee, step in pairwise(steps)
                if step.startswith((CALL, CONSTRUCT))
            )

        return [use for use in uses if may_construct(use.expression)]

    def _find_may_be_a_class(self, step: str) -> bool:
        if (
            not is_name(step)
            or step == self._graph.resolver.view(self._home).language.class_attribute
        ):
            return True
        named = self._graph.snapshot.named(name_key(step))
        return any(e.kind == "variable" and e.name.rpartition(".")[2] == step for e in named)

    @cached_property
    def _is_rare_field(self) -> bool:
        """A name of several words that nothing else in the project has is seldom a library's."""
        symbol, name = self._symbol, self._symbol.short_name
        if symbol.kind != "variable" or symbol.name == name or len(name_pieces(name)) < 2:
            return False
        named = self._graph.snapshot.named(name_key(name))
        return all(e.ref in self._targets for e in named if e.name.rpartition(".")[2] == name)

    def _is_on_unknown(self, view: FileView, use: Use, resolution: Resolution) -> bool:
        """True if the use has our name as a member of something that may be anything."""
        resolver, name = self._graph.resolver, self._symbol.short_name
        if any(edge.name == name for edge in resolution.edges):
            return False
        return view.language.family == resolver.view(self._home).language.family and any(
            step.text == name and step.receivers == [UNKNOWN_VALUE]
            for step in resolver.steps(view.path, use)
        )

    def _find_kinship(self, refs: Namesakes) -> tuple[bool, bool, bool]:
        """Whether one is a target, whether all are, and whether a target overrides one."""
        ours, overridden = self._targets, self._overridden
        return not ours.isdisjoint(refs), ours.issuperset(refs), not overridden.isdisjoint(refs)
