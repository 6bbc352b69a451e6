"""Turns a Vue component into one script."""

import re
from collections.abc import Iterator

from context_aware.languages.templates.markup import (
    Attribute,
    Piece,
    Tag,
    elements,
    is_balanced,
    on_their_lines,
    pascal_case,
)

_LOOP = re.compile(rb"(?s)\s*\(?\s*(\{.*\}|\[.*\]|[^\s,()]+)([^()]*?)\)?\s(?:in|of)\s(.*)")
_is_component = re.compile(rb"[A-Z][\w.]*|[a-zA-Z]\w*(-\w+)+").fullmatch
_ENTITIES = ((b"&lt;", b"<"), (b"&gt;", b">"), (b"&quot;", b'"'), (b"&amp;", b"&"))


def as_script(source: bytes) -> bytes:
    pieces: list[Piece] = []
    closers: list[Piece] = []
    block_end, is_markup = 0, False
    for tag, end in elements(source):
        if tag.start >= block_end and tag.name:  # a top-level block
            block_end = end
            is_markup = tag.name == b"template" and tag.get(b"lang") in (b"", b"html")
        if tag.is_script:
            pieces.append((tag.end, tag.content + b";"))
        elif is_markup and tag.start < block_end and tag.name != b"style":
            code = list(_statements(tag))
            if any(text.startswith(b"let ") for _, text in code):
                # The element's own attributes see its loop's names, in whichever order they stand.
                code.insert(0, (tag.start, b"{"))
                closers.append((end, b"}"))
            pieces += code
    return on_their_lines(source, closers + pieces)


def _statements(tag: Tag) -> Iterator[Piece]:
    if not tag.name and is_balanced(tag.content):
        yield tag.end, b"[%b];" % _decoded(tag.content)
    if _is_component(tag.name):
        yield tag.start, pascal_case(tag.name) + b"();"
    for each in tag.attributes:
        if is_balanced(each.value) and (code := _directive(each)):
            yield each.start, code


def _directive(attribute: Attribute) -> bytes:
    name, value = attribute.name, _decoded(attribute.value)
    if not value.strip():  # `:user-name` is short for `:user-name="userName"`
        short = pascal_case(name[1:]) if name.startswith(b":") else b""
        return short[:1].lower() + short[1:] + b";" if short.isalnum() else b""
    if name == b"v-for":
        if not (loop := _LOOP.fullmatch(value[:2000])):
            return b""
        head = b"\n" * value.count(b"\n", 0, loop.start(3))
        item, others = (b" ".join(each.split()) for each in loop.group(1, 2))
        return b"let %b=(%b%b)[0]%b;" % (item, head, loop[3], others)
    if name.startswith((b"#", b"v-slot", b"slot-scope")):
        return b"let %b=$slots;" % value
    if name.startswith((b"@", b"v-on:")):
        is_function = value.lstrip().startswith((b"function", b"{"))
        return (b"[%b];" if is_function else b"{%b};") % value
    return b"[%b];" % value if name.startswith((b":", b"v-")) else b""


def _decoded(code: bytes) -> bytes:
    for entity, character in _ENTITIES if b"&" in code else ():
        code = code.replace(entity, character)
    return code
