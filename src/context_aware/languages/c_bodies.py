"""Mends the macros that stand for statements inside a C or C++ function."""

import re
from collections.abc import Iterator

from context_aware.languages.c_heads import Edit, Scanner, nested
from context_aware.languages.c_words import looks_like_macro

# `for_each(a, b) {`, `TRY {`, and a macro with no semicolon on its own line.
_MACRO_STATEMENT = re.compile(
    rb"[;{}]\s*+(?=(\w++)[ \t]*+(?!%b;)([({\n]))(?!(?:if|for|while|switch|catch|return|else|do)\b)"
    % nested(rb"\(", b"[^();{}]", rb"\)", 3)
)
_BLOCK_OR_STATEMENT = re.compile(rb"\s*+\{|[ \t]*+\n\s*+[\w}]")
# Each pattern's group is left out.
_SLIPS = (
    re.compile(rb"if ([A-Z][A-Z0-9_]++) ?\("),  # `if CONSTEXPR (`
    re.compile(rb", ?[\w:]++ ?([&*])\);"),  # a type as the last argument of a macro
)
_BLOCK = re.compile(rb"\s*+\{")


def body_edits(scanner: Scanner, start: int, end: int) -> Iterator[Edit]:
    code = scanner.code
    for pattern in _SLIPS:
        for match in pattern.finditer(code, start, end):
            yield *match.span(1), b""
    for match in _MACRO_STATEMENT.finditer(code, start, end):
        is_macro = looks_like_macro(match[1])
        if match[2] == b"(":
            after = scanner.closer(match.start(2))
        else:
            after = match.end(1) if is_macro and b"_" in match[1] else None
        if after and (_BLOCK_OR_STATEMENT if is_macro else _BLOCK).match(code, after):
            yield after, after, b";"
