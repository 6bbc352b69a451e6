"""Offers the likeliest code for a task, and then what surrounds it."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from context_aware.commands.discover.candidates import justified
from context_aware.commands.discover.checklist import offer_checklist
from context_aware.commands.discover.picks import Pick, offer_picks
from context_aware.commands.discover.selection import Selection, Step
from context_aware.model.notices import Call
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
_TEXTS_SHARE = 0.4  # at most, for the lines that lead from a screen's text to its code
_STEP_TOKENS, _BRIEF_STEP_TOKENS = 150, 70
_CHECKLIST_TOKENS = 600

_MOST_TESTS, _MOST_BRIEF_TESTS = 2, 1
_TESTED_KEYS = 3
_WEAK = (
    "Nothing matches this task well, so any items are guesses. Name a function, a file or an error"
    " message, or look around with ",
    Call("query"),
    ".",
)
_DOUBTFUL = "No code has more than a part of the task's words, so these items are guesses."
_WEAK_BESIDE_OTHERS = "The task's own words match nothing well."


class Packer:
    """Other ways in may have made their offers before."""

    def __init__(
        self, selection: Selection, ranking: Ranking | None, picks: Sequence[Pick]
    ) -> None:
        self._selection = selection
        self._fitter = selection.fitter
        self._codebase = selection.codebase
        self._ranking = ranking
        self._picks = picks
        self._whole = selection.fitter.room
        ranked = ranking.candidates() if ranking and not picks else {}
        self._candidates = justified(self._codebase, ranking, ranked) if ranking else {}
        self._is_brief = selection.fitter.output.is_brief
        self.closing: Callable[[], str] = str  # a notice that depends on what the fitter kept

    def offer(self, task: str, *, finds_traces: bool, callers: bool) -> None:
        selection, fitter, ranking = self._selection, self._fitter, self._ranking
        around_change = 0.0
        if selection.after_keys:
            around_change = min(self._whole * _AROUND_CHANGE_SHARE, fitter.room // 2)
        if ranking:
            with fitter.within(fitter.room - around_change):
                if self._picks:
                    offer_picks(selection, self._picks, ranking.term_weights)
                elif ranking.texts:
                    self._offer_with_texts(ranking, task)
                else:
                    self._offer_ranked(ranking, task)
        if callers and not self._is_brief:
            self._offer_callers()
        # After the keys, so that a trace in the task costs none of them.
        if finds_traces and not self._is_brief and (traces := find_traces(task)):
            from context_aware.commands.discover.seeds.frames import offer_quoted_traces

            with fitter.within(self._whole * _FRAME_SHARE):
                offer_quoted_traces(selection, traces)
        self.run(selection.after_keys, max(around_change, fitter.room // 2))
        with fitter.within(self._whole * _TEST_SHARE):
            self._offer_tests()
        self.run(selection.after_tests, fitter.room - self._whole * _LEAST_SUPPORT_SHARE)
        if not self._is_brief:
            self._offer_support()

    def _offer_with_texts(self, ranking: Ranking, task: str) -> None:
        from context_aware.commands.discover.screen_texts import offer_texts

        fitter, is_all = self._fitter, ranking.asks_for_text
        if is_all:
            self._ranking = None  # its other candidates have only the question's words
        else:
            steps = sum(len(each.steps) for each in ranking.texts)
            tokens = steps * (_BRIEF_STEP_TOKENS if self._is_brief else _STEP_TOKENS)
            with fitter.within(fitter.room - min(tokens, fitter.room * _TEXTS_SHARE)):
                self._offer_ranked(ranking, task)
        offer_texts(self._selection, ranking.texts, is_all=is_all)

    def _offer_ranked(self, ranking: Ranking, task: str) -> None:
        fitter = self._fitter
        # Beside a diff or a trace, such a task is a question about that.
        is_aside = ranking.is_weak and bool(fitter.items or ranking.texts)
        if is_aside and task and ranking.task.sequence:
            fitter.notice(_WEAK_BESIDE_OTHERS)
        elif ranking.is_weak:
            fitter.notice(_WEAK if task and not is_aside else "")
        elif not self._is_brief and is_doubtful(ranking.evidence):
            fitter.notice(_DOUBTFUL)  # a brief says how sure it is anyway
        if self._is_brief:
            from context_aware.commands.discover.brief import Brief

            brief = Brief(self._selection, ranking, self._candidates)
            brief.offer(has_source=not is_aside)
            self.closing = brief.completeness
        elif not is_aside:
            from context_aware.commands.discover.keys import offer_source

            offer_source(self._selection, ranking, self._candidates)
        if task and not is_aside:
            with fitter.within(min(fitter.room, _CHECKLIST_TOKENS)):
                offer_checklist(self._selection, ranking)

    def run(self, steps: Sequence[Step], room: float) -> None:
        """Each step gets an equal share of what the earlier ones left."""
        with self._fitter.within(room):
            for position, step in enumerate(steps):
                with self._fitter.within(self._fitter.room // (len(steps) - position)):
                    step()

    def _offer_callers(self) -> None:
        from context_aware.commands.callers import offer_callers

        for ref in (*self._candidates, *self._selection.subjects):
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
            ranking.title_weights if ranking else {},
        )
        tests = [
            t for t in tests if not (selection.shows(t.ref) or selection.dropped.has_ref(t.ref))
        ]
        callers = {each.id for item in self._fitter.items for each in item.callers or ()}
        if self._is_brief and any(self._codebase.id_of(test.ref) in callers for test in tests):
            return
        for position, test in enumerate(
            tests[: _MOST_BRIEF_TESTS if self._is_brief else _MOST_TESTS]
        ):
            whole = self._codebase.with_enclosing(self._codebase.item(test.ref, "full"), test.ref)
            line = self._codebase.item(test.ref, "list")
            # One whole test shows how to write the next; for the others, the name says enough.
            forms = [replace(line, text="")] if self._is_brief else [whole, line][bool(position) :]
            selection.offer(
                (replace(f, role="test", reasons=(test.reason,)) for f in forms), test.ref
            )

    def _offer_support(self) -> None:
        from context_aware.commands.discover.keys import offer_lines
        from context_aware.commands.discover.support import supporting_skeletons

        selection, fitter, snapshot = self._selection, self._fitter, self._codebase.snapshot
        spared = min(self._whole * _CANDIDATE_SHARE, fitter.room // 2) if self._ranking else 0
        with fitter.within(fitter.room - spared):
            for refs, item in supporting_skeletons(
                self._codebase, selection.subjects, selection.taken
            ):
                is_new = item.library or not selection.shows(refs[0])
                if is_new and selection.offer([item], refs[0]):
                    selection.taken.update(refs)
                    if item.kind == "class" and not item.library:
                        selection.members[item.id] = [
                            snapshot.symbol(r).short_name for r in refs[1:]
                        ]
        if self._ranking and not self._picks:
            offer_lines(selection, self._ranking, self._candidates)
