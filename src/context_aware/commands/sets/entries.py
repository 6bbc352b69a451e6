"""Turns an item into a set's entry, and an entry into an item from the current code."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property, partial
from hashlib import blake2b
from typing import TYPE_CHECKING

from msgspec.structs import replace

from context_aware.commands.sets.format import Entry
from context_aware.errors import ContextAwareError, StaleFileError
from context_aware.languages import language_named
from context_aware.model.request import Request
from context_aware.model.results import Item
from context_aware.reply.codebase import CUT, Codebase, remarked
from context_aware.reply.fitter import UNLIMITED
from context_aware.reply.forms import as_line, first_within
from context_aware.reply.places import Place, find_saved, is_record
from context_aware.search.query.text import query_weights

if TYPE_CHECKING:
    from context_aware.commands.discover.seeds.changes import Change


class Entries:
    """Holds for one snapshot."""

    def __init__(self, codebase: Codebase, request: Request) -> None:
        self._codebase = codebase
        self._request = request
        self.places = cache(lambda id_: [] if is_record(id_) else find_saved(codebase, id_))
        self._change = cache(self._find_change)
        self.item: Callable[[Entry], Item | None] = cache(self._item)  # None if it is gone

    def entry(self, item: Item, members: Sequence[str] | None = None) -> Entry:
        named = len(item.dependencies) + len(item.external) + len(item.unresolved)
        first, is_cut = item.start_line, item.mode == "excerpt"
        return Entry(
            id=item.id,
            mode=item.mode,
            role=item.role or "added",
            pinned=item.pinned,
            reasons=item.reasons,
            digest=self.digest(item.id),
            tokens=item.tokens if is_cut else 0,
            gaps=tuple((start - first, end - first) for start, end in item.gaps),
            marks=tuple(max(line - first, 0) for line in item.marked_lines),
            members=None if members is None else tuple(dict.fromkeys(members)),
            dependencies=None if item.more_dependencies is None else named,
        )

    def digest(self, id_: str) -> str:
        """Empty if the id names nothing."""
        whole = [self._record(Entry(id=id_, mode="full"))] if is_record(id_) else []
        whole += [] if whole else [place.item("full") for place in self.places(id_)]
        return digest_of(each.text for each in whole if each)

    def place(self, id_: str) -> Place | None:
        return next(iter(self.places(id_)), None)

    def _item(self, entry: Entry) -> Item | None:
        place = self.place(entry.id)
        item = self._source(entry, place) if place else self._record(entry)
        if item is None:
            return None
        if place and (others := len(self.places(entry.id)) - 1):
            item = remarked(item, f"{others} more overloads")
        return replace(
            item, id=entry.id, role=entry.role, reasons=entry.reasons, pinned=entry.pinned
        )

    def _source(self, entry: Entry, place: Place) -> Item:
        codebase, ref, lines = place
        item = place.item("full" if entry.mode == "excerpt" else entry.mode)
        if entry.mode == "skeleton" and item.kind == "class":
            item = codebase.item(ref, "skeleton", self._members(entry, place, item))
        if entry.dependencies is not None and not lines:
            item = codebase.with_dependencies(item, ref, entry.dependencies)
        is_unchanged = entry.digest == self.digest(entry.id)
        if is_unchanged:
            item = replace(item, marked_lines=tuple(item.start_line + at for at in entry.marks))
        item = replace(item, role=entry.role, reasons=entry.reasons, pinned=entry.pinned)
        if entry.mode != "excerpt" or item.mode != "full":
            return item
        offsets = range(item.end_line - item.start_line + 1)
        if is_unchanged and entry.gaps:
            kept = [
                at for at in offsets if not any(start <= at <= end for start, end in entry.gaps)
            ]
            item = item if entry.role == "key" else replace(item, enclosing="")
            numbers = [item.start_line + at for at in kept]
            return remarked(codebase.cut_to(item, numbers, self._weights), CUT)
        marked = [item.start_line + at for at in entry.marks if at in offsets]
        cut = partial(
            codebase.cut, replace(item, enclosing=""), ref, weights=self._weights, marked=marked
        )
        return first_within([cut], entry.tokens) or place.item("list")

    def _members(self, entry: Entry, place: Place, item: Item) -> set[int] | None:
        facts, names = place.codebase.facts, entry.members
        if item.library and not entry.chosen:  # a pack shows only how to construct it
            language = language_named(facts.entry(item.path).language)
            names = (language.constructor_name(facts.symbol(place.ref).short_name),)
        symbols = facts.outline(item.path).symbols
        members = {at for at, each in enumerate(symbols) if each.parent == place.ref.position}
        only = {at for at in members if names is None or symbols[at].short_name in names}
        return None if only == members else only

    @cached_property
    def _weights(self) -> dict[str, float]:
        from context_aware.search.ranking.task import Task

        return query_weights(
            self._codebase.snapshot, " ".join(Task(self._request.task).views["all"])
        )

    def _record(self, entry: Entry) -> Item | None:
        if not is_record(entry.id):
            return None
        from context_aware.commands.discover.seeds.records import listed, record_forms

        kind, _, name = entry.id.partition(":")
        limit = entry.tokens if entry.mode == "excerpt" else UNLIMITED
        has_text = entry.mode in ("full", "excerpt")
        if kind == "trace":
            item = self._outlines.get(entry.id)
        elif not (change := self._change(_commit_in(name) if kind == "commit" else None)):
            return None
        elif entry.id == change.summary.id:
            item = change.summary
        else:
            patch = next((p for p in change.patches if change.prefix + p.path == entry.id), None)
            if patch is None:
                return None
            focus = list(zip(entry.marks[::2], entry.marks[1::2], strict=False))
            change = change._replace(focus={patch.path: focus})
            if has_text and (shown := first_within(change.forms(patch), limit)):
                return shown
            whole = first_within(change.forms(patch), UNLIMITED)
            return whole and replace(whole, mode="list", text=listed(patch), remark="")
        if item is None or entry.mode == "full":
            return item
        return (first_within(record_forms(item), limit) if has_text else None) or as_line(item)

    @cached_property
    def _outlines(self) -> dict[str, Item]:
        from context_aware.commands.discover.seeds.frames import outlines, traces_of

        return {item.id: item for item, _ in outlines(self._codebase, traces_of(self._request))}

    def _find_change(self, commit: str | None) -> "Change | None":
        """Of a commit, or else of the work so far. None if git no longer has it."""
        from context_aware.commands.discover.seeds.commits import change_named
        from context_aware.commands.discover.seeds.work import work_so_far

        try:
            if commit is None:
                return work_so_far(self._codebase, self._request.base)[0]
            return change_named(self._codebase, commit)
        except StaleFileError:
            raise
        except ContextAwareError:
            return None


def digest_of(sources: Iterable[str]) -> str:
    texts = list(sources)
    return blake2b("\n".join(texts).encode(), digest_size=6).hexdigest() if texts else ""


def _commit_in(name: str) -> str:
    """`[FOLDER:]HASH`, less the path that may follow."""
    return re.sub(r"^((?:.*?:)??[0-9a-f]{12}):.*", r"\1", name)
