"""Reads Jinja's and Django's templates."""

import re

from context_aware.languages.core.language import Extraction, words
from context_aware.languages.templates.chains import NAME, chains, first_chain
from context_aware.languages.templates.facts import TemplateFacts
from context_aware.model.facts import EACH, WHOLE_FILE, WILDCARD

_TAG = re.compile(
    rb"(?s)\{#(?:(?!#\}|\{#).)*+#\}|\{\{(?P<value>(?:(?!\}\}|\{\{).)*+)\}\}"
    rb"|\{%[-+]?\s*+(?P<verb>\w*+)(?P<rest>(?:(?!%\}|\{%).)*+)%\}"
)
_QUOTED = re.compile(rb"""["']([^"'\n]*+)["']""")
_ALIASED = re.compile(rb"(%b)(?:\s++as\s++(%b))?" % (NAME, NAME))
_ASSIGNED = re.compile(rb"\b(%b)\s*+=(?!=)\s*+([\w.]*+)(?![|(\[])" % NAME)
_UNREAD = words("comment verbatim raw")
_SCOPES = words("for with macro")
_KEYWORDS = words("and as else if in is not or super caller")
_TAGS = words(
    """
    autoescape block blocktrans blocktranslate break cache call continue csrf_token cycle debug do
    elif else empty extends filter firstof for from if ifchanged import include language load
    localize localtime lorem macro now plural pluralize querystring regroup resetcycle set spaceless
    templatetag timezone trans translate url widthratio with
    """
)
_FILTERS = words(
    """
    abs add attr batch capfirst capitalize center cut d date default default_if_none dict dictsort
    e escape escapejs first float floatformat format groupby indent int items join last length
    linebreaks list lower map max min pluralize random range reject replace reverse round safe
    select slice slugify sort string striptags sum time title tojson trim truncate unique upper
    urlencode urlize yesno _ gettext url_for
    """
)


def read(path: str, source: bytes) -> Extraction:
    facts = TemplateFacts(source)
    found = list(_TAG.finditer(source))
    opened: dict[str, list[re.Match[bytes]]] = {verb: [] for verb in _SCOPES}
    skipped_until = ""
    for tag in found:
        verb = (tag["verb"] or b"").decode()
        if skipped_until:
            skipped_until = "" if verb == skipped_until else skipped_until
        elif verb in _UNREAD:
            skipped_until = f"end{verb}"
        elif tag["value"] is not None:
            _expression(facts, *tag.span("value"))
        elif verb.startswith("end"):
            if opened.get(verb[3:]):
                _scope(facts, opened[verb[3:]].pop(), tag.end())
        elif verb:
            _statement(facts, verb, tag)
            opened.get(verb, []).append(tag)
    for tag in (tag for tags in opened.values() for tag in tags):
        _scope(facts, tag, len(source))
    facts.add_scripts(path, [(tag.span(), tag["value"] is not None) for tag in found])
    return facts.finish()


def _statement(facts: TemplateFacts, verb: str, tag: re.Match[bytes]) -> None:
    rest, (start, end) = tag["rest"], tag.span("rest")
    named = _QUOTED.search(rest)
    if verb == "load":
        for library in re.findall(NAME, rest.rpartition(b" from ")[2]):
            facts.imports(WILDCARD, f"*/templatetags/{library.decode()}.py", start)
    elif verb in ("import", "from"):
        listed = re.sub(rb"with(out)? +context", b"", rest[named.end() :]) if named else b""
        for name, alias in _ALIASED.findall(listed)[1:] if named else ():
            member = name.decode() * (verb == "from")
            facts.imports((alias or name).decode(), _name(named), start, member)
    elif verb not in ("block", "macro"):
        if verb in ("extends", "include"):
            # Not the strings among its arguments, but each of a list or a condition.
            head = re.split(rb"\swith\s|[|~+]", rest, maxsplit=1)[0]
            for each in _QUOTED.finditer(head):
                facts.link(_name(each), start + each.start())
        elif verb == "set":
            _assign(facts, tag, WHOLE_FILE[1])
        elif verb not in _TAGS:
            facts.use([verb, "()"], tag.start("verb"))
        _expression(facts, start, end)


def _name(quoted: re.Match[bytes] | None) -> str:
    return quoted[1].decode() if quoted else ""


def _scope(facts: TemplateFacts, tag: re.Match[bytes], end: int) -> None:
    scope, (start, stop) = (tag.end(), end), tag.span("rest")
    if tag["verb"] == b"with":
        _assign(facts, tag, end)
    elif tag["verb"] == b"macro":
        if name := re.search(NAME, tag["rest"]):
            facts.define(name[0].decode(), tag.span(), end)
    elif word := re.search(rb"\sin\s", tag["rest"]):
        names = re.findall(NAME, tag["rest"][: word.start()])
        listed = first_chain(facts.source, start + word.end(), stop) if len(names) == 1 else []
        for each in names:
            facts.bind(each.decode(), scope, listed and [*listed, EACH])


def _assign(facts: TemplateFacts, tag: re.Match[bytes], end: int) -> None:
    for each in _ASSIGNED.finditer(facts.source, *tag.span("rest")):
        facts.bind(each[1].decode(), (tag.end(), end), first_chain(facts.source, *each.span(2)))


def _expression(facts: TemplateFacts, start: int, end: int) -> None:
    for offset, steps, before in chains(facts.source, start, end):
        if steps[0] in _KEYWORDS:
            continue
        if before != b"|" and steps[1:2] != ["()"]:
            facts.variable(steps, offset)
        elif steps[0] not in _FILTERS:
            facts.use([steps[0], "()", *steps[2:]], offset)
