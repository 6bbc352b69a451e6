"""Supertypes and subtypes; for a method, what it overrides and what overrides it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from context_aware.graph import structural
from context_aware.graph.dependencies import Graph
from context_aware.graph.resolve.values import Class
from context_aware.model.facts import Written
from context_aware.model.ids import Ref
from context_aware.text.terms import name_key

ANY_DEPTH = 10**6
_FEW_SUBTYPES = 50


def supertypes(graph: Graph, ref: Ref, depth: int) -> list[tuple[Ref, Ref]]:
    """Each supertype, with the class that names it."""
    found: dict[Ref, Ref] = {}
    level = [ref]
    for _ in range(depth):
        pairs = [(base, each) for each in level for base in _direct_supertypes(graph, each)]
        level = [
            base for base, each in pairs if base != ref and found.setdefault(base, each) == each
        ]
    return list(found.items())


def subtypes(graph: Graph, ref: Ref, depth: int) -> list[tuple[Ref, int]]:
    """Each subtype, with how far below it is."""
    return list(_below(ref, depth, partial(_direct_subtypes, graph)))


def _below(
    ref: Ref, depth: int, direct: Callable[[Ref], Iterable[Ref]]
) -> Iterator[tuple[Ref, int]]:
    seen, waiting = {ref}, [(ref, 0)]
    for above, distance in waiting:
        for each in direct(above) if distance < depth else ():
            if each not in seen:
                seen.add(each)
                waiting.append((each, distance + 1))
                yield waiting[-1]


def overridden(graph: Graph, method: Ref) -> list[Ref]:
    if (owner := graph.owner_of(method)) is None:
        return []
    above = [*graph.resolver.classes.lineage(owner)[1:], *_declared_for(graph, method)]
    if structural.applies(graph, method) and (symbol := graph.snapshot.symbol(method)).owner:
        above += structural.interfaces(graph, owner, [symbol.short_name])
    return [
        each for ancestor in dict.fromkeys(above) for each in _same_method(graph, ancestor, method)
    ]


def overrides(graph: Graph, method: Ref) -> list[Ref]:
    if (owner := graph.owner_of(method)) is None:
        return []
    named = graph.snapshot.named(name_key(graph.snapshot.symbol(method).short_name))
    language = graph.resolver.view(method.path).language
    # Where a class holds its methods, one that has many subtypes is quicker to reach from below.
    most = (
        None
        if language.has_detached_members or language.has_open_classes
        else max(len(named), _FEW_SUBTYPES)
    )
    below = list(islice(_below(owner, ANY_DEPTH, partial(_direct_subtypes, graph)), most))
    if len(below) == most:
        methods = [each.ref for each in named if each.kind == "function"]
        methods = [ref for ref in methods if graph.snapshot.entry(ref.path).language]
        by_base = _lineages(graph, filter(None, map(graph.owner_of, methods)))
        below = list(_below(owner, ANY_DEPTH, lambda ref: sorted(by_base[ref])))
    return [each for subtype, _ in below for each in _same_method(graph, subtype, method)]


def _lineages(graph: Graph, classes: Iterable[Ref]) -> dict[Ref, list[Ref]]:
    """The direct subtypes of each class, as far as they are among these or above one."""
    by_base, waiting = defaultdict(list), list(dict.fromkeys(classes))
    seen = set(waiting)
    for ref in waiting:
        for base in _direct_supertypes(graph, ref):
            by_base[base].append(ref)
            if base not in seen:
                seen.add(base)
                waiting.append(base)
    return by_base


def is_declared(graph: Graph, below: Ref, above: Ref) -> bool:
    """False for a link between two types, or two methods, that only their shapes suggest."""
    if not structural.applies(graph, below):
        return True
    lower, upper = (graph.owner_of(ref) or ref for ref in (below, above))
    return upper in graph.resolver.classes.lineage(lower)


def _same_method(graph: Graph, owner: Ref, method: Ref) -> list[Ref]:
    symbol = graph.snapshot.symbol
    wanted = symbol(method)
    constructor = graph.resolver.view(method.path).language.constructor_name(
        symbol(owner).short_name
    )
    if wanted.kind != "function" or wanted.short_name == constructor:
        return []
    namesakes = [
        ref
        for ref in graph.resolver.classes.own(owner, wanted.short_name)
        if not wanted.parameters or symbol(ref).arity == wanted.arity
    ]
    # With type parameters, an override's types are spelt otherwise.
    return [ref for ref in namesakes if symbol(ref).parameters == wanted.parameters] or (
        namesakes if len(namesakes) == 1 else []
    )


def _declared_for(graph: Graph, method: Ref) -> list[Ref]:
    """The supertype of the block that holds a method, which may be far from the type."""
    offset = graph.snapshot.symbol(method).span[0]
    around = [
        c
        for c in graph.snapshot.outline(method.path).conformances
        if c.span[0] <= offset < c.span[1]
    ]
    return _classes(graph, method.path, [Written(each.base, each.span[0]) for each in around])


def _classes(graph: Graph, path: str, written: list[Written]) -> list[Ref]:
    return [each.ref for each in graph.resolver.evaluate(path, written) if isinstance(each, Class)]


def _direct_supertypes(graph: Graph, ref: Ref) -> list[Ref]:
    bases = [each.ref for each in graph.resolver.classes.bases(ref) if isinstance(each, Class)]
    if graph.resolver.view(ref.path).language.has_detached_members:
        for path in graph.files_with_name(graph.snapshot.symbol(ref).short_name):
            bases += (base for subtype, base in _conformances(graph, path) if subtype == ref)
    if structural.applies(graph, ref):
        bases += structural.interfaces(graph, ref, structural.method_names(graph, ref))
    return list(dict.fromkeys(bases))


def _direct_subtypes(graph: Graph, ref: Ref) -> Iterator[Ref]:
    name = graph.snapshot.symbol(ref).short_name
    if structural.applies(graph, ref):
        yield from structural.implementers(graph, ref)
    # Namesakes share one search: a large project has hundreds of classes of one name.
    yield from graph.kept(_subtypes_by_base, name).get(ref, ())


def _subtypes_by_base(graph: Graph, name: str) -> dict[Ref, list[Ref]]:
    found = defaultdict(list)
    for path in graph.files_with_name(name):
        names = graph.base_names(path)
        for subtype in (Ref(path, position) for position in names.may_extend(name)):
            for base in graph.resolver.classes.bases(subtype):
                if isinstance(base, Class):
                    found[base.ref].append(subtype)
        for subtype, above in _conformances(graph, path) if names.has_conformances else ():
            found[above].append(subtype)
    return found


def _conformances(graph: Graph, path: str) -> Iterator[tuple[Ref, Ref]]:
    for each in graph.snapshot.outline(path).conformances:
        for subtype in _classes(graph, path, [Written(each.owner, each.span[0])]):
            for base in _classes(graph, path, [Written(each.base, each.span[0])]):
                yield subtype, base
