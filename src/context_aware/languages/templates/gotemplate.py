"""Reads Go's templates."""

import re
from typing import NamedTuple

from context_aware.languages.core.language import Extraction, words
from context_aware.languages.templates.chains import NAME, STRING
from context_aware.languages.templates.facts import TemplateFacts
from context_aware.model.facts import EACH, UNKNOWN, WHOLE_FILE

_ACTION = re.compile(rb"(?s)\{\{-?\s*+((?:(?!\}\}|\{\{).)*+)\}\}")
_TOKEN = re.compile(
    STRING
    + rb"|`[^`]*+`|(?:\$\w*+|%b|(?=\.\w))(?:\.%b)*+(?<=[\w$\x80-\xff])|:=|[^\s-]" % (NAME, NAME)
)
_BLOCKS = words("block define if range with")
_BUILT_IN = _BLOCKS | words(
    "and break call continue else end eq false ge gt html include index js le len lt ne nil not or"
    " print printf println slice template true urlquery"
)


class _Block(NamedTuple):
    action: re.Match[bytes]
    dot: list[str]  # what `.` stands for inside it
    defined: str


def read(path: str, source: bytes) -> Extraction:
    facts = TemplateFacts(source)
    opened: list[_Block] = []
    holes = []
    for action in _ACTION.finditer(source):
        is_comment = action[1].startswith(b"/*")
        found = [] if is_comment else list(_TOKEN.finditer(source, *action.span(1)))
        tokens = [(each[0].decode(errors="replace"), each.start()) for each in found if each[0]]
        verb = tokens[0][0] if tokens else ""
        holes.append((action.span(), bool(verb) and verb not in _BLOCKS | {"else", "end"}))
        if verb in ("else", "end") and opened:
            closed = opened.pop()
            if closed.defined:
                facts.define(closed.defined, closed.action.span(), action.end())
        dot = opened[-1].dot if opened else []
        value = _pipeline(facts, tokens, dot)
        if verb == "range":
            value = _element(facts, value, action.end())
        if [text for text, _ in tokens].count(":=") == 1:
            name = tokens[[text for text, _ in tokens].index(":=") - 1][0]
            facts.bind(name, (action.end(), WHOLE_FILE[1]), value)
        if verb in ("define", "block"):
            opened.append(_Block(action, [], _name(tokens[1][0]) if tokens[1:] else ""))
        elif verb in _BLOCKS or verb == "else":
            opened.append(_Block(action, value if verb in ("range", "with") else dot, ""))
    for block in opened:
        if block.defined:
            facts.define(block.defined, block.action.span(), len(source))
    facts.add_scripts(path, holes)
    return facts.finish()


def _pipeline(facts: TemplateFacts, tokens: list[tuple[str, int]], dot: list[str]) -> list[str]:
    """Records its uses, and gives its value if that is a plain chain."""
    value: list[str] = []
    has_calls = False
    texts = ["", *(text for text, _ in tokens), ""]
    for before, (text, offset), after in zip(texts, tokens, texts[2:], strict=False):
        first, *members = text.split(".")
        if text[0] in '"`':
            if before in ("template", "block", "include", "partial"):
                _include(facts, text, offset, is_file=before == "partial")
        elif text == ".":
            value = dot
        elif first.startswith("$") or not first:
            value = _chain(first, members, [] if before == ")" else dot)
            is_called = before in ("", "(", "|", "if", "with", ":=") and after not in ("", ")", "|")
            facts.variable([*value, *["()"] * (is_called and bool(members))], offset)
        elif first.isidentifier():
            has_calls |= first not in _BLOCKS
            if first not in _BUILT_IN:
                facts.use([first, "()"], offset)
    return [] if has_calls else value


def _chain(first: str, members: list[str], dot: list[str]) -> list[str]:
    if first not in ("", "$"):
        return [first, *members]
    if not first and dot:
        return [*dot, *members]
    # A field is exported, so a name in small letters is the key of a map.
    return members if members and not members[0][:1].isupper() else [UNKNOWN, *members]


def _element(facts: TemplateFacts, listed: list[str], start: int) -> list[str]:
    """A name for the element of a loop. Its type may be known, or be guessed from that name."""
    if not listed:
        return []
    name = "$" + re.sub("s$", "", re.sub("ies$", "y", listed[-1].lstrip("$")))
    facts.bind(name, (start, WHOLE_FILE[1]), [*listed, EACH])
    return [name]


def _include(facts: TemplateFacts, quoted: str, offset: int, is_file: bool) -> None:
    if is_file or re.search(r"\.(html?|tmpl|tpl|gohtml)\W$", quoted):
        facts.link(quoted[1:-1], offset)
    elif name := _name(quoted):
        facts.use([name, "()"], offset)


def _name(quoted: str) -> str:
    return re.sub(r"\W", "_", quoted[1:-1])[:200]
