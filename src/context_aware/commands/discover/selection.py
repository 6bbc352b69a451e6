"""What a pack holds so far. It keeps out what is dropped or shown already."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import get_args

from msgspec.structs import replace

from context_aware.model.ids import Ref
from context_aware.model.results import Item, PackRole
from context_aware.reply.codebase import Codebase, has_line, is_shown
from context_aware.reply.fitter import UNLIMITED, Fitter, Form
from context_aware.reply.forms import around_marks, in_mode
from context_aware.reply.places import Dropped
from context_aware.search.ranking.result import Ranking

Step = Callable[[], None]  # makes offers, within the room that its caller allows


class Selection:
    def __init__(self, codebase: Codebase, fitter: Fitter, dropped: Dropped) -> None:
        self.codebase = codebase
        self.fitter = fitter
        self.dropped = dropped
        self.taken: set[Ref] = set()
        self.subjects: dict[Ref, float] = {}  # what tests and dependencies are looked for
        self.after_keys: list[Step] = []
        self.after_tests: list[Step] = []
        self.members: dict[str, list[str]] = {}  # the names that a class's skeleton shows
        self.wanted: list[str] = []  # the ids whose source a larger budget would show
        self.positions: dict[str, int] = {}  # within a role, where that is not as offered
        self.ranking: Ranking | None = None  # a saved set keeps its probabilities

    def offer(
        self, forms: Iterable[Form], ref: Ref | None = None, limit: float = UNLIMITED
    ) -> Item | None:
        def checked(form: Form) -> Form | None:
            if callable(form):
                return lambda size: self._checked(form(size), ref)
            return self._checked(form, ref)

        item = self.fitter.offer(filter(None, map(checked, forms)), limit)
        if item and ref:
            self.taken.add(ref)
        return item if isinstance(item, Item) else None

    def _checked(self, item: object, ref: Ref | None) -> Item | None:
        if not isinstance(item, Item) or self.dropped.has(item):
            return None
        if ref and item.mode in ("full", "excerpt") and self.dropped.is_partly_in(item):
            item = in_mode(self.codebase, item, ref, "skeleton", "a part of it is dropped")
        if before := self.fitter.item(item.id):
            if before.role != item.role:
                return None
            item = _marked(item, before.marked_lines, before.reasons)
        return item

    def shows(self, ref: Ref) -> bool:
        return ref in self.taken or is_shown(self.codebase.item(ref, "list"), self.fitter.items)

    def shows_source(self, ref: Ref) -> bool:
        """Also inside an excerpt, but not as a mere line."""
        items = (each for each in self.fitter.items if each.path == ref.path)
        line = 1 if ref.is_file else self.codebase.facts.symbol(ref).name_line
        return any(each.role != "candidate" and has_line(each, line) for each in items)

    def shows_line(self, path: str, line: int) -> bool:
        return any(each.path == path and has_line(each, line) for each in self.fitter.items)

    def offer_lines(
        self,
        ref: Ref,
        lines: Collection[int],
        role: PackRole,
        reason: str,
        limit: float,
        *,
        fill: bool = True,
    ) -> Item | None:
        """Whole if that fits the limit, else cut to these lines."""
        item = self.codebase.with_enclosing(self.codebase.item(ref, "full"), ref)
        item = replace(item, role=role, reasons=(reason,), marked_lines=tuple(sorted(lines)))
        return self.offer(around_marks(self.codebase, item, ref, fill=fill), ref, limit)

    def mark(self, ref: Ref, lines: Collection[int], reason: str) -> bool:
        """Adds a reason to the item that shows `ref` already. False if there is none."""
        inner = self.codebase.item(ref, "list")
        for item in self.fitter.items:
            if item.id == inner.id or is_shown(inner, [item]):
                self.fitter.offer([_marked(item, lines, [reason])])
                return True
        return False


def _marked(item: Item, lines: Collection[int], reasons: Sequence[str]) -> Item:
    return replace(
        item,
        reasons=tuple(dict.fromkeys([*item.reasons, *reasons])),
        marked_lines=tuple(sorted({*item.marked_lines, *lines})),
    )


def in_reading_order(chosen: Sequence[Item], positions: Mapping[str, int]) -> list[Item]:
    """Models attend most to the end, so support comes first and the best key's file last.

    Within a role, one file's items stand together and in their order, except a trace's frames.
    """
    ordered: list[Item] = []
    by_position = sorted(chosen, key=lambda item: positions.get(item.id, 0))
    for role in get_args(PackRole):
        items = [item for item in by_position if item.role == role]
        if role != "frame":
            paths = {path: at for at, path in enumerate(dict.fromkeys(i.path for i in items))}
            sign = -1 if role == "key" else 1
            items.sort(key=lambda item: (sign * paths[item.path], item.start_line))
        ordered += items
    return ordered
