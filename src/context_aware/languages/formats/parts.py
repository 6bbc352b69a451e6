"""What the readers of formats find, and how that becomes symbols."""

import re
from bisect import bisect_right
from collections import Counter
from itertools import accumulate

from msgspec import Struct

from context_aware.model.facts import NO_PARENT, NOWHERE, Symbol, SymbolKind

MOST_DEPTH = 12
_LONGEST_NAME, _LONGEST_SIGNATURE, _LONGEST_DOC = 80, 160, 100


class Part(Struct, gc=False):
    """A named stretch of a file. Offsets count characters."""

    name: str
    start: int
    end: int
    depth: int = 0
    kind: SymbolKind = "variable"
    signature: str = ""  # the name, if empty. Never a setting's value, which may be a secret.
    value: str = ""  # of a key that holds text, as written


def masked(text: str, hidden: re.Pattern[str]) -> str:
    """With spaces in place of `hidden` text, or quotes where that is in a group named `string`."""

    def blank(match: re.Match[str]) -> str:
        found = match[0]
        if match.lastgroup == "string":
            return '"' * len(found)
        return "\n".join(" " * len(line) for line in found.split("\n"))

    return hidden.sub(blank, text)


def line_end(text: str, offset: int) -> int:
    return end if (end := text.find("\n", offset)) >= 0 else len(text)


def id_name(name: str) -> str:
    """Without what divides an id or is hard to type."""
    return re.sub(r"[\s:]+", "_", name[:_LONGEST_NAME].strip()).strip(".") or "_"


def within(parts: list[Part], most: int) -> tuple[list[Part], str]:
    """The upper levels that fit, and a remark if that is not all."""
    counts = Counter(part.depth for part in parts)
    totals = accumulate(counts[depth] for depth in range(MOST_DEPTH))
    levels = sum(total <= most for total in totals)
    kept = [part for part in parts if part.depth < max(levels, 1)][:most]
    if len(kept) == len(parts):
        return parts, ""
    return kept, f"outlined to depth {levels}" if levels else f"only its first {most} are outlined"


class Lines:
    def __init__(self, text: str) -> None:
        self.texts = text.split("\n")
        self._starts = list(accumulate((len(each) + 1 for each in self.texts), initial=0))

    def at(self, offset: int) -> int:
        return bisect_right(self._starts, offset)


def symbols_of(
    parts: list[Part], lines: Lines, comment_marks: tuple[str, ...], has_docs: bool
) -> list[Symbol]:
    """Parts come in source order. Source is cut by lines, so one line has no members."""
    symbols: list[Symbol] = []
    around: list[tuple[int, int]] = []  # the depths and positions of the open symbols
    for part in parts:
        while around and around[-1][0] >= part.depth:
            around.pop()
        first, last = lines.at(part.start), lines.at(max(part.end - 1, part.start))
        name, parent = id_name(part.name), around[-1][1] if around else NO_PARENT
        taken = symbols[-1].name_line if symbols else 0
        if around:
            if symbols[parent].name_line == symbols[parent].end_line:
                continue
            name = f"{symbols[parent].name}.{name}"
        top = _with_comment(lines.texts, first, taken, comment_marks)
        around.append((part.depth, len(symbols)))
        symbols.append(
            Symbol(
                part.kind,
                name,
                parent,
                top,
                last,
                first,
                span=(part.start, part.end),
                body_start=part.start,
                scope=NOWHERE,
                signature=_one_line(part.signature or part.name, _LONGEST_SIGNATURE),
                doc=_doc(lines.texts[top - 1 : first - 1]) if has_docs else "",
            )
        )
    _number_namesakes(symbols)
    return symbols


def _with_comment(lines: list[str], line: int, taken: int, marks: tuple[str, ...]) -> int:
    """Where the comment above a line starts. GraphQL's descriptions are strings."""
    is_in_string = False
    while line - 1 > taken and not (above := lines[line - 2].strip()).startswith("#!"):
        if not is_in_string and not above.startswith(marks):
            break
        is_in_string ^= above.count('"""') == 1
        line -= 1
    return line


def _one_line(text: str, most: int) -> str:
    line = " ".join(text[: 8 * most].split())
    return line if len(line) <= most else line[: most - 1] + "…"


def _doc(comment: list[str]) -> str:
    said = (line.strip('/*#-=" \t') for line in comment)
    return _one_line(next((line for line in said if any(map(str.isalnum, line))), ""), _LONGEST_DOC)


def _number_namesakes(symbols: list[Symbol]) -> None:
    totals, seen = Counter((each.kind, each.name) for each in symbols), Counter[tuple[str, str]]()
    for symbol in symbols:
        if totals[key := (symbol.kind, symbol.name)] > 1:
            seen[key] += 1
            symbol.suffix = f"#{seen[key]}"
