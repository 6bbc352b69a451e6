"""Finds the statements that the grammar cannot read, by parsing each block apart from the others.

After an error, this grammar may drop the rest of a file, and its tree does not say where that was.
"""

from collections.abc import Iterator

import tree_sitter_kotlin
from tree_sitter import Language, Parser

from context_aware.languages.core.recovery import end_of_block, error_bytes

_MOST_BYTES = 3_000_000  # parsed again for one file
_MOST_LEVELS = 30
_HARMLESS = 100  # bytes that an error may hide


def without_unreadable_statements(source: bytes) -> bytes:
    """Lines stay in place. Brackets that are open are left for the extractor to close."""
    if any(source.count(pair[:1]) != source.count(pair[1:]) for pair in (b"()", b"{}")):
        return source
    parser, lines = Parser(Language(tree_sitter_kotlin.language())), source.split(b"\n")
    root = parser.parse(source).root_node
    last = root
    while last.child_count:
        last = next((e for e in reversed(last.children) if not e.is_missing), last.children[-1])
    lost = error_bytes(root) + len(source[last.end_byte :].strip())
    is_local = lost < _HARMLESS and not source[last.end_byte :].strip()
    if is_local and not any(each.is_error for each in root.children):
        return source
    rows = _Search(parser, lines).bad_rows([], range(len(lines)), 0)
    if sum(len(lines[row].strip()) for row in rows) >= lost:
        return source
    return b"\n".join(b"" if row in rows else line for row, line in enumerate(lines))


class _Search:
    def __init__(self, parser: Parser, lines: list[bytes]) -> None:
        self._parser = parser
        self._lines = lines
        self._bytes_left = _MOST_BYTES

    def bad_rows(self, frame: list[int], rows: range, level: int) -> set[int]:
        """Of some blocks, each of which is tried alone inside the `frame` of lines around them."""
        bad: set[int] = set()
        for block in self._blocks(rows):
            if self._parses([*frame, *block]):
                continue
            own = self._own_rows(block)
            inner: set[int] = set()
            for start, end in zip(own, [*own[1:], block.stop], strict=True):
                if start + 1 < end and level < _MOST_LEVELS:
                    inner |= self.bad_rows([*frame, *own], range(start + 1, end), level + 1)
            is_mended = inner and self._parses([*frame, *(r for r in block if r not in inner)])
            bad |= self._fewest(frame, block, inner) if is_mended else set(block)
        return bad

    def _fewest(self, frame: list[int], block: range, suspects: set[int]) -> set[int]:
        """A line such as `a &&` cannot stand alone, and is still sound."""
        for run in self._runs(suspects):
            rest = suspects - run
            if rest and self._parses([*frame, *(row for row in block if row not in rest)]):
                suspects = rest
        return suspects

    def _runs(self, rows: set[int]) -> Iterator[set[int]]:
        run: set[int] = set()
        for row in sorted(rows):
            run.add(row)
            if row + 1 not in rows:
                yield run
                run = set()

    def _blocks(self, rows: range) -> Iterator[range]:
        """A line with its annotations, and the lines that are indented under it."""
        start = row = rows.start
        while row < rows.stop:
            line = self._lines[row].strip()
            row = min(end_of_block(self._lines, row), rows.stop) if line else row + 1
            is_annotation = line.startswith(b"@") and row < rows.stop
            if not is_annotation:
                if line:
                    yield range(start, row)
                start = row

    def _own_rows(self, block: range) -> list[int]:
        first = self._lines[block.start]
        indent = len(first) - len(first.lstrip())
        return [row for row in block if self._lines[row][indent : indent + 1].strip()]

    def _parses(self, rows: list[int]) -> bool:
        """True for everything, once too much has been tried."""
        if self._bytes_left < 0:
            return True
        text = b"".join(self._lines[row] + b"\n" for row in sorted(rows))
        self._bytes_left -= len(text) + 100
        return not self._parser.parse(text).root_node.has_error
