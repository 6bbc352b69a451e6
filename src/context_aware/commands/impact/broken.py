"""Uses that no longer fit: a name that is gone, other arguments, a missing override."""

from collections.abc import Iterator

from context_aware.commands.impact.edits import Edits, Former
from context_aware.commands.impact.removed_names import BrokenUse, BrokenUses, uses_of_removed
from context_aware.graph import structural
from context_aware.graph.callers import Site, Users, user_at, users_of
from context_aware.graph.dependencies import Graph
from context_aware.graph.edges import Edge
from context_aware.graph.hierarchy import ANY_DEPTH, overrides, subtypes
from context_aware.graph.positions import position_in
from context_aware.graph.resolve.values import Class, Found, Instance
from context_aware.languages.parameters import (
    Arguments,
    Parameters,
    arguments_at,
    is_abstract,
    parameters_of,
)
from context_aware.model.ids import Ref
from context_aware.model.notices import Call
from context_aware.text.quoting import code

_MOST_FILES = 150  # searched for the calls of one function
_MOST_CHECKED = 20  # functions, and new abstract methods


def find_broken(edits: Edits) -> BrokenUses:
    """The certain ones first."""
    graph, (found, notices) = edits.codebase.graph, uses_of_removed(edits)
    unchecked = list(edits.redeclared)[_MOST_CHECKED:]
    for ref, former in list(edits.redeclared.items())[:_MOST_CHECKED]:
        old = parameters_of(former.source, former.symbol.short_name, former.symbol.name_line)
        new = _parameters(graph, ref)
        if old is None or new is None or old == new:
            continue
        calls, is_complete = _misfit_calls(graph, ref, former, old, new)
        found += [*calls, *_misfit_overrides(graph, ref, old, new)]
        unchecked += [] if is_complete else [ref]
    required = [ref for ref in edits.added if _must_be_implemented(graph, ref)]
    unchecked += required[_MOST_CHECKED:]
    for ref in required[:_MOST_CHECKED]:
        found += _lacking(graph, ref, required)
    if unchecked:
        call = Call("refs", edits.codebase.id_of(unchecked[0]))
        notices.append(("Not all uses of the changed declarations were checked. Next: ", call))
    by_line: dict[tuple[str, int], BrokenUse] = {}
    for each in sorted(found, key=lambda each: not each.is_exact):
        by_line.setdefault((each.user.path, each.line), each)
    return BrokenUses(list(by_line.values()), notices)


def _parameters(graph: Graph, ref: Ref) -> Parameters | None:
    symbol = graph.snapshot.symbol(ref)
    return parameters_of(graph.source(ref.path), symbol.short_name, symbol.name_line)


def _misfit_calls(
    graph: Graph, ref: Ref, former: Former, old: Parameters, new: Parameters
) -> tuple[list[BrokenUse], bool]:
    """A call counts only if it fitted before, so one that we misread is not reported."""
    name = former.symbol.name
    symbols = enumerate(graph.snapshot.outline(ref.path).symbols)
    namesakes = [Ref(ref.path, at) for at, each in symbols if each.name == name]
    others = [_parameters(graph, each) for each in namesakes if each != ref]
    users, found = users_of(graph, namesakes, _MOST_FILES), []
    for site in [*users.sites, *_unlinked_calls(graph, ref, users)]:
        source = graph.source(site.user.path)
        word = site.name or next(
            filter(users.names.__contains__, site.use.expression.split(".")), ""
        )
        position = position_in(source, site.use, word)
        call = None if position is None else arguments_at(source, position + len(word))
        if position is None or call is None or old.misfit(call):
            continue
        if (fault := new.misfit(call)) and all(each and each.misfit(call) for each in others):
            # A decorator may pass arguments of its own, and plain JavaScript drops extra ones.
            is_exact = site.is_exact and source.language != "javascript"
            is_exact &= graph.snapshot.symbol(ref).decorators == former.symbol.decorators
            reason = f"calls {code(name)} and {fault}"
            found.append(BrokenUse(site.user, source.line_at(position), reason, is_exact, "call"))
    return found, users.is_complete


