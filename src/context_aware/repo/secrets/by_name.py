"""Finds the values that stand under a secret's name, in settings, code and prose."""

import re
from collections.abc import Iterator
from functools import cache

from context_aware.repo.secrets.by_shape import Span
from context_aware.repo.secrets.judging import (
    Place,
    is_secret,
    is_stand_in,
    may_name_a_secret,
    place_of,
)

# One pattern for each way that a name may end, since `re` is quick only from a literal start.
_AFTER_NAME = (
    rb"(?:[_.-]?(?:base|value|prod|production|live|dev|staging|test)|_?\d{1,2})?"
    rb"(?=\\?[\"'\]]{0,2}[ \t]*+(?:[:=,<>{?\[]|\|\||\(?[\"']|value=)| ++[^\s=]++ *+(?:$|=|-))"
)
_NAME_ENDS = [
    re.compile(ending + _AFTER_NAME, re.MULTILINE)
    for ending in (
        *(rb"pass(?:word|wd|phrase)?", rb"pwd", rb"secret", rb"token", rb"key"),
        *(rb"auth(?:orization)?", rb"credentials?", rb"salt"),
    )
]
_NAME_BACKWARDS = re.compile(r"[\w.-]*")
_LONGEST_NAME = 60

_QUOTED = (
    r"""(?:[rbuL@]|u8)?(?P<quote>\"\"\"|'''|\\?["'`])(?!(?P=quote))"""
    r"""(?P<quoted>(?>\\.|''|.){1,4000}?)(?P=quote)(?!')"""
)
_VALUE = rf"(?:{_QUOTED}|(?P<bare>[^\s\"'`].{{0,4000}}))"
_TYPE = r"(?::[ \t]*&?[\w.\[\]?|' ]{1,30}?| string|\[\d*\])"
# What stands before a name, and what follows it. The first that fits counts, even with no value.
_FORMS = (
    (r"\$\{", r"(?::[-=]?(?![+?])(?P<exact>[^\s${}]{1,200})\})?"),  # ${NAME:default}
    (r"(?:\s|v-bind):", r"=\""),  # code in a template's attribute
    (r"<", r">[ \t]*(?:<!\[CDATA\[)?(?P<exact>[^<\n\]]{1,4000})(?:\]\]>)?</"),
    (r"<key>", r"</key>\s*<string>(?P<exact>[^<\n]{1,4000})<"),
    (r"=[\"']", rf"[\"'][ \t]+value={_QUOTED}"),
    (r"=[\"']", r"[\"']>(?P<exact>[^<\n]{1,4000})</(?:string|property|entry)>"),
    (r"name[\"']?: *[\"']?", rf"[\"']?,?\s+[\"']?value[\"']?: *{_VALUE}"),
    (r"variable \"", rf"\" *\{{[^{{}}]{{0,300}}?\bdefault *= *{_QUOTED}"),
    (r"(?i:define|env|get|fetch|put|set\w*|Property)\( ?[\"']", rf"[\"'], *{_QUOTED}"),
    ("", rf"(?<=[A-Z])[\"'\]]* (?:\|\||\?\?) {_QUOTED}"),
    (r"(?:^|\n)(?:ENV|#define) ", rf" +{_VALUE}"),
    (r"(?:^|\n)", rf"(?:(?<=requirepass)|(?<=masterauth)) +{_VALUE}"),
    (r"\S[;?&]|; |--", r"=(?P<exact>[^\s;&\"'`\\<>(),]{1,4000}+)(?![(,])"),
    (r" --", r" (?P<exact>[^\s\"'`-]\S{0,200})(?=\n| -)"),
    (r"(?:\{|, )", r": (?P<flow>[^\s\"'`,{}]{1,200})(?=, \w+: | ?\})"),
    ("", rf"(?:(?<=PASSWORD) |(?<=[a-z]Password) |(?<=etPassword)(?<!getPassword)\(){_QUOTED}"),
    ("", r"[\"']?: *(?:[|>][+-]?\n +(?P<block>\S.*)|\n +(?P<bare>[^\s:#\"'-][^\s:]*)(?=\n))"),
    ("", rf"\\?[\"']?\]?{_TYPE}?[ \t]*(?:=>|[:?]?=)[ \t]*(?:\(?\n[ \t]*(?=[\"']))?{_QUOTED}"),
    ("", rf"(?:\\?[\"'] ?)?:[ \t]*(?:&\w+ )?{_QUOTED}"),
    ("", rf"[\"']?(?:[ \t]*[:?]?=|:(?=[ \t]))[ \t]*(?:&\w+ )?{_VALUE}"),
)
_ENTRY_NAME = rb"name[\"']?: *[\"']?[\w.-]{1,60}+(?=[\"']?,?\s{1,80}[\"']?value[\"']?:)"
_COMMENT = r"[ \t](?:#|\\$|&&)"
_EXPRESSION = r"[A-Za-z_]\w*(?:\.[A-Za-z_]|[(\[])"  # code in prose
_SCHEME = re.compile(r"(?:Bearer|Basic|Token|token) +")
_URL_PASSWORD = re.compile(rb"://[^\s:/@\"'<>]{0,100}:([^\s/\"'<>]{1,200})@[\w\[$]")
_SQL_PASSWORD = re.compile(rb"identified (?:with \w+ )?by '([^'\n]{1,200})'")
_KUBERNETES_DATA = r"(?m)^(?:data|stringData):[ \t]*\n((?:[ \t].*\n?|\n)+)"
_KUBERNETES_VALUE = r"(?m)^ ++(?:[\w.-]+: ++|(?![\w.-]+:|#))[\"']?([^\s|>].*?)[\"']?$"
_INDENTED = re.compile(r"\n( +)(\S.*)")


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first use, since most texts need few of these patterns."""
    return re.compile(pattern)


@cache
def _opening(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})\Z")


def named_secrets(path: str, text: str, data: bytes) -> Iterator[Span]:
    """`data` has one byte for each character of the text."""
    lowered, done = data.lower(), 0
    ends = {each.end() for pattern in _NAME_ENDS for each in pattern.finditer(lowered)}
    if path.endswith((".yml", ".yaml", ".json")):
        ends.update(each.end() for each in re.finditer(_ENTRY_NAME, lowered))
    for end in sorted(ends):
        backwards = _NAME_BACKWARDS.match(text[max(end - _LONGEST_NAME, 0) : end][::-1])
        name = backwards[0][::-1].lstrip("-.") if backwards else ""
        if end >= done and may_name_a_secret(name):
            for first, done in _secrets_under(name, end, text, path):
                yield first, done
    for found in (*_URL_PASSWORD.finditer(data), *_SQL_PASSWORD.finditer(lowered)):
        if is_secret("password", text[slice(*found.span(1))], place_of(path), is_certain=True):
            yield found.span(1)
    if path.endswith((".yml", ".yaml")) and "kind: Secret" in text:
        yield from _kubernetes_secrets(text)


def _secrets_under(name: str, end: int, text: str, path: str) -> Iterator[Span]:
    start = end - len(name)
    before = text[max(start - 20, 0) : start]
    forms = (form for opening, form in _FORMS if not opening or _opening(opening).search(before))
    found = next(filter(None, (_compiled(form).match(text, end) for form in forms)), None)
    if not found or not (kind := found.lastgroup):
        return
    place = place_of(path)
    if kind not in ("quoted", "exact") and not place.has_bare_values:
        return
    first, last = found.span(kind)
    if scheme := _SCHEME.match(text, first, last):
        first = scheme.end()
    if kind == "bare":
        last = first + len(_bare_value(text[first:last], before, place))
    if is_secret(name, text[first:last], place):
        yield first, last
        indent = first - text.rfind("\n", 0, first) - 1 if kind == "block" else 0
        while indent and (line := _INDENTED.match(text, last)) and len(line[1]) >= indent:
            yield line.span(2)
            last = line.end()


def _bare_value(rest_of_line: str, before: str, place: Place) -> str:
    value = re.split(_COMMENT, rest_of_line, maxsplit=1)[0].rstrip()
    if before.endswith(('"', "'")):  # as in `- "NAME=value"`
        value = value.partition(before[-1])[0]
    if place.is_settings and not place.is_shell:
        return value
    word = value.partition(" ")[0].rstrip("`'\".,;)")
    return "" if not place.is_shell and re.match(_EXPRESSION, word) else word


def _kubernetes_secrets(text: str) -> Iterator[Span]:
    """In a Secret, every value is one, whatever its name."""
    start = 0
    for document in text.split("\n---"):
        end = start + len(document)
        if re.search(r"(?m)^kind: Secret\b", document):
            for block in _compiled(_KUBERNETES_DATA).finditer(text, start, end):
                values = _compiled(_KUBERNETES_VALUE).finditer(text, *block.span(1))
                yield from (each.span(1) for each in values if not is_stand_in(each[1]))
        start = end + len("\n---")
