"""A person's edits to a set. Each writes last, so that a call that is repeated does no harm."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from context_aware.commands.sets.entries import Entries
from context_aware.commands.sets.format import Entry, FormatError, Saved, parsed
from context_aware.commands.sets.showing import SetView, show
from context_aware.commands.sets.storage import SetFile
from context_aware.errors import IdError, UsageError
from context_aware.model.notices import Call
from context_aware.model.results import Mode
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output
from context_aware.reply.places import Dropped, find_to_add, ids_to_drop, is_record
from context_aware.reply.replies import ContextSet
from context_aware.text.quoting import brief


def add(
    codebase: Codebase,
    name: str,
    revision: str | None,
    ids: Sequence[str],
    mode: Mode | None,
    pinned: bool | None,
) -> ContextSet:
    file = SetFile(codebase.root, name)
    with file.editing(revision, may_be_new=True) as saved:
        entries, known = (
            Entries(codebase, saved.request),
            {entry.id: entry for entry in saved.items},
        )
        new: dict[str, Entry] = {}
        named = [
            id_
            for each in ids
            for id_ in ([each] if each in known else _full_ids(codebase, saved, each))
        ]
        if mode is None and pinned is None:
            mode, pinned = "full", True
        for id_ in named:
            digest = entries.digest(id_)
            if not digest and id_ not in known:
                raise IdError((f"unknown id {brief(id_)}; see ", Call("context show", file.name)))
            entry = known.get(id_) or Entry(id=id_, mode="full", pinned=True)
            entry = replace(entry, pinned=entry.pinned if pinned is None else pinned)
            if mode is not None or id_ not in known:
                marks = entry.marks if digest == entry.digest else ()
                entry = replace(
                    entry, mode=mode or "full", chosen=True, tokens=0, gaps=(), members=None
                )
                entry = replace(entry, digest=digest or entry.digest, marks=marks)
            (known if id_ in known else new)[id_] = entry
        dropped = undropped(saved.dropped, [*ids, *named])
        return _write(
            codebase, file, replace(saved, items=(*new.values(), *known.values()), dropped=dropped)
        )


def drop(codebase: Codebase, name: str, revision: str | None, ids: Sequence[str]) -> ContextSet:
    file = SetFile(codebase.root, name)
    with file.editing(revision) as saved:
        return _write(codebase, file, without(codebase, saved, ids))


def compact(codebase: Codebase, name: str, revision: str | None, output: Output) -> ContextSet:
    file = SetFile(codebase.root, name)
    with file.editing(revision) as saved:
        saved = replace(saved, budget=output.budget)
        view = SetView(codebase, file.name, saved, output)
        view.check_pins()
        shown = view.shown()
        saved = replace(saved, items=view.compacted(shown))
        file.write(saved)
        return replace(shown, revision=saved.revision)


def restore(codebase: Codebase, name: str, revision: str | None, exported: str) -> ContextSet:
    file = SetFile(codebase.root, name)
    try:
        saved = parsed(exported.encode(errors="replace"))
    except FormatError as error:
        raise UsageError(f"the exported set {error}") from error
    with file.editing(revision, may_be_new=True):
        return _write(codebase, file, saved)


def without(codebase: Codebase, saved: Saved, ids: Sequence[str]) -> Saved:
    """Also less the entries inside what is dropped; those around it become skeletons."""
    known = {entry.id for entry in saved.items}.union(saved.dropped)
    full = [
        id_ for each in ids for id_ in ([each] if each in known else ids_to_drop(codebase, each))
    ]
    dropped, entries = Dropped(codebase, full), Entries(codebase, saved.request)

    kept = []
    for entry in saved.items:
        item = entries.item(replace(entry, mode="list")) if full else None
        if entry.id in dropped.ids or (item and dropped.has(item)):
            continue
        shows_source = entry.mode in ("full", "excerpt") and not entry.chosen
        if item and shows_source and dropped.is_partly_in(item):
            entry = replace(entry, mode="skeleton", tokens=0, gaps=())
        kept.append(entry)
    return replace(saved, items=tuple(kept), dropped=tuple(dict.fromkeys([*saved.dropped, *full])))


def undropped(dropped: Iterable[str], added: Iterable[str]) -> tuple[str, ...]:
    """Adding takes a drop back, also that of a folder."""
    names = {each.removeprefix("file:").rstrip("/") for each in added}
    return tuple(each for each in dropped if each.removeprefix("file:").rstrip("/") not in names)


def _full_ids(codebase: Codebase, saved: Saved, typed: str) -> list[str]:
    if is_record(typed):
        return [typed]
    places = find_to_add(codebase, typed)
    if len(places) > 1:  # what was dropped from a folder stays dropped
        dropped = Dropped(codebase, undropped(saved.dropped, [typed]))
        places = [each for each in places if not dropped.has(each.item("list"))] or places
    return [place.id for place in places]


def _write(codebase: Codebase, file: SetFile, saved: Saved) -> ContextSet:
    shown = show(codebase, file.name, saved, Output(None))
    file.write(saved)
    return shown
