"""Offers a task's code to a reader who can ask again: a little source, and one-line leads."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from context_aware.commands.callers import offer_links
from context_aware.commands.discover.candidates import MOST_KEYS, file_leads
from context_aware.commands.discover.pointers import Pointers
from context_aware.commands.discover.reasons import reasons_for
from context_aware.commands.discover.selection import Selection
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import has_line
from context_aware.reply.short_forms import (
    WHOLE_LINES,
    code_lines,
    is_only_a_comment,
    lead,
    short_source,
)
from context_aware.search.exact_text import Occurrences, rare_occurrences
from context_aware.search.query.hits import lines_by_symbol
from context_aware.search.ranking.result import Ranking
from context_aware.text.quoting import brief, first_few

# By the confidence: the share of the room for source, and the most leads.
_SOURCE_SHARE = {"high": 0.6, "medium": 0.6, "low": 0.3}
_MOST_LEADS = {"high": 5, "medium": 7, "low": 10}
_BEST_SHARE, _BEST_PROBABILITY = 0.7, 0.2
_LIKELY, _LIKELY_LINES = 0.4, 120  # so likely a function would be read anyway, in another call
_LEAST_WORTH = 2e-4  # the probability for each token of source
_TOKENS_PER_LINE, _TITLE_TOKENS = 12, 15
_SMALL_CLASS_LINES = 25
_LEAST_FILE_PROBABILITY, _LEAST_SYMBOL_PROBABILITY = 0.035, 0.08
_LIKELY_DESPITE_A_COMMENT = 0.1  # a less likely file is no lead if only a comment in it matches
_TITLE_TEXT_SHARE, _OTHER_TEXT_SHARE = 0.25, 0.1
_MOST_FRAMES, _MOST_WEAK_LEADS = 4, 4


class Brief:
    def __init__(
        self, selection: Selection, ranking: Ranking, candidates: Mapping[Ref, float]
    ) -> None:
        self._selection = selection
        self._codebase = selection.codebase
        self._fitter = selection.fitter
        self._ranking = ranking
        self._candidates = candidates
        self._confidence = ranking.confidence
        self._file_probabilities = ranking.file_probabilities()
        self._room = selection.fitter.room
        self._pointers = Pointers(selection.codebase, ranking.task)
        self._exact = list(
            rare_occurrences(self._codebase.snapshot, self._codebase.lines, ranking.task)
        )

    def offer(self, *, has_source: bool) -> None:
        """`has_source` is False if the words match badly, and the reply is about a diff anyway."""
        likely = [ref for ref in self._candidates if not self._selection.shows(ref)]
        likely = [ref for ref in likely if not self._is_a_container(ref)] if has_source else []
        # An unlikely first function has to earn its tokens, as the others do.
        if likely and self._candidates[likely[0]] >= _BEST_PROBABILITY:
            ref = likely.pop(0)
            if best := self._offer_source(ref, self._room * _BEST_SHARE):
                offer_links(self._fitter, self._codebase, best, ref)
        spent = self._room - self._fitter.room
        with self._fitter.within(self._room * _TITLE_TEXT_SHARE):
            self._offer_exact(each for each in self._exact if each.is_in_title)
        leads = self._leads()[: _MOST_LEADS[self._confidence] if has_source else _MOST_WEAK_LEADS]
        with self._fitter.within(self._room * _SOURCE_SHARE[self._confidence] - spent):
            self._offer_short_sources(likely)
        for ref, lines in list(self._pointers.frames.items())[:_MOST_FRAMES]:
            self._offer_lines(ref, lines, "in the trace")
        for ref in leads:
            self._offer_lead(ref)
        with self._fitter.within(self._room * _OTHER_TEXT_SHARE):
            self._offer_exact(each for each in self._exact if not each.is_in_title)

    def completeness(self) -> str:
        """Spares the reader a search for the task's own names."""
        shown = [each for each in self._exact if self._shows_all(each)]
        everywhere = first_few([each.text for each in shown if each.is_everywhere], 6, brief)
        in_source = first_few([each.text for each in shown if not each.is_everywhere], 6, brief)
        parts = [everywhere, in_source and f"{in_source} (outside tests and docs)"]
        return f"All lines are shown for {'; '.join(filter(None, parts))}." if shown else ""

    def _is_a_container(self, ref: Ref) -> bool:
        """A method says more than its class, or than the long object or function around it."""
        if ref.is_file:
            return False
        symbol = self._codebase.snapshot.symbol(ref)
        length = symbol.end_line - symbol.start_line
        if length <= (_SMALL_CLASS_LINES if symbol.kind == "class" else WHOLE_LINES):
            return False
        inner = (other for other in self._candidates if self._codebase.graph.is_inside(other, ref))
        return symbol.kind == "class" or (symbol.kind == "variable" and any(inner))

    def _offer_source(self, ref: Ref, limit: float) -> Item | None:
        item = self._item(self._codebase.item(ref, "full"), ref, "key")
        if item.mode != "full" or self._selection.shows_source(ref):
            return None
        pinned = self._pointers.within(item)
        pinned.update(self._ranking.route_lines(ref))
        pinned.update(line for each in self._exact for line in each.lines.get(ref.path, ()))
        most = _LIKELY_LINES if self._candidates[ref] >= _LIKELY else WHOLE_LINES
        forms = short_source(self._codebase, item, ref, self._ranking.term_weights, pinned, most)
        before = self._fitter.item(item.id)
        if before and before.role == "candidate":
            self._fitter.withdraw(item.id)
        if not (taken := self._selection.offer(forms, ref, limit)):
            self._selection.offer([before] if before else [], ref)
            return None
        for other in self._fitter.items:  # lines that it now shows in their place
            if other.role == "candidate" and other.path == item.path and _holds(taken, other):
                self._fitter.withdraw(other.id)
        self._selection.subjects[ref] = self._candidates[ref]
        self._selection.positions[item.id] = len(self._selection.positions)
        return taken

    def _offer_short_sources(self, likely: list[Ref]) -> None:
        """Several short candidates are a better bet than a piece of a long one."""
        lengths = {ref: len(code_lines(self._codebase, ref)) for ref in likely[: 3 * MOST_KEYS]}
        worth = {
            ref: self._candidates[ref] / (_TITLE_TOKENS + _TOKENS_PER_LINE * length)
            for ref, length in lengths.items()
            if length <= WHOLE_LINES
        }
        count = sum(item.role == "key" for item in self._fitter.items)
        for ref in sorted(
            worth, key=lambda ref: -(self._candidates[ref] ** 0.5) * worth[ref] ** 0.5
        ):
            fits = _TOKENS_PER_LINE * lengths[ref] <= self._fitter.room
            if worth[ref] >= _LEAST_WORTH and count < MOST_KEYS and fits:
                count += bool(self._offer_source(ref, self._fitter.room))

    def _leads(self) -> list[Ref]:
        """Each likely file once, before any file twice."""
        leads = file_leads(self._ranking, self._candidates, _LEAST_FILE_PROBABILITY)
        refs = [ref for ref, _ in leads]
        refs += (r for r, each in self._candidates.items() if each >= _LEAST_SYMBOL_PROBABILITY)
        return [ref for ref in dict.fromkeys(refs) if not self._selection.shows(ref)]

    def _offer_lead(self, ref: Ref) -> None:
        self._offer_lines(ref, self._ranking.route_lines(ref)[:1], "the route in the task")
        if not self._selection.shows(ref) and not self._selection.shows_source(ref):
            item = lead(self._codebase, ref, self._ranking.term_weights, narrows=True)
            if is_only_a_comment(self._codebase, item):
                if self._file_probabilities.get(ref.path, 0) < _LIKELY_DESPITE_A_COMMENT:
                    return
                item = replace(self._codebase.item(ref, "list"), text="")
            if not self._fitter.item(item.id) and not any(
                self._selection.shows_line(ref.path, n) for n in item.marked_lines
            ):
                self._selection.offer([self._item(item, ref, "candidate")], ref)

    def _offer_exact(self, found: Iterable[Occurrences]) -> None:
        for each in found:
            groups: dict[Ref, list[int]] = defaultdict(list)
            for path, lines in each.lines.items():
                symbols = self._codebase.snapshot.outline(path).symbols
                hidden = [line for line in lines if not self._selection.shows_line(path, line)]
                for position, own in lines_by_symbol(symbols, hidden).items():
                    groups[Ref(path, position)] += own
            items = [self._codebase.matches(ref, lines) for ref, lines in groups.items()]
            if self._fitter.cost(*items) <= self._fitter.room:
                for ref, lines in groups.items():
                    self._offer_lines(ref, lines)

    def _offer_lines(self, ref: Ref, lines: Iterable[int], *reasons: str) -> None:
        lines = {line for line in lines if not self._selection.shows_line(ref.path, line)}
        before = self._fitter.item(self._codebase.id_of(ref))
        if lines and (not before or before.role == "candidate"):
            lines.update(before.marked_lines if before else ())
            item = self._codebase.matches(ref, lines, None, self._ranking.term_weights)
            self._selection.offer([replace(item, role="candidate", reasons=reasons)], ref)

    def _item(self, item: Item, ref: Ref, role: str) -> Item:
        is_explained = self._ranking.is_explained and ref.path in self._ranking.files
        return replace(
            item, role=role, reasons=reasons_for(self._ranking, ref) if is_explained else ()
        )

    def _shows_all(self, found: Occurrences) -> bool:
        places = ((path, line) for path, lines in found.lines.items() for line in lines)
        return all(self._selection.shows_line(*each) for each in places)


def _holds(item: Item, other: Item) -> bool:
    return bool(other.marked_lines) and all(has_line(item, line) for line in other.marked_lines)
