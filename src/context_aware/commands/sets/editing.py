"""A person's edits to a set. Each writes last, so that a call that is started again is safe."""

from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from context_aware.commands.sets.entries import Entries
from context_aware.commands.sets.format import Entry, FormatError, Removed, Saved, parsed
from context_aware.commands.sets.overlaps import is_inside
from context_aware.commands.sets.showing import SetView
from context_aware.commands.sets.storage import SetFile
from context_aware.errors import IdError, UsageError
from context_aware.model.ids import file_id
from context_aware.model.notices import Call, Notice
from context_aware.model.results import Item, Mode
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output
from context_aware.reply.places import Dropped, find_to_add, ids_to_drop, is_record
from context_aware.reply.replies import ContextSet
from context_aware.search.ids.lookup import ambiguous
from context_aware.text.quoting import brief, first_few

_IDS_NAMED = 3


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
        return write(codebase, file, with_added(codebase, file.name, saved, ids, mode, pinned))


def drop(codebase: Codebase, name: str, revision: str | None, ids: Sequence[str]) -> ContextSet:
    file = SetFile(codebase.root, name)
    with file.editing(revision) as saved:
        edited = without(codebase, saved, ids)
        return write(codebase, file, edited, *_reach_of_drops(codebase, saved, edited))


def compact(codebase: Codebase, name: str, revision: str | None, output: Output) -> ContextSet:
    file = SetFile(codebase.root, name)
    with file.editing(revision) as before:
        saved = replace(before, budget=output.budget)
        kept = SetView(codebase, file.name, saved, output).compacted()
        saved = _taken_out(saved, lambda entry: None if entry.id in kept else Removed(item=entry))
        saved = replace(saved, items=tuple(kept[entry.id] for entry in saved.items))
        left = tuple(entry.id for entry in before.items if entry.id not in kept)
        view = SetView(codebase, file.name, saved, output)
        shown = view.shown(f"{_count(left)} left the set for the budget." if left else "")
        file.write(saved)
        return replace(shown, omitted=(*shown.omitted, *left))


def restore(codebase: Codebase, name: str, revision: str | None, exported: str) -> ContextSet:
    file = SetFile(codebase.root, name)
    try:
        saved = parsed(exported.encode(errors="replace"))
    except FormatError as error:
        raise UsageError(f"the exported set {error}") from error
    with file.editing(revision, may_be_new=True):
        return write(codebase, file, saved)


def write(codebase: Codebase, file: SetFile, saved: Saved, *notices: Notice) -> ContextSet:
    shown = SetView(codebase, file.name, saved, Output(None)).shown(*notices)
    file.write(saved)
    return shown


def with_added(
    codebase: Codebase,
    name: str,
    saved: Saved,
    ids: Sequence[str],
    mode: Mode | None,
    pinned: bool | None,
) -> Saved:
    """What was taken out returns as it was, unless a mode or a pin is given."""
    entries, present = Entries(codebase, saved.request), {entry.id for entry in saved.items}
    remembered = present.union(each.item.id for each in saved.removed)
    is_plain = mode is None and pinned is None
    named: list[str] = []
    for typed in ids:
        saved, before = with_returned(saved, [typed]), saved
        if not (is_plain and saved.items != before.items):
            named += [typed] if typed in remembered else _full_ids(codebase, saved, typed)
    saved = with_returned(saved, named)
    known, new = {entry.id: entry for entry in saved.items}, dict[str, Entry]()
    if is_plain:
        mode, pinned = "full", True
        named = [id_ for id_ in named if id_ in present or id_ not in known]
    for id_ in named:
        digest = entries.digest(id_)
        if not digest and id_ not in known:
            raise IdError((f"unknown id {brief(id_)}; see ", Call("context show", name)))
        entry = known.get(id_) or Entry(id=id_, mode="full", pinned=True)
        entry = replace(entry, pinned=entry.pinned if pinned is None else pinned)
        if mode is not None or id_ not in known:
            marks = entry.marks if digest == entry.digest else ()
            entry = replace(
                entry, mode=mode or "full", chosen=True, tokens=0, gaps=(), members=None
            )
            entry = replace(entry, digest=digest or entry.digest, marks=marks)
        (known if id_ in known else new)[id_] = entry
    return replace(saved, items=(*new.values(), *known.values()))


def with_returned(saved: Saved, ids: Sequence[str]) -> Saved:
    """Takes back these drops, and puts back the entries that left by them or have these ids."""
    dropped = undropped(saved.dropped, ids)
    lifted, wanted = set(saved.dropped).difference(dropped), set(ids)
    items, present, removed = list(saved.items), {entry.id for entry in saved.items}, []
    for each in reversed(saved.removed):
        if each.by not in lifted and each.item.id not in wanted:
            removed.append(each)
        elif each.item.id not in present:
            items.insert(each.position, each.item)
            present.add(each.item.id)
    return replace(saved, items=tuple(items), dropped=dropped, removed=tuple(reversed(removed)))


