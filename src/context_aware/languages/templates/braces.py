"""Turns Svelte and Astro, whose markup has its code in single braces, into one script."""

import re
from collections.abc import Callable

from context_aware.languages.templates.markup import VOID, is_balanced, tag_at

_IN_MARKUP = re.compile(
    rb"<!--|\{|/?>|<(?P<closing>/)?(?P<tag>[A-Za-z][\w.:-]*+|(?=>))"
    rb"|\s(?:use|transition|in|out|animate):(?P<action>[A-Za-z_$][\w$.]*+)"
    rb"|\s(?:bind|class|style):(?P<short>[A-Za-z_$][\w$]*+)(?=[\s/>])"
)
_IN_CODE = re.compile(
    rb"""(?s)"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|[^`\\])*+`"""
    rb"|(?<![\\:])//[^\n]*+|/\*(?:(?!\*/|/\*).)*+\*/|[{}]"
    rb"|(?:[(,?:&|{]|=>|\breturn)\s*+(?P<markup>)(?=<[A-Za-z>])"
)
_NEXT_ELEMENT = re.compile(rb"\s*+(?=<[A-Za-z>])")
_FRONTMATTER = re.compile(rb"(?s)\s*+---(.*?\n)---")
_MOST_LEVELS = 40

_EACH = re.compile(rb"(?s)#each(.*)\bas\s+(\{.*?\}|\[.*?\]|[\w$]+)(\s*,\s*[\w$]+)?(.*)")
_AWAIT = re.compile(rb"(?s)#await(.*?)(?:\s(?:then|catch)\b(.*))?")
# What the start of a block gives way to. The rest of it takes the place of `%b`.
_BLOCKS = (
    (b"#if", b"{[%b];"),
    (b"#key", b"{[%b];"),
    (b"#each", b"{[%b];"),
    (b"#snippet", b"function %b{"),
    (b":else if", b"}{[%b];"),
    (b":else", b"}{%b"),
    (b":then", b"}{let %b=0;"),
    (b":catch", b"}{let %b=0;"),
    (b"@const", b"let %b;"),
    (b"const ", b"let %b;"),
    (b"let ", b"let %b;"),
    (b"@html", b"[%b];"),
    (b"@render", b"[%b];"),
    (b"@attach", b"[%b];"),
    (b"@debug", b"[%b];"),
)


def svelte_script(source: bytes) -> bytes:
    return _Reader(source, 0, _svelte_statement).markup(level=0)


def astro_script(source: bytes) -> bytes:
    head = _FRONTMATTER.match(source)
    start = head.end() if head else 0
    code = _lines(source[: head.start(1)]) + head[1] + b";" if head else b""
    return code + _Reader(source, start, lambda code: b"[%b];" % code).markup(level=0)


class _Reader:
    def __init__(self, source: bytes, start: int, statement: Callable[[bytes], bytes]) -> None:
        self._source = source
        self._at = start
        self._statement = statement

    def markup(self, level: int) -> bytes:
        """At level 0, statements for the rest of the file. Inside code, one element as a list."""
        kept, depth, step, end = [], 0, 0, b"," if level else b";"
        while found := _IN_MARKUP.search(self._source, self._at):
            kept.append(self._skip_to(found.end()))
            token, tag = found[0], found["tag"]
            if token == b"<!--":
                kept.append(self._skip_to(self._source.find(b"-->", self._at)))
            elif token == b"{":
                code = self._code(level)
                is_usable = is_balanced(code) and self._at <= len(self._source)
                written = b"[%b]," % code if level else self._statement(code)
                kept.append(written if is_usable else _lines(code))
            elif tag in (b"script", b"style") and not found["closing"]:
                kept.append(self._raw_text(found.start(), is_kept=not level))
                depth, step = depth + self._source.startswith(b"</", self._at), 0
            elif tag is not None:
                step = -1 if found["closing"] else int(tag not in VOID)
                if step > 0 and (tag[:1].isupper() or b"." in tag) and b"-" not in tag:
                    kept.append(tag.partition(b":")[0] + b"()" + end)
            elif token.endswith(b">"):
                depth, step = depth + step * (token == b">"), 0
                if level and depth <= 0:
                    break
            else:
                kept.append((found["short"] or found["action"] + b"()") + end)
        else:
            kept.append(self._skip_to(-1))
        return b"".join(kept)

    def _code(self, level: int) -> bytes:
        """Up to the closing brace. If there is none, the reader ends up past the file's end."""
        source, kept, depth = self._source, [], 1
        while found := _IN_CODE.search(source, self._at):
            depth += found[0].startswith(b"{") - (found[0] == b"}")
            kept.append(source[self._at : found.end() - (depth == 0)])
            self._at = found.end()
            if depth == 0:
                return b"".join(kept)
            while (
                found["markup"] is not None
                and level < _MOST_LEVELS
                and (sibling := _NEXT_ELEMENT.match(source, self._at))
            ):
                kept += (self._skip_to(sibling.end()), b"[0,%b]" % self.markup(level + 1))
        self._at = len(source) + 1
        return b""

    def _raw_text(self, start: int, is_kept: bool) -> bytes:
        """The rest of a script or a style, up to its closing tag."""
        if (tag := tag_at(self._source, start)) is None:
            return b""
        if not tag.has_children:
            return self._skip_to(tag.end - 2)
        head, body = self._skip_to(tag.end - 1), self._skip_to(tag.end + len(tag.content))
        return head + (tag.content + b";" if is_kept and tag.is_script else body)

    def _skip_to(self, end: int) -> bytes:
        start, self._at = self._at, max(end if end >= 0 else len(self._source), self._at)
        return b"\n" * self._source.count(b"\n", start, self._at)


def _svelte_statement(code: bytes) -> bytes:
    if code.startswith(b"/") and code[1:].strip().isalpha():
        return b"}" + _lines(code)
    if code.startswith(b"#each") and len(code) < 2000 and (each := _EACH.fullmatch(code)):
        listed, item, index, key = each.groups(b"")
        written = b"{let %b=(%b)[0]%b;%b;" % (b" ".join(item.split()), listed, index, key)
        return written + b"\n" * (code.count(b"\n") - written.count(b"\n"))
    if awaited := _AWAIT.fullmatch(code):
        name = awaited[2] or b""
        written = b"{[%b];%b" % (awaited[1], b"let %b=0;" % name if name.strip() else b"")
        return written + b"\n" * (code.count(b"\n") - written.count(b"\n"))
    if code.strip() in (b":then", b":catch"):
        return b"}{" + _lines(code)
    start, form = next((each for each in _BLOCKS if code.startswith(each[0])), (b"", b"[%b];"))
    return form % code[len(start) :]


def _lines(text: bytes) -> bytes:
    return b"\n" * text.count(b"\n")
