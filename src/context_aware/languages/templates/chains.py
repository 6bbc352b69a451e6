"""Reads the references in an expression of a template's own small language."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from context_aware.model.facts import ELEMENT

NAME = rb"[A-Za-z_\x80-\xff][\w\x80-\xff]*+"
STRING = rb"""(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')"""
_TOKEN = re.compile(
    STRING + rb"|(?P<dot>[?!]?\.\s*+)?(?:(?P<name>%b)(?P<is_set>\s*+=(?![=>]))?|\d\w*+)|\S" % NAME
)
_MOST_STEPS = 30


class Chain(NamedTuple):
    start: int
    steps: list[str]
    before: bytes  # the token


def chains(source: bytes, start: int, end: int) -> Iterator[Chain]:
    """Each `a.b(…).c`, and those in its arguments. A name that is set is left out."""
    chain: Chain | None = None
    outer: list[Chain | None] = []
    before, before_end = b"", 0
    for token in _TOKEN.finditer(source, start, end):
        text, name = token[0], token["name"]
        if token["dot"]:
            if chain and len(chain.steps) < _MOST_STEPS:
                chain.steps.append(name.decode() if name else ELEMENT)
        elif text in (b"(", b"[") and chain and token.start() == before_end:
            chain.steps.append("()" if text == b"(" else ELEMENT)
            outer.append(chain)
            chain = None
        else:
            if chain:
                yield chain
            is_name = name and not token["is_set"]
            chain = Chain(token.start(), [name.decode()], before) if is_name else None
            if text in (b"(", b"["):
                outer.append(None)
            elif text in (b")", b"]") and outer:
                chain = outer.pop()
        before, before_end = text, token.end()
    yield from filter(None, (chain, *outer))


def first_chain(source: bytes, start: int, end: int) -> list[str]:
    found = min(chains(source, start, end), default=None)
    return found.steps if found else []
