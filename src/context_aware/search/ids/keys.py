"""Finds keys, columns and CSS rules by name.

The table of names leaves them out: there are so many `name`s and `id`s that they would hide code.
"""

from collections.abc import Iterable

from context_aware.languages.formats.outlines import format_of
from context_aware.model.ids import Ref
from context_aware.store.snapshot import Named, Snapshot
from context_aware.text.terms import name_key, name_pieces

_MOST_FILES = 300


def keys_named(snapshot: Snapshot, name: str, paths: Iterable[str] | None = None) -> list[Named]:
    """The parts of formats whose qualified name ends with this one."""
    if paths is None:
        words = [piece for piece in name_pieces(name) if snapshot.frequency(piece)]
        # A part of a name may be made up, such as an item's number, so one word has to do.
        paths = snapshot.files_with([min(words, key=snapshot.frequency)]) if words else []
        paths = [path for path in paths if format_of(path)][:_MOST_FILES]
    return [
        Named(Ref(path, position), each.kind, each.name, name_key(each.short_name))
        for path in sorted(paths)
        if not snapshot.entry(path).language
        for position, each in enumerate(snapshot.outline(path).symbols)
        if each.name == name or each.name.endswith(f".{name}")
    ]
