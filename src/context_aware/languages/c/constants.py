"""Reads runs of `#define NAME value`, of which a header for hardware has tens of thousands.

The parser is given a run as one directive, so its lines need no nodes and no matches.
"""

import re

from context_aware.model.facts import NO_PARENT, UNKNOWN, Span, Symbol, Written

# A value that a signature shows in full, and at most a comment that ends on the same line.
_CONSTANT = (
    rb"\n++#[ \t]*+define[ \t]++[A-Za-z_]\w*+[ \t]++[\w()|&<>~+*^ \t-]{1,60}+"
    rb"(?:[ \t]*+(?://[^\n\\]*+|/\*[^\n*]*+\*/))?[ \t]*+(?=\n)"
)
CONSTANTS = re.compile(b"(?:%b)++" % _CONSTANT)
_COMMENT = re.compile(rb"/.*")
_DIRECTIVE = b"#constants "
_LINE_END = b"\\\n"


def as_one_directive(run: bytes) -> bytes:
    """With every line where it was, and each spaced as its signature is to be."""
    lines = run.lstrip(b"\n")
    # No value has a `#` or a `;`, which here stands for the end of a line.
    text = b" ".join(_COMMENT.sub(b"", lines).replace(b"\n", b";").split())
    text = text.replace(b" ;", b";").replace(b"# ", b"#").replace(b"#define ", b"")
    text = text.replace(b"( ", b"(").replace(b" )", b")").replace(b" >", b">")
    return run[: -len(lines)] + _DIRECTIVE + text.replace(b";", _LINE_END)


def constants_in(directive: bytes, offset: int, first_line: int, scope: Span) -> list[Symbol]:
    if not directive.startswith(_DIRECTIVE):
        return []  # a stray `#` in broken code
    symbols = []
    offset += len(_DIRECTIVE)
    lines = directive[len(_DIRECTIVE) :].rstrip().decode().split(_LINE_END.decode())
    for line, text in enumerate(lines, first_line):
        end = offset + len(text)
        if text:
            name = text.partition(" ")[0]
            place = (line, line, line, (offset, end), end, scope)
            values = (Written(UNKNOWN, offset),)
            symbols.append(
                Symbol("variable", name, NO_PARENT, *place, f"#define {text}", values=values)
            )
        offset = end + len(_LINE_END)
    return symbols