def _unlinked_calls(graph: Graph, method: Ref, users: Users) -> Iterator[Site]:
    """Where the arguments choose the method, a call that suits none is linked to none."""
    symbol = graph.snapshot.symbol
    if not (owner := graph.owner_of(method)):
        return
    name = symbol(method).short_name

    def is_a_function(edge: Edge) -> bool:
        target = edge.targets[0]
        return edge.name in (name, "") and not target.is_file and symbol(target).kind == "function"

    for path, uses in users.resolved.items():
        view = graph.resolver.view(path)
        unlinked = (use for use, found in uses if not any(map(is_a_function, found.edges)))
        for use in unlinked if view.language.methods_have_own_names else ():
            around = [Ref(path, at) for at, each in view.around(use.offset) if each.is_type]
            for step in (each for each in graph.resolver.steps(path, use) if each.text == name):
                types = [e.ref for e in step.receivers or () if isinstance(e, Instance | Class)]
                types = around if step.receivers is None else types
                if any(isinstance(e, Found) and owner in e.refs for e in step.values):
                    types = [owner]  # of a constructor
                if any(owner in graph.resolver.classes.lineage(each) for each in types):
                    yield Site(user_at(view, use.offset), use, name, True)


def _misfit_overrides(
    graph: Graph, ref: Ref, old: Parameters, new: Parameters
) -> Iterator[BrokenUse]:
    """Those that took all the old parameters, and cannot take all the new ones."""
    symbol = graph.snapshot.symbol(ref)
    if not (owner := graph.owner_of(ref)) or graph.snapshot.symbol(owner).kind != "class":
        return
    below = overrides(graph, ref)
    if symbol.arity and not below and symbol.short_name != graph.snapshot.symbol(owner).short_name:
        # With another arity, they are no longer seen as overrides.
        own = graph.resolver.classes.own
        types = [each for each, _ in subtypes(graph, owner, ANY_DEPTH)]
        below = [each for subtype in types for each in own(subtype, symbol.short_name)]
    may_drop = graph.source(ref.path).language in ("typescript", "javascript")
    for each in below:
        own_parameters = _parameters(graph, each)
        if may_drop or own_parameters is None or own_parameters.misfit(_fullest_call(old)):
            continue
        if own_parameters.misfit(_fullest_call(new)):
            reason = f"overrides {code(symbol.name)} with its former parameters"
            yield BrokenUse(each, graph.snapshot.symbol(each).name_line, reason, False, "type")


def _fullest_call(parameters: Parameters) -> Arguments:
    keywords = tuple(each.name for each in parameters.listed if not each.is_positional)
    return Arguments(len(parameters.listed) - len(keywords), keywords)


def _must_be_implemented(graph: Graph, ref: Ref) -> bool:
    symbol = graph.snapshot.symbol(ref)
    if symbol.kind != "function" or not (owner := graph.owner_of(ref)):
        return False
    if f"{symbol.short_name}?" in symbol.signature:
        return False  # optional
    holder = graph.snapshot.symbol(owner)
    is_in_interface = not symbol.has_body and is_abstract(holder.signature, ())
    return is_in_interface or is_abstract(symbol.signature.partition("(")[0], symbol.decorators)


def _lacking(graph: Graph, method: Ref, new: list[Ref]) -> Iterator[BrokenUse]:
    """The concrete subtypes that neither have nor inherit a new abstract method."""
    symbol, classes = graph.snapshot.symbol, graph.resolver.classes
    owner, name = graph.owner_of(method) or method, symbol(method).short_name
    if is_structural := structural.applies(graph, owner):
        below = structural.implementers(graph, owner, [symbol(each).name for each in new])
    else:
        below = [each for each, _ in subtypes(graph, owner, ANY_DEPTH)]
    for each in below:
        members = (ref for above in classes.lineage(each) for ref in classes.own(above, name))
        if is_abstract(symbol(each).signature, symbol(each).decorators):
            continue
        if all(ref == method for ref in members):
            # Where a type need not say that it is abstract, one with subtypes may well be.
            is_exact = not is_structural and not subtypes(graph, each, 1)
            reason = f"lacks {code(name)}, which {code(symbol(owner).name)} now requires"
            yield BrokenUse(each, symbol(each).name_line, reason, is_exact, "type")
