"""Walks a C or C++ file, and removes the macros that the grammars cannot read."""

import re

from context_aware.languages.c.annotations import annotations
from context_aware.languages.c.bodies import body_edits
from context_aware.languages.c.declarations import DeclarationMender
from context_aware.languages.c.directives import Text
from context_aware.languages.c.edits import Edits
from context_aware.languages.c.heads import Head, Scanner, Unit
from context_aware.languages.c.words import (
    ACCESS,
    PLAIN_DECLARATIONS,
    STATEMENTS,
    is_linkage,
    looks_like_macro,
)
from context_aware.languages.cpp.gaps import grammar_gaps

_MACRO_ITEM = re.compile(rb"[<{,)]\s*+([A-Z][A-Z0-9_]++)\s*+(\()")
# A unit after a number, as in `8 KB`, and the calling convention in `(WINAPI *f)(`.
_STRAY_MACROS = (
    re.compile(rb"[0-9](?<!\w\d)\d*+ ++([A-Z]{2}\w*+|__\w++)"),
    re.compile(rb"\((?=\w++ ?\* ?\w++\) ?\()([A-Z]{2}\w*+|__\w++)"),
)
# `static ATTRIBUTE(name, 0444, show);`, or `on_load(start)` with no semicolon.
_MACRO_CALL = re.compile(
    rb"\s*+(?P<static>(?:static\s++)?)(?P<name>\w++)"
    rb"\((?:\s*+&?(?:\w++|\" *+)\s*+(?:[,|]|(?=\))))++\)"
    rb"(?:(?P<end>;)|(?=[ \t]*+\n\s*+(?:\Z|\w++\(|static\b)))"
)
# `group(name, int a; int b;);`
_MEMBER_GROUP = re.compile(rb"\s*+(?P<name>\w++)(?P<bracket>\()(?:\s*+\w*+,)*+(?=[^();]*+;)")
_UNNAMED_BITS = re.compile(rb"(?:unsigned\s++(?=int|long|short|char))?\w++\s*+:\s*+\d++;")
_is_only_numbers = re.compile(rb"(?:\W++|\d\w*+)*+").fullmatch


def without_macros(text: Text, is_cpp: bool) -> bytes:
    if b"#" not in text.source and b"," in text.code and _is_only_numbers(text.code):
        # Data for another file to include. The parser would take quadratic time to reject it.
        return b"\n" * text.source.count(b"\n")
    return _Rewriter(text, is_cpp).rewrite()


