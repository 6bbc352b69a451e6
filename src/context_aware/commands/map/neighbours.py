"""Ranks the definitions around a focus by personalised PageRank."""

import math
import posixpath
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from context_aware.graph.callers import users_of
from context_aware.graph.dependencies import Graph
from context_aware.graph.pagerank import personalised_pagerank
from context_aware.model.facts import NO_PARENT
from context_aware.model.ids import Ref
from context_aware.text.terms import terms

_PUSHES = 8
_FILES_SEARCHED = 30  # for users, in all
_SYMBOLS_SEARCHED = 6
_USERS_SHARE = 0.3  # the rank that a seed gives its users, relative to its dependencies
_WORTH_OF_A_TEST = 0.2
_FEW_FILES = 10  # names in this many files or fewer count as equally rare


class Relation(IntEnum):
    DIRECT = 0
    USER = 1
    INDIRECT = 2


class Neighbour(NamedTuple):
    ref: Ref
    relation: Relation
    through: Ref  # what uses it; for a user, what it uses
    is_exact: bool = True


class Neighbourhood(NamedTuple):
    ranked: list[Neighbour]
    has_all_users: bool


def neighbours_of(graph: Graph, seeds: Sequence[Ref]) -> Neighbourhood:
    """Direct dependencies come first, even before a popular name with a higher rank."""
    found: dict[Ref, Neighbour] = {}
    users, has_all_users = _users(graph, seeds)

    def is_in_focus(ref: Ref) -> bool:
        return any(
            ref == seed or (not ref.is_file and graph.is_inside(ref, seed)) for seed in seeds
        )

    def record(neighbour: Neighbour) -> None:
        known = found.get(neighbour.ref)
        if known is None or neighbour.relation < known.relation:
            found[neighbour.ref] = neighbour

    def edges(ref: Ref) -> dict[Ref, float]:
        is_seed = ref in seeds
        if ref.is_file and not is_seed:
            return {}
        weights = {
            target: count**0.5 / len(namesakes)
            for namesakes, count in graph.dependencies(ref).targets.items()
            for target in namesakes
            if not is_in_focus(target)
        }
        for target in weights:
            record(Neighbour(target, Relation.DIRECT if is_seed else Relation.INDIRECT, ref))
        own_users = [each for each in users.get(ref, ()) if not is_in_focus(each.ref)]
        share = _USERS_SHARE * (sum(weights.values()) or 1) / (len(own_users) or 1)
        for user in own_users:
            record(user)
            worth = _WORTH_OF_A_TEST if graph.snapshot.entry(user.ref.path).is_test else 1
            weights[user.ref] = weights.get(user.ref, 0) + share * worth
        return weights

    ranks = personalised_pagerank(dict.fromkeys(seeds, 1.0), edges, _PUSHES)
    scores = {ref: ranks[ref] * _rarity(graph, ref) for ref in found}
    # A module that is imported is better shown by what is taken from it.
    opened = {(ref.path, each.relation) for ref, each in found.items() if not ref.is_file}
    ranked = sorted(
        (
            each
            for ref, each in found.items()
            if not (ref.is_file and (ref.path, each.relation) in opened)
        ),
        key=lambda each: (each.relation is not Relation.DIRECT, -scores[each.ref], each.ref),
    )
    return Neighbourhood(ranked, has_all_users)


def _rarity(graph: Graph, ref: Ref) -> float:
    """A name that is all over the project says little about the focus."""
    snapshot = graph.snapshot
    name = posixpath.basename(ref.path) if ref.is_file else snapshot.symbol(ref).name
    words = [word for part in name.split(".") for word in terms(part)[-1:]]
    files = min(map(snapshot.frequency, words), default=0)
    return math.log(1 + snapshot.text_file_count / max(files, _FEW_FILES))


def _users(graph: Graph, seeds: Sequence[Ref]) -> tuple[dict[Ref, list[Neighbour]], bool]:
    """By seed, and whether the search was complete. A file's largest definitions stand for it."""

    def length(ref: Ref) -> int:
        symbol = graph.snapshot.symbol(ref)
        return symbol.end_line - symbol.start_line

    definitions = [(ref, seed) for seed in seeds for ref in _definitions_in(graph, seed)]
    searched = sorted(definitions, key=lambda pair: (-length(pair[0]), pair))[:_SYMBOLS_SEARCHED]
    is_complete = len(searched) == len(definitions)
    users: dict[Ref, list[Neighbour]] = {}
    for ref, seed in searched:
        result = users_of(graph, [ref], _FILES_SEARCHED // len(searched))
        is_complete &= result.is_complete
        exact = {site.user for site in result.sites if site.is_exact}
        users.setdefault(seed, []).extend(
            Neighbour(user, Relation.USER, ref, user in exact)
            for user in dict.fromkeys(site.user for site in result.sites)
        )
    return users, is_complete


def _definitions_in(graph: Graph, seed: Ref) -> list[Ref]:
    if not seed.is_file:
        return [seed]
    symbols = graph.snapshot.outline(seed.path).symbols
    return [
        Ref(seed.path, position)
        for position, symbol in enumerate(symbols)
        if not symbol.is_namespace and not symbol.is_local
        if symbol.parent == NO_PARENT or symbols[symbol.parent].is_namespace
    ]
