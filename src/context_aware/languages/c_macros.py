"""Removes the macros that the grammars cannot read, with every line where it was.

A declaration has room for one type and one name, so any further word is a macro, and the words
that look most like macros are taken for them.
"""

import re
from collections.abc import Iterable

from context_aware.languages.c_annotations import annotations
from context_aware.languages.c_bodies import body_edits
from context_aware.languages.c_directives import Text
from context_aware.languages.c_heads import Edit, Head, Scanner, Unit
from context_aware.languages.c_words import (
    ACCESS,
    CLASS_KEYS,
    PLAIN_DECLARATIONS,
    SPECIFIERS,
    STATEMENTS,
    before_value,
    declared_function,
    has_no_type,
    is_annotation,
    is_builtin_type,
    is_layout_attribute,
    is_linkage,
    is_name,
    is_surely_macro,
    last_name,
    looks_like_macro,
    macro_likeness,
    wraps_parameters,
)
from context_aware.languages.cpp_gaps import grammar_gaps

_is_plain_type = re.compile(rb"[\w\s*:]+").fullmatch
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
    return _Rewriter(text, is_cpp).rewrite()


class _Rewriter:
    def __init__(self, text: Text, is_cpp: bool) -> None:
        self._source, self._code = text
        self._is_cpp = is_cpp
        self._scanner = Scanner(text.code)
        self._edits: dict[int, tuple[int, bytes]] = {}  # by start: the end, and the new text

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
                self._declarators(head.units)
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
                        self._add(body_edits(self._scanner, head.end - 1, at))
                    else:
                        self._table(head.end, at - 1)
        for pattern in _STRAY_MACROS:
            self._add((*stray.span(1), b"") for stray in pattern.finditer(self._code))
        if self._is_cpp:
            self._add(grammar_gaps(self._scanner))
        else:
            self._add(annotations(self._code, self._edits))
        return self._edited()

    def _after_plain_code(self, at: int) -> int:
        """Most declarations have no macro, and one pattern tells so sooner than their words do."""
        while (plain := PLAIN_DECLARATIONS.match(self._code, at)) and plain["body"]:
            at = self._scanner.closer(plain.start("body")) or plain.end()
            self._add(body_edits(self._scanner, plain.start("body"), at))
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

    def _edited(self) -> bytes:
        pieces: list[bytes] = []
        copied = 0
        for start, (end, new) in sorted(self._edits.items()):
            if start >= copied:
                line_ends = b"\n" * self._source.count(b"\n", start, end)
                pieces += (self._source[copied:start], new, line_ends)
                # What follows takes the place of what went, since indentation may be needed.
                is_gap = not new and self._source[start - 1 : start] in b" \t\n"
                copied = end + (is_gap and self._source[end : end + 1] == b" ")
        return b"".join([*pieces, self._source[copied:]])

    def _add(self, edits: Iterable[Edit]) -> None:
        for start, end, new in edits:
            self._edits.setdefault(start, (end, new))

    def _drop(self, units: list[Unit]) -> None:
        self._edits.update((unit.start, (unit.end, b"")) for unit in units)

    def _drop_macros(self, units: list[Unit]) -> None:
        self._drop([unit for unit in units if looks_like_macro(unit.text)])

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
            self._drop_macros(units)
            if head.ending == b":" and units[-1].text not in ACCESS:  # a macro is the label
                self._edits[units[0].start] = (head.end, b"")
            return None
        seen = 0
        for at, unit in enumerate(units):
            if unit.text == b"=":
                break
            if unit.text in STATEMENTS and (self._is_cpp or unit.arguments):
                self._drop_macros(units[:at])
                if unit.text == b"namespace":
                    self._drop_macros(units[at + 2 :])
                return None
            if unit.text == b"friend":
                self._drop_macros(units[seen:at])
                seen = at
            elif unit.text == b"template" and self._is_cpp:
                if unit.end == unit.start + len(unit.text) and head.ending == b";":
                    self._edits[units[0].start] = (head.end, b"")  # it only instantiates
                    return None
                self._drop_macros(units[seen:at])
                self._without_arguments(unit.start, unit.end, keeps_name=True)
                seen = at
        if is_linkage(units):
            self._drop_macros(units)
            return None
        if units and (padding := _UNNAMED_BITS.match(self._code, units[0].start)):
            self._edits[padding.start()] = (padding.end(), b"")
            return None
        units = [unit for unit in units if unit.start not in self._edits]
        if (name := self._type_head(units, head.ending)) is not None:
            return name
        self._declaration(units, class_name, head.ending)
        return None

    def _without_arguments(self, start: int, end: int, keeps_name: bool) -> None:
        """For the macros that stand for items of a list: template parameters, or enumerators."""
        for call in _MACRO_ITEM.finditer(self._code, start - 1, end):
            if closed := self._scanner.closer(call.start(2)):
                closed += not keeps_name and self._code.startswith(b",", closed)
                self._edits[call.start(2 if keeps_name else 1)] = (closed, b"")

    def _type_head(self, units: list[Unit], ending: bytes) -> bytes | None:
        """For `class API Name final : Base {`."""
        keys = [at for at, unit in enumerate(units) if unit.text in CLASS_KEYS]
        if not keys or ending != b"{":
            return None
        names = []
        for unit in units[keys[0] + 1 :]:
            if unit.text == b":":
                break
            if unit.text in SPECIFIERS or unit.text.startswith(b"[["):
                continue
            if not unit.is_word or (unit.arguments and not looks_like_macro(unit.text)):
                return None
            names.append(unit)
        if any(unit.arguments and not is_annotation(unit) for unit in units[: keys[0]]):
            return None
        name = min(reversed(names), key=macro_likeness, default=None)
        if name and (name.arguments or name.text.startswith(b"__pack")):
            name = None
        if name and names[-1].arguments and not names[-1].text.startswith(b"__"):
            return None  # a function that is named in capitals, and returns a struct
        self._drop_macros(units[: keys[0]])
        self._drop([unit for unit in names if unit is not name])
        return last_name(name.text) if name else b""

    def _declarators(self, units: list[Unit]) -> None:
        """What follows the body of a type: `} PACKED name;`."""
        names = [unit for unit in before_value(units) if is_name(unit)]
        candidates = [unit for unit in names if not is_layout_attribute(unit.text)]
        name = min(candidates, key=macro_likeness, default=None)
        self._drop_macros([each for each in names if each is not name or each.arguments])

    def _declaration(self, units: list[Unit], class_name: bytes, ending: bytes) -> None:
        units = before_value(units)
        names = [unit for unit in units if is_name(unit)]
        if not names:
            return
        has_primitive = any(is_builtin_type(unit) for unit in units)
        if (
            len(names) > 1 and not names[-2].arguments and wraps_parameters(names[-1], self._code)
        ):  # `f OF((int a))`
            self._types(units[: units.index(names[-2])], 1)
            self._edits[names[-1].start] = (names[-1].arguments + 1, b"")
            self._edits[names[-1].end - 1] = (names[-1].end, b"")
        elif (function := declared_function(units, names, class_name, self._code)) is not None:
            at = units.index(function)
            self._types(units[:at], 0 if has_no_type(function.text, class_name) else 1)
            self._parameters(function)
            self._after_parameters(units[at + 1 :])
        elif any(unit.text == b"(" for unit in units):  # `int (*name)(int)`
            self._types(units[: [unit.text for unit in units].index(b"(")], 1)
        elif not has_primitive and names[-1].arguments and all(map(is_annotation, names)):
            if ending == b"{":
                self._drop(names[:-1])
                self._name_block(names[-1])
            elif ending == b";":
                self._edits[units[0].start] = (self._code.find(b";", units[-1].end) + 1, b"")
        elif len(names) + has_primitive > 2 or (len(names) == 2 and names[0].arguments):
            self._variable(units, names, has_primitive)

    def _variable(self, units: list[Unit], names: list[Unit], has_primitive: bool) -> None:
        candidates = names[not has_primitive :]
        name = min(reversed(candidates), key=macro_likeness)
        at = units.index(name)
        if not any(is_name(unit) or is_builtin_type(unit) for unit in units[:at]):
            return
        self._types(units[:at], 1)
        self._drop_macros(units[at + 1 :])

    def _types(self, units: list[Unit], room: int) -> None:
        """Of the words before a declared name, keeps the one that is most like a type."""
        names = [unit for unit in units if is_name(unit)]
        if names and room and not any(is_builtin_type(unit) for unit in units):
            kept = min(reversed(names), key=macro_likeness)
            if is_surely_macro(kept) and not names[-1].text.startswith(b"__"):
                kept = names[-1]
            names.remove(kept)
            if kept.arguments:  # `API(int) f()`
                inner = self._code[kept.arguments + 1 : kept.end - 1]
                new = b" ".join(inner.split()) if _is_plain_type(inner) else kept.text
                self._edits[kept.start] = (kept.end, new + b" ")
        self._drop(names)

    def _parameters(self, function: Unit) -> None:
        parameter: list[Unit] = []
        for unit in self._scanner.units(function.arguments + 1, function.end):
            if unit.text not in (b",", b")"):
                parameter.append(unit)
                continue
            units = before_value(parameter)
            names = [each for each in units if is_name(each)]
            has_primitive = any(map(is_builtin_type, units))
            if len(names) + has_primitive > 2 and (has_primitive or any(map(is_annotation, names))):
                self._variable(units, names, has_primitive)
            parameter = []

    def _after_parameters(self, units: list[Unit]) -> None:
        texts = [unit.text for unit in units]
        end = next((at for at, text in enumerate(texts) if text in (b"->", b"requires")), None)
        self._drop_macros(units[:end])

    def _name_block(self, macro: Unit) -> None:
        """`TEST(Suite, Name) {` becomes `TEST Suite::Name() {`, which is a function."""
        written = self._source[macro.arguments + 1 : macro.end - 1]
        parts = [part.strip() for part in written.split(b",")]
        if title := re.search(rb'"((?:\\.|[^"\\])+)', written):
            parts = [title[1]]
        names = [b"_".join(re.findall(rb"\w+", part)) for part in parts]
        name = (b"::" if self._is_cpp else b"_").join(names if len(names) == 2 else names[:1])
        if not re.fullmatch(rb"[A-Za-z_]\w*(::[A-Za-z_]\w*)?", name):
            name = b"_" + name.replace(b":", b"")
        self._edits[macro.arguments] = (macro.end, b" %b()" % name)
