"""Finds the tests that are blocks with a title, and so are no symbols: `it("adds", ...)`."""

import re
from typing import NamedTuple

from context_aware.languages.lexical import SourceText

_OPENER = re.compile(
    r"""^([ \t]*)(?:it|test|specify|scenario)(?:\.\w+(?:\([^()\n]*\))?)*(?:\(\s*|[ \t]+)"""
    r"""(["'`])((?:(?!\2)[^\\\n]|\\.)*)\2""",
    re.MULTILINE,
)
_LANGUAGES = ("javascript", "typescript", "ruby", "php", "dart", "elixir", "lua", "zig")


class Block(NamedTuple):
    title: str
    first: int  # lines
    last: int


def titled_blocks(source: SourceText) -> list[Block]:
    """A block ends at the next line that is indented no further than its first."""
    blocks = []
    for match in _OPENER.finditer(source.text) if source.language in _LANGUAGES else ():
        if source.code[match.end(1)] != source.text[match.end(1)]:
            continue  # in a comment or a string
        closer = re.compile(rf"\n[ \t]{{0,{len(match[1])}}}(\S)").search(source.text, match.end())
        last = (
            source.line_at(closer.end()) - (closer[1] not in "})e") if closer else len(source.lines)
        )
        blocks.append(Block(re.sub(r"\\(.)", r"\1", match[3]), source.line_at(match.start()), last))
    return blocks