def without(
    codebase: Codebase, saved: Saved, ids: Sequence[str], *, with_contents: bool = False
) -> Saved:
    """The id of an entry takes out that entry. Any other id takes out all that lies inside it."""
    if not ids:
        return saved
    entries = Entries(codebase, saved.request)
    lines = {entry.id: entries.item(entry.in_mode("list")) for entry in saved.items}
    known = {*lines, *saved.dropped}
    gone = [id_ for id_, line in lines.items() if line is None]
    full = dict.fromkeys(
        id_ for each in ids for id_ in ([each] if each in known else _to_drop(codebase, each, gone))
    )
    wide = {id_: Dropped(codebase, [id_]) for id_ in full if with_contents or id_ not in lines}

    def removal(entry: Entry) -> Removed | None:
        line = lines[entry.id]
        if entry.id in full:
            alone = entry.id not in wide and _stands_alone(codebase, entry, line, lines.values())
            return Removed(item=entry, by=entry.id, alone=alone)
        by = next((id_ for id_, dropped in wide.items() if line and dropped.has(line)), None)
        return Removed(item=entry, by=by) if by else None

    earlier = tuple(replace(r, alone=False) if r.by in wide else r for r in saved.removed)
    dropped = tuple(dict.fromkeys([*saved.dropped, *full]))
    return _taken_out(replace(saved, dropped=dropped, removed=earlier), removal)


def _to_drop(codebase: Codebase, typed: str, gone: Sequence[str]) -> list[str]:
    """The index no longer knows an entry that is gone, so its short name is looked for here."""
    try:
        return ids_to_drop(codebase, typed)
    except IdError:
        named = [id_ for id_ in gone if id_.endswith((f":{typed}", f".{typed}", f"/{typed}"))]
        if named[1:]:
            raise ambiguous(typed, named) from None
        if not named:
            raise
        return named


def kept_out(codebase: Codebase, saved: Saved) -> Dropped:
    alone = saved.dropped_alone
    return Dropped(codebase, [id_ for id_ in saved.dropped if id_ not in alone], alone=alone)


def undropped(dropped: Iterable[str], added: Iterable[str]) -> tuple[str, ...]:
    """Adding takes a drop back, also that of a folder."""
    names = {each.removeprefix("file:").rstrip("/") for each in added}
    return tuple(each for each in dropped if each.removeprefix("file:").rstrip("/") not in names)


def _stands_alone(
    codebase: Codebase, entry: Entry, line: Item | None, others: Iterable[Item | None]
) -> bool:
    """To drop the outline of a class or a file says nothing against the code in it."""
    if line is None or line.kind == "function":
        return False
    is_whole_file = entry.id == file_id(line.path) and not line.library
    is_document = is_whole_file and not codebase.snapshot.entry(line.path).language
    is_outline = entry.mode in ("list", "skeleton") and not is_document
    return is_outline or any(each and is_inside(each, line) for each in others)


def _taken_out(saved: Saved, removal: Callable[[Entry], Removed | None]) -> Saved:
    kept: list[Entry] = []
    removed = list(saved.removed)
    for entry in saved.items:
        if record := removal(entry):
            removed.append(replace(record, position=len(kept)))
        else:
            kept.append(entry)
    return replace(saved, items=tuple(kept), removed=tuple(removed))


def _reach_of_drops(codebase: Codebase, before: Saved, after: Saved) -> list[str]:
    """Says which other entries a drop took along, and which it left."""
    new, notices = after.removed[len(before.removed) :], []
    if along := [each.item.id for each in new if each.by != each.item.id]:
        notices.append(f"The drop took out {_count(along)}: {first_few(along, _IDS_NAMED, brief)}.")
    entries = Entries(codebase, after.request)
    for id_ in (each.by for each in new if each.alone):
        inside = Dropped(codebase, [id_])
        lines = filter(None, (entries.item(entry.in_mode("list")) for entry in after.items))
        if staying := [line.id for line in lines if inside.has(line)]:
            text = f"The set still has {_count(staying)} inside {brief(id_)}"
            notices.append(f"{text}; a second drop takes out all that is in it.")
    return notices


def _count(ids: Sequence[str]) -> str:
    return f"{len(ids)} {'item' if len(ids) == 1 else 'items'}"


def _full_ids(codebase: Codebase, saved: Saved, typed: str) -> list[str]:
    if is_record(typed):
        return [typed]
    places = find_to_add(codebase, typed)
    if len(places) > 1:  # what was dropped from a folder stays dropped
        dropped = kept_out(codebase, saved)
        places = [each for each in places if not dropped.has(each.item("list"))] or places
    return [place.id for place in places]
