"""Gathers the facts of a template: its own code's, and those of its inline scripts."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from context_aware.languages import language_named
from context_aware.languages.core.language import Extraction
from context_aware.languages.templates import links
from context_aware.languages.templates.markup import Piece, Tag, blank, in_place, is_balanced, tags
from context_aware.model.facts import (
    NO_PARENT,
    TEMPLATE,
    WHOLE_FILE,
    WILDCARD,
    Binding,
    Import,
    Outline,
    Span,
    Symbol,
    Usage,
    Use,
    Written,
)

_HAS_SCRIPT = re.compile(rb"""<script|<SCRIPT|\son[a-z]+=["']""")
_SCRIPT_FILE = re.compile(rb"[\w./@-]{1,200}\.[cm]?[jt]sx?\b")
_MINIFIED_LINE_LENGTH = 500
_LONGEST_SIGNATURE = 200
_MOST_LEVELS = 40


class TemplateFacts:
    def __init__(self, source: bytes, code: Extraction | None = None) -> None:
        """`code` is what a grammar found, at the offsets of `source`."""
        self.source = source
        self.outline, self.usage, self.problem = code or (Outline(), Usage(), "")
        self._line_starts = [0, *(each.end() for each in re.finditer(b"\n", source))]
        self._variables: set[str] = set()

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def use(self, steps: Iterable[str], offset: int) -> None:
        self.usage.uses.append(Use(".".join(steps), offset, self.line(offset)))

    def variable(self, steps: list[str], offset: int) -> None:
        """A chain that starts with what the template was given, so with no definition's name."""
        self._variables.add(steps[0])
        if len(steps) > 1:
            self.use(steps, offset)

    def bind(self, name: str, scope: Span, *values: list[str]) -> None:
        written = tuple(Written(".".join(each), max(scope[0] - 1, 0)) for each in values if each)
        self.usage.bindings.setdefault(name, []).append(Binding(scope, written))

    def link(self, name: str, offset: int) -> None:
        for fact in links.link(name, offset, self.line(offset)):
            if isinstance(fact, Use):
                self.usage.uses.append(fact)
            else:
                self.outline.imports.append(fact)

    def imports(self, alias: str, name: str, offset: int, member: str = "") -> None:
        if links.is_file_name(name):
            line = self.line(offset)
            self.outline.imports.append(Import(alias, TEMPLATE + name, member, line=line))

    def define(self, name: str, header: Span, end: int) -> None:
        """A macro or a named part."""
        start, body_start = header
        signature = " ".join(self.source[start:body_start].decode().split())
        symbol = Symbol(
            kind="function",
            name=name,
            parent=NO_PARENT,
            start_line=self.line(start),
            end_line=self.line(max(end - 1, start)),
            name_line=self.line(start),
            span=(start, end),
            body_start=body_start,
            scope=WHOLE_FILE,
            signature=signature[:_LONGEST_SIGNATURE],
        )
        self.outline.symbols.append(symbol)

    def add_scripts(self, path: str, holes: Iterable[tuple[Span, bool]] | None) -> None:
        """`holes` are the template's own tags, and whether each prints a value; None in plain HTML.

        In a template, names are looked up in its own language. So of its scripts' uses, only those
        of its own functions and of the script files that it loads are kept.
        """
        if not _HAS_SCRIPT.search(self.source):
            return
        markup = bytearray(self.source)
        for (start, end), prints in holes or ():
            markup[start:end] = b"_" * prints + blank(self.source[start + prints : end])
        found = [tag for tag in tags(bytes(markup)) if tag.attributes or tag.content]
        files = [tag for tag in found if tag.is_script and tag.get(b"src")]
        for tag in files:
            self._load(tag)
        if not (pieces := [piece for tag in found for piece in _script_code(tag)]):
            return
        from context_aware.languages.core.extractor import extract_code

        code = in_place(self.source, pieces).decode(errors="replace")
        outline, usage, problem = extract_code(language_named("javascript"), path, code)
        if holes is None:
            self.outline.imports += outline.imports
            self.outline.symbols, self.usage, self.problem = outline.symbols, usage, problem
            return
        own = {symbol.name for symbol in outline.symbols}
        builtins = language_named("javascript").builtins
        for use in usage.uses:
            first, *rest = use.expression.split(".")[:2]
            is_call = rest == ["()"] and first.isidentifier()
            is_local = first in usage.bindings or first in builtins
            if first in own or (files and is_call and not is_local):
                self.use([first, *rest[:is_call]], use.offset)
        self.usage.requests += usage.requests
        self.outline.symbols += (
            replace(each, parent=NO_PARENT, values=(), bases=(), owner="", name=each.short_name)
            for each in outline.symbols
        )

    def _load(self, script: Tag) -> None:
        """What a classic script defines is global."""
        written = self.source[script.start : script.end]
        found = _SCRIPT_FILE.search(written, written.lower().find(b"src"))
        if found and b"//" not in written:
            name = found[0].decode()
            choices = [] if name.startswith("/") else [f"./{name}"]
            choices.append("*/" + name.lstrip("./"))
            alias = "" if script.get(b"type") == b"module" else WILDCARD
            self.imports(alias, "|".join(choices), script.start)

    def finish(self, is_nested: bool = False) -> Extraction:
        """`is_nested` if all its symbols came from one grammar, with their parents."""
        known = {each.alias for each in self.outline.imports}
        for name in sorted(self._variables - known):
            self.usage.bindings.setdefault(name, []).append(Binding(WHOLE_FILE, ()))
        self.usage.uses.sort(key=lambda use: use.offset)
        if not is_nested:
            self.outline.symbols = _nested(self.outline.symbols)
        return Extraction(self.outline, self.usage, self.problem)


def _script_code(tag: Tag) -> Iterator[Piece]:
    is_minified = len(tag.content) > _MINIFIED_LINE_LENGTH * (tag.content.count(b"\n") + 1)
    if tag.is_script and tag.content.strip() and not is_minified:
        yield tag.end, tag.content + b";"
    for name, value, start in tag.attributes:
        is_handler = name.lower().startswith(b"on") and name.isalpha() and b"(" in value
        if is_handler and is_balanced(value):
            yield start - 1, b"{%b}" % value


def _nested(symbols: list[Symbol]) -> list[Symbol]:
    """In source order, with their parents, their qualified names and distinct ids."""
    kept: list[Symbol] = []
    opened: list[int] = []
    for symbol in sorted(symbols, key=lambda each: (each.span[0], -each.span[1])):
        while opened and kept[opened[-1]].span[1] <= symbol.span[0]:
            opened.pop()
        symbol.name, symbol.parent, symbol.suffix = symbol.short_name, NO_PARENT, ""
        if len(opened) >= _MOST_LEVELS:
            continue
        if opened:
            symbol.parent = opened[-1]
            symbol.name = f"{kept[symbol.parent].name}.{symbol.name}"
        opened.append(len(kept))
        kept.append(symbol)
    namesakes: dict[tuple[str, str], list[Symbol]] = {}
    for symbol in kept:
        namesakes.setdefault((symbol.kind, symbol.name), []).append(symbol)
    for group in namesakes.values():
        for number, symbol in enumerate(group if len(group) > 1 else (), 1):
            symbol.suffix = f"#{number}"
    return kept
