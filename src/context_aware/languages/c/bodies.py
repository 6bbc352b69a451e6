"""Mends the macros that stand for statements inside a C or C++ function."""

import re
from collections.abc import Iterator

from context_aware.languages.c.edits import Edit
from context_aware.languages.c.heads import Scanner, nested
from context_aware.languages.c.words import looks_like_macro

# `for_each(a, b) {`, `TRY {`, and a macro with no semicolon on its own line.
_MACRO = (
    rb"\s*+(?=(\w++)[ \t]*+(?!%b;)([({\n]))(?!(?:if|for|while|switch|catch|return|else|do)\b)"
    % (nested(rb"\(", b"[^();{}]", rb"\)", 3))
)
_MACRO_STATEMENT = re.compile(rb"[;{})](?:(?<!\))|(?=\n))" + _MACRO)
_NEXT_MACRO = re.compile(_MACRO)
_BLOCK_OR_STATEMENT = re.compile(rb"\s*+\{|[ \t]*+\n\s*+[\w}]")
# Each pattern's group is left out.
_SLIPS = (
    re.compile(rb"if ([A-Z][A-Z0-9_]++) ?\("),  # `if CONSTEXPR (`
    re.compile(rb", ?[\w:]++ ?([&*])\);"),  # a type as the last argument of a macro
    re.compile(rb",\s*+(struct) \w++[,)]"),  # `container_of(a, struct b, c)`
    re.compile(rb"\((__[a-z]++) (?=\w[\w *]*+\) ?[\w(])"),  # `(__force int)a`
    re.compile(rb"\} while(_\w++)\("),  # the end of a `do`
)
_BLOCK = re.compile(rb"\s*+\{")


def body_edits(scanner: Scanner, start: int, end: int) -> Iterator[Edit]:
    code = scanner.code
    for pattern in _SLIPS:
        for match in pattern.finditer(code, start, end):
            yield *match.span(1), b""
    mended = start
    for first in _MACRO_STATEMENT.finditer(code, start, end):
        macro = first if first.start(1) >= mended else None
        while macro and (after := _missing_semicolon(scanner, macro)):
            yield after, after, b";"
            macro, mended = _NEXT_MACRO.match(code, after, end), after


def _missing_semicolon(scanner: Scanner, macro: re.Match[bytes]) -> int | None:
    is_macro = looks_like_macro(macro[1])
    if macro[2] == b"(":
        after = scanner.closer(macro.start(2))
    else:
        after = macro.end(1) if is_macro and b"_" in macro[1] else None
    following = _BLOCK_OR_STATEMENT if is_macro or b"_" in macro[1] else _BLOCK
    return after if after and following.match(scanner.code, after) else None
