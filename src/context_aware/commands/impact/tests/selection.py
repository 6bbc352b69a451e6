"""Ranks tests by the chains of uses that lead from them to a change, and by words and history."""

import math
from collections import Counter, defaultdict
from functools import cache, partial
from typing import NamedTuple

from context_aware.commands.impact.edits import Edits, words_in
from context_aware.commands.impact.reach import Reach, Reached
from context_aware.commands.impact.tests.cases import Case, cases_in
from context_aware.graph.cochange import changed_with
from context_aware.model.facts import Role, stem_of
from context_aware.model.ids import Ref
from context_aware.search.ranking.file_signals import tested_stem
from context_aware.search.ranking.scorer import top
from context_aware.text.quoting import code
from context_aware.text.terms import name_key, terms

_FILES_BY_WORDS, _FILES_BY_USES, _MOST_TERMS, _MOST_PATHS = 6, 12, 40, 10
_EDITED = 1.5  # beside a direct call, which has nearly 1
_BY_SET_UP, _BY_WORDS, _BY_FILE = 0.5, 0.45, 0.15
_REPEAT = 0.75  # for each chosen test that gets to the change in the same way


class Chosen(NamedTuple):
    case: Case
    reason: str


class Selection(NamedTuple):
    tests: list[Chosen]  # the likeliest to fail first
    more: int  # others that a chain of uses leads from
    unreached: list[Ref]  # changed functions that no such chain leads to
    are_guesses: bool  # no chosen test is edited, or has such a chain


def select_tests(edits: Edits, reach: Reach, most: int) -> Selection:
    graph = edits.codebase.graph
    cases = cache(partial(cases_in, graph))
    scores, reasons = defaultdict[Case, float](float), dict[Case, str]()
    ways: dict[Case, object] = {}
    by_chance = sorted(reach.in_tests, key=lambda each: -each.chance)
    weights = _term_weights(edits, reach)
    files = _file_scores(edits, weights)
    linked = list(dict.fromkeys(each.ref.path for each in by_chance))
    for each in by_chance:
        for case, share in _cases_at(edits, each, cases(each.ref.path)):
            if each.chance * share > scores[case]:
                scores[case], reasons[case] = each.chance * share, _reason(edits, each)
                ways[case] = each.previous and each.previous.ref
    reached = set(scores)
    for path in dict.fromkeys([*top(files, _FILES_BY_WORDS), *linked[:_FILES_BY_USES]]):
        for case, likeness in _likeness(edits, cases(path), weights).items():
            scores[case] += _BY_WORDS * likeness + _BY_FILE * files.get(path, 0)
    for patch in edits.diff.patches:
        if edits.has_text(patch.path):
            lines = {each.new for each in patch.lines if each.text[0] != " "}
            for case in cases(patch.path):
                if not lines.isdisjoint(range(case.first, case.last + 1)):
                    scores[case], reasons[case] = scores[case] + _EDITED, "changed"
                    ways[case] = patch.path
    chosen = _varied(scores, ways, most)
    tests = [Chosen(case, reasons.get(case, "by its words or its file")) for case in chosen]
    are_guesses = reasons.keys().isdisjoint(chosen)
    return Selection(tests, len(reached - set(chosen)), _unreached(edits, reach), are_guesses)


def _cases_at(edits: Edits, reached: Reached, cases: list[Case]) -> list[tuple[Case, float]]:
    """The case that holds a use; or else those that its set-up code may serve."""
    snapshot, ref = edits.codebase.snapshot, reached.ref
    if reached.site:
        line = reached.site.use.line
        if holders := [case for case in cases if case.first <= line <= case.last]:
            return [(holders[-1], 1.0)]
        if ref.is_file:
            return [(case, _BY_SET_UP) for case in cases]
    symbol = snapshot.symbol(ref)
    inside = (case for case in cases if symbol.start_line <= case.first <= symbol.end_line)
    return [(case, 1.0) for case in inside]


def _reason(edits: Edits, reached: Reached) -> str:
    names = [code(edits.codebase.snapshot.symbol(e.ref).name) for e in reached.chain()[1:]]
    if not reached.is_linked:
        return f"may reach {names[-1]} through {names[0]}"
    return f"reaches {names[-1]} through {names[0]}" if names[1:] else f"uses {names[0]}"


