"""Reads Thymeleaf's attributes and inlined expressions."""

import re
from collections.abc import Iterator

from context_aware.languages.core.language import Extraction, words
from context_aware.languages.templates.chains import NAME, chains, first_chain
from context_aware.languages.templates.facts import TemplateFacts
from context_aware.languages.templates.markup import Attribute, elements
from context_aware.model.facts import EACH, UNKNOWN, Span, is_name

_EXPRESSION = re.compile(rb"([$*])\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_INLINED = re.compile(rb"\[[\[(](?=[$*#@])(?:(?!\[[\[(][$*#@]|[\])]\](?!\])).)*+[\])]\]")
_ASSIGNED = re.compile(rb"\b(%b)\s*+=\s*+\$\{([^{}]*+)\}" % NAME)
_FRAGMENT = re.compile(rb"(?:^\s*+|~\{\s*+)([\w/.-]++)\s*+(?=::|\}|\(|$)")
_INCLUDES = (b"replace", b"insert", b"include", b"substituteby", b"decorate")
_PREFIX = re.compile(rb"(?:data-)?(?:th|layout)[:-]")
_MOST_STEPS = 20
_KEYWORDS = words("T and or not new null true false eq ne lt gt le ge instanceof matches")


def read(path: str, source: bytes) -> Extraction:
    facts = TemplateFacts(source)
    selected: list[tuple[int, list[str]]] = []  # each `th:object` around, after its end
    for tag, end in elements(source):
        while selected and selected[-1][0] <= tag.start:
            selected.pop()
        for each in tag.attributes:
            if prefix := _PREFIX.match(each.name):
                verb, span = each.name[prefix.end() :], (each.start, each.start + len(each.value))
                holder = selected[-1][1] if selected else []
                values = list(_expressions(facts, span, holder))
                if verb == b"object" and values:
                    selected.append((end, values[0][:_MOST_STEPS]))
                _attribute(facts, verb, each, (tag.start, end), values)
    inlined = [each.span() for each in _INLINED.finditer(source)]
    for span in inlined:
        list(_expressions(facts, span, []))
    facts.add_scripts(path, [(span, True) for span in inlined])
    return facts.finish()


def _attribute(
    facts: TemplateFacts, verb: bytes, attribute: Attribute, scope: Span, values: list[list[str]]
) -> None:
    _, value, start = attribute
    if verb in _INCLUDES:
        for each in _FRAGMENT.finditer(value):
            facts.link(each[1].decode(), start + each.start(1))
    elif verb == b"each" and values and (name := re.search(NAME, value)):
        facts.bind(name[0].decode(), scope, [*_with_getters(values[0]), EACH])
    elif verb == b"with":
        for each in _ASSIGNED.finditer(facts.source, start, start + len(value)):
            held = first_chain(facts.source, *each.span(2))
            facts.bind(each[1].decode(), scope, held and _with_getters(held))


def _expressions(facts: TemplateFacts, span: Span, holder: list[str]) -> Iterator[list[str]]:
    """Records the uses of each, and gives its chains."""
    for found in _EXPRESSION.finditer(facts.source, *span):
        for offset, steps, before in sorted(chains(facts.source, *found.span(2))):
            if before == b"#" or steps[0] in _KEYWORDS:  # one of Thymeleaf's own objects
                continue
            if found[1] == b"*":
                steps = [*(holder or [UNKNOWN]), *steps]
            for spelling in _spellings(steps):
                facts.variable(spelling, offset)
            yield steps


def _spellings(steps: list[str]) -> list[list[str]]:
    """A property is a getter, or else a field or a record's component."""
    getters = _with_getters(steps)
    if getters == steps:
        return [steps]
    is_last = getters[-1] != steps[-1]
    return [steps, getters, *[[*getters[:-1], "is" + getters[-1][3:]]] * is_last]


def _with_getters(steps: list[str]) -> list[str]:
    return steps[:1] + [
        f"get{step[0].upper()}{step[1:]}" if is_name(step) and following != "()" else step
        for step, following in zip(steps[1:], [*steps[2:], ""], strict=False)
    ]
