"""Chooses which of a set's entries a budget holds, and in which modes."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence

from msgspec.structs import replace

from context_aware.commands.sets.format import Entry
from context_aware.model.results import Item, Mode
from context_aware.reply.fitter import Fitter

_SUPPORT = ("candidate", "companion", "dependency", "test", "caller")
_WEAKEST = ("candidate", "companion")
_BEST_EXCERPT_SHARE = 0.75  # of the room, if the best key cannot be whole


def offer_shortened(
    fitter: Fitter,
    entries: Sequence[Entry],
    items_of: Callable[[Sequence[Entry]], list[Item]],
    noted: Container[str],
) -> dict[str, Entry]:
    """Gives the entries that were taken. `items_of` renders entries that stand together."""
    groups = _overlapping([item for entry in entries for item in items_of([entry])])
    taken: dict[str, dict[str, Entry]] = defaultdict(dict)  # by group and id
    for entry in _steps(fitter, entries, noted):
        # A class that becomes whole also frees what its methods took.
        neighbours = taken[groups.get(entry.id, entry.id)]
        after = items_of(list((neighbours | {entry.id: entry}).values()))
        if _exchange(fitter, [item for item in after if item != fitter.item(item.id)]):
            neighbours[entry.id] = entry
    return {id_: entry for each in taken.values() for id_, entry in each.items()}


def _overlapping(items: Sequence[Item]) -> dict[str, str]:
    """For each item that shows source, the first of the run of items whose lines overlap."""
    groups: dict[str, str] = {}
    first, end = "", ("", 0)
    sources = (item for item in items if item.mode in ("full", "excerpt"))
    for item in sorted(sources, key=lambda each: (each.path, each.start_line)):
        if not first or (item.path, item.start_line) > end:
            first = item.id
        groups[item.id], end = first, max(end, (item.path, item.end_line))
    return groups


def _steps(fitter: Fitter, entries: Sequence[Entry], noted: Container[str]) -> Iterator[Entry]:
    """In order of worth: pins, the best item, the other main items, and then support.

    Support stays as a skeleton or not at all, since a line costs nearly as much and says little.
    """
    yield from (entry for entry in entries if entry.pinned)
    loose = [entry for entry in entries if not fitter.item(entry.id)]
    main = [entry for entry in loose if entry.role not in _SUPPORT or entry.chosen]
    plain = [entry for entry in main if entry.id not in noted]
    best = next((entry for entry in plain if entry.role == "key"), plain[0] if plain else None)
    is_cut = False
    if best:
        yield best
        if best.role == "key" and best.mode in ("full", "excerpt") and not fitter.item(best.id):
            is_cut = True
            size = int(max(fitter.room, 0) * _BEST_EXCERPT_SHARE)
            yield replace(best, mode="excerpt", tokens=size, gaps=(), dependencies=None)
    settled = best if best and fitter.item(best.id) else None
    others = [entry for entry in main if entry is not settled]
    yield from (_at_most(entry, "list") for entry in others)
    yield from _growing(fitter, others, noted)
    if is_cut:
        return  # support is not worth lines of the best item

    support = [entry for entry in loose if entry.role in _SUPPORT and not entry.chosen]
    support.sort(key=lambda entry: entry.role in _WEAKEST)
    yield from (_at_most(entry, "list" if entry.id in noted else "skeleton") for entry in support)
    yield from _growing(fitter, support, noted)


def _growing(fitter: Fitter, group: Sequence[Entry], noted: Container[str]) -> Iterator[Entry]:
    """A note stands in for the source of its item, which so grows last."""
    group = [entry for entry in group if entry.mode != "list" and fitter.item(entry.id)]
    plain = [entry for entry in group if entry.id not in noted]
    yield from (_at_most(entry, "skeleton") for entry in plain)
    yield from plain
    yield from (entry for entry in group if entry.id in noted)


def _at_most(entry: Entry, mode: Mode) -> Entry:
    return entry if entry.mode in ("list", mode) else entry.in_mode(mode)


def _exchange(fitter: Fitter, items: Sequence[Item]) -> bool:
    """Takes all of them in place of their earlier forms, or none."""
    before = [each for item in items if (each := fitter.item(item.id))]
    if sum(map(fitter.cost, items)) - sum(map(fitter.cost, before)) > fitter.room:
        return False
    for item in before:
        fitter.withdraw(item.id)
    if all(fitter.offer([item]) for item in items):
        return True
    for item in items:  # their notes or their heading did not fit
        fitter.withdraw(item.id)
    for item in before:
        fitter.offer([item])
    return False
