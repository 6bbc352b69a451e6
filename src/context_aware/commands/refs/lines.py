"""Gives the entries of a reply their source lines, and tells which of them a pattern keeps."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from context_aware.commands.callers import LONGEST_LINE, line_text, reference_at
from context_aware.graph.occurrences import Line, Linked, Mentioned
from context_aware.model.ids import Ref
from context_aware.model.results import Definition, Mention, Reference
from context_aware.reply.codebase import Codebase
from context_aware.search.query.hits import lines_by_symbol

_LONGEST_BRIEF_LINE = 160  # characters


class Lines:
    def __init__(self, codebase: Codebase, pattern: str, is_brief: bool) -> None:
        self.has_pattern = bool(pattern)
        self.rejected: set[Line] = set()
        self._codebase = codebase
        self._width = _LONGEST_BRIEF_LINE if is_brief else LONGEST_LINE
        if pattern:
            from context_aware.search.query.pattern import matcher  # `regex` is slow to import

            self._is_match = matcher(pattern)

    def matches(self, path: str, line: int, position: int, *, counts: bool = True) -> bool:
        """Of the whole statement at a position. With `counts`, one that fails is remembered."""
        if not self.has_pattern:
            return True
        source = self._codebase.graph.source(path)
        start, end = source.statement_at(position)
        is_match = self._is_match(source.text[start:end])
        if counts and not is_match:
            self.rejected.add((path, line))
        return is_match

    def keeps(self, use: Linked, *, counts: bool = True) -> bool:
        return self.matches(use.user.path, use.line, use.position, counts=counts)

    def reference(self, use: Linked, id_: str = "", depth: int = 1) -> Reference:
        return reference_at(self._codebase, use, id_, depth, self._width)

    def declared(self, ref: Ref, is_exact: bool = True) -> Linked:
        """The line that declares a symbol, as a use of its supertype."""
        symbol, source = self._codebase.snapshot.symbol(ref), self._codebase.graph.source(ref.path)
        line = min(symbol.name_line, len(source.lines))
        column = max(source.lines[line - 1].find(symbol.short_name), 0)
        return Linked(ref, line, source.start_of(line) + column, "type", is_exact)

    def definition(self, ref: Ref) -> Definition:
        found = self.reference(self.declared(ref))
        return Definition(id=found.id, path=found.path, line=found.line, text=found.text)

    def mentions(self, found: Sequence[Mentioned]) -> Iterator[tuple[Mentioned, Mention]]:
        """`found` has each file's lines together and in order."""
        codebase = self._codebase
        for path, group in groupby(found, lambda each: each.path):
            own = {each.line: each for each in group}
            symbols = codebase.snapshot.outline(path).symbols
            ids = {
                line: codebase.id_of(Ref(path, position))
                for position, lines in lines_by_symbol(symbols, list(own)).items()
                for line in lines
            }
            for line, each in own.items():
                text = line_text(codebase, path, line, each.position, self._width)
                mention = Mention(id=ids[line], path=path, line=line, text=text, kind=each.kind)
                yield each, mention
