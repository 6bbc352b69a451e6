"""Finds the tags, attributes and scripts of HTML, however broken, and cuts code out of it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_ATTRIBUTES = rb"""((?:[^<>"']|"[^"]*+"|'[^']*+')*+)"""
# A comment, an interpolation or a tag. Each ends at the next of its kind, so a scan is linear.
_PIECE = re.compile(
    rb"(?s)<!--(?:(?!-->|<!--).)*+-->|\{\{((?:(?!\}\}(?!\})|\{\{).)*+)\}\}"
    rb"|<(/?)([A-Za-z][^\s/<>{]*+)" + _ATTRIBUTES + b">"
)
_ATTRIBUTE = re.compile(rb"""([^\s"'=/]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"']++)))?""")
_SCRIPT_TYPES = re.compile(rb"(?i)|module|ts|(text|application)/(java|ecma|type)script|text/babel")
_RAW_TEXT = (b"script", b"style")
VOID = frozenset(b"area base br col embed hr img input link meta source track wbr".split())
_SPACES = bytes(each if each == ord("\n") else ord(" ") for each in range(256))
_STRING = re.compile(rb"""(?s)"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'""")

Piece = tuple[int, bytes]  # code, and its offset in the file


class Attribute(NamedTuple):
    name: bytes
    value: bytes
    start: int  # of the value, if there is one


class Tag(NamedTuple):
    name: bytes  # empty for `{{ content }}`
    start: int
    end: int
    attributes: list[Attribute]
    content: bytes = b""  # of a script or a style
    is_closing: bool = False
    has_children: bool = False

    def get(self, name: bytes) -> bytes:
        return next((each.value for each in self.attributes if each.name.lower() == name), b"")

    @property
    def is_script(self) -> bool:
        """Not if it holds JSON, markup or another language."""
        is_tag = self.name.lower() == b"script" and not self.is_closing
        return is_tag and bool(_SCRIPT_TYPES.fullmatch(self.get(b"type")))


def tags(source: bytes, at: int = 0) -> Iterator[Tag]:
    while found := _PIECE.search(source, at):
        start, at = found.span()
        name = found[3]
        if found[1] is not None:
            yield Tag(b"", start, start + 2, [], found[1])
        elif found[2]:
            yield Tag(name, start, at, [], is_closing=True)
        elif name:
            attributes = [
                Attribute(each[1], each[last] if last > 1 else b"", each.start(last))
                for each in _ATTRIBUTE.finditer(source, *found.span(4))
                for last in [each.lastindex or 1]
            ]
            is_open = not found[4].endswith(b"/") and name not in VOID
            if is_open and name.lower() in _RAW_TEXT:
                closing = re.compile(rb"(?i)</" + name + rb"\b|\Z").search(source, at)
                at = closing.start() if closing else at
            yield Tag(
                name, start, found.end(), attributes, source[found.end() : at], False, is_open
            )


def tag_at(source: bytes, start: int) -> Tag | None:
    return next(tags(source, start), None) if _PIECE.match(source, start) else None


def elements(source: bytes) -> list[tuple[Tag, int]]:
    """Each opening tag and interpolation, with the offset at which its element ends."""
    found: list[tuple[Tag, int]] = []
    opened: list[int] = []
    counts: dict[bytes, int] = {}
    for tag in tags(source):
        if not tag.is_closing:
            if tag.has_children:
                opened.append(len(found))
                counts[tag.name] = counts.get(tag.name, 0) + 1
            found.append((tag, len(source) if tag.has_children else tag.end))
        elif counts.get(tag.name):
            name = None
            while name != tag.name:  # also closes what was left open inside it
                inner = found[position := opened.pop()][0]
                found[position], name = (inner, tag.start), inner.name
                counts[name] -= 1
    return found


def blank(text: bytes) -> bytes:
    """Of the same length, with the same lines."""
    return text.translate(_SPACES)


def in_place(source: bytes, pieces: Iterable[Piece]) -> bytes:
    """Blanks all but the pieces, which keep their offsets. Each must keep its lines too."""
    kept = bytearray(blank(source))
    for start, code in pieces:
        kept[start : start + len(code)] = code
    return bytes(kept)


def on_their_lines(source: bytes, pieces: Iterable[Piece]) -> bytes:
    """Only the pieces, of any length, each on the line of its offset."""
    kept: list[bytes] = []
    counted = missing = 0
    for start, code in sorted(pieces, key=lambda piece: piece[0]):
        missing += source.count(b"\n", counted, start)
        kept += (b"\n" * missing, code)
        counted, missing = start, min(missing, 0) - code.count(b"\n")
    return b"".join(kept)


def is_balanced(code: bytes) -> bool:
    """If not, it would damage the code around it."""
    bare = _STRING.sub(b"", code)
    pairs = (b"()", b"[]", b"{}")
    return all(bare.count(left) == bare.count(right) for left, right in pairs)


def pascal_case(name: bytes) -> bytes:
    return b"".join(each[:1].upper() + each[1:] for each in name.split(b"-"))
