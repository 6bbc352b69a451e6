"""Shares some room between a change's summary, its patches and the definitions that it touches."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from context_aware.commands.discover.seeds.records import is_unread, patch_forms, record_forms
from context_aware.commands.discover.selection import Selection
from context_aware.model.facts import Role
from context_aware.model.ids import Ref
from context_aware.model.results import Item
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import UNLIMITED, Form
from context_aware.reply.forms import around_marks, in_mode
from context_aware.repo.files.roles import role_of
from context_aware.repo.git.patches import Patch
from context_aware.text.quoting import code

_SUMMARY_SHARE = 0.25
_LEAST_SUMMARY, _LEAST_PATCH, _LEAST_SOURCE = 130, 200, 160  # tokens; less would say nothing
_SMALLEST_ITEM = 80
_LARGEST_CLASS = 350  # of a larger one, only the changed lines are shown
_LARGEST_DELETION = 300
_SOURCE_WEIGHT = 3  # against tests and documents
_MOST_SUBJECTS = 8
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

    def forms(self, patch: Patch) -> Iterator[Form]:
        import shlex

        git = ["git", "-C", patch.clone] if patch.clone else ["git"]
        whole = code(shlex.join([*git, *self.git_commands[patch.clone], "--", patch.own_path]))
        return patch_forms(patch, self.prefix + patch.path, whole, self.focus.get(patch.path, ()))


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


def offer_change(selection: Selection, change: Change, sources: Sequence[Source]) -> None:
    """What does not fit now is offered again, for the room that the task and the tests leave."""
    fitter, codebase, dropped = selection.fitter, selection.codebase, selection.dropped
    if change.withheld:
        fitter.notice(f"Changed files that may hold secrets are left out: {change.withheld}.")
    if unread := sum(map(is_unread, change.patches)):
        fitter.notice(f"The change is large, so {unread:,} of its files are not read.")
    patches, asides = (
        [
            each
            for each in group
            if each.body and not each.problem and not dropped.has_file(each.path)
            if change.prefix + each.path not in dropped.ids
        ]
        for group in (change.patches, change.asides)
    )
    sources = [each for each in sources if not dropped.has_ref(each.ref)]
    unshown = [each for each in sources if not selection.mark(*each[:3])]
    selection.wanted += [] if dropped.has(change.summary) else [change.summary.id]
    selection.wanted += (change.prefix + each.path for each in patches)
    selection.wanted += (codebase.id_of(each.ref) for each in unshown)
    selection.wanted += (change.prefix + each.path for each in asides)

    forms = cache(lambda patch: list(change.forms(patch)))

    def offer_patches(group: Sequence[Patch]) -> None:
        first = group[: len(fitter.parts) + fitter.room // _SMALLEST_ITEM + 1]
        offers = [partial(_offer_patch, selection, change, forms, each) for each in first]
        fitter.offer_together(offers, _LEAST_PATCH)

    def offer() -> None:
        limit = max(fitter.room * _SUMMARY_SHARE, _LEAST_SUMMARY)
        selection.offer(record_forms(change.summary), None, limit)
        with fitter.within(fitter.room * change.patch_share):
            offer_patches(patches)
        first = unshown[: len(fitter.parts) + fitter.room // _SMALLEST_ITEM + 1]
        fitter.offer_together([partial(_offer_source, selection, s) for s in first], _LEAST_SOURCE)
        offer_patches(patches)
        offer_patches(asides)
        for ref in islice(filter(selection.shows, leads(codebase, sources)), _MOST_SUBJECTS):
            is_test = codebase.snapshot.entry(ref.path).is_test
            selection.subjects.setdefault(ref, _CHANCE / _SOURCE_WEIGHT if is_test else _CHANCE)

    offer()
    selection.after_tests.append(offer)


def _weight(path: str) -> int:
    return _SOURCE_WEIGHT if role_of(path, "") is Role.SOURCE else 1


def _offer_patch(
    selection: Selection,
    change: Change,
    forms: Callable[[Patch], list[Form]],
    patch: Patch,
    limit: int,
) -> bool:
    """True once it has all that it wants."""
    most = _LARGEST_DELETION if patch.status == "deleted" else UNLIMITED
    item = selection.fitter.item(change.prefix + patch.path)
    if not item or item.mode != "full":
        item = selection.offer(forms(patch), None, min(limit * _weight(patch.path), most))
    return limit >= most or (item is not None and item.mode == "full")


def _offer_source(selection: Selection, source: Source, limit: int) -> bool:
    """True once it has all that it wants."""
    ref, lines, reason, is_whole = source
    codebase, has_members = selection.codebase, selection.codebase.has_members(ref)
    before = selection.fitter.item(codebase.id_of(ref))
    is_growing = before is not None and before.role == "changed" and before.mode != "full"
    if not is_growing and selection.mark(ref, lines, reason):
        return True
    is_partial = has_members and not ref.is_file and lines and not is_whole
    most = _LARGEST_CLASS if is_partial else UNLIMITED
    item = codebase.with_enclosing(codebase.item(ref, "full"), ref)
    item = replace(item, role="changed", reasons=(reason,), marked_lines=tuple(sorted(lines)))
    forms = list(around_marks(codebase, item, ref, fill=is_whole or not has_members))
    if has_members and not lines:
        forms.insert(1, in_mode(codebase, item, ref, "skeleton", ""))
    taken = selection.offer(forms, ref, min(limit * _weight(ref.path), most))
    return limit >= most or (taken is not None and taken.mode == "full")
