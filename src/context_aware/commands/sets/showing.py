"""Renders a set from the current code, and shortens it to a budget."""

from collections.abc import Sequence

from msgspec.structs import replace

from context_aware.commands.discover.basket import in_reading_order
from context_aware.commands.sets.entries import Entries
from context_aware.commands.sets.format import Entry, Saved
from context_aware.errors import UsageError
from context_aware.model.results import Item, Mode
from context_aware.reply.codebase import Codebase, noted, remarked
from context_aware.reply.render import item_tokens
from context_aware.reply.replies import ContextSet, Pack, shortened_task, within_budget
from context_aware.text.quoting import brief, command, first_few

_SUPPORT = ("candidate", "companion", "dependency", "test", "caller")
_GONE_NAMED = 3


def show(codebase: Codebase, name: str, saved: Saved, budget: int | None = None) -> ContextSet:
    view = View(codebase, name, saved, budget or saved.budget)
    if budget is None or view.whole(saved.items).tokens <= budget:
        return view.as_set(view.whole(saved.items), saved)
    view.notices.append(
        "Shortened for the budget; the set is unchanged, and a larger one shows it."
    )
    return view.as_set(view.fitted(view.compacted(budget), budget), saved)


def dependencies(
    codebase: Codebase, saved: Saved, ids: Sequence[str]
) -> dict[str, tuple[str, ...]]:
    entries = Entries(codebase, saved.request)

    def used_by(id_: str) -> tuple[str, ...]:
        place = entries.place(id_)
        if place is None or place.lines:
            return ()
        return place.codebase.with_dependencies(place.build("full"), place.ref).dependencies

    return {entry.id: used_by(entry.id) for entry in saved.items if not ids or entry.id in ids}


class View:
    def __init__(self, codebase: Codebase, name: str, saved: Saved, budget: int) -> None:
        self._codebase = codebase
        self._name = name
        self._saved = saved
        self._task = shortened_task(saved.request.task, min(budget, saved.budget))
        self._entries = Entries(codebase, saved.request)
        digests = {entry: self._entries.digest(entry.id) for entry in saved.items}
        self._gone = [entry.id for entry, now in digests.items() if not now]
        self._changed = dict.fromkeys(
            e.id for e, now in digests.items() if now and e.digest not in ("", now)
        )
        self.notices: list[str] = []
        if self._gone:
            named = first_few(self._gone, _GONE_NAMED, brief)
            self.notices.append(f"Gone since the set was saved: {named}.")

    def whole(self, entries: Sequence[Entry]) -> Pack:
        return self.fitted(entries, None)

    def fitted(self, entries: Sequence[Entry], budget: int | None) -> Pack:
        """Leaves out the least important items if it must."""
        shown = [item for entry in entries if (item := self._item(entry))]
        frames = [item.id for item in shown if item.role == "frame"]
        places = {id_: -at for at, id_ in enumerate(frames)}  # the innermost is the most important

        def assemble(chosen: Sequence[Item]) -> Pack:
            present = {item.id: item for item in chosen}
            omitted = tuple(item.id for item in shown if item.id not in present)
            call = command("context", "show", self._name)
            left_out = (
                f"{len(omitted)} items are left out for the budget; give {call} a larger one."
            )
            return Pack(
                items=tuple(
                    in_reading_order([present[i.id] for i in shown if i.id in present], places)
                ),
                omitted=omitted,
                notices=(*self.notices, *[left_out] * bool(omitted)),
                files=(),
                symbols=(),
                task=self._task,
            )

        ordered = sorted(shown, key=lambda item: not item.pinned)
        task = self._saved.request.task
        return noted(
            self._codebase, budget, lambda room: within_budget(ordered, room, assemble), task
        )

    def compacted(self, budget: int) -> list[Entry]:
        """Support gives way before the code to change, and what has a note before what has none."""
        entries, pack = list(self._saved.items), self.whole(self._saved.items)
        has_note = {
            item.id
            for item in pack.items
            if any(item.id in note.on and item.id not in note.stale for note in item.notes)
        }
        loose = [at for at in reversed(range(len(entries))) if not entries[at].pinned]
        steps: list[tuple[int, Mode]] = []
        for is_support in (True, False):
            tier = [at for at in loose if (entries[at].role in _SUPPORT) == is_support]
            steps += [(at, "list") for at in tier if entries[at].id in has_note]
            steps += [(at, "skeleton") for at in tier]
            steps += [(at, "list") for at in tier]
        excess = pack.tokens - budget
        for at, mode in steps:
            # The sum of the savings is an estimate, so the whole is counted before stopping.
            if excess <= 0 and (excess := self.whole(entries).tokens - budget) <= 0:
                break
            smaller = replace(entries[at], mode=mode, tokens=0, gaps=(), dependencies=None)
            before, after = self._item(entries[at]), self._item(smaller)
            if not before or not after or before.mode == "list":
                continue
            if (saving := item_tokens(before) - item_tokens(after)) > 0:
                entries[at], excess = replace(smaller, mode=after.mode), excess - saving
        return entries

    def check_pins(self, entries: Sequence[Entry], budget: int) -> None:
        pinned = [entry for entry in entries if entry.pinned]
        if pinned and (needed := self.whole(pinned).tokens) > budget:
            call = command("context", "add", self._name, "ID", "--no-pin")
            raise UsageError(
                f"the pinned items alone take {needed} tokens; give a larger budget, or unpin some"
                f" with {call}"
            )

    def as_set(self, pack: Pack, saved: Saved) -> ContextSet:
        return ContextSet(
            items=pack.items,
            tokens=pack.tokens,
            omitted=pack.omitted,
            notices=pack.notices,
            notes=pack.notes,
            name=self._name,
            revision=saved.revision,
            task=pack.task,
            budget=saved.budget,
            dropped=saved.dropped,
            changed=tuple(self._changed),
            gone=tuple(self._gone),
        )

    def _item(self, entry: Entry) -> Item | None:
        item = self._entries.item(entry)
        return (
            remarked(item, "changed since it was saved")
            if item and entry.id in self._changed
            else item
        )
