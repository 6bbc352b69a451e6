"""Files that the graph ties to a change: its users, what it uses, its overrides and its twins."""

from collections import defaultdict

from context_aware.commands.impact.edits import Edits
from context_aware.commands.impact.related.clues import Clues
from context_aware.graph.callers import module_name
from context_aware.graph.hierarchy import overridden, overrides
from context_aware.graph.positions import position_in
from context_aware.graph.resolve.values import Class, Found, Imported, Instance
from context_aware.languages.parameters import arguments_at, parameters_of
from context_aware.model.facts import Use, is_name, stem_of
from context_aware.model.ids import Ref
from context_aware.text.quoting import code
from context_aware.text.terms import name_key, terms

_MOST_USES, _MOST_TWINS, _MOST_NAMING = 200, 6, 30


def add_users(clues: Clues, edits: Edits) -> None:
    graph, symbol = edits.codebase.graph, edits.codebase.snapshot.symbol
    for ref in edits.subjects:
        name, sites = code(symbol(ref).name), edits.users(ref).sites
        files = len({site.user.path for site in sites} - edits.paths)
        for site in (each for each in sites if each.user.path not in edits.paths):
            signal, reason = "uses changed", f"uses {name}"
            if ref in edits.redeclared:
                signal, reason = "uses redeclared", f"uses {name}, whose signature changed"
            elif not site.name and not site.is_exact:
                signal, reason = "is a client", f"asks for the URL of {name}"
            clues.add(signal, site.user.path, files**-0.5, site.use.line, reason)
        if symbol(ref).kind == "function" and ref not in edits.added:
            kin = [(each, f"is overridden by {name}") for each in overridden(graph, ref)]
            kin += ((each, f"overrides {name}") for each in overrides(graph, ref))
            signal = "overrides redeclared" if ref in edits.redeclared else "overrides"
            for each, reason in kin:
                if each not in edits.edited:
                    clues.add(signal, each.path, len(kin) ** -0.5, symbol(each).name_line, reason)
        _add_twins(clues, edits, ref)
        if (owner := graph.owner_of(ref)) and ref in edits.added:
            for base in graph.resolver.classes.lineage(owner)[1:]:
                reason = f"a supertype of {code(symbol(owner).name)}, which gains {name}"
                clues.add("is a supertype", base.path, 1, symbol(base).name_line, reason)


def _add_twins(clues: Clues, edits: Edits, ref: Ref) -> None:
    snapshot = edits.codebase.snapshot
    own = snapshot.symbol(ref)
    twins = [e for e in snapshot.named(name_key(own.short_name)) if e.ref.path not in edits.paths]
    for each in twins if len(twins) <= _MOST_TWINS else ():
        reason = f"has the name of the changed {code(own.name)}"
        line = snapshot.symbol(each.ref).name_line
        clues.add("has a twin", each.ref.path, len(twins) ** -0.5, line, reason)


def add_naming(clues: Clues, edits: Edits, paths: list[str]) -> None:
    """Files that spell a changed file's name, and files whose name a changed file spells."""
    graph, snapshot = edits.codebase.graph, edits.codebase.snapshot
    new = {patch.path for patch in edits.diff.patches if patch.status != "modified"}
    for path in paths:
        others = graph.files_with_word(module_name(path)) if terms(module_name(path)) else []
        signal = "names a new file" if path in new else "names a changed file"
        for other in others if len(others) <= _MOST_NAMING else ():
            clues.add(signal, other, len(others) ** -0.5)
    spelt = {
        term
        for path in paths
        if edits.has_text(path)
        for line in snapshot.body_terms(path)
        for term in line.split()
    }
    for other in clues.paths:
        clues.add("is named", other, "".join(terms(stem_of(other))[-1:]) in spelt)


def add_used(clues: Clues, edits: Edits) -> None:
    """What the new lines use, and above all what they ask of it that it does not have."""
    graph, uses = edits.codebase.graph, list[tuple[str, Use, bool]]()
    for ref, lines in edits.edited.items():
        entry = graph.snapshot.entry(ref.path)
        if entry.language and not ref.is_file and (lines or ref in edits.added):
            for use in graph.uses_in(ref):
                is_new = not lines or use.line in lines
                if is_new or graph.snapshot.symbol(ref).kind == "function":
                    uses.append((ref.path, use, is_new))
    uses.sort(key=lambda each: not each[2])
    counts = defaultdict[tuple[bool, str], set[Ref]](set)
    for path, use, is_new in uses[:_MOST_USES]:
        for step in graph.resolver.steps(path, use):
            found = [ref for each in step.values if isinstance(each, Found) for ref in each.refs]
            for target in found[:1]:
                counts[is_new, target.path].add(target)
                if len(found) == 1 and not target.is_file:
                    _add_misfit(clues, edits, path, use, target)
            if (
                is_new
                and not found
                and is_name(step.text)
                and not graph.is_defined_somewhere(step.text)
            ):
                for receiver in step.receivers or ():
                    _add_lacking(clues, edits, receiver, step.text)
    for (is_new, path), targets in counts.items():
        first, value = min(targets), len(targets) / (len(targets) + 1)
        if is_new and not first.is_file:
            symbol = graph.snapshot.symbol(first)
            reason = f"the new lines use {code(symbol.name)}"
            clues.add("is used by new lines", path, value, symbol.name_line, reason)
        else:
            clues.add("is used nearby", path, value)


def _add_lacking(clues: Clues, edits: Edits, receiver: object, name: str) -> None:
    graph = edits.codebase.graph
    if isinstance(receiver, Instance | Class):
        path, line = receiver.ref.path, graph.snapshot.symbol(receiver.ref).name_line
    elif isinstance(receiver, Imported) and edits.has_text(receiver.module.file):
        path, line = receiver.module.file, 0
    else:
        return
    if path not in edits.paths and name not in graph.source(path).text:
        # A name that other files have too is more likely a library's.
        others = set(graph.files_with_word(name)) - edits.paths
        reason = f"does not define {code(name)}, which the new lines use"
        clues.add("lacks a member", path, (1 + len(others)) ** -0.5, line, reason)


def _add_misfit(clues: Clues, edits: Edits, path: str, use: Use, target: Ref) -> None:
    graph, symbol = edits.codebase.graph, edits.codebase.snapshot.symbol(target)
    if target.path in edits.paths or symbol.kind == "variable":
        return
    source, name = graph.source(path), symbol.short_name
    position = position_in(source, use, name)
    call = None if position is None else arguments_at(source, position + len(name))
    if call is None:
        return
    callee = (
        next(iter(graph.resolver.classes.constructors(target)), target)
        if symbol.is_type
        else target
    )
    own = graph.snapshot.symbol(callee)
    if own.kind == "class" and own.bases:
        return  # the brackets after its name may hold its bases
    parameters = parameters_of(graph.source(callee.path), own.short_name, own.name_line)
    if parameters is not None and (fault := parameters.misfit(call)):
        reason = f"the call at {code(f'{path}:{use.line}')} {fault}"
        clues.add("does not fit a call", callee.path, 1, own.name_line, reason)
