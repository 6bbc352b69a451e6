"""Razor: C# inside markup. A component is a class, and its `@code` blocks are its members."""

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from context_aware.languages.core.language import Extraction, words
from context_aware.languages.csharp.language import CSharp
from context_aware.model.facts import EACH, INSTANCE, MANY, WHOLE_FILE, WILDCARD, Span, stem_of

if TYPE_CHECKING:
    from context_aware.languages.templates.facts import TemplateFacts

_TRANSITION = rb"(?s)@\*(?:(?!\*@).)*+(?:\*@)?|@@|(?<![\w.])@(?:await +)?(\w++|(?=[({]))"
_BRACKET = rb"""//[^\n]*+|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])'|[(){}\[\]]"""
# Between the braces of a statement, these lines are code and the others are markup.
_STATEMENT = rb"(?m)^[ \t}]*+((?:else if|var|case)\b.*+|[A-Za-z_][\w.<>?\[\]\" ]*+[=(].*;[ \t]*+$)"
_DECLARED = rb"\b(?:var|([A-Z][\w<>]*+)) (\w++)\s*+(?:(in)\s|=(?![=>]))\s*+(?:new |await )?"
_PARTIAL = rb"""(?:Partial\w*+\(\s*+|\bLayout\s*+=\s*+|<partial\s[^<>]*?\bname=)"~?([\w./-]++)\""""
_STATEMENTS = words("if for foreach while switch using lock")
_DIRECTIVES = words(
    "page namespace attribute typeparam rendermode section addTagHelper removeTagHelper media"
    " keyframes import implements layout inherits"
)
_KEYWORDS = words(
    "as async await bool case default else false if in int is nameof new not null return string"
    " this true typeof var"
)


class Razor(CSharp):
    name = "razor"
    family = "csharp"
    is_resolved = False
    is_template = True
    has_nested_packages = False
    has_global_names = True  # since `_ViewImports` and `_Imports` are not followed
    has_untyped_names = True
    builtins = CSharp.builtins | words("Html Url ViewBag ViewData TempData RenderBody Layout")

    def queries(self, path: str) -> tuple[str, ...]:
        return ("csharp/csharp",)

    def read(self, path: str, text: str) -> Extraction:
        from context_aware.languages.core.extractor import extract_code
        from context_aware.languages.templates.facts import TemplateFacts
        from context_aware.languages.templates.markup import in_place

        is_component = path.lower().endswith(".razor")
        is_class = is_component or bool(re.search(r"@functions\s*\{", text))
        name = re.sub(r"\W|^(?=\d)", "_", stem_of(path)) or "_"
        base = re.search(r"(?m)^@inherits +([\w.]+)", text)
        header = f"class {name}{f' : {base[1]}' if base else ''} {{".encode() * is_class
        source = b" " * len(header) + text.encode().rstrip()
        pieces = list(_pieces(source))
        members = [(s, source[s:e]) for word, s, e in pieces if word in ("code", "functions")]
        code = in_place(source, [(0, header), *members]).decode() + "}"
        facts = TemplateFacts(source, extract_code(self, path, code) if is_class else None)
        for word, start, end in pieces:
            _read_piece(facts, word, (start, end))
        _read_markup(facts, pieces, is_component)
        if is_component:
            facts.imports(WILDCARD, f"./{posixpath.basename(path)}.cs", 0, name)
        if not is_class:
            holes = [((s - len(word) - 1, e), not word) for word, s, e in pieces if word != "{"]
            facts.add_scripts(path, holes)
        return facts.finish(is_nested=is_class)


