"""The forms of a brief: source that is just enough to edit from, and one line as a lead."""

from collections.abc import Collection, Iterator, Mapping

from msgspec.structs import replace

from context_aware.languages.doc_comments import folded_lines, is_comment
from context_aware.model.ids import FILE, Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.excerpt import best_lines, relevance
from context_aware.reply.fitter import Form
from context_aware.search.query.hits import lines_by_symbol

WHOLE_LINES = 60
_TOKENS_PER_LINE = 7  # of an excerpt, for each line that would be shown whole
_LONGEST_SEARCH = 5000  # lines


def code_lines(codebase: Codebase, ref: Ref) -> set[int]:
    """The numbers of a symbol's or a file's lines, less its long doc comments."""
    item = codebase.item(ref, "list")
    lines = set(range(item.start_line, item.end_line + 1))
    if ref.is_file:
        return lines
    name_line = codebase.facts.symbol(ref).name_line
    return lines - folded_lines(codebase.source(item), item.start_line, name_line)


def short_source(
    codebase: Codebase,
    item: Item,
    ref: Ref,
    weights: Mapping[str, float],
    pinned: Collection[int] = (),
    most_lines: int = WHOLE_LINES,
) -> Iterator[Form]:
    """Whole if it is short, else cut around its matches. The `pinned` lines are never hidden."""
    source, first = codebase.source(item), item.start_line
    pinned = {line for line in pinned if first <= line <= item.end_line}
    shown = code_lines(codebase, ref) | pinned
    if len(shown) <= most_lines:
        yield item if len(shown) == len(source) else codebase.cut_to(item, shown, weights)

    def excerpt(size: int) -> Item | None:
        scores = {n: s for n, s in relevance(source, first, weights).items() if n in shown}
        scores |= dict.fromkeys(pinned, 2 * max(scores.values(), default=1))
        always = {*pinned, *([] if ref.is_file else [codebase.facts.symbol(ref).name_line])}
        size, fill = min(size, _TOKENS_PER_LINE * most_lines), not ref.is_file
        kept = best_lines(source, first, scores, size, always, weights, fill=fill, among=shown)
        return codebase.cut_to(item, kept | always, weights) if kept else None

    yield excerpt


def lead(
    codebase: Codebase, ref: Ref, weights: Mapping[str, float], *, narrows: bool = False
) -> Item:
    """Its name and place, with the line of code that matches best.

    If it `narrows`, a class or a file gives way to the member that has that line.
    """
    item = codebase.item(ref, "list")
    if not codebase.facts.entry(ref.path).has_text:
        return item
    scores = relevance(codebase.source(item)[:_LONGEST_SEARCH], item.start_line, weights)
    lines = scores.keys() & code_lines(codebase, ref)
    if not lines:
        return item if ref.is_file else replace(item, text="")
    outline = codebase.facts.outline(ref.path)
    inner = lines_by_symbol(outline.symbols, sorted(lines)) if ref.is_file else {}
    # What stands outside all symbols is mostly imports.
    lines = lines - set(inner.get(FILE, ())) or lines
    if codebase.facts.entry(ref.path).language:
        source = codebase.lines(ref.path)
        lines = {line for line in lines if not is_comment(source[line - 1])} or lines
    best = max(lines, key=lambda line: (scores[line], -line))
    if narrows and (ref.is_file or item.kind == "class"):
        (position,) = lines_by_symbol(outline.symbols, [best])
        ref = Ref(ref.path, position)
    return codebase.matches(ref, [best], None, weights)


def is_only_a_comment(codebase: Codebase, item: Item) -> bool:
    """True for a lead in code whose line is a comment."""
    if not item.marked_lines or not codebase.facts.entry(item.path).language:
        return False
    return all(is_comment(codebase.lines(item.path)[line - 1]) for line in item.marked_lines)


def with_callees(codebase: Codebase, item: Item, ref: Ref, most: int) -> Item:
    """The project's functions and classes that it calls most."""
    calls = [
        edge.targets
        for _, resolution in codebase.graph.resolved_uses(ref)
        for edge in resolution.edges
        if edge.is_call
        and edge.name
        and ref not in edge.targets  # a class stands for its constructor
    ]
    # Those in other files are the harder to find.
    ordered = sorted(dict.fromkeys(calls), key=lambda each: each[0].path == ref.path)
    ids = tuple(map(codebase.id_of_all, ordered[:most]))
    return replace(item, dependencies=ids, more_dependencies=len(ordered) - len(ids))