def _term_weights(edits: Edits, reach: Reach) -> dict[str, float]:
    """The names of what changed and of its users, and the words of the changed lines."""
    snapshot, found = edits.codebase.snapshot, defaultdict[str, float](float)

    def add(text: str, weight: float) -> None:
        for term in terms(text):
            found[term] = max(found[term], weight)

    for ref, reached in reach.definitions.items():
        if not ref.is_file and not snapshot.entry(ref.path).is_test:
            owner, _, name = snapshot.symbol(ref).name.rpartition(".")
            add(name, reached.chance**2)
            add(owner, reached.chance**2 / 2)
    for patch in edits.diff.patches[:_MOST_PATHS]:
        changed = (each.text for each in patch.lines if each.text[0] != " ")
        add(" ".join(dict.fromkeys(word for text in changed for word in words_in(text))), 0.4)
    for ref in edits.subjects:
        symbol = snapshot.symbol(ref)
        if symbol.kind == "function":
            add(snapshot.body_terms(ref.path)[ref.position], 0.25)
    count = snapshot.text_file_count
    weights = {
        term: weight * math.log(count / frequency)
        for term, weight in top(found, 4 * _MOST_TERMS).items()
        if (frequency := snapshot.frequency(term))
    }
    return top(weights, _MOST_TERMS)


def _file_scores(edits: Edits, weights: dict[str, float]) -> dict[str, float]:
    """Of test files: up to 1 each for their words, their name and their history."""
    snapshot, scores = edits.codebase.snapshot, defaultdict[str, float](float)
    for term, weight in weights.items():
        for path, score in snapshot.scores("body", term).items():
            if snapshot.roles[path] is Role.TEST:
                scores[path] += weight * score
    best = max(scores.values(), default=0) or 1
    scores = defaultdict(float, {path: score / best for path, score in scores.items()})
    paths = list(dict.fromkeys(ref.path for ref in edits.edited))[:_MOST_PATHS]
    stems = {name_key(stem_of(path)) for path in paths if snapshot.entry(path).language}
    shares = Counter[str]()
    for path in paths:
        shares |= Counter(
            {e.path: 100 * e.together // (e.commits + 1) for e in changed_with(snapshot, path)}
        )
    for path, role in snapshot.roles.items():
        if role is Role.TEST:
            is_named = name_key(tested_stem(path).removesuffix("_spec")) in stems
            if bonus := is_named + shares[path] / 100:
                scores[path] += bonus
    # Shared words say nothing for the tests of another repository.
    clone_of = edits.codebase.graph.tree.clone_of
    clones = set(map(clone_of, edits.paths))
    return {
        path: score
        for path, score in scores.items()
        if snapshot.entry(path).language and clone_of(path) in clones
    }


def _likeness(edits: Edits, cases: list[Case], weights: dict[str, float]) -> dict[Case, float]:
    """From 0 to 1. A word counts twice in a test's name."""
    whole = sum(top(weights, 4).values()) * 2 or 1
    found = {}
    for case in cases:
        lines = edits.codebase.graph.source(case.ref.path).lines[case.first - 1 : case.last]
        name = case.title or edits.codebase.snapshot.symbol(case.ref).name
        named, written = set(terms(name)), set(terms("\n".join(lines)))
        total = sum(w * ((term in named) + (term in written)) for term, w in weights.items())
        found[case] = 1 - math.exp(-1.5 * total / whole)
    return found


def _varied(scores: dict[Case, float], ways: dict[Case, object], most: int) -> list[Case]:
    """If one way to the change turns out not to run it, the tests by another way still may."""
    left = dict(sorted(scores.items(), key=lambda each: (-each[1], each[0]))[: 50 * most])
    taken, chosen = Counter[object](), list[Case]()
    while left and len(chosen) < most:
        best = max(left, key=lambda c: left[c] * _REPEAT ** taken[ways.get(c), c.ref.path])
        taken[ways.get(best), best.ref.path] += 1
        chosen.append(best)
        del left[best]
    return chosen


def _unreached(edits: Edits, reach: Reach) -> list[Ref]:
    """The walk keeps one chain for each definition, so all the uses that it saw are followed."""
    snapshot = edits.codebase.snapshot
    reached = {step.ref for each in reach.in_tests if each.is_linked for step in each.chain()}
    while more := {
        ref
        for ref, users in reach.users.items()
        if ref not in reached and any(site.user in reached for site in users.sites)
    }:
        reached |= more
    return [r for r in edits.subjects if r not in reached and snapshot.symbol(r).kind == "function"]
