"""Tells a function that is declared and also defined from several functions of one name."""

import re
from itertools import groupby

from context_aware.graph.resolve.facts import Facts
from context_aware.graph.resolve.values import Found, Value
from context_aware.model.facts import Symbol
from context_aware.model.ids import Ref


def with_definitions(facts: Facts, seen: list[Ref], elsewhere: list[Ref]) -> list[Value]:
    """The functions that a use may mean, then their other appearances, which add no value."""
    symbol = facts.symbol
    meant: list[Ref] = []
    repeats: list[Ref] = []
    for ref in sorted(seen, key=lambda ref: symbol(ref).has_body):
        is_repeat = any(
            _repeats(symbol(ref), symbol(each), each.path == ref.path) for each in meant
        )
        (repeats if is_repeat else meant).append(ref)
    for prototype in (symbol(ref) for ref in meant if not symbol(ref).has_body):
        fitting = [ref for ref in elsewhere if _has_same_shape(symbol(ref), prototype)]
        # Where the types are spelt otherwise, their number has to do.
        repeats += [ref for ref in fitting if _types(symbol(ref)) == _types(prototype)] or fitting
    repeats = sorted(set(repeats))
    has_one_body = sum(symbol(ref).has_body for ref in (*meant, *repeats)) <= 1
    is_certain = len(meant) == 1 and has_one_body
    return [
        *(Found(refs) for refs in _by_file(sorted(meant))),
        *(Found(refs, is_certain, is_hidden=True) for refs in _by_file(repeats)),
    ]


def members_with_definitions(facts: Facts, refs: tuple[Ref, ...]) -> list[Value]:
    """Of a class's members, those that are declared in it may be defined outside."""
    inside = [ref for ref in refs if not facts.symbol(ref).owner]
    outside = [ref for ref in refs if facts.symbol(ref).owner]
    if not inside:  # a macro declares it, or its prototype does not suit the call
        members = _by_file([ref for ref in outside if _is_callable(facts.symbol(ref))])
        return [Found(each, facts.symbol(each[0]).kind != "function") for each in members]
    found: list[Value] = []
    for class_name, own in groupby(inside, key=lambda ref: _class_name(facts.symbol(ref))):
        defined = [ref for ref in outside if _class_name(facts.symbol(ref)) == class_name]
        found += with_definitions(facts, list(own), defined)
    return found


def _is_callable(symbol: Symbol) -> bool:
    return symbol.arity is None or symbol.arity[0] <= symbol.arity[1]


def _repeats(later: Symbol, prototype: Symbol, is_same_file: bool) -> bool:
    if prototype.has_body or not _has_same_shape(later, prototype):
        return False
    if is_same_file and not later.has_body:
        return later.signature == prototype.signature
    if is_same_file and "." in later.name:
        return False  # both are in a class, as `f()` and `f() const` are
    return _types(later) == _types(prototype) or not later.parameters or not prototype.parameters


def _has_same_shape(one: Symbol, other: Symbol) -> bool:
    """Only a prototype has defaults, and one of C's has no arity at all."""
    is_same_size = not one.arity or not other.arity or one.arity[1] == other.arity[1]
    return one.kind == other.kind and is_same_size


def _types(symbol: Symbol) -> str:
    return re.sub(r"\w*\.", "", symbol.parameters)


def _class_name(member: Symbol) -> str:
    return member.name.rpartition(".")[0].rpartition(".")[2]


def _by_file(refs: list[Ref]) -> list[tuple[Ref, ...]]:
    return [tuple(group) for _, group in groupby(refs, key=lambda ref: ref.path)]
