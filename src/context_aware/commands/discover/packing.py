"""Spends a budget on the likeliest code for a task, and on what surrounds it."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from context_aware.commands.discover.basket import Basket, in_reading_order
from context_aware.commands.discover.keys import choose_keys
from context_aware.commands.discover.reasons import (
    SYMBOLS_REPORTED,
    ranked_files,
    ranked_symbols,
    reasons_for,
)
from context_aware.commands.discover.support import supporting_skeletons
from context_aware.commands.scope import scope_notices
from context_aware.model.ids import Ref
from context_aware.model.results import Item, Mode, PackRole
from context_aware.reply.codebase import Codebase
from context_aware.reply.places import Dropped, is_record
from context_aware.reply.replies import Pack, counted, shortened_task, within_budget
from context_aware.search.covering_tests import covering_tests
from context_aware.search.ranking.confidence import is_doubtful
from context_aware.search.ranking.ranker import Ranking
from context_aware.search.traces import find_traces
from context_aware.text.quoting import command

# Shares of the budget. What one role leaves goes to the next.
_FRAME_SHARE = 0.22
_AROUND_CHANGE_SHARE = 0.15
_TEST_SHARE = 0.08
_LEAST_SUPPORT_SHARE = 0.1
_CANDIDATE_SHARE = 0.08
_NOTICE_TOKENS = 70

_MOST_TESTS, _MOST_CANDIDATES, _MOST_WEAK = 3, 8, 3
_TESTED_KEYS = 3
_CANDIDATE_CHANCE = 0.004  # relative to the best one's. Below it an item is padding.
_WEAK = (
    "Nothing matches this task well. Name a function, a file or an error message,"
    " or look around with `context_aware query`."
)
_DOUBTFUL = "No code has more than a part of the task's words, so these items are guesses."
_WEAK_BESIDE_OTHERS = "The task's own words match nothing well."


def pack(codebase: Codebase, ranking: Ranking, budget: int) -> Pack:
    """For a task alone."""
    packer = Packer(codebase, ranking, ranking.evidence.task.text, budget)
    packer.choose()
    return packer.pack()


class Packer:
    """Other ways in may fill some of the basket before `choose`."""

    def __init__(
        self,
        codebase: Codebase,
        ranking: Ranking | None,
        task: str,
        budget: int,
        warnings: Sequence[str] = (),
        dropped: Dropped | None = None,
    ) -> None:
        self._codebase = codebase
        self._ranking = ranking
        self._task = task
        self._budget = budget
        self._empty = counted(
            Pack(
                items=(),
                notices=(*scope_notices(codebase.snapshot), *warnings),
                files=ranked_files(ranking) if ranking else (),
                symbols=ranked_symbols(codebase, ranking) if ranking else (),
                task=shortened_task(task, budget),
            )
        )
        self._whole = budget - self._empty.tokens - min(_NOTICE_TOKENS, budget // 5)
        self._chances = ranking.relative_chances() if ranking else {}
        self.basket = Basket(codebase, self._whole, dropped)

    def choose(self, *, finds_traces: bool = True) -> None:
        basket, ranking = self.basket, self._ranking
        around_change = min(self._share(_AROUND_CHANGE_SHARE), basket.room // 2) * bool(
            basket.later
        )
        if ranking and not ranking.is_weak:
            self._add_keys(ranking, basket.room - around_change)
            if not basket.verdicts and is_doubtful(ranking.evidence):
                basket.notice(_DOUBTFUL)
        elif ranking and self._task:
            basket.notice(_WEAK_BESIDE_OTHERS if basket.chosen else _WEAK)
        # After the keys, so that a trace in the task costs none of them.
        if finds_traces and (traces := find_traces(self._task)):
            from context_aware.commands.discover.seeds.frames import take_quoted_traces

            take_quoted_traces(basket, traces, self._share(_FRAME_SHARE))
        self._run(basket.later, max(around_change, basket.room // 2))
        self._add_tests(self._share(_TEST_SHARE))
        self._run(basket.last, basket.room - self._share(_LEAST_SUPPORT_SHARE))
        self._add_support(min(self._share(_CANDIDATE_SHARE), basket.room // 2) if ranking else 0)
        self._add_candidates(_MOST_WEAK if ranking and ranking.is_weak else _MOST_CANDIDATES)
        if not basket.chosen and self._chances and ranking and not ranking.is_weak:
            # Over the budget, which the caller then reports with the size that would do.
            basket.put(self._item(next(iter(self._chances)), "list", "candidate"))

    def pack(self) -> Pack:
        basket = self.basket

        def assemble(chosen: Sequence[Item]) -> Pack:
            whole = {item.id for item in chosen if item.mode != "list" or item.role == "added"}
            omitted = [each for each in dict.fromkeys(basket.deserving) if each not in whole]
            left_out = [_omission(omitted)] if omitted else []
            return replace(
                self._empty,
                items=tuple(in_reading_order(chosen, basket.places)),
                omitted=tuple(omitted),
                notices=(*self._empty.notices, *basket.notices, *left_out),
            )

        return within_budget(basket.chosen, self._budget, assemble)

    def _run(self, steps: Sequence[Callable[[int], None]], room: int) -> None:
        floor = self.basket.room - room
        for position, step in enumerate(steps):
            step((self.basket.room - floor) // (len(steps) - position))

    def _share(self, share: float) -> int:
        return int(self._whole * share)

    def _item(self, ref: Ref, mode: Mode, role: PackRole, *reasons: str) -> Item:
        if self._ranking and not reasons:
            reasons = reasons_for(self._ranking, ref, 1 if mode == "list" else 2)
        return replace(self._codebase.item(ref, mode), role=role, reasons=reasons)

    def _add_keys(self, ranking: Ranking, room: int) -> None:
        basket = self.basket
        chances = {ref: chance for ref, chance in self._chances.items() if ref not in basket.taken}
        keys = choose_keys(self._codebase, ranking, chances, room, basket.chosen)
        basket.deserving += keys.deserving
        for ref, item in keys.chosen.items():
            if basket.take(item, ref, basket.room):
                basket.subjects[ref] = self._chances[ref]

    def _add_tests(self, room: int) -> None:
        basket, ranking, snapshot = self.basket, self._ranking, self._codebase.snapshot
        subjects = [
            r for r in basket.subjects if not r.is_file and not snapshot.entry(r.path).is_test
        ]
        subjects.sort(key=lambda ref: -basket.subjects[ref])
        tests = covering_tests(
            snapshot,
            self._codebase.graph,
            {ref: basket.subjects[ref] for ref in subjects[:_TESTED_KEYS]},
            ranking.file_signals["body matches all"] if ranking and ranking.files else {},
            ranking.evidence.term_weights["all"] if ranking else {},
        )
        tests = [t for t in tests if not basket.shows(t.ref) and not basket.dropped.has_ref(t.ref)]
        floor = basket.room - room
        for position, test in enumerate(tests[:_MOST_TESTS]):
            # One whole test shows how to write the next; for the others, the name says enough.
            whole = self._item(test.ref, "full", "test", test.reason)
            whole = self._codebase.with_enclosing(whole, test.ref)
            if position or not basket.take(whole, test.ref, room):
                line = self._item(test.ref, "list", "test", test.reason)
                basket.take(line, test.ref, basket.room - floor)

    def _add_support(self, spared: int) -> None:
        basket, snapshot = self.basket, self._codebase.snapshot
        for refs, item in supporting_skeletons(
            self._codebase, basket.subjects, self._chances, basket.taken
        ):
            if not item.library and basket.shows(refs[0]):
                continue
            if basket.take(item, refs[0], basket.room - spared):
                basket.taken.update(refs)
                if item.kind == "class" and not item.library:
                    basket.members[item.id] = [snapshot.symbol(r).short_name for r in refs[1:]]

    def _add_candidates(self, most: int) -> None:
        """The next symbols, and the best of each other leading file, in case ours is wrong."""
        basket = self.basket
        likely = [ref for ref, chance in self._chances.items() if chance >= _CANDIDATE_CHANCE]
        waiting = [ref for ref in likely[:SYMBOLS_REPORTED] if not basket.shows(ref)]
        seen = {ref.path for ref in basket.subjects}
        worth = {}
        for ref in waiting:
            worth[ref] = self._chances[ref] * (1 if ref.path in seen else 3)
            seen.add(ref.path)
        for ref in sorted(waiting, key=lambda ref: -worth[ref])[:most]:
            basket.take(self._item(ref, "list", "candidate"), ref, basket.room)


def _omission(ids: Sequence[str]) -> str:
    sources = [each for each in ids if not is_record(each)]
    way_out = f"Next: {command('retrieve', *sources[:2])}" if sources else "Give a larger --budget."
    items = "item" if len(ids) == 1 else "items"
    return f"The budget left out the source of {len(ids)} less likely {items}. {way_out}"
