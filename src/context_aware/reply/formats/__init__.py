"""One renderer for each format: a module here, with the name that `Format` gives it."""

import re
from collections.abc import Sequence
from importlib import import_module
from typing import Protocol, TypeVar, cast

from context_aware.model.results import Item
from context_aware.reply.document import Document, Part, Row
from context_aware.text.tokens import SPARE_TOKENS, count_tokens

P = TypeVar("P")

# XML 1.0 has no way to write these, so control characters become their pictures: ␀ ␌ ␛.
_FORBIDDEN = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_INTERCHANGEABLE = ("xml", "markdown", "json")


class Renderer(Protocol):
    def render(self, document: Document) -> str: ...

    def write(self, part: Part) -> str:
        """One part, as it stands in a document."""

    def heading(self, part: Part) -> str:
        """What the part shares with others, and so costs only once."""


def renderer(format: str) -> Renderer:
    return cast(Renderer, import_module(f"{__name__}.{format}"))


def renderers_for(format: str) -> Sequence[Renderer]:
    """Those in which a reply has to fit. XML, Markdown and JSON always hold the same reply."""
    names = ("xml", "markdown") if format in _INTERCHANGEABLE else (format,)
    return [renderer(name) for name in names]


def document_tokens(document: Document, format: str = "xml") -> int:
    texts = (each.render(document) for each in renderers_for(format))
    return SPARE_TOKENS + max(written_tokens(text, document.parts) for text in texts)


def written_tokens(text: str, parts: Sequence[Part]) -> int:
    """Source that stands verbatim is counted apart, so that its count comes from the cache."""
    markup, tokens, start = [], 0, 0
    for source in (part.text for part in parts if isinstance(part, Item) and "\n" in part.text):
        if (found := text.find(source, start)) < 0:
            break
        markup.append(text[start:found])
        tokens, start = tokens + count_tokens(source), found + len(source)
    return tokens + count_tokens("".join([*markup, text[start:], "\n"]))


def parts_of(document: Document, kind: type[P]) -> list[P]:
    return [part for part in document.parts if isinstance(part, kind)]


def why_empty(document: Document) -> str:
    """What to say if nothing uses the subject. Any notice may mean that something is left over."""
    groups = {row.group for row in parts_of(document, Row)}
    if not groups.isdisjoint(("callers", "tests")):
        return ""
    if not document.is_complete:
        return "None before the search stopped."
    is_left_over = document.notices or not groups.isdisjoint(("importers", "mentions", "paths"))
    return "" if is_left_over else "None found."


def printable(text: str) -> str:
    return _FORBIDDEN.sub(lambda m: chr(0x2400 + ord(m[0])) if m[0] < " " else "\ufffd", text)


def remark_of(item: Item) -> str:
    if _FORBIDDEN.search(item.text) is None:
        return item.remark
    return "; ".join(filter(None, (item.remark, "control characters are shown as their pictures")))


def lines_of(item: Item) -> str:
    return f"{item.start_line}-{item.end_line}" if item.start_line else ""
