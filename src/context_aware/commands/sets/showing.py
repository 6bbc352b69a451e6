"""Renders a set from the current code, and shortens it to a budget."""

from collections.abc import Sequence

from msgspec.structs import replace

from context_aware.commands.discover.selection import in_reading_order
from context_aware.commands.discover.task import frame_task
from context_aware.commands.notes import include_notes
from context_aware.commands.sets.entries import Entries
from context_aware.commands.sets.format import Entry, Saved
from context_aware.errors import UsageError
from context_aware.model.notices import Call, Notice, Option
from context_aware.model.results import Item, Note
from context_aware.reply.codebase import Codebase, remarked
from context_aware.reply.document import Part
from context_aware.reply.fitter import Fitter, Output, fit
from context_aware.reply.replies import ContextSet
from context_aware.text.quoting import brief, first_few

_SUPPORT = ("candidate", "companion", "dependency", "test", "caller")
_GONE_NAMED = 3


def show(codebase: Codebase, name: str, saved: Saved, output: Output) -> ContextSet:
    view = SetView(codebase, name, saved, output)
    return view.shown("Shortened for the budget; the set is unchanged, and a larger one shows it.")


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
        digests = {entry: self._entries.digest(entry.id) for entry in saved.items}
        self._gone = [entry.id for entry, now in digests.items() if not now]
        self._changed = dict.fromkeys(
            e.id for e, now in digests.items() if now and e.digest not in ("", now)
        )

    def shown(self, if_shortened: str = "") -> ContextSet:
        whole, budget = self._whole(self._saved.items), self._output.budget
        if budget is None or whole.tokens <= budget:
            return whole
        return fit(self._output, lambda fitter: self._shortened(fitter, whole, if_shortened))

    def compacted(self, shown: ContextSet) -> tuple[Entry, ...]:
        """The entries in the modes of the reply. One that it leaves out becomes a line."""
        modes = {item.id: item.mode for item in shown.items} | dict.fromkeys(shown.omitted, "list")
        return tuple(
            entry if not item or modes[entry.id] == item.mode else _in_mode(entry, modes[entry.id])
            for entry, item in ((each, self._item(each)) for each in self._saved.items)
        )

    def check_pins(self) -> None:
        pinned = [entry for entry in self._saved.items if entry.pinned]
        if pinned and (needed := self._whole(pinned).tokens) > self._saved.budget:
            text = f"the pinned items alone take {needed} tokens; give a larger budget, or unpin"
            call = Call("context add", self._name, "ID", pin=False)
            raise UsageError((f"{text} some with ", call))

    def _whole(self, entries: Sequence[Entry]) -> ContextSet:
        fitter = Fitter(self._output._replace(budget=None))
        task = self._begin(fitter)
        for item in filter(None, map(self._item, entries)):
            fitter.offer([item])
        return self._finish(fitter, task)

    def _shortened(self, fitter: Fitter, whole: ContextSet, notice: str) -> ContextSet:
        """Support gives way before the code to change, and what has a note before what has none."""
        task = self._begin(fitter)
        fitter.notice(notice)
        has_note = {i.id for i in whole.items for n in i.notes if i.id in set(n.on) - set(n.stale)}
        present = [entry for entry in self._saved.items if self._item(entry)]
        loose = [entry for entry in present if not entry.pinned]
        steps = [entry for entry in present if entry.pinned] + [_in_mode(e, "list") for e in loose]
        for is_support in (False, True):
            tier = [entry for entry in loose if (entry.role in _SUPPORT) == is_support]
            plain = [entry for entry in tier if entry.id not in has_note]
            steps += (_in_mode(e, "skeleton") for e in plain if e.mode in ("full", "excerpt"))
            steps += [*plain, *(entry for entry in tier if entry.id in has_note)]
        for entry in steps:
            item, before = self._item(entry), fitter.item(entry.id)
            is_larger = item and (not before or fitter.cost(item) > fitter.cost(before))
            if item and is_larger and not fitter.offer([item]):
                break
        return self._finish(fitter, task)

    def _begin(self, fitter: Fitter) -> str:
        if self._gone:
            fitter.notice(
                f"Gone since the set was saved: {first_few(self._gone, _GONE_NAMED, brief)}."
            )
        task = self._saved.request.task
        include_notes(fitter, self._codebase, task)
        return frame_task(fitter, task)

    def _finish(self, fitter: Fitter, task: str) -> ContextSet:
        saved = self._saved
        frames = [entry.id for entry in saved.items if entry.role == "frame"]
        # The innermost frame is the most important, and is read last.
        positions = {entry.id: at for at, entry in enumerate(saved.items)}
        positions |= {id_: -at for at, id_ in enumerate(frames)}

        def omitted() -> list[str]:
            return [e.id for e in saved.items if self._item(e) and not fitter.item(e.id)]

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
                gone=tuple(self._gone),
            )

        return fitter.finish(assemble, omission)

    def _item(self, entry: Entry) -> Item | None:
        item = self._entries.item(entry)
        if item and entry.id in self._changed:
            return remarked(item, "changed since it was saved")
        return item


def _in_mode(entry: Entry, mode: str) -> Entry:
    return replace(entry, mode=mode, tokens=0, gaps=(), dependencies=None)
