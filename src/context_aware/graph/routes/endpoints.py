"""Lists a project's endpoints, and finds those of a URL or of a handler."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from context_aware.graph.dependencies import Graph
from context_aware.graph.resolve.values import Found, Outside
from context_aware.graph.routes import routing_files
from context_aware.graph.routes.candidates import Routes
from context_aware.graph.routes.patterns import Match, match
from context_aware.graph.routes.prefixes import Prefixes, join
from context_aware.model.facts import DEFAULT_EXPORT, Written
from context_aware.model.ids import FILE, Ref, file_id
from context_aware.model.routing import ANY_METHOD, METHODS, Route


class Endpoint(NamedTuple):
    method: str
    url: str  # with its prefixes, and its parameters as the framework writes them
    handler: Ref | None  # None if it is a library's, or cannot be told
    path: str  # of the file that declares it
    route: Route

    def __str__(self) -> str:
        return f"{self.method} {self.url}"

    @property
    def is_inline(self) -> bool:
        """Its handler has no name, so `handler` is only what holds it."""
        return bool(self.route.last_line)


class Table:
    """The routes of one snapshot. Handlers are resolved only for those that are asked for."""

    def __init__(self, graph: Graph) -> None:
        self._snapshot, self._tree = graph.snapshot, graph.tree
        self._facts = {path: graph.snapshot.routing(path) for path in routing_files(graph)}
        self._dependencies = cache(self._find_dependencies)
        self.urls = cache(self._urls)
        self.routes = [
            (path, each)
            for path, facts in self._facts.items()
            for each in facts
            if isinstance(each, Route)
            if not each.dependency or each.dependency in self._dependencies(posixpath.dirname(path))
        ]

    @cached_property
    def prefixes(self) -> Prefixes:
        return Prefixes(self._snapshot, self._tree, self._facts)

    @cached_property
    def by_url(self) -> Routes:
        found = Routes()
        for at, (path, route) in enumerate(self.routes):
            for url in self.urls(path, route):
                found.add(at, url)
        return found

    @cached_property
    def by_handler(self) -> dict[str, list[int]]:
        """Positions in `routes`, by a name that the handler may have, or else by the file."""
        found = defaultdict(list)
        imported = cache(self._imported_names)
        for at, (path, route) in enumerate(self.routes):
            names = {each.rpartition(".")[2] for each in route.handlers}
            keys = names.union(*(imported(path).get(each, ()) for each in names))
            keys |= {route.action} if route.action else set()
            for key in keys if route.handlers else (*keys, file_id(path)):
                found[key].append(at)
        return found

    def _imported_names(self, path: str) -> dict[str, list[str]]:
        """By their aliases. What a module gives as a whole may have any name."""
        found = defaultdict(list)
        for each in self._snapshot.outline(path).imports:
            found[each.alias].append(each.member.rpartition(".")[2] or DEFAULT_EXPORT)
        return found

    def _urls(self, path: str, route: Route) -> list[str]:
        own = self.prefixes.text(path, route.path, route.offset)
        is_whole = route.is_absolute or route.dependency
        starts = [""] if is_whole else self.prefixes.of(path, route.router, route.offset)
        urls = [join(start, own) or route.default_path * (not is_whole) for start in starts]
        for token, value in route.tokens:
            urls = [url.replace(token, value) for url in urls]
        return ["/" + url for url in urls]

    def _find_dependencies(self, folder: str) -> Collection[str]:
        """Of the nearest package."""
        from context_aware.manifests import read_manifest

        if self._tree.has_file(path := posixpath.join(folder, "package.json")):
            return read_manifest(path, self._tree.text(path)).required
        return self._dependencies(posixpath.dirname(folder)) if folder else ()


def table_of(graph: Graph) -> Table:
    return graph.snapshot.derived("routes", lambda: Table(graph))


def all_endpoints(graph: Graph, folder: str = "") -> list[Endpoint]:
    """In their declared order. With a folder or a file, those declared or handled in it."""

    def is_inside(path: str) -> bool:
        return not folder or f"{path}/".startswith(f"{folder}/")

    found = _endpoints(graph, sorted(table_of(graph).routes, key=lambda e: (e[0], e[1].line)))
    return [e for e in found if is_inside(e.path) or (e.handler and is_inside(e.handler.path))]


def endpoints_at(
    graph: Graph, method: str, url: str, may_lack_prefix: bool = False
) -> list[tuple[Endpoint, Match]]:
    """Those that match a request best. With `ANY_METHOD`, there may be one for each method."""
    table, found = table_of(graph), []
    for path, route in map(table.routes.__getitem__, table.by_url.that_may_match(url)):
        if method == ANY_METHOD or route.method in (method, ANY_METHOD):
            for each in table.urls(path, route):
                if fit := match(each, url, may_lack_prefix):
                    found.append(((fit, route.method == method != ANY_METHOD), path, route, each))
    best: list[tuple[Endpoint, Match]] = []
    found.sort(key=lambda each: each[0], reverse=True)
    top = None
    for rank, path, route, whole_url in found:
        if top and rank < top:
            break
        for endpoint in _endpoints(graph, [(path, route)]):
            if endpoint.url == whole_url:
                best.append((_for_method(graph, endpoint, method), rank[0]))
                top = rank
    return best


def endpoints_of(graph: Graph, handler: Ref) -> list[Endpoint]:
    """Those that a definition or a file handles itself."""
    table = table_of(graph)
    if not table.routes or not graph.snapshot.entry(handler.path).language:
        return []
    owner = None if handler.is_file else graph.owner_of(handler)
    names = {graph.snapshot.symbol(r).short_name for r in (handler, owner) if r and not r.is_file}
    method = "" if owner is None else graph.snapshot.symbol(handler).short_name.upper()
    found: dict[int, list[Endpoint]] = {}
    for key in (*sorted(names), DEFAULT_EXPORT, file_id(handler.path)):
        found |= graph.kept(_handled, key, method if method in METHODS else "").get(handler, {})
    return [each for at in sorted(found) for each in found[at]]


def _handled(graph: Graph, key: str, method: str) -> dict[Ref | None, dict[int, list[Endpoint]]]:
    """The endpoints under a key of `by_handler`, by their handlers and their routes' positions."""
    table, found = table_of(graph), dict[Ref | None, dict[int, list[Endpoint]]]()
    for at in table.by_handler.get(key, ()):
        for each in _endpoints(graph, [table.routes[at]]):
            each = _for_method(graph, each, method) if method else each
            found.setdefault(each.handler, {}).setdefault(at, []).append(each)
    return found


