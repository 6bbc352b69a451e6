"""Finds the other places that declare a symbol: a prototype, a stub, another part of a class."""

import posixpath
from collections.abc import Sequence

from context_aware.graph.dependencies import Graph
from context_aware.model.facts import Reach, stem_of
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

_STUBS = (".pyi", ".d.ts")


def declarations(graph: Graph, targets: Sequence[Ref]) -> list[Ref]:
    """The targets come first. A constructor that has its class's name counts for the class."""
    first = targets[0]
    if not graph.snapshot.entry(first.path).language:
        return list(targets)
    symbol, language = graph.snapshot.symbol(first), graph.resolver.view(first.path).language
    alike = (
        each.ref
        for each in graph.snapshot.named(name_key(symbol.short_name))
        if (each.name, each.kind) == (symbol.name, symbol.kind) and each.ref.path != first.path
    )
    found = [*targets, *(ref for ref in alike if _is_the_same(graph, first, ref))]
    if symbol.is_type and language.constructor_name(symbol.short_name) == symbol.short_name:
        constructors = (
            ref for each in targets for ref in graph.resolver.classes.constructors(each)
        )
        found += (
            ref
            for ref in constructors
            if graph.snapshot.symbol(ref).short_name == symbol.short_name
        )
    return list(dict.fromkeys(found))


def _is_the_same(graph: Graph, ours: Ref, other: Ref) -> bool:
    """Of two symbols of one kind and qualified name, in two files."""
    if not graph.snapshot.entry(other.path).language:
        return False
    home, view = graph.resolver.view(ours.path), graph.resolver.view(other.path)
    symbol, namesake = graph.snapshot.symbol(ours), graph.snapshot.symbol(other)
    language = home.language
    if view.language.family != language.family:
        return False
    if language.has_prototypes:
        if language.is_private(ours.path, symbol) or view.language.is_private(other.path, namesake):
            return False
        is_declaration = Reach.DECLARATION in (symbol.reach, namesake.reach)
        return is_declaration or bool(symbol.owner or namesake.owner)
    if language.has_open_classes:
        return view.outline.package == home.outline.package and symbol.kind == "class"
    paths = (ours.path, other.path)
    places = {(posixpath.dirname(path), stem_of(path)) for path in paths}
    return len(places) == 1 and any(path.endswith(_STUBS) for path in paths)
