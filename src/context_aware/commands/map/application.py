"""What explains an application at a glance: its frameworks, its routes and its data model."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from context_aware.commands.map.folders import Node
from context_aware.commands.map.links import Links
from context_aware.graph.dependencies import Graph
from context_aware.graph.routes import routing_files
from context_aware.languages.frameworks import catalog
from context_aware.manifests.manifest import Manifest
from context_aware.model.facts import NO_PARENT, Role, stem_of
from context_aware.model.ids import Ref
from context_aware.text.terms import terms

ROUTES = re.compile(r"\d+ (?:route|page)")  # how the label of such a fact starts
_MOST_MODEL_FILES = 400
_LONG_PATH = 25  # characters, which are not worth repeating for each folder below
_LEAST_IMPORTING = 0.01  # of the files, for a framework that no manifest names


class Fact(NamedTuple):
    label: str
    names: Sequence[str]


def application_facts(
    graph: Graph, top: Node, links: Links, manifests: Sequence[Manifest]
) -> Iterator[Fact]:
    frameworks = _frameworks(graph, top, links, manifests)
    routes = list(_routes(graph, top)) if routing_files(graph) else []
    if frameworks:
        yield Fact("built on", frameworks)
    yield from routes
    # Elsewhere, as in machine learning, a model is another thing.
    if frameworks or routes:
        yield from _data_model(graph, top, links)


def _frameworks(graph: Graph, top: Node, links: Links, manifests: Sequence[Manifest]) -> list[str]:
    """What a manifest has only for development counts if the source imports it."""
    found = [catalog.framework_of(name) for each in manifests for name in each.dependencies]
    importers: Counter[str] = Counter()
    paths = [path for path in links.used if top.holds(path)]
    for view in map(graph.resolver.view, paths):
        named = {catalog.framework_of(each.module): each.module for each in view.outline.imports}
        # The framework's own source is not built on it.
        importers.update(
            k for k, v in named.items() if k and not graph.resolver.modules.find(view, v)
        )
    found += (name for name, count in importers.items() if count > _LEAST_IMPORTING * len(paths))
    return catalog.in_order(filter(None, found))


def _routes(graph: Graph, top: Node) -> Iterator[Fact]:
    from context_aware.commands.map.routes import by_prefix
    from context_aware.graph.routes.endpoints import all_endpoints

    found = [
        e for e in all_endpoints(graph, top.path) if graph.snapshot.roles[e.path] is Role.SOURCE
    ]
    pages = [each for each in found if each.route.dependency and each.method == "GET"]
    others = [each for each in found if not (each.route.dependency and each.method == "GET")]
    for noun, endpoints in (("route", others), ("page", pages)):
        if endpoints:
            groups = by_prefix(endpoints, len(endpoints))
            label = f"{len(endpoints)} {noun}{'s' * (len(endpoints) > 1)}"
            place = _places([each.path for each in endpoints])
            yield Fact(f"{label}, in {place}", [f"{url} {count}" for url, count in groups])


def _data_model(graph: Graph, top: Node, links: Links) -> Iterator[Fact]:
    """The classes that are marked as stored, or else the types in folders named for models."""
    snapshot = graph.snapshot
    sources = [each.path for each in top.source_files if each.language]
    placed = [path for path in sources if _is_in_a_place_for_models(path)]
    worded = {p for word in catalog.MODEL_WORDS for p in snapshot.files_with(terms(word)[-1:])}
    stored, others = [], []
    for path in list(dict.fromkeys([*placed, *filter(worded.__contains__, sources)]))[
        :_MOST_MODEL_FILES
    ]:
        symbols = snapshot.outline(path).symbols
        for position, symbol in enumerate(symbols):
            if symbol.is_type and symbol.parent == NO_PARENT:
                members = (each.short_name for each in symbols if each.parent == position)
                if catalog.is_stored(symbol, members):
                    stored.append(Ref(path, position))
                elif _is_in_a_place_for_models(path):
                    others.append(Ref(path, position))
    users = Counter(ref for used in links.used.values() for ref in used)
    # One stored class among many others, such as a draft on a phone, is not the data model.
    is_marked = len(stored) > len(others) / 10
    refs = sorted(stored if is_marked else others + stored, key=lambda ref: (-users[ref], ref))
    if refs:
        names = dict.fromkeys(snapshot.symbol(ref).name for ref in refs)
        yield Fact(f"data model, in {_places([ref.path for ref in refs[:20]])}", list(names))
    if schemas := [e.path for e in top.files if catalog.is_schema(e.path) and not e.is_test]:
        yield Fact("schema", schemas)


def _is_in_a_place_for_models(path: str) -> bool:
    names = [*path.lower().split("/")[:-1], stem_of(path)]
    return not catalog.MODEL_PLACES.isdisjoint(names)


def _places(paths: Sequence[str]) -> str:
    """The few files or folders that hold nearly all of the paths."""
    counts = Counter(paths)
    if len(folders := set(map(posixpath.dirname, paths))) == 1 < len(counts) == len(paths):
        return f"{min(folders) or '.'}/"
    while sum(n for _, n in counts.most_common(3)) < 0.85 * len(paths):
        deepest = max(each.rstrip("/").count("/") for each in counts)
        if not deepest:
            break
        for each in [each for each in counts if each.rstrip("/").count("/") == deepest]:
            counts[posixpath.dirname(each.rstrip("/")) + "/"] += counts.pop(each)
    main = [place for place, n in counts.most_common(3) if n >= 0.05 * len(paths)]
    main = [each for each in main if not each.startswith(tuple(set(main) - {each}))]
    if len(common := posixpath.commonpath(main or [""])) > _LONG_PATH and main[1:]:
        main = [common + "/"]
    is_all = all(path.startswith(tuple(main)) for path in paths)
    return ", ".join(main or list(counts)[:1]) + ("" if is_all else " etc.")
