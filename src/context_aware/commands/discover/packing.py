"""Offers the likeliest code for a task, and then what surrounds it."""

from collections.abc import Sequence

from msgspec.structs import replace

from context_aware.commands.discover.keys import offer_keys
from context_aware.commands.discover.reasons import SYMBOLS_REPORTED, reasons_for
from context_aware.commands.discover.selection import Selection, Step
from context_aware.commands.discover.support import supporting_skeletons
from context_aware.model.ids import Ref
from context_aware.model.notices import Call
from context_aware.model.results import Item, Mode, PackRole
from context_aware.search.covering_tests import covering_tests
from context_aware.search.ranking.confidence import is_doubtful
from context_aware.search.ranking.result import Ranking
from context_aware.search.traces import find_traces

# Shares of the budget. What one role leaves goes to the next.
_FRAME_SHARE = 0.22
_AROUND_CHANGE_SHARE = 0.15
_TEST_SHARE = 0.08
_LEAST_SUPPORT_SHARE = 0.1
_CANDIDATE_SHARE = 0.08

_MOST_TESTS, _MOST_CANDIDATES, _MOST_WEAK = 3, 8, 3
_TESTED_KEYS = 3
_CANDIDATE_CHANCE = 0.004  # relative to the best one's. Below it an item is padding.
_WEAK = (
    "Nothing matches this task well. Name a function, a file or an error message,"
    " or look around with ",
    Call("query"),
    ".",
)
_DOUBTFUL = "No code has more than a part of the task's words, so these items are guesses."
_WEAK_BESIDE_OTHERS = "The task's own words match nothing well."


class Packer:
    """Other ways in may have made their offers before."""

    def __init__(self, selection: Selection, ranking: Ranking | None, picks: Sequence[Ref]) -> None:
        self._selection = selection
        self._fitter = selection.fitter
        self._codebase = selection.codebase
        self._ranking = ranking
        self._picks = picks
        self._whole = selection.fitter.room
        self._chances = ranking.relative_chances() if ranking else {}

    def offer(self, task: str, *, finds_traces: bool, callers: bool) -> None:
        selection, fitter, ranking = self._selection, self._fitter, self._ranking
        around_change = 0.0
        if selection.after_keys:
            around_change = min(self._whole * _AROUND_CHANGE_SHARE, fitter.room // 2)
        if ranking and (self._picks or not ranking.is_weak):
            if not self._picks and is_doubtful(ranking.evidence):
                fitter.notice(_DOUBTFUL)
            with fitter.within(fitter.room - around_change):
                offer_keys(selection, ranking, dict.fromkeys(self._picks, 1.0) or self._chances)
        elif ranking and task:
            fitter.notice(_WEAK_BESIDE_OTHERS if fitter.items else _WEAK)
        if callers:
            self._offer_callers()
        # After the keys, so that a trace in the task costs none of them.
        if finds_traces and (traces := find_traces(task)):
            from context_aware.commands.discover.seeds.frames import offer_quoted_traces

            with fitter.within(self._whole * _FRAME_SHARE):
                offer_quoted_traces(selection, traces)
        self.run(selection.after_keys, max(around_change, fitter.room // 2))
        with fitter.within(self._whole * _TEST_SHARE):
            self._offer_tests()
        self.run(selection.after_tests, fitter.room - self._whole * _LEAST_SUPPORT_SHARE)
        spared = min(self._whole * _CANDIDATE_SHARE, fitter.room // 2) if ranking else 0
        with fitter.within(fitter.room - spared):
            self._offer_support()
        self._offer_candidates(_MOST_WEAK if ranking and ranking.is_weak else _MOST_CANDIDATES)

    def run(self, steps: Sequence[Step], room: float) -> None:
        """Each step gets an equal share of what the earlier ones left."""
        with self._fitter.within(room):
            for position, step in enumerate(steps):
                with self._fitter.within(self._fitter.room // (len(steps) - position)):
                    step()

    def _item(self, ref: Ref, mode: Mode, role: PackRole, *reasons: str) -> Item:
        if self._ranking and not reasons:
            reasons = reasons_for(self._ranking, ref, 1 if mode == "list" else 2)
        return replace(self._codebase.item(ref, mode), role=role, reasons=reasons)

    def _offer_callers(self) -> None:
        from context_aware.commands.callers import offer_callers

        for ref in (*self._chances, *self._selection.subjects):
            item = self._fitter.item(self._codebase.id_of(ref))
            if item and offer_callers(self._fitter, self._codebase, item, ref):
                break

    def _offer_tests(self) -> None:
        selection, ranking, snapshot = self._selection, self._ranking, self._codebase.snapshot
        subjects = [
            r for r in selection.subjects if not r.is_file and not snapshot.entry(r.path).is_test
        ]
        subjects.sort(key=lambda ref: -selection.subjects[ref])
        tests = covering_tests(
            snapshot,
            self._codebase.graph,
            {ref: selection.subjects[ref] for ref in subjects[:_TESTED_KEYS]},
            ranking.text_matches if ranking else {},
            ranking.term_weights if ranking else {},
        )
        tests = [
            t for t in tests if not (selection.shows(t.ref) or selection.dropped.has_ref(t.ref))
        ]
        for position, (ref, reason) in enumerate((t.ref, t.reason) for t in tests[:_MOST_TESTS]):
            # One whole test shows how to write the next; for the others, the name says enough.
            whole = self._codebase.with_enclosing(self._item(ref, "full", "test", reason), ref)
            line = self._item(ref, "list", "test", reason)
            selection.offer([line] if position else [whole, line], ref)

    def _offer_support(self) -> None:
        selection, snapshot = self._selection, self._codebase.snapshot
        for refs, item in supporting_skeletons(
            self._codebase, selection.subjects, self._chances, selection.taken
        ):
            if (item.library or not selection.shows(refs[0])) and selection.offer([item], refs[0]):
                selection.taken.update(refs)
                if item.kind == "class" and not item.library:
                    selection.members[item.id] = [snapshot.symbol(r).short_name for r in refs[1:]]

    def _offer_candidates(self, most: int) -> None:
        """The next symbols, and the best of each other leading file, in case ours is wrong."""
        selection = self._selection
        likely = [ref for ref, chance in self._chances.items() if chance >= _CANDIDATE_CHANCE]
        waiting = [ref for ref in likely[:SYMBOLS_REPORTED] if not selection.shows(ref)]
        seen = {ref.path for ref in selection.subjects}
        worth = {}
        for ref in waiting:
            worth[ref] = self._chances[ref] * (1 if ref.path in seen else 3)
            seen.add(ref.path)
        for ref in sorted(waiting, key=lambda ref: -worth[ref])[:most]:
            selection.offer([self._item(ref, "list", "candidate")], ref)
