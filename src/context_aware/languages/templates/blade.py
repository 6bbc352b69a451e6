"""Blade: PHP inside markup, with directives."""

import re
from collections.abc import Iterator

from context_aware.languages.core.language import Extraction
from context_aware.languages.php.language import Php
from context_aware.model.facts import INSTANCE, WHOLE_FILE, Span

_OPENING = b"<?php "
_PIECE = (
    rb"(?s)\{\{--(?:(?!--\}\}).)*+(?:--\}\})?|@verbatim(?:(?!@endverbatim).)*+|@\{\{|@@"
    rb"|\{\{(?P<echo>(?:(?!\}\}|\{\{).)*+)\}\}|\{!!(?P<raw>(?:(?!!!\}|\{!!).)*+)!!\}"
    rb"|@php\b(?!\s*+\()(?P<block>(?:(?!@endphp).)*+)(?:@endphp)?"
    rb"|<\?(?:php|=)(?P<php>(?:(?!\?>).)*+)(?:\?>)?"
    rb"""|<x-(?P<component>[\w.-]++)(?!:)|\s:[\w-]++="(?P<bound>\$[^"]*+|[\w\\]++(?:::|\()[^"]*+)\""""
    rb"|(?<![\w.])@(?P<directive>\w++)[ \t]*+(?=\()"
)
_BRACKET = rb"""(?s)"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[()]"""
_VIEW = rb"""['"]([\w./-]++)['"]"""
_INCLUDES = rb"include\w*|extends\w*|each|component"
_CSS_RULES = (b"media", b"supports", b"import", b"container", b"scope")


class Blade(Php):
    name = "blade"
    family = "php"
    is_resolved = False
    is_template = True
    has_untyped_names = True
    has_global_names = True

    def claims(self, path: str, text: str) -> bool:
        return path.lower().endswith(".blade.php")

    def queries(self, path: str) -> tuple[str, ...]:
        return ("php/php",)

    def read(self, path: str, text: str) -> Extraction:
        from context_aware.languages.core.extractor import extract_code
        from context_aware.languages.templates.facts import TemplateFacts
        from context_aware.languages.templates.markup import in_place

        source = b" " * len(_OPENING) + text.encode()
        found = list(_pieces(source))
        pieces = [(0, _OPENING), *(each for tag, end in found for each in _code(tag, end))]
        code = in_place(source, pieces).decode() + ";"
        facts = TemplateFacts(source, extract_code(self, path, code))
        holes: list[tuple[Span, bool]] = []
        for tag, end in found:
            verb, arguments = tag["directive"] or b"", source[tag.end() : end]
            for name in _views(tag, arguments):
                facts.link(name, tag.start())
            if verb == b"inject" and len(named := re.findall(rb"\w+(?=['\"]|::)", arguments)) == 2:
                facts.bind(f"${named[0].decode()}", WHOLE_FILE, [named[1].decode(), INSTANCE])
            if not tag["component"] and not tag["bound"]:
                prints = bool(tag["echo"] or tag["raw"]) or verb in (b"json", b"js")
                holes.append(((tag.start(), end), prints))
        facts.add_scripts(path, holes)
        return facts.finish()


def _pieces(source: bytes) -> Iterator[tuple[re.Match[bytes], int]]:
    """Each with its end, which for a directive is that of its arguments."""
    piece, bracket, at = re.compile(_PIECE), re.compile(_BRACKET), 0
    while found := piece.search(source, at):
        at, depth = found.end(), 0
        if found["directive"]:
            for each in bracket.finditer(source, at):
                depth, at = depth + (each[0] == b"(") - (each[0] == b")"), each.end()
                if not depth:
                    break
            if depth:
                return
        yield found, at


def _code(tag: re.Match[bytes], end: int) -> Iterator[tuple[int, bytes]]:
    """Statements at their own offsets. There is room for a `;` only before each."""
    kind = tag.lastgroup or ""
    if kind in ("echo", "raw", "bound"):
        yield tag.start(kind) - 2, b";[%b]" % tag[kind]
    elif kind in ("block", "php"):
        yield tag.start(kind) - 1, b";" + tag[kind]
    elif kind == "directive" and tag[kind] not in _CSS_RULES:
        is_loop = tag[kind] in (b"foreach", b"forelse", b"for")
        yield tag.start(), b";" + tag[kind].replace(b"forelse", b"foreach") * is_loop
        yield tag.end(), (b"(%b)" if is_loop else b"[%b]") % tag.string[tag.end() + 1 : end - 1]


def _views(tag: re.Match[bytes], arguments: bytes) -> list[str]:
    if tag["component"]:
        name = "components/" + tag["component"].decode().replace(".", "/")
        return [f"{name}|{name}/index"]
    if not re.fullmatch(_INCLUDES, tag["directive"] or b""):
        return []
    # Its data follows in a list.
    head = arguments.partition(b"]" if tag["directive"].endswith(b"First") else b"[")[0]
    names = [each.decode().replace(".", "/") for each in re.findall(_VIEW, head)]
    if tag["directive"] in (b"includeWhen", b"includeUnless"):
        return names[-1:]
    return names if tag["directive"].endswith(b"First") else names[:1]
