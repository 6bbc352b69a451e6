"""Finds the long doc comments in a definition's lines, which a short reply folds."""

import re
from collections.abc import Iterator, Sequence

_SHORTEST_FOLD = 3  # lines; the mark for fewer would save nothing
_COMMENT = re.compile(r"\s*(?://|/\*|\*|#(?![\[!]))")
_DOCSTRING = re.compile(r"""\s*[rRuU]?("{3}|'{3})""")


def folded_lines(lines: Sequence[str], first: int, name_line: int) -> set[int]:
    """All of each long doc comment but its first line of text."""
    folded: set[int] = set()
    for comment in (_leading(lines[: name_line - first]), *_docstrings(lines)):
        summary = next((at for at in comment if re.search(r"\w\w", lines[at])), comment.start)
        if len(rest := range(summary + 1, comment.stop)) >= _SHORTEST_FOLD:
            folded.update(first + at for at in rest)
    return folded


def is_comment(line: str) -> bool:
    """By its start alone, in any language. `#define` and `*pointer` are code."""
    return bool(re.match(r"""\s*(?://|/\*|[*#](?:\s|$)|"{3}|'{3})""", line))


def _leading(lines: Sequence[str]) -> range:
    return range(
        next((at for at, line in enumerate(lines) if not _COMMENT.match(line)), len(lines))
    )


def _docstrings(lines: Sequence[str]) -> Iterator[range]:
    """Strings that stand right under a header."""
    at = 1
    while at < len(lines):
        start, opening = at, _DOCSTRING.match(lines[at])
        at += 1
        is_under_a_header = lines[start - 1].rstrip().endswith(":")
        if opening and is_under_a_header and opening[1] not in lines[start][opening.end() :]:
            while at < len(lines) and opening[1] not in lines[at]:
                at += 1
            yield range(start, min(at + 1, len(lines)))
