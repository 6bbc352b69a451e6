"""The definitions in SQL of any dialect. Only the start of each statement has to be understood."""

import re
from collections.abc import Iterator

from context_aware.languages.formats.parts import Part, masked
from context_aware.model.facts import SymbolKind

_HIDDEN = re.compile(
    r"""(?x) --.* | (?m:^)\#.* | /\*(?s:.*?)(?:\*/|\Z)
    | (?P<string> '(?:[^'\\]|\\'(?![\s,;)])|\\\\|\\)*+'?
                | (?<!END)(?<!END[ ])(?<!DELIMITER[ ]) (?P<tag>\$\w*\$) (?s:.*?) (?P=tag) )"""
)
_WORD = r'(?:"[^"\n]{1,200}"|`[^`\n]{1,200}`|\[[^\]\n]{1,200}\]|\w[\w$]*+)'
_DEFINITION = re.compile(
    rf"""(?ix) (?:^|(?<=;)) [ \t]*+ (?P<head> (?:CREATE|ALTER) \s+ (?:[^\s;(]++\s+){{0,6}}?
    (?P<what> TABLE|VIEW|FUNCTION|PROCEDURE|PROC|TRIGGER|INDEX|TYPE|DOMAIN|SEQUENCE|POLICY ) \s+
    (?:(?:IF|NOT|EXISTS|ONLY|CONCURRENTLY)\s+)* (?:{_WORD}\.)* (?!ON\b) (?P<name>{_WORD}) )""",
    re.MULTILINE,
)
_KINDS: dict[str, SymbolKind] = {
    **dict.fromkeys(("TABLE", "VIEW", "TYPE", "DOMAIN"), "class"),
    **dict.fromkeys(("FUNCTION", "PROCEDURE", "PROC", "TRIGGER"), "function"),
}
_STEPS = re.compile(
    r"(?im);|^GO\b|^/$|\b(?:BEGIN|CASE|END(?!\s+(?:IF|LOOP|WHILE|REPEAT)\b)(?:\s+CASE)?)\b"
)
_BODY = re.compile(r"(?i)\b(?:AS|BEGIN|IS)\b|;|$")
_CONSTRAINT = re.compile(
    r"(?i)(?:CONSTRAINT|PRIMARY|FOREIGN|UNIQUE|CHECK|FULLTEXT|EXCLUDE|LIKE)\b"
    r"|(?:KEY|INDEX)\s*(?!VARCHAR|CHAR)\S*\s*\("
)


def sql(text: str) -> list[Part]:
    code, parts = masked(text, _HIDDEN), []
    found = list(_DEFINITION.finditer(code))
    for match, following in zip(found, [*found[1:], None], strict=False):
        start, what = match.start("head"), match["what"].upper()
        kind, is_new = _KINDS.get(what, "variable"), match["head"][0] in "Cc"
        limit = following.start() if following else len(code)
        end = start + len(code[start : _end(code, match.end(), limit, kind)].rstrip())
        has_columns = kind == "class" and is_new and code[match.end() : end].lstrip()[:1] == "("
        body = _BODY.search(code, match.end(), end)
        head_end = match.end() if has_columns or not body else body.start()
        name = match["name"].strip('"`[]')
        # A change of a table is no second definition of it.
        parts.append(
            Part(name, start, end, 0, kind if is_new else "variable", text[start:head_end])
        )
        if has_columns:
            parts += _columns(text, code, code.index("(", match.end()) + 1, end)
    return parts


def _end(code: str, start: int, limit: int, kind: SymbolKind) -> int:
    """A routine's body has semicolons of its own."""
    depth = 0
    for step in _STEPS.finditer(code, start, limit):
        word = step[0].upper()
        if word in ("GO", "/"):
            return step.start()
        if word == ";" and depth <= 0:
            return step.end()
        if word != ";" and kind == "function":
            depth += -1 if word.startswith("END") else 1
            if not depth and re.match(r"\s*(?://|\$\$)", code[step.end() : step.end() + 9]):
                return step.end()
    return limit


def _columns(text: str, code: str, start: int, end: int) -> Iterator[Part]:
    depth = 0
    for mark in re.compile(r"[(),]").finditer(code, start, end):
        depth += {"(": 1, ")": -1, ",": 0}[mark[0]]
        if depth < 0 or (not depth and mark[0] == ","):
            written = code[start : mark.start()]
            first, last = mark.start() - len(written.lstrip()), start + len(written.rstrip())
            name = re.match(_WORD, written.lstrip())
            if name and not _CONSTRAINT.match(code, first, last):
                yield Part(name[0].strip('"`[]'), first, last, 1, signature=text[first:last])
            start = mark.end()
        if depth < 0:
            return
