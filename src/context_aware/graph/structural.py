"""Interfaces that a type satisfies just by having their methods, as in Go.

Methods are compared by name and number of parameters, so these links are only likely.
"""

from collections.abc import Collection

from context_aware.graph.dependencies import Graph
from context_aware.model.facts import Symbol
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key


def applies(graph: Graph, ref: Ref) -> bool:
    return graph.resolver.view(ref.path).language.has_structural_interfaces


def implementers(graph: Graph, interface: Ref, without: Collection[str] = ()) -> list[Ref]:
    """`without` are the qualified names of methods that they need not have."""
    required = [each for each in _required(graph, interface) if each.name not in without]
    if not required:
        return []
    rarest = min((_namesakes(graph, each.short_name, interface) for each in required), key=len)
    owners = [owner for ref in rarest for owner in graph.resolver.classes.owners_of(ref)]
    return [owner for owner in dict.fromkeys(owners) if _satisfies(graph, owner, required)]


def interfaces(graph: Graph, owner: Ref, method_names: list[str]) -> list[Ref]:
    """Those that a type satisfies, of the interfaces that declare one of these methods."""
    declarers = [
        Ref(ref.path, symbol.parent)
        for name in method_names
        for ref in _namesakes(graph, name, owner)
        if not (symbol := graph.snapshot.symbol(ref)).owner
    ]
    return [
        each
        for each in dict.fromkeys(declarers)
        if each != owner and _satisfies(graph, owner, _required(graph, each))
    ]


def method_names(graph: Graph, owner: Ref) -> list[str]:
    name = graph.snapshot.symbol(owner).short_name
    own = [each for each in graph.snapshot.outline(owner.path).symbols if each.owner == name]
    others = map(graph.snapshot.symbol, graph.members_elsewhere(owner))
    return [each.short_name for each in (*own, *others)]


def _namesakes(graph: Graph, name: str, near: Ref) -> list[Ref]:
    language = graph.snapshot.entry(near.path).language
    return [
        each.ref
        for each in graph.snapshot.named(name_key(name))
        if each.kind == "function"
        and each.name.endswith("." + name)
        and graph.snapshot.entry(each.ref.path).language == language
    ]


def _required(graph: Graph, interface: Ref) -> list[Symbol]:
    """Only an interface has methods inside its own body."""
    lineage = graph.resolver.classes.lineage(interface)
    if any(each.kind == "variable" for each in _members(graph, interface)):
        return []  # a struct that embeds an interface
    return [each for ref in lineage for each in _members(graph, ref) if each.kind == "function"]


def _members(graph: Graph, owner: Ref) -> list[Symbol]:
    return [s for s in graph.snapshot.outline(owner.path).symbols if s.parent == owner.position]


def _satisfies(graph: Graph, owner: Ref, required: list[Symbol]) -> bool:
    members = graph.resolver.classes.members_named
    return bool(required) and all(
        any(
            graph.snapshot.symbol(ref).arity == each.arity
            for ref in members(owner, each.short_name)
        )
        for each in required
    )
