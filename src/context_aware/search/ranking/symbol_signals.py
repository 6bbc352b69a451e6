"""The signals of symbols: cheap ones for all in the leading files, then costlier ones for a few."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise

from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.search.ranking.evidence import Evidence, Signals, per_file
from context_aware.search.ranking.kinds import Kind
from context_aware.search.ranking.mentions import repeats_its_class
from context_aware.text.stop_words import STOP_TERMS
from context_aware.text.terms import name_pieces, terms

_MOST_PHRASES = 600
_BEST_USERS = 6


def of_all_symbols(evidence: Evidence) -> Signals[Ref]:
    snapshot, mentions, task = evidence.snapshot, evidence.mentions, evidence.task
    symbols = {ref: snapshot.symbol(ref) for ref in evidence.passages if not ref.is_file}
    paths = {ref.path for ref in symbols}
    text = evidence.passage_scores("all")
    best_in_file = per_file(text)
    held_back = {p: 1 - evidence.is_asked_for(p) for p in paths if evidence.kind(p) != Kind.SOURCE}
    file_size = {path: math.log1p(snapshot.entry(path).lines) / 8 for path in paths}
    said = [ref for ref, symbol in symbols.items() if symbol.short_name in task.words]
    said = [ref for ref in said if not repeats_its_class(symbols[ref].name)]
    whole = "." + task.text.strip().strip("`").removesuffix("()")
    return {
        "best in its file": {ref: s / best_in_file[ref.path] for ref, s in text.items() if s},
        "is named": mentions.names,
        "is named in the title": {r: 1 for r in said if symbols[r].short_name in task.title_words},
        "is named with its class": {
            ref: 1 for ref in said if symbols[ref].name.rpartition(".")[0] in task.words
        },
        "is the whole task": {r: 1 for r in said if f".{symbols[r].name}".endswith(whole)},
        "has a qualified name": mentions.qualified,
        "has a named line": mentions.lines,
        "in a trace": mentions.frames,
        "close in meaning": evidence.closeness(),
        "size": {ref: math.log(evidence.passages[ref].length) / 6 for ref in symbols},
        "in a large file": {ref: file_size[ref.path] for ref in symbols},
        "not source": {ref: held_back[ref.path] for ref in symbols if ref.path in held_back},
        "not a function": {ref: 1 for ref, each in symbols.items() if each.kind != "function"},
    }


def of_shortlist(evidence: Evidence, refs: Collection[Ref]) -> Signals[Ref]:
    snapshot, views, weights = evidence.snapshot, evidence.task.views, evidence.term_weights
    title_total = sum(weights["title"].values()) or 1
    signals: Signals[Ref] = defaultdict(dict)
    for ref in refs:
        symbol, passage = snapshot.symbol(ref), evidence.passages[ref]
        owner, _, name = symbol.name.rpartition(".")
        name = "" if repeats_its_class(symbol.name) else name
        in_name = set(terms(symbol.name))
        held = in_name.union(passage.counts, terms(ref.path))
        use_count = len(evidence.graph.uses_in(ref)) if symbol.kind != "class" else 0
        for signal, value in {
            "covers the title": _weight_of(held, weights["title"]),
            "covers the opening": _weight_of(held, weights["opening"]),
            "name covers the title": _weight_of(in_name, weights["title"]) / title_total,
            "task has its name's words": _share(name, views["all"]),
            "title has its class's words": _share(owner, views["title"]),
            "is mostly code": math.log1p(20 * use_count / passage.length) / 2,
        }.items():
            signals[signal][ref] = value
    for signal in ("covers the title", "covers the opening"):
        signals[signal] = evidence.scaled(signals[signal])
    return {**signals, **_phrases(evidence, refs)}


def of_neighbours(
    evidence: Evidence, probabilities: Mapping[Ref, float]
) -> tuple[Signals[Ref], Signals[str]]:
    """The fault is often one call below the function that the task speaks of."""
    snapshot = evidence.snapshot
    functions = [
        ref
        for ref in probabilities
        if snapshot.symbol(ref).kind == "function" and snapshot.roles[ref.path] is Role.SOURCE
    ]
    used: dict[Ref, float] = defaultdict(float)
    used_files: dict[str, float] = defaultdict(float)
    for user in functions[:_BEST_USERS]:
        targets = [ref for group in evidence.graph.dependencies(user).targets for ref in group]
        for ref in targets:
            used[ref] += math.sqrt(probabilities[user]) / len(targets) ** 0.25
        for path in {ref.path for ref in targets} - {user.path}:
            used_files[path] += math.sqrt(probabilities[user])
    return {"used by a best match": dict(used)}, {"used by a best match": dict(used_files)}


def _weight_of(found: set[str], weights: Mapping[str, float]) -> float:
    return math.fsum(map(weights.__getitem__, found.intersection(weights)))


def _share(name: str, view: Mapping[str, float]) -> float:
    pieces = [piece for piece in name_pieces(name) if piece not in STOP_TERMS]
    return sum(piece in view for piece in pieces) / (len(pieces) + 0.5)


def _phrases(evidence: Evidence, refs: Collection[Ref]) -> Signals[Ref]:
    """Runs of terms that the task shares with the code: names, messages and quoted lines."""
    said = evidence.task.sequence[:5000]
    pairs = _first(pair for pair in pairwise(said) if STOP_TERMS.isdisjoint(pair))
    triples = _first(run for run in _triples(said) if sum(t not in STOP_TERMS for t in run) > 1)
    texts = {ref: evidence.snapshot.body_terms(ref.path)[ref.position].split() for ref in refs}
    shared_pairs = {ref: pairs.intersection(pairwise(own)) for ref, own in texts.items()}
    shared_triples = {ref: triples.intersection(_triples(own)) for ref, own in texts.items()}
    return {
        "shares word pairs": evidence.scaled(_by_rarity(shared_pairs, 0.5), floor=1),
        "shares phrases": evidence.scaled(_by_rarity(shared_triples, 1), floor=3),
    }


def _triples(words: list[str]) -> Iterable[tuple[str, ...]]:
    return zip(words, words[1:], words[2:], strict=False)


def _first(runs: Iterable[tuple[str, ...]]) -> set[tuple[str, ...]]:
    return set(list(dict.fromkeys(runs))[:_MOST_PHRASES])


def _by_rarity(shared: Mapping[Ref, set[tuple[str, ...]]], power: float) -> dict[Ref, float]:
    holders = Counter(run for runs in shared.values() for run in runs)
    return {ref: math.fsum(holders[run] ** -power for run in runs) for ref, runs in shared.items()}
