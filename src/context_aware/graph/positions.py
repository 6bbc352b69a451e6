"""Finds where the text spells the name of a use or an import, and tells the kind of a use."""

import re
from functools import lru_cache
from itertools import groupby

from context_aware.graph.callers import Site
from context_aware.graph.dependencies import Graph
from context_aware.languages.lexical import SourceText, declares_only_a_type
from context_aware.model.facts import CALL, CONSTRUCT, INSTANCE, Symbol, Use
from context_aware.model.results import UseKind

_FEW_NAMES, _LETTERS = 20, 2


@lru_cache(maxsize=512)
def whole_word(*names: str) -> re.Pattern[str]:
    """Each name comes before the look behind it, so that the search can skip ahead to it."""
    if len(names) > _FEW_NAMES:
        return re.compile(rf"(?<!\w){_by_letter(sorted(set(names)), _LETTERS)}(?!\w)")
    escaped = map(re.escape, sorted(names, key=lambda name: (-len(name), name)))
    return re.compile("|".join(rf"{each}(?<!\w{each})(?!\w)" for each in escaped) or "(?!)")


def _by_letter(names: list[str], letters: int) -> str:
    """A pattern that branches on the first letters of sorted names, and tries the longest first."""
    if not letters or len(names) == 1:
        return f"(?:{'|'.join(map(re.escape, sorted(names, key=len, reverse=True)))})"
    branches = [
        re.escape(first) + _by_letter([each[1:] for each in group], letters - 1)
        for first, group in groupby(names, lambda each: each[:1])
    ]
    return f"(?:{'|'.join(reversed(branches))})"


def spelling(name: str) -> str:
    """A setter such as `total=` is called as `total = 1`."""
    return name[:-1] if name.endswith("=") and name[:-1].isidentifier() else name


def start_of(source: SourceText, use: Use) -> int:
    """The text that was parsed may differ from the file's within a line, but keeps its lines."""
    position = source.position_of(use.offset)
    return position if source.line_at(position) == use.line else source.start_of(use.line)


def position_in(source: SourceText, use: Use, name: str, skipped: int = 0) -> int | None:
    """Of one name in a chain, which may run over many lines. None if the text does not spell it."""
    start, name = start_of(source, use), spelling(name)
    if not name:
        return None
    if not skipped and use.expression.startswith(name) and source.has_word_at(start, name):
        return start
    return source.in_chain(start, name, skipped)


def position_in_import(source: SourceText, line: int, word: re.Pattern[str]) -> int | None:
    """Of a word in the import statement that starts on a line."""
    start = source.start_of(line)
    if not (match := word.search(source.text, start)):
        return None
    if source.line_at(match.start()) == line:
        return match.start()
    matches = word.finditer(source.text, start, source.statement_at(start)[1])
    return next((m.start() for m in matches if source.place_of(m.start()) == "code"), None)


def kind_of(graph: Graph, site: Site, position: int | None, used: Symbol | None) -> UseKind:
    """`used` is None for a module."""
    if used is None:
        return "call" if site.use.expression == f"{site.name}.()" else "value"
    source, steps = graph.source(site.user.path), site.use.expression.split(".")
    next_step = "".join(steps[steps.index(site.name) + 1 :][:1]) if site.name in steps else ""
    is_data = used.kind == "variable" or used.is_property
    if not site.name or next_step.startswith((CALL, CONSTRUCT)):
        return "call" if used.name == spelling(used.name) else "write"
    is_type, is_function = next_step == INSTANCE, used.kind == "function" and not is_data
    if position is not None:
        end = position + len(spelling(site.name))
        if not is_type and not is_function:
            is_type = source.is_in_type(position, end, used.kind == "class")
        can_be_set = is_data or (is_function and source.is_member(position))
        if can_be_set and not is_type and source.is_assigned(position, end):
            return "write"
    if is_function:
        has_bare_calls = graph.resolver.view(site.user.path).language.has_bare_calls
        return "call" if has_bare_calls else "value"
    if is_type or (not next_step and declares_only_a_type(used.signature)):
        return "type"
    return "read" if is_data else "value"