class _Rewriter:
    def __init__(self, text: Text, is_cpp: bool) -> None:
        self._source, self._code = text
        self._is_cpp = is_cpp
        self._scanner = Scanner(text.code)
        self._edits = Edits()
        self._mend = DeclarationMender(text, self._scanner, self._edits, is_cpp)

    def rewrite(self) -> bytes:
        around: list[bytes | None] = []  # each open block's class name; None for a namespace
        at, follows_type = 0, False
        while at < len(self._code):
            if not (self._is_cpp or follows_type):
                at = self._after_plain_code(at)
                is_member = around and around[-1] is not None
                if after := self._member_group(at) if is_member else self._macro_call(at):
                    at = after
                    continue
            head = self._scanner.head(at)
            at, class_name = head.end, around[-1] if around else None
            if follows_type:
                self._mend.after_type(head.units)
                opened = None
            else:
                opened = self._head(head, class_name or b"")
                self._keep_first_line(head.units)
            follows_type = False
            if head.ending == b"}" and around:
                follows_type = around.pop() is not None
            elif head.ending == b"{":
                words = {unit.text for unit in head.units}
                if (self._is_cpp and b"namespace" in words) or is_linkage(head.units):
                    around.append(None)
                elif opened is not None and b"enum" not in words:
                    around.append(opened)
                else:
                    at = self._scanner.closer(at - 1) or at
                    follows_type = opened is not None
                    if follows_type:
                        self._without_arguments(head.end, at, keeps_name=False)
                    elif b"=" not in words or b")" in self._code[head.units[0].start : head.end]:
                        self._edits.add(body_edits(self._scanner, head.end - 1, at))
                    else:
                        self._table(head.end, at - 1)
        for pattern in _STRAY_MACROS:
            self._edits.add((*stray.span(1), b"") for stray in pattern.finditer(self._code))
        if self._is_cpp:
            self._edits.add(grammar_gaps(self._scanner))
        else:
            self._edits.add(annotations(self._code, self._edits))
        return self._edits.applied_to(self._source)

    def _after_plain_code(self, at: int) -> int:
        """Most declarations have no macro, and one pattern tells so sooner than their words do."""
        while (plain := PLAIN_DECLARATIONS.match(self._code, at)) and plain["body"]:
            at = self._scanner.closer(plain.start("body")) or plain.end()
            self._edits.add(body_edits(self._scanner, plain.start("body"), at))
        return plain.end() if plain else at

    def _member_group(self, at: int) -> int | None:
        """Opens a macro that holds members of a struct, and gives the offset after it."""
        group = _MEMBER_GROUP.match(self._code, at)
        closed = self._scanner.closer(group.start("bracket")) if group else None
        if not group or not closed or not self._code.startswith(b";", closed):
            return None
        self._edits[group.start("name")] = (group.end(), b"")
        self._edits[closed - 1] = (closed + 1, b"")
        return closed + 1

    def _macro_call(self, at: int) -> int | None:
        """Keeps a macro as a call, which refers to what it registers; gives the offset after it."""
        if not (call := _MACRO_CALL.match(self._code, at)):
            return None
        if not call["end"] and looks_like_macro(call["name"]):
            return None  # it may belong to the declaration below
        self._edits[call.start("static")] = (call.start("name"), b"")
        if not call["end"]:
            self._edits[call.end() - 1] = (call.end(), b");")
        return call.end()

    def _table(self, start: int, end: int) -> None:
        """Lines of nothing but numbers hold no facts, and are the slowest of all to parse."""
        if self._code.find(b"\n", start, end) >= 0 and _is_only_numbers(self._code, start, end):
            self._edits[start] = (end, b"")

    def _keep_first_line(self, units: list[Unit]) -> None:
        """A declaration still starts on the line of its first macro, under its comment."""
        kept = next((at for at, unit in enumerate(units) if unit.start not in self._edits), 0)
        if not kept or not (word := units[kept]).text.isalpha() or word.text == b"namespace":
            return
        macro = units[kept - 1]
        gap = self._source[macro.end : word.start]
        if gap.isspace() and gap.count(b"\n") == 1 and self._edits[macro.start] == (macro.end, b""):
            self._edits[macro.start] = (macro.end, word.text)
            self._edits[word.start] = (word.start + len(word.text), b"")

    def _head(self, head: Head, class_name: bytes) -> bytes | None:
        """Gives the name of the type that the head opens, if it opens one."""
        units = head.units
        if head.ending in (b"}", b":", b""):
            self._edits.drop_macros(units)
            if head.ending == b":" and units[-1].text not in ACCESS:  # a macro is the label
                self._edits[units[0].start] = (head.end, b"")
            return None
        seen = 0
        for at, unit in enumerate(units):
            if unit.text == b"=":
                break
            if unit.text in STATEMENTS and (self._is_cpp or unit.arguments):
                self._edits.drop_macros(units[:at])
                if unit.text == b"namespace":
                    self._edits.drop_macros(units[at + 2 :])
                return None
            if unit.text == b"friend":
                self._edits.drop_macros(units[seen:at])
                seen = at
            elif unit.text == b"template" and self._is_cpp:
                if unit.end == unit.start + len(unit.text) and head.ending == b";":
                    self._edits[units[0].start] = (head.end, b"")  # it only instantiates
                    return None
                self._edits.drop_macros(units[seen:at])
                self._without_arguments(unit.start, unit.end, keeps_name=True)
                seen = at
        if is_linkage(units):
            self._edits.drop_macros(units)
            return None
        if units and (padding := _UNNAMED_BITS.match(self._code, units[0].start)):
            self._edits[padding.start()] = (padding.end(), b"")
            return None
        units = [unit for unit in units if unit.start not in self._edits]
        if (name := self._mend.type_head(units, head.ending)) is not None:
            return name
        self._mend.declaration(units, class_name, head.ending)
        return None

    def _without_arguments(self, start: int, end: int, keeps_name: bool) -> None:
        """For the macros that stand for items of a list: template parameters, or enumerators."""
        for call in _MACRO_ITEM.finditer(self._code, start - 1, end):
            if closed := self._scanner.closer(call.start(2)):
                closed += not keeps_name and self._code.startswith(b",", closed)
                self._edits[call.start(2 if keeps_name else 1)] = (closed, b"")
