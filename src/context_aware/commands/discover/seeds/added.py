"""`--add`: items that are in the pack whatever the ranking says."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.discover.selection import Selection
from context_aware.errors import UsageError
from context_aware.model.ids import Ref
from context_aware.model.notices import Option
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Form
from context_aware.reply.forms import as_line, shortened
from context_aware.reply.places import Dropped, Place, find_to_add
from context_aware.text.quoting import brief

_DEPENDENCIES_NAMED = 10
_MOST_SUBJECTS = 12
_SPARE = 150  # for the notice, and for the task that the pack repeats


class Added(NamedTuple):
    item: Item
    place: Place | None  # a diff or a trace that a saved set holds has none


def find_added(codebase: Codebase, ids: Sequence[str], dropped: Dropped) -> list[Added]:
    """The narrower choice wins: a file may be dropped from a folder, or added from one."""
    found: dict[str, Added] = {}
    for typed in ids:
        places = find_to_add(codebase, typed)
        if len(places) > 1:
            places = [each for each in places if not dropped.has(each.item("list"))]
        if not places or places[0].id in dropped.ids:
            raise UsageError(f"{brief(typed)} is both added and dropped; choose one")
        for place in places:
            item = replace(place.item("full"), role="added", pinned=True)
            found[place.id] = Added(item, place)
    return list(found.values())


def offer_added(selection: Selection, added: Sequence[Added]) -> None:
    fitter, room = selection.fitter, selection.fitter.room

    def offer(each: Added, limit: int) -> bool:
        return fitter.offer(_forms(each), limit) is each.item

    if (needed := sum(fitter.cost(each.item) for each in added)) > room:
        enough = (fitter.budget - room + needed) * 11 // 10 + _SPARE
        text = f"The added items alone take {needed} tokens, more than the budget leaves, so some"
        fitter.notice(
            (f"{text} are shortened or left out; ", Option("budget", enough), " holds them.")
        )
        for each in added:
            fitter.offer([list(_forms(each))[-1]])
    fitter.offer_together([partial(offer, each) for each in added], needed if needed <= room else 1)
    subjects: list[Ref] = []
    for wanted, place in added:
        selection.wanted += [wanted.id] if wanted.mode != "list" else []
        if not place or not (item := fitter.item(wanted.id)):
            continue
        is_new = item.role == "added" and item.more_dependencies is None
        if not place.lines and is_new and fitter.room > room // 4:
            fitter.offer([place.codebase.with_dependencies(item, place.ref, _DEPENDENCIES_NAMED)])
        if place.codebase is selection.codebase:
            selection.taken.update([] if place.lines else [place.ref])
            if item.mode != "list" and item.role in ("added", "key"):
                subjects += _subjects(place)
    selection.subjects |= dict.fromkeys(subjects[:_MOST_SUBJECTS], 1.0)


def _forms(added: Added) -> Iterator[Form]:
    item, place = added
    yield item
    if place and not place.lines:
        yield from shortened(place.codebase, item, place.ref)
        return
    if place and item.mode == "full":
        yield partial(place.codebase.cut, item, place.ref)
    yield as_line(item)


def _subjects(place: Place) -> list[Ref]:
    """The definitions whose dependencies come along."""
    if not place.ref.is_file:
        return [place.ref]
    path, outline = place.ref.path, place.codebase.snapshot.outline(place.ref.path)
    first, last = place.lines or (1, place.codebase.snapshot.entry(path).lines)
    return [
        Ref(path, at)
        for at, each in enumerate(outline.symbols)
        if each.kind == "function" and not each.is_local
        if each.start_line <= last and first <= each.end_line
    ]
