"""Finds the macros that annotate a part of a declaration in C, wherever it stands."""

import re
from collections.abc import Container, Iterator

from context_aware.languages.c.edits import Edit
from context_aware.languages.c.heads import nested
from context_aware.languages.c.words import SPECIFIERS

_ARGUMENTS = nested(rb"\(", b"[^();]", rb"\)", 3)
# `table[] __initdata =`: no name can follow an array's size.
_AFTER_ARRAY = re.compile(rb"\](?<!\]\])((?: ++[A-Z_]\w*+(?:%b)?)++)\s*+[=;]" % _ARGUMENTS)
# `char __user *`, but not a type such as `__u32` or `__size_t`.
_BEFORE_STAR = re.compile(rb" __(?<=\w __)[a-z]\w*+(?<!\d)(?<!_t)(?=\s*+\*)")
_LAST_WORD = re.compile(rb"\b\w++\Z")
_NO_TYPES = SPECIFIERS | {b"return", b"else", b"case", b"sizeof"}
_LONGEST_TYPE = 80


def annotations(code: bytes, edited: Container[int]) -> Iterator[Edit]:
    for match in _AFTER_ARRAY.finditer(code):
        yield *match.span(1), b""
    for match in _BEFORE_STAR.finditer(code):
        start, end = match.span()
        before = _LAST_WORD.search(code, max(start - _LONGEST_TYPE, 0), start)
        if before and before[0] not in _NO_TYPES and before.start() not in edited:
            yield start + 1, end, b""
