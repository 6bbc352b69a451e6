"""Gives a notebook's cells their ids."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from context_aware.languages.core.language import Extraction, first_line
from context_aware.model.facts import NO_PARENT, NOWHERE, WHOLE_FILE, Binding, Symbol

_HEADER = re.compile(rb"(?m)^# %% cell (\d++)(.*)")
_LONGEST_DOC = 100


def with_cells(facts: Extraction, source: bytes) -> Extraction:
    """Each cell of code becomes a function, unless it defines some, or classes, itself."""
    outline, usage, _ = facts
    old = outline.symbols
    kept = []
    for symbol in old:
        if symbol.kind == "variable" and symbol.parent == NO_PARENT:
            held = Binding(WHOLE_FILE, symbol.values, symbol.is_declared)
            usage.bindings.setdefault(symbol.name, []).append(held)
        else:
            kept.append(symbol)
    lines = sorted(symbol.name_line for symbol in kept)
    for cell in _cells(source):
        if bisect_left(lines, cell.name_line) == bisect_left(lines, cell.end_line + 1):
            kept.append(cell)
    outline.symbols = sorted(kept, key=lambda symbol: symbol.span[0])
    positions = {id(symbol): position for position, symbol in enumerate(outline.symbols)}
    for symbol in outline.symbols:
        if symbol.parent != NO_PARENT:
            symbol.parent = positions.get(id(old[symbol.parent]), NO_PARENT)
    return facts


def _cells(source: bytes) -> Iterator[Symbol]:
    """The Markdown right above a cell is its documentation."""
    headers = list(_HEADER.finditer(source))
    ends = [*(each.start() for each in headers[1:]), len(source)]
    line, doc, doc_line = 2, "", 0
    for header, end in zip(headers, ends, strict=False):
        body = source[header.end() : end]
        next_line = line + body.count(b"\n")
        if header[2]:
            doc, doc_line = first_line(body.decode()).lstrip("# ")[:_LONGEST_DOC], line
        else:
            if body.strip():
                yield Symbol(
                    kind="function",
                    name=f"cell_{header[1].decode()}",
                    parent=NO_PARENT,
                    start_line=doc_line or line,
                    end_line=next_line - 1,
                    name_line=line,
                    span=(header.start(), end),
                    body_start=header.end(),
                    scope=NOWHERE,
                    signature=f"cell_{header[1].decode()}:",
                    doc=doc,
                )
            doc, doc_line = "", 0
        line = next_line
