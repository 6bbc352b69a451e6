"""Renders a set from the current code, and shortens it to a budget."""

from collections.abc import Sequence
from functools import cached_property

from context_aware.commands.discover.selection import in_reading_order
from context_aware.commands.discover.task import frame_task
from context_aware.commands.notes import include_notes
from context_aware.commands.sets.entries import Entries
from context_aware.commands.sets.format import Entry, Saved
from context_aware.commands.sets.overlaps import Overlaps
from context_aware.commands.sets.shortening import offer_shortened
from context_aware.errors import UsageError
from context_aware.model.notices import Call, Notice, Option
from context_aware.model.results import Item, Note
from context_aware.reply.codebase import Codebase, remarked
from context_aware.reply.document import Part
from context_aware.reply.fitter import Fitter, Output, fit, too_small
from context_aware.reply.replies import ContextSet
from context_aware.text.quoting import first_few

_SHORTENED = "Shortened for the budget; the set is unchanged, and a larger one shows it."
_CLOSING_TOKENS = 30  # for the notice of what is left out
_GONE_NAMED = 3


def show(codebase: Codebase, name: str, saved: Saved, output: Output) -> ContextSet:
    return SetView(codebase, name, saved, output).shown()


def dependencies(
    codebase: Codebase, saved: Saved, ids: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    entries = Entries(codebase, saved.request)

    def used_by(id_: str) -> tuple[str, ...]:
        place = entries.place(id_)
        if place is None or place.lines:
            return ()
        return place.codebase.with_dependencies(place.item("full"), place.ref).dependencies

    return {entry.id: used_by(entry.id) for entry in saved.items if not ids or entry.id in ids}


class SetView:
    def __init__(self, codebase: Codebase, name: str, saved: Saved, output: Output) -> None:
        self._codebase = codebase
        self._name = name
        self._saved = saved
        self._output = output
        self._entries = Entries(codebase, saved.request)
        self._overlaps = Overlaps(self._entries, saved)
        digests = {entry: self._entries.digest(entry.id) for entry in saved.items}
        self._present = [entry for entry, now in digests.items() if now]
        self._gone = [entry for entry, now in digests.items() if not now]
        self._changed = dict.fromkeys(
            e.id for e, now in digests.items() if now and e.digest not in ("", now)
        )

    def shown(self, *notices: Notice) -> ContextSet:
        whole, budget = self._whole(self._present, notices), self._output.budget
        if budget is None or whole.tokens <= budget:
            return whole

        def build(fitter: Fitter) -> ContextSet:
            task = self._begin(fitter, [*notices, _SHORTENED])
            with fitter.within(fitter.room - _CLOSING_TOKENS):
                offer_shortened(fitter, self._present, self._items, _with_notes(whole))
            return self._finish(fitter, task)

        return fit(self._output, build)

    def compacted(self) -> dict[str, Entry]:
        """The entries that stay, in modes in which the whole set fits its budget."""
        budget = self._saved.budget
        room = budget - _CLOSING_TOKENS
        pinned = [entry for entry in self._present if entry.pinned]
        if (needed := self._whole(pinned).tokens) > budget:
            raise self._too_small(needed, has_pins=bool(pinned))
        whole = self._whole(self._present)
        kept, noted = {entry.id: entry for entry in self._present}, _with_notes(whole)
        # A fitter gives notes only a share of its budget, and the whole set has all of them.
        while whole.tokens > budget:
            fitter = Fitter(self._output._replace(budget=max(room, 1)))
            self._begin(fitter, ())
            kept = offer_shortened(fitter, self._present, self._items, noted)
            kept |= {entry.id: entry for entry in pinned}
            whole = self._whole(list(kept.values()))
            room -= max(fitter.room, 0) + whole.tokens - budget
        return kept | {entry.id: entry for entry in self._gone}

    def _too_small(self, needed: int, *, has_pins: bool) -> UsageError:
        if not has_pins:
            return too_small(self._saved.budget, needed)
        text = f"the pinned items alone take {needed} tokens"
        text += " with the task" if self._saved.request.task else ""
        call = Call("context add", self._name, "ID", pin=False)
        return UsageError((f"{text}; give a larger budget, or unpin some with ", call))

    def _whole(self, entries: Sequence[Entry], notices: Sequence[Notice] = ()) -> ContextSet:
        fitter = Fitter(self._output._replace(budget=None))
        task = self._begin(fitter, notices)
        for item in self._items(entries):
            fitter.offer([item])
        return self._finish(fitter, task)

    def _begin(self, fitter: Fitter, notices: Sequence[Notice]) -> str:
        fitter.notice(self._gone_notice, *notices)
        task = self._saved.request.task
        include_notes(fitter, self._codebase, task)
        return frame_task(fitter, task)

    @cached_property
    def _gone_notice(self) -> str:
        if not self._gone:
            return ""
        from context_aware.commands.sets.gone import whereabouts

        named = [str(whereabouts(self._codebase, each)) for each in self._gone[:_GONE_NAMED]]
        named += (each.id for each in self._gone[_GONE_NAMED:])
        return f"Gone since the set was saved: {first_few(named, _GONE_NAMED)}."

    def _finish(self, fitter: Fitter, task: str) -> ContextSet:
        saved = self._saved
        frames = [entry.id for entry in saved.items if entry.role == "frame"]
        # The innermost frame is the most important, and is read last.
        positions = {entry.id: at for at, entry in enumerate(saved.items)}
        positions |= {id_: -at for at, id_ in enumerate(frames)}

        def omitted() -> list[str]:
            return [entry.id for entry in self._present if not fitter.item(entry.id)]

        def omission() -> Notice:
            text = f"{len(omitted())} items are left out for the budget; give a larger "
            return (text, Option("budget"), ".") if omitted() and fitter.output.budget else ""

        def assemble(parts: list[Part]) -> ContextSet:
            items = [each for each in parts if isinstance(each, Item)]
            return ContextSet(
                items=tuple(in_reading_order(items, positions)),
                omitted=tuple(omitted()),
                notes=tuple(each for each in parts if isinstance(each, Note)),
                name=self._name,
                revision=saved.revision,
                task=task,
                budget=saved.budget,
                dropped=saved.dropped,
                changed=tuple(self._changed),
                gone=tuple(entry.id for entry in self._gone),
            )

        return fitter.finish(assemble, omission)

    def _items(self, entries: Sequence[Entry]) -> list[Item]:
        items = filter(None, map(self._entries.item, entries))
        return [
            remarked(item, "changed since it was saved") if item.id in self._changed else item
            for item in self._overlaps.removed(list(items))
        ]


def _with_notes(whole: ContextSet) -> set[str]:
    """The ids of the items that have a current note."""
    return {i.id for i in whole.items for n in i.notes if i.id in set(n.on) - set(n.stale)}
