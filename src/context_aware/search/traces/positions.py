"""Finds a frame's symbol and failing line in one file, which may be of another version."""

from enum import IntEnum, StrEnum
from functools import cached_property
from typing import NamedTuple

from context_aware.graph.dependencies import Graph
from context_aware.model.ids import FILE
from context_aware.search.traces.frames import CONSTRUCTOR, TOP_LEVEL, Frame
from context_aware.search.traces.source_lines import SourceLines

_SHORTEST_QUOTE = 12  # characters; a shorter line, such as `raise`, could be anywhere
_NEAR = 30  # lines
_CLEAR_LEAD = 4  # how many times nearer than the next a namesake has to be


class Certainty(StrEnum):
    AS_PRINTED = "as printed"  # the line has the quoted source, or calls the next frame
    MOVED = "moved"  # exactly one other line of the function does
    UNCHECKED = "unchecked"  # the printed number fits, and there is nothing to check it by
    UNKNOWN = "unknown"


class Agreement(IntEnum):
    """How well a file's content agrees with a frame."""

    AGAINST = 0
    NONE = 1
    NAME = 2
    NAME_AND_LINE = 3
    QUOTE = 4
    QUOTE_AND_LINE = 5


class Placement(NamedTuple):
    """Where a frame is in one file."""

    positions: tuple[int, ...]  # several, if namesakes cannot be told apart
    agreement: Agreement
    line: int | None = None
    certainty: Certainty = Certainty.UNKNOWN
    has_drifted: bool = False
    is_by_number: bool = False  # only the line number tells the symbol from its namesakes


