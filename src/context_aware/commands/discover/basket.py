"""The items of a pack while they are chosen, and the room that is left."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import get_args

from msgspec.structs import replace

from context_aware.model.ids import Ref
from context_aware.model.results import Item, PackRole
from context_aware.reply.codebase import Codebase, is_shown, remarked
from context_aware.reply.places import Dropped
from context_aware.reply.render import item_tokens
from context_aware.text.tokens import count_tokens

_NOTICE_TAGS = 10
_START_OF_A_LINE = 80  # an excerpt may clip the rest


class Basket:
    def __init__(self, codebase: Codebase, room: int, dropped: Dropped | None = None) -> None:
        self.codebase = codebase
        self.room = room
        self.dropped = dropped or Dropped(codebase)
        self.chosen: list[Item] = []  # the most important first
        self.taken: set[Ref] = set()
        self._refs: dict[str, Ref] = {}
        self.subjects: dict[Ref, float] = {}  # what tests and dependencies are looked for
        # Steps that each fill some room: after the keys, and again after the tests.
        self.later: list[Callable[[int], None]] = []
        self.last: list[Callable[[int], None]] = []
        self.members: dict[str, list[str]] = {}  # the names that a class's skeleton shows
        self.deserving: list[str] = []  # the ids that a larger budget would show
        self.notices: list[str] = []
        self.places: dict[str, int] = {}  # in reading order, where that is not by importance
        self.verdicts: Mapping[Ref, str] = {}  # why a model chose a symbol or a file

    def notice(self, text: str) -> None:
        if text and text not in self.notices:
            self.notices.append(text)
            self.room -= count_tokens(text) + _NOTICE_TAGS

    def notice_if_room(self, text: str) -> None:
        if count_tokens(text) + _NOTICE_TAGS <= self.room:
            self.notice(text)

    def put(self, item: Item, ref: Ref | None = None) -> None:
        """Whatever it costs."""
        self.room -= item_tokens(item)
        self.chosen.append(item)
        if ref:
            self.taken.add(ref)
            self._refs[item.id] = ref

    def take(self, item: Item | None, ref: Ref | None, limit: int) -> bool:
        if item is None or self.dropped.has(item) or any(o.id == item.id for o in self.chosen):
            return False
        if ref and item.mode in ("full", "excerpt") and self.dropped.is_partly_in(item):
            outline = replace(
                self.codebase.item(ref, "skeleton"), role=item.role, reasons=item.reasons
            )
            item = remarked(outline, "a part of it is dropped")
        if ref and (verdict := self._verdict(item, ref)):
            item = replace(item, reasons=(verdict, *item.reasons))
        if item_tokens(item) > min(limit, self.room):
            return False
        self.put(item, ref)
        return True

    def _verdict(self, item: Item, ref: Ref) -> str | None:
        of_file = self.verdicts.get(Ref(ref.path)) if item.role == "key" else None
        return self.verdicts.get(ref, of_file)

    def refill(self, ids: Collection[str], extra: int, start: "Start") -> None:
        """Chooses some items again, with more room. They keep their importance."""
        first = next(
            (at for at, item in enumerate(self.chosen) if item.id in ids), len(self.chosen)
        )
        freed = sum(item_tokens(item) for item in self.chosen if item.id in ids)
        self.chosen = [item for item in self.chosen if item.id not in ids]
        self.taken -= {self._refs[id_] for id_ in ids if id_ in self._refs}
        self.room += freed
        count = len(self.chosen)
        start(self, freed + extra)
        self.chosen = self.chosen[:first] + self.chosen[count:] + self.chosen[first:count]

    def shows(self, ref: Ref) -> bool:
        return ref in self.taken or is_shown(self.codebase.item(ref, "list"), self.chosen)

    def take_around(
        self,
        ref: Ref,
        lines: Collection[int],
        role: PackRole,
        reason: str,
        limit: int,
        *,
        fill: bool = True,
    ) -> bool:
        """Whole if that fits the limit, else cut to the marked lines."""
        if (limit := min(limit, self.room)) <= 0:
            return False
        item = self.codebase.with_enclosing(self.codebase.item(ref, "full"), ref)
        item = replace(item, role=role, reasons=(reason,), marked_lines=tuple(sorted(lines)))
        if item.mode == "full" and item_tokens(item) > limit:
            cut = self.codebase.cut(
                replace(item, enclosing=""), ref, limit, {}, marked=lines, fill=fill
            )
            source = self.codebase.lines(ref.path)
            starts = ("".join(source[number - 1 : number])[:_START_OF_A_LINE] for number in lines)
            has_a_mark = cut is not None and (not lines or any(s in cut.text for s in starts))
            return has_a_mark and self.take(cut, ref, limit)
        return self.take(item, ref, limit)

    def mark(self, ref: Ref, lines: Collection[int], reason: str) -> bool:
        """Adds a reason to the item that shows `ref` already. False if there is none."""
        inner = self.codebase.item(ref, "list")
        for position, item in enumerate(self.chosen):
            if item.id == inner.id or is_shown(inner, [item]):
                reasons = tuple(dict.fromkeys([*item.reasons, reason]))
                marks = tuple(sorted({*item.marked_lines, *lines}))
                marked = replace(item, reasons=reasons, marked_lines=marks)
                if (cost := item_tokens(marked) - item_tokens(item)) <= self.room:
                    self.room -= cost
                    self.chosen[position] = marked
                return True
        return False


Start = Callable[[Basket, int], None]  # a way into a pack, which fills some room in a basket


def in_reading_order(chosen: Sequence[Item], places: dict[str, int]) -> list[Item]:
    """Models attend most to the end, so support comes first and the best key last."""
    keys = [item for item in chosen if item.role == "key"]
    paths = list(dict.fromkeys(item.path for item in keys))
    keys.sort(key=lambda item: paths.index(item.path))
    others = [item for item in chosen if item.role != "key"]
    others.sort(key=lambda item: (get_args(PackRole).index(item.role), places.get(item.id, 0)))
    return others + keys[::-1]


def fair_shares(needs: Sequence[int], weights: Sequence[int], room: int) -> list[int]:
    """Small needs are met in full, and the large ones share the rest by their weights."""
    shares, weight = [0] * len(needs), sum(weights[: len(needs)])
    for at in sorted(range(len(needs)), key=lambda at: needs[at] / weights[at]):
        shares[at] = min(needs[at], max(room, 0) * weights[at] // weight)
        room, weight = room - shares[at], weight - weights[at]
    return shares
