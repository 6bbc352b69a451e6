"""Skeletons: a line for each definition, with its line number and no body."""

import re
from collections.abc import Collection
from itertools import groupby
from operator import itemgetter

from context_aware.languages.core.language import Language
from context_aware.model.facts import NO_PARENT, Outline, Symbol

_MOST_PARTS = 200
_SHORT_DECORATOR = 60  # characters


def one_line(symbol: Symbol) -> str:
    return symbol.signature.removesuffix(":")


def symbol_skeleton(
    language: Language, outline: Outline, position: int, only: Collection[int] | None = None
) -> str:
    """A symbol and its members; with `only`, just the members at those positions."""
    symbols = outline.symbols
    top = symbols[position]
    members = [
        at
        for at, symbol in enumerate(symbols if top.kind != "function" else ())
        if symbol.name.startswith(top.name + ".")
        and symbol.is_local == top.is_local
        and (symbol.owner or top.span[0] <= symbol.span[0] < top.span[1])
    ]
    shown = [position, *(at for at in members if only is None or at in only)]
    parents = {symbols[at].parent for at in shown}
    lines = []
    for at in shown:
        symbol = symbols[at]
        is_bare = symbol.kind != "variable" and not symbol.doc and at not in parents
        line = _line(language, symbol, _depth(symbol) - _depth(top), symbol.decorators)
        lines.append(line + language.body_mark * is_bare)
    if only is None:
        lines = _with_statements(lines, outline, shown, _depth(top))
    if hidden := len(members) + 1 - len(shown):
        lines.append(f"\t{language.comment_mark} … {hidden} more members")
    return "\n".join(lines)


def added_members(language: Language, members: list[tuple[str, Symbol]], is_brief: bool) -> str:
    """The lines for a class's members that other files define, under the path of each."""
    lines = []
    for path, group in groupby(members, key=itemgetter(0)):
        lines.append(f"\t{language.comment_mark} more members in {path}")
        lines += [] if is_brief else [_line(language, symbol, 1, ()) for _, symbol in group]
    return "".join(f"\n{line}" for line in lines)


def file_skeleton(language: Language | None, outline: Outline) -> str:
    """Terser than a class's: variables by name alone, and fields only where there is no method."""
    if language is None:
        return "\n".join(f"{line} {text}" for line, text in outline.headings)
    symbols = [symbol for symbol in outline.symbols if not symbol.is_local]
    have_methods = {symbol.parent for symbol in symbols if symbol.kind == "function"} - {NO_PARENT}
    lines = [language.doc_line(outline.doc)] if outline.doc else []
    listing = None  # whose variables the last line lists
    under = ""  # the type that the indented lines seem to belong to
    for symbol in symbols:
        if symbol.kind == "variable" and symbol.parent in have_methods:
            continue
        if symbol.owner and (owner := symbol.name.rpartition(".")[0]) != under:
            lines.append(f"{language.comment_mark} {(under := owner)}")
            listing = None
        elif symbol.parent == NO_PARENT and not symbol.owner:
            under = symbol.name
        if symbol.kind != "variable":
            decorators = [_short_decorator(each) for each in symbol.decorators]
            lines.append(_line(language, symbol, _depth(symbol), decorators))
            listing = None
        elif symbol.parent == listing:
            lines[-1] += f", {symbol.short_name}"
        else:
            listing = symbol.parent
            lines.append(_numbered(symbol, _depth(symbol), symbol.short_name))
    owners = [at for at, symbol in enumerate(outline.symbols) if not symbol.is_local]
    return "\n".join(_with_statements(lines, outline, owners, 0))


def _with_statements(lines: list[str], outline: Outline, owners: list[int], top: int) -> list[str]:
    """Adds those of these classes' bodies, each before the first line that it precedes."""
    shown = set(owners)
    pending = sorted(
        (line, "\t" * (_depth(outline.symbols[owner]) - top + 1) + text)
        for owner, line, text in outline.statements
        if owner in shown
    )[::-1]
    merged = []
    for each in lines:
        number = re.match(r"\d+", each) if pending else None
        while pending and number and pending[-1][0] < int(number[0]):
            merged.append("{}{}".format(*pending.pop()))
        merged.append(each)
    return merged + [f"{line}{text}" for line, text in reversed(pending)]


def format_skeleton(outline: Outline, position: int) -> str:
    """Of a schema or of settings, or of one part. Keys that hold no others share a line.

    Deeper levels are left out while it is long, and what holds them ends in `…`.
    """
    symbols = outline.symbols
    depths = {position: 0}
    for at, symbol in enumerate(symbols):
        if symbol.parent in depths:
            depths[at] = depths[symbol.parent] + 1
    depths.pop(NO_PARENT, None)
    ordered = sorted(depths.values())
    deepest = max(ordered[_MOST_PARTS] - 1, 1) if len(ordered) > _MOST_PARTS else ordered[-1]
    parents = {symbol.parent for symbol in symbols}
    lines = [f"({outline.doc})"] if outline.doc else []
    listing = None  # whose keys the last line lists
    for at, depth in depths.items():
        symbol, has_members = symbols[at], at in parents
        if depth > deepest:
            continue
        text = symbol.signature + " …" * (has_members and depth == deepest)
        if text.startswith("-") and symbol.short_name.isdigit():
            text = f"- {symbol.short_name}{text[1:]}"  # an item that has no name
        is_key = symbol.kind == "variable" and not (has_members and depth < deepest)
        if symbol.parent == NO_PARENT and " " in symbol.signature:
            is_key = False  # a statement, such as `CREATE INDEX`
        if symbol.doc and position != NO_PARENT:
            text, is_key = f"{text} # {symbol.doc}", False
        if is_key and symbol.parent == listing:
            lines[-1] += f", {text}"
        else:
            lines.append(_numbered(symbol, depth - (position == NO_PARENT), text))
        listing = symbol.parent if is_key else None
    return "\n".join(lines)


def _short_decorator(text: str) -> str:
    """A long one keeps its first argument if that is a string, such as a route's path."""
    if len(text) <= _SHORT_DECORATOR:
        return text
    return re.sub(
        r"""\((\s*(?:\w+ ?= ?)?(?:"[^"]{0,80}"|'[^']{0,80}'))?(.*)\)""", _cut_arguments, text
    )


def _cut_arguments(match: re.Match[str]) -> str:
    return f"({match[1]}, ...)" if match[1] and match[2] else f"({match[1] or '...'})"


def _depth(symbol: Symbol) -> int:
    return symbol.name.count(".")


def _line(language: Language, symbol: Symbol, depth: int, decorators: Collection[str]) -> str:
    doc = [language.doc_line(symbol.doc)] if symbol.doc else []
    return _numbered(symbol, depth, " ".join([*decorators, symbol.signature, *doc]))


def _numbered(symbol: Symbol, depth: int, text: str) -> str:
    # A tab joins the next word's token, where four spaces would be one more.
    indent = "\t" * depth or " "
    return f"{symbol.name_line}{indent}{text}"
