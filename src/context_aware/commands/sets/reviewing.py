"""The edits and facts that only the review page asks for."""

import os

from msgspec.structs import replace

from context_aware.commands.sets.editing import with_added, with_returned
from context_aware.commands.sets.entries import Entries
from context_aware.commands.sets.format import Saved
from context_aware.commands.sets.gone import Whereabouts, whereabouts
from context_aware.commands.sets.showing import show
from context_aware.errors import IdError
from context_aware.model.results import Item, Mode
from context_aware.reply.codebase import Codebase
from context_aware.reply.fitter import Output
from context_aware.reply.places import find_saved
from context_aware.text.quoting import brief

_MOST_WHOLE_TOKENS = 6000  # of a preview; a larger class or file starts as a skeleton
_MOST_TRACED = 20


def with_successor(codebase: Codebase, saved: Saved, id_: str, successor: str) -> Saved:
    """The entry under its new id, with its mode, pin and place."""
    if not (digest := Entries(codebase, saved.request).digest(successor)):
        raise IdError(f"unknown id {brief(successor)}")
    saved = with_returned(saved, [successor])
    items = (
        replace(entry, id=successor, digest=digest, gaps=(), marks=()) if entry.id == id_ else entry
        for entry in saved.items
        if entry.id != successor
    )
    return replace(saved, items=tuple(items))


def previewed(codebase: Codebase, saved: Saved, id_: str, mode: Mode | None) -> tuple[Item, ...]:
    """As adding it to the set would show it."""
    alone = with_added(codebase, "", replace(saved, items=()), [id_], mode or "full", None)
    items = show(codebase, "", alone, Output(None)).items
    is_large = any(i.tokens > _MOST_WHOLE_TOKENS and i.kind in ("class", "file") for i in items)
    return previewed(codebase, saved, id_, "skeleton") if mode is None and is_large else items


def traced(codebase: Codebase, saved: Saved, gone: tuple[str, ...]) -> list[Whereabouts]:
    entries = {entry.id: entry for entry in saved.items}
    return [whereabouts(codebase, entries[id_]) for id_ in gone[:_MOST_TRACED] if id_ in entries]


def library_file(codebase: Codebase, id_: str) -> str:
    """Where it is on disk; empty if it is in an archive."""
    from context_aware.libraries.catalog import Catalog
    from context_aware.libraries.files import Folder

    for place in find_saved(codebase, id_):
        if isinstance(place.codebase.facts, Catalog):
            index, inner = place.codebase.facts.opened(place.ref.path)
            if isinstance(index.library.files, Folder):
                return os.path.join(index.library.files.path, inner)
    return ""