class SourceFile:
    def __init__(self, graph: Graph, path: str) -> None:
        self._symbols = graph.snapshot.outline(path).symbols
        self._lines = SourceLines(graph.tree.text(path))

    def place(self, frame: Frame, callee: str) -> Placement:
        """`callee` is the name that the next frame inwards was called by."""
        named = self._named(frame)
        if frame.source and (place := self._by_quote(frame, named)):
            return place
        return self._by_name(frame, named, callee) if named else self._by_line(frame)

    def _by_quote(self, frame: Frame, named: list[int]) -> Placement | None:
        numbers = self._lines.quoted(frame.source)
        if named:
            holders = {n: at for n in numbers if (at := self._holder(named, n)) != FILE}
        elif frame.name == TOP_LEVEL:
            holders = {n: FILE for n in numbers if not self._is_in_function(n)}
        else:
            holders = {n: self._around(n) for n in numbers if self._may_be_in(frame, n)}
        is_long = len(frame.source) >= _SHORTEST_QUOTE
        if frame.line in holders:
            agreement = Agreement.QUOTE_AND_LINE if is_long or named else Agreement.NAME
            return Placement((holders[frame.line],), agreement, frame.line, Certainty.AS_PRINTED)
        # A top-level line proves less, since many scripts have the same ones.
        agreement = Agreement.QUOTE if is_long and frame.name != TOP_LEVEL else Agreement.NAME
        positions = sorted(set(holders.values()))
        if named and len(positions) > 1:
            return self._nearest(positions, frame.line, agreement)
        if len(positions) != 1 or not (named or is_long):
            return None
        number, position = next(iter(holders.items()))
        if len(holders) > 1:
            return Placement((position,), agreement, has_drifted=True)
        return Placement((position,), agreement, number, Certainty.MOVED, has_drifted=True)

    def _by_name(self, frame: Frame, named: list[int], callee: str) -> Placement:
        line = frame.line
        holder = self._holder(named, line) if line else FILE
        if not line or holder == FILE or frame.source:  # the quote was not found
            calling = {at: calls for at in named if (calls := self._calls(at, callee))}
            place = self._nearest(list(calling) or named, line, Agreement.NAME)
            calls = [number for numbers in calling.values() for number in numbers]
            if len(calls) == 1 and line and not frame.source:
                return place._replace(line=calls[0], certainty=Certainty.MOVED)
            return place
        place = Placement((holder,), Agreement.NAME_AND_LINE, is_by_number=len(named) > 1)
        calls = self._calls(holder, callee)
        if any(self._lines.are_one_call(line, each) for each in calls):
            return Placement((holder,), place.agreement, line, Certainty.AS_PRINTED)
        if len(calls) == 1 and len(named) == 1:
            return place._replace(line=calls[0], certainty=Certainty.MOVED, has_drifted=True)
        if calls or not self._lines.is_code(line):
            return place._replace(has_drifted=True)
        return place._replace(line=line, certainty=Certainty.UNCHECKED)

    def _nearest(self, positions: list[int], line: int | None, agreement: Agreement) -> Placement:
        """Code seldom moves far, so a namesake that is much the nearest is a fair guess."""
        if line and len(positions) > 1:
            symbols = {at: self._symbols[at] for at in positions}
            (least, nearest), (next_least, _), *_ = sorted(
                (max(each.start_line - line, line - each.end_line, 1), at)
                for at, each in symbols.items()
            )
            if least * _CLEAR_LEAD <= next_least:
                return Placement((nearest,), agreement, has_drifted=True, is_by_number=True)
        return Placement(tuple(positions), agreement, has_drifted=bool(line))

    def _by_line(self, frame: Frame) -> Placement:
        """For code without a name, or with one that is no symbol here."""
        line, is_top = frame.line, frame.name == TOP_LEVEL
        if (
            frame.source
            or not line
            or not self._lines.is_code(line)
            or not self._may_be_in(frame, line)
        ):
            return Placement((FILE,), Agreement.AGAINST)
        if is_top and self._is_in_function(line):
            return Placement((FILE,), Agreement.AGAINST, has_drifted=True)
        is_near = any(line - _NEAR < n <= line for n in self._lines.with_word(frame.short_name))
        agreement = Agreement.NAME if is_near and len(frame.short_name) > 2 else Agreement.NONE
        position = FILE if is_top else self._around(line)
        return Placement((position,), agreement, line, Certainty.UNCHECKED)

    def _named(self, frame: Frame) -> list[int]:
        *owners, name = frame.name.split(".")
        if name != CONSTRUCTOR:
            return self._members(owners, name, frame.line)
        types = self._members(owners[:-1], "".join(owners[-1:]), frame.line)
        types = [at for at in types if self._symbols[at].short_name not in self._parent_name(at)]
        constructors = [
            at for each in (*owners[-1:], "constructor") for at in self._members(owners, each, None)
        ]
        constructors = [at for at in constructors if self._symbols[at].parent in types]
        # A field's initial value is computed in the constructor too.
        is_field = (
            frame.line and self._around(frame.line) in types and self._lines.is_code(frame.line)
        )
        return types if is_field or not constructors else constructors

    def _parent_name(self, position: int) -> list[str]:
        return self._symbols[position].name.split(".")[-2:-1]

    def _members(self, owners: list[str], name: str, line: int | None) -> list[int]:
        found = [
            at
            for at in self._positions_by_name.get(name, ())
            if self._symbols[at].kind != "variable" or (line and self._holder([at], line) == at)
        ]
        if not owners:
            return found
        owned = [at for at in found if self._parent_name(at) == owners[-1:]]
        return owned or [at for at in found if self._is_ownerless(at)]

    def _is_ownerless(self, position: int) -> bool:
        """Runtimes qualify such a name by a module, or by a class that the compiler made."""
        symbol = self._symbols[position]
        return symbol.is_local or not self._parent_name(position)

    def _holder(self, positions: list[int], line: int) -> int:
        """The innermost of these symbols that contains the line."""
        symbols = self._symbols
        inside = (at for at in positions if symbols[at].start_line <= line <= symbols[at].end_line)
        return max(inside, default=FILE)

    def _around(self, line: int) -> int:
        return self._position_by_line.get(line, FILE)

    def _is_in_function(self, line: int) -> bool:
        if (at := self._around(line)) == FILE:
            return False
        return self._symbols[at].kind == "function" and line > self._symbols[at].name_line

    def _may_be_in(self, frame: Frame, line: int) -> bool:
        """A function that is no symbol, such as a callback, is still named above its lines."""
        if frame.name in ("", TOP_LEVEL):
            return True
        around = self._around(line)
        first = 1 if around == FILE else self._symbols[around].start_line
        return any(first <= number <= line for number in self._lines.with_word(frame.short_name))

    def _calls(self, position: int, callee: str) -> list[int]:
        """The lines of a function that call a name. Its own heading calls nothing."""
        symbol = self._symbols[position]
        is_own = callee == symbol.short_name
        return [
            number
            for number in self._lines.calling(callee)
            if symbol.name_line + is_own <= number <= symbol.end_line
        ]

    @cached_property
    def _positions_by_name(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for at, symbol in enumerate(self._symbols):
            positions.setdefault(symbol.short_name, []).append(at)
        return positions

    @cached_property
    def _position_by_line(self) -> dict[int, int]:
        return {
            line: at
            for at, symbol in enumerate(self._symbols)
            if symbol.kind != "variable" and not symbol.is_namespace
            for line in range(symbol.start_line, symbol.end_line + 1)
        }
