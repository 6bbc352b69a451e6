"""`--add`: items that are in the pack whatever the ranking says."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.discover.basket import Basket
from context_aware.errors import UsageError
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase, remarked
from context_aware.reply.places import Dropped, Place, as_line, find_to_add
from context_aware.reply.render import item_tokens
from context_aware.text.quoting import brief

_DEPENDENCIES_NAMED = 10
_MOST_SUBJECTS = 12
_SPARE = 150  # for the notice, and for the task that the pack repeats
_SHORTENED = "shortened for the budget: retrieve this id for all of it"


class Added(NamedTuple):
    item: Item
    place: Place | None  # a diff or a trace that a saved set holds has none


def find_added(codebase: Codebase, ids: Sequence[str], dropped: Dropped) -> list[Added]:
    """The narrower choice wins: a file may be dropped from a folder, or added from one."""
    found: dict[str, Added] = {}
    for typed in ids:
        places = find_to_add(codebase, typed)
        if len(places) > 1:
            places = [each for each in places if not dropped.has(each.build("list"))]
        if not places or places[0].id in dropped.ids:
            raise UsageError(f"{brief(typed)} is both added and dropped; choose one")
        for place in places:
            item = replace(place.build("full"), role="added", pinned=True)
            found[place.id] = Added(item, place)
    return list(found.values())


def take_added(basket: Basket, added: Sequence[Added], budget: int) -> None:
    needed = sum(item_tokens(each.item) for each in added)
    shown = [each.item for each in added]
    if needed > basket.room:
        enough = (budget - basket.room + needed) * 11 // 10 + _SPARE
        basket.notice(
            f"The added items alone take {needed} tokens, more than the budget leaves, so some are"
            f" shortened or left out; `--budget {enough}` holds them."
        )
        shown = _shortened(added, basket.room)
    spare = basket.room - sum(map(item_tokens, shown))
    subjects: list[Ref] = []
    for item, (wanted, place) in zip(shown, added, strict=True):
        is_new = item.role == "added" and item.more_dependencies is None
        if place and not place.lines and is_new and spare > basket.room // 4:
            named = place.codebase.with_dependencies(item, place.ref, _DEPENDENCIES_NAMED)
            cost = item_tokens(named) - item_tokens(item)
            item, spare = (named, spare - cost) if cost <= spare else (item, spare)
        basket.deserving += [item.id] * (wanted.mode != "list")
        if basket.chosen and item_tokens(item) > basket.room:
            continue
        is_ours = place is not None and place.codebase is basket.codebase
        basket.put(item, place.ref if place and is_ours and not place.lines else None)
        if place and is_ours and item.mode != "list" and item.role in ("added", "key"):
            subjects += _subjects(place)
    basket.subjects |= dict.fromkeys(subjects[:_MOST_SUBJECTS], 1.0)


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


def _shortened(added: Sequence[Added], room: int) -> list[Item]:
    """The largest give way first: to a skeleton or an excerpt, and then to one line."""
    shown = [each.item for each in added]
    costs = list(map(item_tokens, shown))
    excess = sum(costs) - room
    for is_last_resort in (False, True):
        for at in sorted(range(len(shown)), key=lambda at: -costs[at]):
            if excess <= 0:
                return shown
            smaller = _smaller(
                added[at], 0 if is_last_resort else costs[at] - excess, is_last_resort
            )
            if (saved := costs[at] - item_tokens(smaller)) > 0:
                shown[at], costs[at], excess = smaller, costs[at] - saved, excess - saved
    return shown


def _smaller(added: Added, room: int, is_line: bool) -> Item:
    item, place = added
    if place is None:
        return as_line(item)
    has_members = not place.lines and bool(
        item.kind == "class"
        or (place.ref.is_file and place.codebase.facts.outline(item.path).symbols)
    )
    is_cut = not is_line and not has_members and item.mode == "full"
    if is_cut and (cut := place.codebase.cut(item, place.ref, room, {})):
        return cut
    smaller = place.build("list" if is_line else "skeleton")
    smaller = replace(smaller, role=item.role, reasons=item.reasons, pinned=item.pinned)
    return smaller if is_line else remarked(smaller, _SHORTENED)
