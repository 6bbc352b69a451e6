"""Keeps each line of source in a set once, and keeps dropped code out of the items around it."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import cached_property
from itertools import groupby

from msgspec.structs import replace

from context_aware.commands.sets.entries import Entries
from context_aware.commands.sets.format import Saved
from context_aware.languages import language_named
from context_aware.model.results import Item
from context_aware.reply.codebase import remarked
from context_aware.reply.excerpt import gap_line
from context_aware.reply.places import Place
from context_aware.text.quoting import code


class Overlaps:
    def __init__(self, entries: Entries, saved: Saved) -> None:
        self._entries = entries
        self._saved = saved

    def removed(self, items: Sequence[Item]) -> list[Item]:
        """The items in their order. One whose source another shows becomes a line that says so."""
        shown = {item.id: item for item in items}
        owners: dict[str, dict[int, Item]] = defaultdict(dict)  # by path and line
        sources = (item for item in items if item.mode in ("full", "excerpt"))
        for item in sorted(sources, key=lambda i: (i.mode != "full", i.start_line - i.end_line)):
            if place := self._entries.place(item.id):
                shown[item.id] = self._own_part(item, place, owners[item.path])
        return list(shown.values())

    def _own_part(self, item: Item, place: Place, owners: dict[int, Item]) -> Item:
        lines, dropped = dict(_numbered(item)), self._dropped_lines(item)
        repeated = [number for number in lines if number in owners]
        kept = {n: text for n, text in lines.items() if n not in owners and n not in dropped}
        owners |= dict.fromkeys(kept, item)
        if len(kept) == len(lines):
            return item
        if kept:
            item = _cut(item, kept, place)
        else:
            line = place.item("list").text
            item = replace(item, mode="list", text=line, gaps=(), marked_lines=(), dependencies=())
        if repeated:
            part = "the rest of its source" if kept else "its source"
            item = remarked(item, f"{part} is in {code(owners[repeated[0]].name)}")
        return remarked(item, "less what was dropped") if dropped & lines.keys() else item

    def _dropped_lines(self, item: Item) -> set[int]:
        """Only of what lies inside it: an item that was added from a dropped class is whole."""
        spans = (each for each in self._dropped[item.path] if is_inside(each, item))
        return {n for each in spans for n in range(each.start_line, each.end_line + 1)}

    @cached_property
    def _dropped(self) -> dict[str, list[Item]]:
        by_path, alone = defaultdict(list), self._saved.dropped_alone
        for id_ in self._saved.dropped:
            for place in () if id_ in alone else self._entries.places(id_):
                by_path[place.ref.path].append(place.item("list"))
        return by_path


def is_inside(inner: Item, outer: Item) -> bool:
    """True if its lines are some of the other's, and not all."""
    first, last = inner.start_line, inner.end_line
    is_within = inner.path == outer.path and 0 < outer.start_line <= first <= last <= outer.end_line
    return is_within and (first, last) != (outer.start_line, outer.end_line)


def _numbered(item: Item) -> Iterator[tuple[int, str]]:
    """Its lines of source. Each gap takes one line of its text."""
    number, gaps = item.start_line, dict(item.gaps)
    for text in item.text.split("\n"):
        if number not in gaps:
            yield number, text
        number = gaps.get(number, number) + 1


def _cut(item: Item, kept: dict[int, str], place: Place) -> Item:
    language = place.codebase.facts.entry(item.path).language
    mark = language_named(language).comment_mark if language else ""
    lines: list[str] = []
    gaps = []
    for is_kept, run in _runs(item, kept):
        lines += [kept[n] for n in run] if is_kept else [gap_line(mark, run[0], run[-1])]
        gaps += [] if is_kept else [(run[0], run[-1])]
    marked = tuple(number for number in item.marked_lines if number in kept)
    text = "\n".join(lines)
    return replace(item, mode="excerpt", text=text, gaps=tuple(gaps), marked_lines=marked)


def _runs(item: Item, kept: Container[int]) -> Iterator[tuple[bool, list[int]]]:
    numbers = range(item.start_line, item.end_line + 1)
    return ((is_kept, list(run)) for is_kept, run in groupby(numbers, kept.__contains__))
