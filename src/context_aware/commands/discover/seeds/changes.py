"""Shares some room between a change's summary, its patches and the definitions that it touches."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.discover.basket import Basket, fair_shares
from context_aware.commands.discover.seeds.records import cut_record, is_unread, patch_item
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.render import item_tokens
from context_aware.repo.files.roles import role_of
from context_aware.repo.git.patches import Patch
from context_aware.text.quoting import code

_SUMMARY_SHARE = 0.25
_LEAST_SUMMARY, _LEAST_PATCH, _LEAST_SOURCE = 110, 200, 160  # tokens; less would say nothing
_SMALLEST_ITEM = 80
_LARGEST_CLASS = 350  # of a larger one, only the changed lines are shown
_LARGEST_DELETION = 300
_SOURCE_WEIGHT = 3  # against tests and documents
_MOST_SUBJECTS = 8
_REASON_TOKENS = 45  # and the other attributes that an item gains
_CHANCE = 0.9  # beside a task's best key, which has 1


class Change(NamedTuple):
    summary: Item
    patches: Sequence[Patch]  # the most important first
    withheld: int
    prefix: str  # of the patches' ids
    git_commands: Mapping[str, Sequence[str]]  # that show the patches, by repository
    focus: Mapping[str, Sequence[tuple[int, int]]] = {}  # the lines that matter most, by path
    patch_share: float = 0.5  # of the room, where the sources need it too
    asides: Sequence[Patch] = ()  # patches that get only what room is left

    def item(self, patch: Patch, limit: int | None = None) -> Item | None:
        import shlex

        git = ["git", "-C", patch.clone] if patch.clone else ["git"]
        whole = code(shlex.join([*git, *self.git_commands[patch.clone], "--", patch.own_path]))
        return patch_item(
            patch, self.prefix + patch.path, whole, limit, self.focus.get(patch.path, ())
        )


class Source(NamedTuple):
    """Current source that the change touches."""

    ref: Ref
    lines: Collection[int]
    reason: str
    is_whole: bool = False  # wanted in full, even if it is a large class


def leads(codebase: Codebase, sources: Iterable[Source]) -> list[Ref]:
    """The definitions to look around. A change deep in a class says little of the class's users."""
    found = []
    for ref, lines, _, is_whole in sources:
        if ref.is_file:
            symbols = enumerate(codebase.snapshot.outline(ref.path).symbols)
            found += [
                Ref(ref.path, at) for at, s in symbols if s.kind == "function" and not s.is_local
            ]
            continue
        symbol = codebase.snapshot.symbol(ref)
        if symbol.kind != "class" or is_whole or not lines or symbol.name_line in lines:
            found.append(ref)
    return found


def take_change(basket: Basket, change: Change, sources: Sequence[Source], room: int) -> None:
    """If the room is too small, the change comes back for what the task and the tests leave."""
    count, deserving = len(basket.chosen), len(basket.deserving)
    _take_change(basket, change, sources, room)
    taken = {item.id: item.mode for item in basket.chosen[count:]}
    is_short = any(taken.get(id_) != "full" for id_ in basket.deserving[deserving:])

    def take_more(extra: int) -> None:
        if is_short and extra >= _LEAST_PATCH:
            basket.refill(taken, extra, lambda _, room: _take_change(basket, change, sources, room))

    basket.last.append(take_more)


def _take_change(basket: Basket, change: Change, sources: Sequence[Source], room: int) -> None:
    floor = basket.room - room
    if change.withheld:
        basket.notice(f"Changed files that may hold secrets are left out: {change.withheld}.")
    if unread := sum(map(is_unread, change.patches)):
        basket.notice(f"The change is large, so {unread:,} of its files are not read.")
    if not basket.dropped.has(change.summary):
        limit = max(int(room * _SUMMARY_SHARE), _LEAST_SUMMARY)
        basket.deserving.append(change.summary.id)
        basket.take(cut_record(change.summary, limit), None, limit)
    room = max(basket.room - floor, 0)

    sources = [each for each in sources if not basket.dropped.has_ref(each.ref)]
    needs = [_need(basket, each) for each in sources[: room // _SMALLEST_ITEM + 1]]
    _take_patches(basket, change, max(int(room * change.patch_share), room - sum(needs)))

    room = max(basket.room - floor, 0)
    shares = _shares([each.ref.path for each in sources], needs, room, _LEAST_SOURCE)
    for position, (ref, lines, reason, _) in enumerate(sources):
        if not basket.mark(ref, lines, reason):
            basket.deserving.append(basket.codebase.id_of(ref))
            if position < len(shares):
                _take_source(
                    basket, sources[position], basket.room - floor - sum(shares[position + 1 :])
                )
    for ref in islice(filter(basket.shows, leads(basket.codebase, sources)), _MOST_SUBJECTS):
        is_test = basket.codebase.snapshot.entry(ref.path).is_test
        basket.subjects.setdefault(ref, _CHANCE / _SOURCE_WEIGHT if is_test else _CHANCE)
    others = change._replace(patches=change.asides)
    _take_patches(basket, others, basket.room - floor)


def _shares(paths: Sequence[str], needs: Sequence[int], room: int, least: int) -> list[int]:
    """For as many of the first needs as can each have a useful share."""
    weights = [_SOURCE_WEIGHT if role_of(p, "") is Role.SOURCE else 1 for p in paths[: len(needs)]]
    count = spent = 0
    while (
        count < len(needs) and (spent := spent + min(needs[count], least * weights[count])) <= room
    ):
        count += 1
    return fair_shares(needs[: max(count, 1)], weights, room)


def _need(basket: Basket, source: Source) -> int:
    if basket.shows(source.ref):
        return 0
    item = basket.codebase.with_enclosing(basket.codebase.item(source.ref, "full"), source.ref)
    need = item_tokens(item) + _REASON_TOKENS
    return (
        min(need, _LARGEST_CLASS)
        if item.kind == "class" and source.lines and not source.is_whole
        else need
    )


def _take_source(basket: Basket, source: Source, limit: int) -> None:
    ref, lines, reason, _ = source
    codebase, need = basket.codebase, _need(basket, source)
    has_members = (
        bool(codebase.snapshot.outline(ref.path).symbols)
        if ref.is_file
        else (codebase.snapshot.symbol(ref).kind == "class")
    )
    if has_members and not lines and need > limit:
        outline = replace(codebase.item(ref, "skeleton"), role="changed", reasons=(reason,))
        if basket.take(outline, ref, limit):
            return
    basket.take_around(
        ref, lines, "changed", reason, min(limit, need), fill=source.is_whole or not has_members
    )


def _take_patches(basket: Basket, change: Change, room: int) -> None:
    room = max(room, 0)
    present = {item.id for item in basket.chosen} | basket.dropped.ids.keys()
    patches = [
        each
        for each in change.patches
        if each.body and not each.problem and not basket.dropped.has_file(each.path)
        if change.prefix + each.path not in present
    ]
    basket.deserving += (change.prefix + each.path for each in patches)
    needs = []
    for patch in patches[: room // _SMALLEST_ITEM + 1]:
        item = change.item(patch)
        need = item_tokens(item) if item else 0
        needs.append(min(need, _LARGEST_DELETION) if patch.status == "deleted" else need)
    floor, shares = (
        basket.room - room,
        _shares([each.path for each in patches], needs, room, _LEAST_PATCH),
    )
    for position, patch in enumerate(patches[: len(shares)]):
        limit = min(needs[position], basket.room - floor - sum(shares[position + 1 :]))
        if limit > 0:
            basket.take(change.item(patch, limit), None, limit)
