"""Takes the preprocessor's directives out of the parser's way, with every line where it was."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from context_aware.languages.c.constants import CONSTANTS, as_one_directive

_COMMENT = rb"//(?:[^\n\\]++|\\\n?)*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_QUOTED = rb""""(?:[^"\\\n]++|\\(?s:.))*+"?|'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})'(?!\w)"""
_RAW_STRING = rb'R"(?P<tag>\w{0,16})\((?s:.*?)(?:\)(?P=tag)"|\Z)'
_REST = rb"""(?:[^\n\\/"']++|\\\r?\n|%b|%b|[^\n])*+""" % (_COMMENT, _QUOTED)
_DIRECTIVE = rb"\n[ \t]*+#[ \t]*+(?P<name>\w*)(?P<rest>%b)" % _REST
_NOT_CODE = re.compile(b"|".join((_DIRECTIVE, _COMMENT, _RAW_STRING, _QUOTED)))
_COMMENT_OR_QUOTED = re.compile(b"%b|%b" % (_COMMENT, _QUOTED))
_NEVER = re.compile(rb"\s*0\s*(?:/[/*]|$)")
_SPACES = bytes(each if each == ord("\n") else ord(" ") for each in range(256))
_FIRST_CODE = re.compile(rb"\s*+(\S)")
_LIST_START = re.compile(rb"(?:=|\benum\b[\w ]*)\s*\{$")
_NAMED_ELLIPSIS = re.compile(rb"\.\.\.(?:(?<=\w\.\.\.)|(?<=\w \.\.\.))\)")
_KEPT = (b"define", b"include")


class Text(NamedTuple):
    source: bytes
    code: bytes  # the same offsets, with no comments, directives or contents of strings


@dataclass
class _Conditional:
    start: int  # of the current branch
    depth: int  # of brackets, where that branch starts
    last: bytes  # the character of code before that branch
    is_dead: bool
    keeps_one: bool = False
    has_kept: bool = False


def blank(text: bytes) -> bytes:
    return text.translate(_SPACES)


def _line_ends(text: bytes | bytearray) -> bytes:
    return b"\n" * text.count(b"\n")


def without_conditionals(source: bytes) -> Text:
    """Branches that are whole declarations all stay. Of those that split one, the first does."""
    return _Reader(b"\n" + source).read()


class _Reader:
    def __init__(self, source: bytes) -> None:
        self._original = source
        self._source = bytearray()
        self._code = bytearray()
        self._counted = 0  # the code before this offset is in the depth
        self._open: list[_Conditional] = []
        self._depth = 0
        self._last = b";"  # the last character of code that was kept
        self._is_in_list = False  # the last brace starts an initializer or an enum

    def read(self) -> Text:
        original, at = self._original, 0
        while match := _NOT_CODE.search(original, at):
            self._add_code(original[at : match.start()])
            text, at = match[0], match.end()
            if match["name"] is not None:
                at = self._directive(match)
            elif not text.startswith(b"/"):
                self._source += text
                self._code += b'"' + blank(text[1:])
            elif at == len(original) and not text.endswith(b"*/"):
                # In a comment that is never closed, the parser would search again from each `/*`.
                self._add_no_code(text[:2] + text[2:].replace(b"/*", b"  "))
            else:
                self._add_no_code(text)
        self._add_code(original[at:])
        return Text(bytes(self._source[1:]), bytes(self._code[1:]))

    def _add_code(self, text: bytes) -> None:
        self._source += text
        self._code += text

    def _add_no_code(self, text: bytes) -> None:
        self._source += text
        self._code += blank(text)

    def _count(self) -> None:
        code = bytes(self._code[self._counted :]).rstrip()
        self._counted = len(self._code)
        if not code:
            return
        self._depth += code.count(b"{") + code.count(b"(") - code.count(b"}") - code.count(b")")
        self._last = code[-1:]
        if (brace := max(code.rfind(b"{"), code.rfind(b"}"))) >= 0:
            self._is_in_list = bool(_LIST_START.search(code, max(brace - 80, 0), brace + 1))

    def _directive(self, match: re.Match[bytes]) -> int:
        """Gives the offset after what it has read."""
        self._count()
        name = match["name"]
        # The grammars allow none inside a list or an expression.
        if name not in _KEPT or self._last in b",(=" or self._is_in_list:
            self._conditional(name, match["rest"])
            self._add_no_code(_line_ends(match[0]))
        elif not self._depth and (run := CONSTANTS.match(self._original, match.start())):
            self._add_no_code(as_one_directive(run[0]))
            return run.end()
        else:
            self._add_no_code(_readable(match[0]))
        return match.end()

    def _conditional(self, name: bytes, condition: bytes) -> None:
        is_dead = name.endswith(b"if") and bool(_NEVER.match(condition))
        if name.startswith(b"if"):
            self._open.append(_Conditional(len(self._code), self._depth, self._last, is_dead))
        elif name.startswith((b"el", b"endif")) and self._open:
            conditional = self._open[-1]
            self._end_branch(conditional)
            conditional.start = self._counted = len(self._code)
            conditional.depth, conditional.last = self._depth, self._last
            conditional.is_dead = is_dead
            if name == b"endif":
                self._open.pop()

    def _end_branch(self, conditional: _Conditional) -> None:
        start = conditional.start
        is_balanced = self._depth == conditional.depth
        first = found[1] if (found := _FIRST_CODE.match(self._code, start)) else b""
        is_unwanted = conditional.keeps_one or (conditional.has_kept and not is_balanced)
        if conditional.is_dead or (first and is_unwanted):
            self._source[start:] = self._code[start:] = _line_ends(self._code[start:])
            self._depth, self._last = conditional.depth, conditional.last
        elif first:
            conditional.has_kept = True
            continues = conditional.last in b"=,(" or first in b"{=;"
            conditional.keeps_one = continues or not is_balanced or self._last not in b";}"


def _readable(directive: bytes) -> bytes:
    """The grammars fail on comments in a macro, on `args...`, and on spaces after an include."""

    def replace(match: re.Match[bytes]) -> bytes:
        if match[0].startswith(b"/"):
            return re.sub(rb"[ \n]\n", b"\\\\\n", blank(match[0]))
        return match[0].replace(b"/*", b"/ ")

    plain = _COMMENT_OR_QUOTED.sub(replace, directive) if b"/" in directive else directive
    plain = _NAMED_ELLIPSIS.sub(b"   )", plain)
    kept = plain.rstrip(b" \t\r\n\\")
    rest = blank(plain[len(kept) :])
    return b"\n" + rest.replace(b"\n", b"") + kept[1:] + rest.replace(b" ", b"")
