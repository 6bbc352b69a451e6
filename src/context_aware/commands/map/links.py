"""Which files use which definitions, from a sample of files and the first part of each name."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from heapq import heappush, heappushpop
from typing import NamedTuple

from context_aware.commands.map.folders import Node
from context_aware.graph.dependencies import Graph
from context_aware.graph.resolve.resolver import Step
from context_aware.graph.resolve.values import Found, Imported, Value
from context_aware.languages import language_named
from context_aware.model.facts import FileEntry, Role, is_name
from context_aware.model.ids import Ref

# Following every name of a large project takes many seconds, and a map is a first look.
_MOST_FILES = 400
_MOST_FILES_OUTSIDE = 100
_MOST_CENTRAL = 40
_LEAST_UNREAD = 0.03  # of the lines, since nearly every project has a shell script


class Links(NamedTuple):
    used: dict[str, set[Ref]]  # what each file that was read uses in other files
    is_a_sample: bool
    notices: list[str]


def find_links(graph: Graph, top: Node, entries: Sequence[FileEntry]) -> Links:
    """Reads a folder's source (or its other code, if it has none) and the source outside it."""
    code = top.source_files or [entry for entry in top.files if entry.language]
    inside = [entry.path for entry in code if entry.language and entry.lines]
    outside = [
        entry.path
        for entry in entries
        if inside and entry.role is Role.SOURCE and entry.language and entry.lines
        if not top.holds(entry.path)
    ]
    total = len(inside) + len(outside)
    if total > _MOST_FILES and outside:
        # What uses a folder mostly has to spell its name.
        naming = set(graph.files_with_name(posixpath.basename(top.path)))
        outside = _spread([path for path in outside if path in naming], _MOST_FILES_OUTSIDE)
    sample = _spread_over_clones(graph, inside, _MOST_FILES - len(outside))
    read = sample + outside

    notices = []
    if len(read) < total:
        extent = f"{len(sample)} of {len(inside):,} files of code"
        if top.path:
            extent += f" here, and {len(outside)} of {total - len(inside):,} elsewhere"
        notices.append(
            f"Dependencies and central symbols are from a sample, so some are missing: {extent}."
        )
    unread = Counter(_kind(entry.path) for entry in code if not entry.language)
    if sum(e.lines for e in code if not e.language) > _LEAST_UNREAD * sum(e.lines for e in code):
        kinds = ", ".join(kind for kind, _ in unread.most_common(3))
        if len(unread) > 3:
            kinds += ", …"
        notices.append(f"Dependencies are not read in {kinds} ({unread.total():,} of the files).")
    names = sorted({entry.language for entry in code if entry.language})
    if guessed := [name for name in names if not language_named(name).is_resolved]:
        notices.append(f"Dependencies in {', '.join(guessed)} are likely, not exact.")
    return Links({path: _used_by(graph, path) for path in read}, len(read) < total, notices)


def central_symbols(graph: Graph, links: Links, top: Node) -> list[tuple[Ref, int]]:
    """Each with the number of files that use it. Use from many folders counts for more."""
    users: dict[Ref, Counter[str]] = defaultdict(Counter)
    for path, used in links.used.items():
        for ref in used:
            if not ref.is_file and top.holds(ref.path):
                users[ref][posixpath.dirname(path)] += 1
    scores = {ref: sum(n**0.5 for n in folders.values()) for ref, folders in users.items()}
    taken: Counter[str] = Counter()
    best: list[float] = []  # a heap
    for ref in sorted(scores, key=lambda ref: (-scores[ref], ref)):
        if len(best) == _MOST_CENTRAL and scores[ref] < best[0] and not graph.tree.has_clones:
            break  # a score only falls from here, so the files of the rest need not be opened
        # One file of helpers or constants must not fill the list.
        taken[ref.path] += 1
        symbol = graph.snapshot.symbol(ref)
        is_empty = not symbol.values and symbol.end_line - symbol.name_line < 3
        is_empty = is_empty and ref.position not in graph.resolver.view(ref.path).children
        weight = 0.6 if not symbol.is_type else 0.2 if is_empty else 1
        scores[ref] *= weight / taken[ref.path] ** 0.5
        (heappushpop if len(best) == _MOST_CENTRAL else heappush)(best, scores[ref])
    # One clone must not fill it either.
    taken.clear()
    for ref in sorted(scores, key=lambda ref: (-scores[ref], ref)) if graph.tree.has_clones else ():
        taken[clone := graph.tree.clone_of(ref.path)] += 1
        scores[ref] /= taken[clone]
    ranked = sorted(scores, key=lambda ref: (-scores[ref], ref))[:_MOST_CENTRAL]
    return [(ref, users[ref].total()) for ref in ranked]


def _kind(path: str) -> str:
    suffix = posixpath.splitext(path)[1]
    return suffix if suffix[1:].isalnum() else "scripts"


def _spread(paths: list[str], most: int) -> list[str]:
    """Evenly through the paths in their order, so that each folder has its share."""
    if len(paths) <= most:
        return paths
    return [paths[at * len(paths) // most] for at in range(most)]


def _spread_over_clones(graph: Graph, paths: list[str], most: int) -> list[str]:
    """A small clone is not lost beside a large one."""
    by_clone = graph.tree.by_clone(paths)
    sample: list[str] = []
    for done, group in enumerate(sorted(by_clone.values(), key=len)):
        sample += _spread(group, (most - len(sample)) // (len(by_clone) - done))
    return sample


def _used_by(graph: Graph, path: str) -> set[Ref]:
    used = set()
    for value in _named_by(graph, path):
        if isinstance(value, Found):
            used.add(graph.owner_of(value.refs[0]) or value.refs[0])
        elif isinstance(value, Imported) and value.module.file:
            used.add(Ref(value.module.file))
    used = {ref for ref in used if ref.path != path and ref.path in graph.snapshot.roles}
    if graph.snapshot.entry(path).is_test:
        return used
    # Where source seems to use a test, that test only reopens a library's class.
    return {ref for ref in used if graph.snapshot.roles[ref.path] is not Role.TEST}


def _named_by(graph: Graph, path: str) -> Iterator[Value]:
    """Imports alone miss a package's own names, and say nothing of what is taken from a module."""
    resolver = graph.resolver
    view = resolver.view(path)
    for statement in view.outline.imports:
        yield from resolver.modules.imported(view, statement)
    own = {symbol.short_name for symbol in view.symbols}
    own -= {statement.alias for statement in view.outline.imports}
    done = {*own, *view.usage.bindings, *view.language.self_names, *view.language.super_names}
    for use in view.usage.uses:
        first = use.expression.partition(".")[0]
        if first in done or use.expression in done or not is_name(first):
            continue
        done.add(use.expression)
        for step in (steps := resolver.steps(path, use)):
            if not any(isinstance(value, Imported) for value in step.values):
                if view.language.has_open_classes and _is_a_patch(graph, step, next(steps, None)):
                    break
                yield from step.values
                if step.receivers is None:
                    done.add(first)
                break


def _is_a_patch(graph: Graph, step: Step, member: Step | None) -> bool:
    """A module that the project only adds to, as `Rails`, lacks most of what is asked of it."""
    found = [graph.snapshot.symbol(each.refs[0]) for each in step.values if isinstance(each, Found)]
    if member is None or not is_name(member.text) or all(each.bases for each in found):
        return False
    return not any(isinstance(each, Found) for each in member.values)