def _pieces(source: bytes) -> Iterator[tuple[str, int, int]]:
    """What follows each `@`: its keyword, if it has one, and the span of its code."""
    transition, at = re.compile(_TRANSITION), 0
    member, opener = re.compile(rb"[?!]?\.\w+"), re.compile(rb"\s*+[({]")
    while found := transition.search(source, at):
        at = found.end()
        if found[1] is None:
            yield "*", found.start() + 2, at
            continue
        word, bracket = found[1].decode(), opener.match(source, at)
        if word in ("code", "functions") and bracket:
            at = _closer(source, bracket.end() - 1)
            yield word, bracket.end(), at - source.endswith(b"}", 0, at)
        elif word in _STATEMENTS and bracket:
            yield word, found.end(), (at := _closer(source, bracket.end() - 1))
        elif word in ("model", "inject", "using", *_DIRECTIVES) and source[at : at + 1] == b" ":
            yield word, found.end(), (at := source.find(b"\n", at) % (len(source) + 1))
        elif not word and source.startswith(b"{", at):
            if line := re.compile(rb"\{([^\n<>@{}]*+)").match(source, at):
                yield "{", *line.span(1)
        elif not re.compile(rb"[\w:-]*+=[\"']").match(source, at):  # not as in `@onclick="…"`
            while source[at : at + 1] in (b"(", b"[") or member.match(source, at):
                step = member.match(source, at)
                at = step.end() if step else _closer(source, at)
            yield "", found.start() + 1, at


def _closer(source: bytes, start: int) -> int:
    """The offset after the bracket that closes this one."""
    depth = 0
    for each in re.compile(_BRACKET).finditer(source, start):
        depth += (each[0] in b"([{") - (each[0] in b")]}")
        if depth <= 0:
            return each.end()
    return len(source)


def _read_piece(facts: "TemplateFacts", word: str, span: Span) -> None:
    written = facts.source[span[0] : span[1]].decode().strip().rstrip(";")
    if word in ("model", "inject", "layout", "implements"):
        declared, _, name = written.rpartition(" ") if word == "inject" else (written, "", "Model")
        if steps := _instance(declared):
            facts.use(steps[:1], span[0])
            if word in ("model", "inject"):
                facts.bind(name, WHOLE_FILE, steps)
    elif word in ("", "{") or (word in _STATEMENTS and written.startswith("(")):
        _read_code(facts, span)


def _instance(declared: str) -> list[str]:
    """A type with arguments counts as a collection of the last one."""
    names = re.findall(r"(\w+)[?\[\]>\s]*$", declared[-200:])
    return [*names, INSTANCE, *[MANY] * declared.endswith((">", "]"))] if names else []


def _read_code(facts: "TemplateFacts", span: Span) -> None:
    from context_aware.languages.templates.chains import chains

    found = sorted(each for each in chains(facts.source, *span) if each.steps[0] not in _KEYWORDS)
    declared = list(re.compile(_DECLARED).finditer(facts.source, *span))
    values = {each.start: each.steps for each in found}
    for each in declared:
        held = values.get(each.end(), [])
        held = _instance(each[1].decode()) if each[1] else held and [*held, *[EACH] * bool(each[3])]
        facts.bind(each[2].decode(), (span[1], WHOLE_FILE[1]), held)
    names = {each.start(2) for each in declared}
    for offset, steps, _ in found:
        if offset not in names:
            facts.use(steps, offset)


def _read_markup(
    facts: "TemplateFacts", pieces: list[tuple[str, int, int]], is_component: bool
) -> None:
    from context_aware.languages.templates.markup import blank, tags

    markup = bytearray(facts.source)
    for word, start, end in pieces:
        if word in ("*", "code", "functions"):
            markup[start:end] = blank(facts.source[start:end])
    for each in re.finditer(_PARTIAL, markup):
        name = each[1].decode()
        facts.link(f"*{name}" if name[0] == "/" else f"./{name}|Shared/{name}", each.start(1))
    for _, start, end in pieces:
        markup[start:end] = blank(facts.source[start:end])
    for tag in tags(bytes(markup)):
        if tag.name.lower() in (b"script", b"style"):
            markup[tag.end : tag.end + len(tag.content)] = blank(tag.content)
        is_child = is_component and tag.name[:1].isupper() and not tag.is_closing
        if is_child:
            facts.use([tag.name.decode().rpartition(".")[2], "()"], tag.start)
        for name, value, start in tag.attributes:
            if name in (b"asp-for", b"asp-validation-for") and value.replace(b".", b"").isalnum():
                facts.use(["Model", value.decode()], start)
            elif name.startswith(b"@") or (is_child and name.startswith((b"On", b"Model"))):
                _read_code(facts, (start, start + len(value)))
    for each in re.finditer(_STATEMENT, markup):
        _read_code(facts, each.span(1))