def _for_method(graph: Graph, endpoint: Endpoint, method: str) -> Endpoint:
    """A class that takes any method may have a member for each, as a Django view has."""
    ref = endpoint.handler
    if ref and not ref.is_file and endpoint.method == ANY_METHOD and method != ANY_METHOD:
        is_class = graph.snapshot.symbol(ref).is_type
        for member in graph.resolver.classes.members_named(ref, method.lower()) if is_class else ():
            return endpoint._replace(method=method, handler=member)
    return endpoint


def _endpoints(graph: Graph, routes: Iterable[tuple[str, Route]]) -> Iterator[Endpoint]:
    table = table_of(graph)
    for path, route in routes:
        handler = _named(graph, path, route)
        if handler and route.action and not handler.is_file:
            members = graph.resolver.classes.members_named(handler, route.action)
            if not members and route.is_implied and not _inherits(graph, handler, route):
                continue
            handler = members[0] if members else handler
        for url in table.urls(path, route):
            yield Endpoint(route.method, url, handler, path, route)


def _named(graph: Graph, path: str, route: Route) -> Ref | None:
    """Of the candidates, a function or a class comes before a variable that may hold one."""
    refs = [ref for each in route.handlers for ref in _definitions(graph, path, each, route.offset)]
    refs.sort(key=lambda ref: graph.snapshot.symbol(ref).kind == "variable")
    if refs or (route.handlers and not route.dependency) or route.action:
        return next(iter(refs), None)
    return Ref(path, next((at for at, _ in graph.resolver.view(path).around(route.offset)), FILE))


def _definitions(graph: Graph, path: str, name: str, offset: int) -> list[Ref]:
    """What a name stands for. For a local, that may be the function that made its value."""
    resolver, view = graph.resolver, graph.resolver.view(path)
    written = [Written(name, offset)]
    for each in view.visible(name.partition(".")[0], offset, with_locals=True)[1].bindings:
        written += (Written(v.expression.partition(".(")[0], v.offset) for v in each.values)
    refs = [each.refs[-1] for each in resolver.named(path, written) if isinstance(each, Found)]
    if not refs and view.language.has_open_classes:
        return list(resolver.classes.main_part(name, view))  # its namespace may be autoloaded
    return refs


def _inherits(graph: Graph, ref: Ref, route: Route) -> bool:
    bases = (each for each in graph.resolver.classes.ancestors(ref) if isinstance(each, Outside))
    return any(str(each).rpartition(".")[2] in route.inherited_from for each in bases)
