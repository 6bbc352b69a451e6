"""`discover --save`: fills a set, around the choices that a person has made in it."""

from collections.abc import Sequence

from msgspec.structs import replace

from context_aware.commands.discover.command import Settings, packed
from context_aware.commands.discover.seeds.added import Added, find_added
from context_aware.commands.sets import ConflictError
from context_aware.commands.sets.editing import kept_out, undropped, without
from context_aware.commands.sets.entries import Entries
from context_aware.commands.sets.format import Entry, Saved
from context_aware.commands.sets.overlaps import Overlaps
from context_aware.commands.sets.storage import SetFile
from context_aware.errors import UsageError
from context_aware.model.notices import Call, Notice
from context_aware.model.request import Request
from context_aware.reply.codebase import Codebase
from context_aware.reply.places import Dropped, ids_to_drop
from context_aware.reply.replies import Pack
from context_aware.text.quoting import brief, first_few

_ATTEMPTS = 3
_DROPS_NAMED = 3


def discover_into(
    codebase: Codebase,
    name: str,
    revision: str | None,
    request: Request,
    add: Sequence[str],
    drop: Sequence[str],
    how: Settings,
) -> Pack:
    file = SetFile(codebase.root, name)
    if how.refine is None:
        with file.editing(revision, may_be_new=True) as saved:
            pack, filled = _filled(codebase, file.name, saved, request, add, drop, how)
            file.write(filled)
            return pack
    # A model can take minutes, and the lock is that of all sets. So it is free meanwhile.
    for _ in range(_ATTEMPTS):
        with file.editing(revision, may_be_new=True) as before:
            pass
        pack, filled = _filled(codebase, file.name, before, request, add, drop, how)
        with file.editing(revision, may_be_new=True) as saved:
            if saved == before:
                file.write(filled)
                return pack
    raise ConflictError(f"the set {file.name} kept changing while the model worked; try again")


def _filled(
    codebase: Codebase,
    name: str,
    saved: Saved,
    request: Request,
    add: Sequence[str],
    drop: Sequence[str],
    how: Settings,
) -> tuple[Pack, Saved]:
    request = saved.request if request == Request() else _settled(codebase, request)
    notice = _earlier_choices(name, saved) if saved.request.task not in ("", request.task) else ""
    saved = without(codebase, replace(saved, request=request), drop, with_contents=True)
    just_dropped = [id_ for typed in drop for id_ in _ids(codebase, saved, typed)]
    added = {
        each.item.id: each for each in find_added(codebase, add, Dropped(codebase, just_dropped))
    }
    saved = replace(saved, dropped=undropped(saved.dropped, [*add, *added]))

    entries = Entries(codebase, request)
    earlier = [*saved.items, *(each.item for each in saved.removed if not each.by)]
    kept = {e.id: e for e in earlier if e.is_choice and e.id not in added}
    kept = {id_: entries.entry(each.item) for id_, each in added.items()} | kept
    for entry in kept.values():
        if entry.id not in added and (item := entries.item(entry)):
            added[entry.id] = Added(item, entries.place(entry.id))
        elif entry.id in added:
            kept[entry.id] = replace(entry, chosen=True)
    if request == Request() and not added:
        raise UsageError("nothing to start from; give a task, a diff, a commit, a trace or ids")

    items = Overlaps(entries, saved).removed([each.item for each in added.values()])
    chosen = [added[item.id]._replace(item=item) for item in items]
    pack, selection = packed(codebase, request, chosen, kept_out(codebase, saved), how, notice)
    shown = {item.id: item for item in pack.items}
    ids = [item.id for item in selection.fitter.items]
    # Keys and candidates are offered by their worth for their cost, and saved by their rank.
    unranked = {id_ for id_ in ids if shown[id_].role not in ("key", "candidate")}
    ranked = iter(
        sorted((i for i in ids if i not in unranked), key=lambda i: selection.positions.get(i, 0))
    )
    ids = [id_ if id_ in unranked else next(ranked) for id_ in ids]
    found = {id_: entries.entry(shown[id_], selection.members.get(id_)) for id_ in ids}
    # A choice stands, even if this budget shortened the item or its code is gone.
    for id_, entry in kept.items():
        if now := found.get(id_):
            marks = now.marks if now.mode == entry.mode else ()
            kept[id_] = replace(
                entry, digest=now.digest, marks=marks, dependencies=now.dependencies
            )
    listed = kept | {id_: entry for id_, entry in found.items() if id_ not in kept}
    probabilities = selection.ranking.candidates() if selection.ranking else {}

    def rated(entry: Entry) -> Entry:
        place = entries.place(entry.id)
        probability = probabilities.get(place.ref) if place and not place.lines else None
        return replace(entry, probability=probability and round(probability, 3))

    return pack, replace(
        saved,
        budget=selection.fitter.budget,
        items=tuple(map(rated, listed.values())),
        removed=tuple(each for each in saved.removed if each.by in saved.dropped),
    )


def _earlier_choices(name: str, saved: Saved) -> Notice:
    """What was right for one task can hide the code that another needs."""
    count = sum(entry.is_choice for entry in saved.items)
    kept = [f"{count} chosen {'item' if count == 1 else 'items'}"] if count else []
    if saved.dropped:
        kept.append(f"the drop of {first_few(saved.dropped, _DROPS_NAMED, brief)}")
    text = f"Kept from the set's earlier task: {' and '.join(kept)}. To start afresh: "
    return (text, Call("context delete", name)) if kept else ""


def _ids(codebase: Codebase, saved: Saved, typed: str) -> list[str]:
    return [typed] if typed in saved.dropped else ids_to_drop(codebase, typed)


def _settled(codebase: Codebase, request: Request) -> Request:
    """`HEAD` moves on, so the set keeps the commit that it means now."""
    if not request.commit:
        return request
    from context_aware.commands.discover.seeds.commits import settled

    return replace(request, commit=settled(codebase, request.commit))
