"""The URLs that clients and tests ask for, in any language."""

import re
from collections.abc import Iterator

from context_aware.languages.core.language import text_of
from context_aware.languages.frameworks.rules import Fact, on_calls
from context_aware.languages.frameworks.syntax import Call, File, literal, text_value
from context_aware.model.routing import METHODS, Request

_VERBS = "get post put patch delete"
_NAMES = rf"(?:{'|'.join([*_VERBS.split(), *_VERBS.title().split()])})"
_SUFFIXES = "(?:Json|As|Async|FromJsonAsync|AsJsonAsync|ForObject|ForEntity)?"
_STRING_FIRST = r"(?:<[^()]{1,200}>)?[( ]\s*(?:ctx, |[\w.]+ ?\+ ?)?[f$]?[\"'`]"
_is_url = re.compile(r"(?:https?://[^/\s]+|\$\{[\w.]*\})?/(?!/)\S*").fullmatch
_is_relative_url = re.compile(r"[\w-]+(?:[/?]\S*)?").fullmatch
_is_client = re.compile(r"(?i)(?:http|api|axios|client|\bky)$").search
_LISTED_URL = re.compile(rb"""[:=>] ?(?:["'`]/api/|`\$\{\w+\}/|\w{1,40} \+ ["']/)""")


@on_calls(_NAMES + _SUFFIXES, _STRING_FIRST)
def _by_verb(call: Call) -> Iterator[Fact]:
    """`client.post("/users")`. Elsewhere `get("name")` is a look-up, so the rest must fit too."""
    method = next(each for each in METHODS if call.name.upper().startswith(each))
    url = text_value(call.argument(1 if text_of(call.argument(0)) == "ctx" else 0))
    is_client = call.name.upper() != method or _is_client(text_of(call.receiver)[-20:])
    is_relative = _is_relative_url(url) and (is_client or url.startswith("api/"))
    if (_is_url(url) or is_relative) and not call.is_decorator:
        yield Request(*call.place, url, method)


@on_calls(r"\$?fetch useFetch useSWR axios NewRequest", r"[(<]")
def _by_option(call: Call) -> Iterator[Fact]:
    """`fetch("/users", { method: "POST" })` and `http.NewRequest("POST", "/users", body)`"""
    url, method = call.argument(0, "url"), call.argument(None, "method")
    if call.name == "NewRequest":
        url, method = call.argument(1), call.argument(0)
    name = (literal(method) or text_of(method).rpartition("Method")[2] or "GET").upper()
    if _is_url(path := text_value(url)):
        yield Request(*call.place, path, name) if name in METHODS else Request(*call.place, path)


def _listed(file: File) -> Iterator[Fact]:
    """A front end's table of URLs, as in `users: "/api/users"`, which says no method."""
    for found in _LISTED_URL.finditer(file.source):
        start = found.start() + (2 if found[0][1:2] == b" " else 1)
        first = file.root.descendant_for_byte_range(start, start + 1)
        if first and _is_url(url := text_value(first.parent)):
            yield Request(start, first.start_point[0] + 1, url)


def _in_scripts(file: File) -> Iterator[Fact]:
    if file.language.family in ("javascript", "go"):
        yield from _by_option(file)
    if file.language.family == "javascript":
        yield from _listed(file)


RULES = [_by_verb, _in_scripts]
