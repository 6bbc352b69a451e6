"""The names under which a member is used without being spelt."""

from collections.abc import Sequence

from context_aware.graph.dependencies import Graph
from context_aware.graph.hierarchy import subtypes
from context_aware.model.facts import Written
from context_aware.model.ids import Ref


def accessor_names(graph: Graph, field: Ref, owner: Ref | None) -> set[str]:
    """The methods that a compiler writes for a field, if a file that could call one has it."""
    view, symbol = graph.resolver.view(field.path), graph.snapshot.symbol(field)
    if owner is None or not view.language.has_accessors:
        return set()

    def calls_methods(path: str) -> bool:
        language = graph.resolver.view(path).language
        return language.family == view.language.family and language.methods_have_own_names

    names = view.language.accessors(symbol, graph.snapshot.symbol(owner))
    return {name for name in names if any(map(calls_methods, graph.files_with_name(name)))}


def callable_names(graph: Graph, method: Ref, owner: Ref | None) -> set[str]:
    """For the method behind `a()`: the classes that have it, and the variables that hold those."""
    language, symbol = graph.resolver.view(method.path).language, graph.snapshot.symbol
    if not (owner and language.calls_objects and symbol(method).short_name == language.call_method):
        return set()
    owners = [owner, *graph.resolver.classes.lineage(owner)[1:]]
    owners += (ref for ref, _ in subtypes(graph, owner, 4))
    classes = {symbol(ref).short_name for ref in owners}

    def holds_one(values: Sequence[Written]) -> bool:
        return any(not classes.isdisjoint(each.expression.split(".")) for each in values)

    names = set(classes)
    for path in {each for name in classes for each in graph.files_with_name(name)}:
        view = graph.resolver.view(path)
        names.update(each.short_name for each in view.symbols if holds_one(each.values))
        for name, bindings in view.usage.bindings.items():
            if any(holds_one(each.values) for each in bindings):
                names.add(name)
    return names
