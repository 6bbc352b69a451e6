"""Divides C and C++ into the heads of its declarations, with no grammar for macros to derail."""

import re
from collections.abc import Iterator
from typing import NamedTuple


def nested(opener: bytes, other: bytes, closer: bytes, depth: int) -> bytes:
    """A pattern for brackets around `other` text and more such brackets."""
    inner = b"|" + nested(opener, other, closer, depth - 1) if depth > 1 else b""
    return b"%b(?:%b++%b)*+%b" % (opener, other, inner, closer)


_GROUP = re.compile(nested(rb"\(", b"[^()]", rb"\)", 8) + b"|" + nested(b"{", b"[^{}]", b"}", 12))
_BRACKET = re.compile(rb"[(){}]")
_TOKEN = re.compile(
    rb"\s*+("
    rb"(?P<word>(?:::\s*)?(?:operator\b\s*(?:\(\s*\)|[^(;{]{1,80}?(?=\s*\())|~?[A-Za-z_$][\w$]*+))"
    rb"|\[\[[^;{]{0,200}?\]\]|->|\d[\w.']*+|\S)"
)
_AFTER_WORD = re.compile(rb"\s*+(<|\(|::)")
_IN_ANGLES = re.compile(rb"->|<<|<=|>=(?=\s)|[<>({;}]")
_POINTER_DECLARATOR = re.compile(rb"\(\s*(?:\w+\s*(?:::)?\s*)?[*&^][^()]*(?:\([^()]*\))?\)\s*[(\[]")
_LONGEST_ANGLES = 2000
_LABELS = (b"public", b"protected", b"private", b"signals", b"slots")
_is_capitals = re.compile(rb"[A-Z]+_[A-Z_]+").fullmatch


class Unit(NamedTuple):
    """A mark, a bracketed group, or a name with its qualifiers and its arguments."""

    text: bytes  # without the arguments in round brackets
    start: int
    end: int
    is_word: bool
    arguments: int = 0  # where their bracket opens, if it has any


class Head(NamedTuple):
    units: list[Unit]
    ending: bytes  # one of `; { } :`, or nothing at the end of the file
    end: int


class Scanner:
    """Reads code that has no comments, strings or directives."""

    def __init__(self, code: bytes) -> None:
        self.code = code
        self._closers: dict[int, int] | None = None
        self._no_angles_before = 0

    def closer(self, opening: int) -> int | None:
        """The offset after what closes a round bracket or a brace; None if nothing does."""
        if self._closers is None:
            if group := _GROUP.match(self.code, opening):
                return group.end()
            self._closers = _closers(self.code)  # slower, but for any depth, and done once
        return self._closers.get(opening)

    def head(self, start: int) -> Head:
        units: list[Unit] = []
        for unit in self.units(start, len(self.code)):
            is_label = unit.text == b":" and _is_label(units)
            if is_label or unit.text in (b";", b"{", b"}"):
                return Head(units, unit.text, unit.end)
            units.append(unit)
        return Head(units, b"", len(self.code))

    def units(self, at: int, end: int) -> Iterator[Unit]:
        while token := _TOKEN.match(self.code, at, end):
            start, at = token.span(1)
            if token["word"]:
                unit = self._word(start, at, end)
            else:
                group_end = self.closer(start) if token[1] == b"(" else None
                unit = Unit(token[1], start, group_end or at, False)
            at = unit.end
            yield unit

    def _word(self, start: int, at: int, end: int) -> Unit:
        code = self.code
        if code[start:at] == b"template":
            after = _AFTER_WORD.match(code, at, end)
            closed = self._after_angles(after.end()) if after and after[1] == b"<" else None
            return Unit(b"template", start, closed or at, True)
        while after := _AFTER_WORD.match(code, at, end):
            opening = after.start(1)
            if after[1] == b"(":
                closed = self.closer(opening)
                if closed and not _POINTER_DECLARATOR.match(code, opening):
                    return Unit(code[start:at], start, closed, True, opening)
                break
            if after[1] == b"<":
                further = self._after_angles(after.end())
            else:
                part = _TOKEN.match(code, opening, end)
                further = part.end() if part and part["word"] and opening == at else None
            if further is None:
                break
            at = further
        return Unit(code[start:at], start, at, True)

    def _after_angles(self, at: int) -> int | None:
        if at < self._no_angles_before:
            return None
        depth, limit = 1, at + _LONGEST_ANGLES
        while (mark := _IN_ANGLES.search(self.code, at, limit)) and mark[0] not in b";}":
            at = (self.closer(mark.start()) if mark[0] in b"({" else None) or mark.end()
            depth += (mark[0] == b"<") - (mark[0] == b">")
            if not depth:
                return at
        self._no_angles_before = at  # so that a run of comparisons is read once
        return None


def _is_label(units: list[Unit]) -> bool:
    if not units or units[-1].arguments:
        return False
    are_macros = all(_is_capitals(each.text) or each.text in _LABELS for each in units[-3:])
    return units[-1].text in _LABELS or (len(units) <= 3 and are_macros)


def _closers(code: bytes) -> dict[int, int]:
    """For each opening bracket that is closed, the offset after its closer."""
    closers = {}
    rounds: list[int] = []
    braces: list[int] = []
    for match in _BRACKET.finditer(code):
        bracket = match[0]
        pending = rounds if bracket in b"()" else braces
        if bracket in b"({":
            pending.append(match.start())
        elif pending:
            closers[pending.pop()] = match.end()
    return closers
