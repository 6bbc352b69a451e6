"""Finds the values that stand under a secret's name, in settings, code and prose."""

import re
from collections.abc import Iterator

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
    rb"(?=[\"'\]]{0,2}[ \t]*+(?:[:=,>{?]|value=)|[ \t]++[^\s=]++[ \t]*+(?:$|=))"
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
    r"""(?:[rbuL@]|u8)?(?P<quote>\"\"\"|'''|\\?["'`])(?P<quoted>(?:\\.|.){1,4000}?)(?P=quote)"""
)
_BARE = r"(?P<bare>[^\s\"'`].{0,4000})"
_TYPE = r"(?::[ \t]*&?[\w.\[\]?|' ]{1,30}?|[ \t]+string)"
# What stands between a name and its value, with what must stand before the name.
_FORMS = [
    (re.compile(before + r"\Z"), re.compile(between))
    for before, between in (
        (r"\$\{", r"(?::[-=]?(?![+?])(?P<exact>[^\s${}]{1,200})\})?"),  # ${NAME:default}
        (r"<", r">[ \t]*(?:<!\[CDATA\[)?(?P<exact>[^<\n\]]{1,4000})(?:\]\]>)?</"),
        (r"=[\"']", rf"[\"'][ \t]+value={_QUOTED}"),
        (r"=[\"']", r"[\"']>(?P<exact>[^<\n]{1,4000})</(?:string|property|entry)>"),
        (r"name[\"']?: *[\"']?", rf"[\"']?,?\s+[\"']?value[\"']?: *(?:{_QUOTED}|{_BARE})"),
        (r"variable \"", rf"\" *\{{[^{{}}]{{0,300}}?\bdefault *= *{_QUOTED}"),
        (r"(?i:define|env|get|fetch|put|set\w*|Property)\( ?[\"']", rf"[\"'], *{_QUOTED}"),
        (r"(?:^|\n)(?:ENV|#define) ", rf" +(?:{_QUOTED}|{_BARE})"),
        (r"(?:^|\n)", rf"(?:(?<=requirepass)|(?<=masterauth)) +(?:{_QUOTED}|{_BARE})"),
        (r"(?:\S[;?&]|; |--)", r"=(?P<exact>[^\s;&\"'`\\<>(),]{1,4000}+)(?![(,])"),
        ("", r"[\"']?: *[|>][+-]?\n +(?P<block>\S.*)"),
        ("", rf"\\?[\"']?\]?{_TYPE}?[ \t]*(?:=>|[:?]?=)[ \t]*(?:\(?\n[ \t]*(?=[\"']))?{_QUOTED}"),
        ("", rf"\\?[\"']?[ \t]*:[ \t]*{_QUOTED}"),
        ("", rf"[ \t]*(?:[:?]?=|:(?=[ \t]))[ \t]*{_BARE}"),
    )
]
_ENTRY_NAME = re.compile(rb"name[\"']?: *[\"']?[\w.-]{1,60}+(?=[\"']?,?\s{1,80}[\"']?value[\"']?:)")
_COMMENT = re.compile(r"[ \t]+(?:#|\\$|&&)")
_EXPRESSION = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]|[(\[])")  # code in prose
_SCHEME = re.compile(r"(?:Bearer|Basic|Token|token) +")
_URL_PASSWORD = re.compile(rb"://[^\s:/@\"'<>]{0,100}:([^\s/\"'<>]{1,200})@[\w\[$]")
_KUBERNETES_DATA = re.compile(r"(?m)^(?:data|stringData):[ \t]*\n((?:[ \t].*\n?|\n)+)")
_KUBERNETES_VALUE = re.compile(r"(?m)^ +(?:[\w.-]+: +|(?![\w.-]+:|#))[\"']?([^\s|>].*?)[\"']?$")
_INDENTED = re.compile(r"\n( +)(\S.*)")


def named_secrets(path: str, text: str, data: bytes) -> Iterator[Span]:
    """`data` has one byte for each character of the text."""
    place, lowered = place_of(path), data.lower()
    names = [each.span() for pattern in _NAME_ENDS for each in pattern.finditer(lowered)]
    if place.is_settings:
        names += ((each.end(), each.end()) for each in _ENTRY_NAME.finditer(lowered))
    for _, end in names:
        backwards = _NAME_BACKWARDS.match(text[max(end - _LONGEST_NAME, 0) : end][::-1])
        name = backwards[0][::-1].lstrip("-.") if backwards else ""
        if may_name_a_secret(name):
            yield from _secrets_under(name, end, text, place)
    for url in _URL_PASSWORD.finditer(data):
        if is_secret("url_password", text[slice(*url.span(1))], place, is_certain=True):
            yield url.span(1)
    if place.is_settings and "kind: Secret" in text:
        yield from _kubernetes_secrets(text)


def _secrets_under(name: str, end: int, text: str, place: Place) -> Iterator[Span]:
    start = end - len(name)
    before = text[max(start - 20, 0) : start]
    matches = (form.match(text, end) for opening, form in _FORMS if opening.search(before))
    if not (found := next(filter(None, matches), None)) or not (kind := found.lastgroup):
        return
    first, last = found.span(kind)
    if kind in ("bare", "block") and not place.has_bare_values:
        return
    if kind == "bare":
        value = _COMMENT.split(found[kind], maxsplit=1)[0].rstrip()
        if not place.is_settings:
            value = value.split()[0].rstrip("`'\".,;)")
        elif before.endswith(('"', "'")):  # as in `- "NAME=value"`
            value = value.partition(before[-1])[0]
        last = first + len(value)
        if not place.is_settings and _EXPRESSION.match(value):
            return
    if scheme := _SCHEME.match(text, first, last):
        first = scheme.end()
    if is_secret(name, text[first:last], place):
        yield first, last
        indent = first - text.rfind("\n", 0, first) - 1 if kind == "block" else 0
        while indent and (line := _INDENTED.match(text, last)) and len(line[1]) >= indent:
            yield line.span(2)
            last = line.end()


def _kubernetes_secrets(text: str) -> Iterator[Span]:
    """In a Secret, every value is one, whatever its name."""
    start = 0
    for document in text.split("\n---"):
        end = start + len(document)
        if re.search(r"(?m)^kind: Secret\b", document):
            for block in _KUBERNETES_DATA.finditer(text, start, end):
                values = _KUBERNETES_VALUE.finditer(text, *block.span(1))
                yield from (each.span(1) for each in values if not is_stand_in(each[1]))
        start = end + len("\n---")
