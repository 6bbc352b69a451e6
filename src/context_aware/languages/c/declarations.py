"""Removes the macros from one C or C++ declaration.

A declaration has room for one type and one name, so any further word is a macro, and the words
that look most like macros are taken for them.
"""

import re

from context_aware.languages.c.directives import Text
from context_aware.languages.c.edits import Edits
from context_aware.languages.c.heads import Scanner, Unit
from context_aware.languages.c.words import (
    CLASS_KEYS,
    SPECIFIERS,
    before_value,
    declared_function,
    has_no_type,
    is_annotation,
    is_builtin_type,
    is_layout_attribute,
    is_name,
    is_surely_macro,
    last_name,
    looks_like_macro,
    macro_likeness,
    wraps_parameters,
)

_is_plain_type = re.compile(rb"[\w\s*:]+").fullmatch


class DeclarationMender:
    def __init__(self, text: Text, scanner: Scanner, edits: Edits, is_cpp: bool) -> None:
        self._source, self._code = text
        self._scanner = scanner
        self._edits = edits
        self._is_cpp = is_cpp

    def type_head(self, units: list[Unit], ending: bytes) -> bytes | None:
        """For `class API Name final : Base {`. Gives the name; None if it is no such head."""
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
        self._edits.drop_macros(units[: keys[0]])
        self._edits.drop([unit for unit in names if unit is not name])
        return last_name(name.text) if name else b""

    def after_type(self, units: list[Unit]) -> None:
        """What follows the body of a type: `} PACKED name;`."""
        names = [unit for unit in before_value(units) if is_name(unit)]
        candidates = [unit for unit in names if not is_layout_attribute(unit.text)]
        name = min(candidates, key=macro_likeness, default=None)
        self._edits.drop_macros([each for each in names if each is not name or each.arguments])

    def declaration(self, units: list[Unit], class_name: bytes, ending: bytes) -> None:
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
                self._edits.drop(names[:-1])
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
        self._edits.drop_macros(units[at + 1 :])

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
        self._edits.drop(names)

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
        self._edits.drop_macros(units[:end])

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
