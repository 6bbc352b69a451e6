"""Splits source into styled runs. They are never markup: the page inserts them as text."""

from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_for_filename
from pygments.token import Comment, Generic, Keyword, Name, Number, Operator, String, _TokenType
from pygments.util import ClassNotFound

Line = list[tuple[str, str]]  # each run's style and text

_MOST_CHARACTERS = 60_000  # beyond that, lexing would hold up the edit
_STYLES = (
    (Comment.Preproc, "keyword"),
    (Comment, "comment"),
    (Keyword.Type, "type"),
    (Keyword, "keyword"),
    (Operator.Word, "keyword"),
    (String, "string"),
    (Number, "constant"),
    (Name.Builtin, "constant"),
    (Name.Constant, "constant"),
    (Name.Class, "type"),
    (Name.Exception, "type"),
    (Name.Tag, "type"),
    (Name.Function, "function"),
    (Name.Decorator, "function"),
    (Generic.Inserted, "inserted"),
    (Generic.Deleted, "deleted"),
    (Generic.Heading, "function"),
    (Generic.Subheading, "function"),
)


@lru_cache(maxsize=512)  # every edit sends all the items again, and most are unchanged
def highlighted(text: str, file_name: str) -> list[Line]:
    lexer = _lexer(file_name if len(text) <= _MOST_CHARACTERS else "")
    runs = [(_style(kind), part) for _, kind, part in lexer.get_tokens_unprocessed(text + "\n")]
    if "".join(part for _, part in runs) != text + "\n":  # some lexers lose what they cannot read
        runs = [("", text + "\n")]
    lines: list[Line] = [[]]
    for style, part in runs:
        for position, piece in enumerate(part.split("\n")):
            if position:
                lines.append([])
            if lines[-1] and lines[-1][-1][0] == style:
                lines[-1][-1] = (style, lines[-1][-1][1] + piece)
            elif piece:
                lines[-1].append((style, piece))
    return lines[:-1]


def _lexer(file_name: str) -> Lexer:
    """Pygments searches every installed package on each look-up, so files of a type share one."""
    _, dot, suffix = file_name.rpartition(".")
    return _lexer_for(f"a.{suffix}" if dot and file_name != "CMakeLists.txt" else file_name)


@lru_cache(maxsize=512)
def _lexer_for(file_name: str) -> Lexer:
    try:
        return get_lexer_for_filename(file_name, startinline=True)  # a PHP symbol has no `<?php`
    except ClassNotFound:
        plain: Lexer = TextLexer()
        return plain


@lru_cache(maxsize=512)
def _style(kind: _TokenType) -> str:
    return next((style for parent, style in _STYLES if kind[: len(parent)] == parent), "")
