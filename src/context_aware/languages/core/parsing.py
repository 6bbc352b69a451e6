"""Parses a file, mending the damage that would hide its later definitions."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import tree_sitter
from tree_sitter import Node, Parser, Query

from context_aware.languages.core.language import Language
from context_aware.languages.core.recovery import error_bytes, first_error, without_bad_statements

_CONFLICT_MARKER = re.compile(rb"(?m)^(?:[<|>]{7}(?: .*)?|={7})$")
_CLOSERS = {"(": b")", "[": b"]", "{": b"}"}
_MOST_UNCLOSED = 500  # braces; mended or not, their tree takes quadratic time to read


class Parsed(NamedTuple):
    source: bytes  # mended, with every line where it was
    root: Node
    problem: str


@cache
def _grammar(module: str, function: str) -> tree_sitter.Language:
    return tree_sitter.Language(getattr(import_module(module), function)())


def compiled_query(language: Language, path: str) -> Query:
    return _compiled(language.grammar(path), language.queries(path))


@cache
def _compiled(grammar: tuple[str, str], names: tuple[str, ...]) -> Query:
    texts = [(Path(__file__).parents[1] / f"{name}.scm").read_text("utf-8") for name in names]
    return Query(_grammar(*grammar), "\n".join(texts))


def parse(language: Language, path: str, source: bytes) -> Parsed:
    parser = Parser(_grammar(*language.grammar(path)))
    source = language.prepare(source)
    root = parser.parse(source).root_node
    source, root = language.reparse(source, root, lambda text: parser.parse(text).root_node)
    if not language.is_damaged(root) and not (root.has_error and b"<<<<<<<" in source):
        return Parsed(source, root, "")
    marker = _CONFLICT_MARKER.search(source) if b"<<<<<<<" in source else None
    if marker:
        line = source.count(b"\n", 0, marker.start()) + 1
        problem = f"conflict markers at line {line}"
        source = _CONFLICT_MARKER.sub(b"", source)
        root = parser.parse(source).root_node
    else:
        problem = f"syntax error near line {first_error(root).start_point[0] + 1}"
    if end := _end_of_the_readable(source, root):
        source = source[:end]
        root = parser.parse(source).root_node
        line = len(source.split(b"\n"))
        problem = f"over {_MOST_UNCLOSED} unclosed braces, so no definitions after line {line}"
    for mend in (lambda source, _: [language.mend(source)], _with_balanced_brackets):
        for mended in dict.fromkeys(mend(source, root) if root.has_error else ()):
            if mended != source and root.has_error:
                mended_root = parser.parse(mended).root_node
                if error_bytes(mended_root) <= error_bytes(root):
                    source, root = mended, mended_root
    if not end and language.is_damaged(root):
        source, root = without_bad_statements(
            source, root, lambda text: parser.parse(text).root_node
        )
    return Parsed(source, root, f"parsed in part: {problem}")


def _end_of_the_readable(source: bytes, root: Node) -> int | None:
    """The offset of the first unclosed brace that is one too many."""
    if source.count(b"{") - source.count(b"}") <= _MOST_UNCLOSED:
        return None
    unclosed = []
    for token in _tokens(root):
        if token.type.endswith("{"):  # also `${` and its like, which a plain `}` closes
            unclosed.append(token.start_byte)
        elif token.type == "}" and unclosed:
            unclosed.pop()
    return unclosed[_MOST_UNCLOSED] if len(unclosed) > _MOST_UNCLOSED else None


def _tokens(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.child_count and node.type != "string":
            pending += reversed(node.children)
        elif node.end_byte > node.start_byte and not node.type.endswith("comment"):
            yield node


def _with_balanced_brackets(source: bytes, root: Node) -> list[bytes]:
    """Closes each bracket that is still open where the indentation says that it has ended.

    Left open, it makes the parser take the rest of the file for its contents. The later
    results also end the statement, so that the next one is not taken for its rest.
    """
    unclosed: list[tuple[bytes, int]] = []  # the closer, and the indentation that it belongs to
    pieces: list[bytes] = []
    ends: set[int] = set()  # the pieces after which a statement is cut short
    copied = previous_end = indent = 0
    previous_row = -1
    tokens = list(_tokens(root))
    counts = Counter(token.type for token in tokens)
    uneven = {end for opener, end in _CLOSERS.items() if counts[opener] != counts[end.decode()]}
    if not uneven:
        return []
    for token in tokens:
        row, column = token.start_point
        is_closer = token.type in (")", "]", "}")
        if row > previous_row and token.type != "{":
            indent = column
            while unclosed and unclosed[-1][1] >= indent + is_closer and unclosed[-1][0] in uneven:
                pieces += (source[copied:previous_end], unclosed.pop()[0])
                copied = previous_end
                if pieces[-1] != b"}" and (not unclosed or unclosed[-1][0] == b"}"):
                    ends.add(len(pieces) - 1)
        if token.type in _CLOSERS:
            unclosed.append((_CLOSERS[token.type], indent))
        elif is_closer and any(token.text == closer for closer, _ in unclosed[-4:]):
            while unclosed[-1][0] != token.text:
                pieces += (source[copied:previous_end], unclosed.pop()[0])
                copied = previous_end
            indent = unclosed.pop()[1]
        previous_row, previous_end = token.end_point[0], token.end_byte
    closers = [closer for closer, _ in reversed(unclosed)]
    pieces += (source[copied:previous_end], *closers, source[previous_end:])
    results = [b"".join(pieces)]
    for ending in (b";", b"{}"):
        ended = list(pieces)
        for at in ends:
            ended[at - 1 : at + 1] = pieces[at - 1].removesuffix(b","), pieces[at] + ending
        results.append(b"".join(ended))
    return results
