"""Turns ids into places in the project or its libraries, and knows which ones are dropped."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple, get_args

from context_aware.errors import IdError, UsageError
from context_aware.model.ids import Ref, symbol_id
from context_aware.model.notices import Call
from context_aware.model.results import Item, Mode, RecordKind
from context_aware.reply.codebase import Codebase, check_size
from context_aware.reply.forms import as_line
from context_aware.repo.files.root import relative_path
from context_aware.search.ids.lookup import LibraryIdError, Lookup
from context_aware.search.ids.suffixes import name_and_suffix
from context_aware.text.quoting import brief


class Place(NamedTuple):
    codebase: Codebase  # the project's, or a library's
    ref: Ref
    lines: tuple[int, int] | None = None

    @property
    def id(self) -> str:
        return self.codebase.id_of(self.ref) + (":{}-{}".format(*self.lines) if self.lines else "")

    def item(self, mode: Mode) -> Item:
        codebase, ref, lines = self
        if lines:
            item = codebase.line_range(ref.path, *lines)
            return item if mode == "full" else as_line(item)
        item = codebase.item(ref, mode)
        return codebase.with_enclosing(item, ref) if mode == "full" else item


def is_record(id_: str) -> bool:
    """True for the id of a diff, a commit or a trace."""
    return ":" in id_ and id_.partition(":")[0] in get_args(RecordKind)


def find_places(codebase: Codebase, typed: str) -> list[Place | Item]:
    """For what a person types. A library's folder is a finished item: its listing."""
    try:
        targets = Lookup(codebase.root, codebase.snapshot).find(typed)
    except LibraryIdError:
        from context_aware.reply.library_code import find_in_libraries

        found = find_in_libraries(codebase, typed)
        return [each if isinstance(each, Item) else Place(each[0], *each[1]) for each in found]
    return [Place(codebase, *each) for each in targets]


def _find(codebase: Codebase, typed: str) -> list[Place]:
    if places := [each for each in find_places(codebase, typed) if isinstance(each, Place)]:
        return places
    raise UsageError(f"{brief(typed)} is a library's folder; name a file in it")


def find_to_add(codebase: Codebase, typed: str) -> list[Place]:
    places = _find(codebase, typed)
    check_size(codebase, typed, [each.ref for each in places], "see ", Call("map"))
    return places


def find_saved(codebase: Codebase, id_: str) -> list[Place]:
    """For a full id, which must not pass to a namesake elsewhere once its own code is gone."""
    kind, _, rest = id_.partition(":")
    roles = codebase.snapshot.roles
    if kind == "file" and rest in roles:
        return [Place(codebase, Ref(rest))]
    path = next(
        (rest[: m.start()] for m in re.finditer(":", rest) if rest[: m.start()] in roles), ""
    )
    if kind != "file" and path:
        return [Place(codebase, Ref(path, at)) for at in _saved_positions(codebase, path, id_)]
    try:
        return _find(codebase, id_) if path or rest.startswith("@") else []
    except (IdError, UsageError):
        return []


def _saved_positions(codebase: Codebase, path: str, id_: str) -> list[int]:
    """A suffix comes and goes with a second overload."""
    symbols, by_id = codebase.snapshot.outline(path).symbols, codebase.positions_by_id(path)
    if found := by_id.get(id_):
        return [at for at in found if symbol_id(path, symbols[at]) == id_] or found
    bare_ids = (bare for bare, _ in name_and_suffix(id_))
    return [at for bare in bare_ids for at in by_id.get(bare, ()) if not symbols[at].suffix]


def ids_to_drop(codebase: Codebase, typed: str) -> list[str]:
    """Full ids; a folder is its path and a slash, so that it covers later files too."""
    if is_record(typed):
        return [typed]
    written = typed.removeprefix("file:").replace("\\", "/")
    try:
        places = _find(codebase, typed)
    except IdError:
        from context_aware.repo.git.revisions import was_committed

        # A deleted file still has a patch to drop.
        path = relative_path(codebase.root, written)
        if (
            path
            and not os.path.lexists(os.path.join(codebase.root, path))
            and was_committed(codebase.root, codebase.graph.tree.clone_of(path), path)
        ):
            return [f"file:{path}"]
        raise
    folder = relative_path(codebase.root, written)
    if folder and places[0].ref.is_file and os.path.isdir(os.path.join(codebase.root, folder)):
        return [f"{folder}/"]
    return [place.id for place in places]


class Dropped:
    """What lies inside a dropped folder, file, class or range is dropped too.

    The ids in `alone` keep out only the items that have them.
    """

    def __init__(
        self, codebase: Codebase, ids: Iterable[str] = (), alone: Collection[str] = ()
    ) -> None:
        self._codebase = codebase
        self._alone = {
            place.ref for each in alone for place in find_saved(codebase, each) if not place.lines
        }
        self._wide = dict.fromkeys(ids)
        self.ids = self._wide | dict.fromkeys(alone)
        self._folders = tuple(each.removeprefix("./") for each in self._wide if each.endswith("/"))
        self._spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for place in (place for each in self._wide for place in find_saved(codebase, each)):
            item = place.item("list")
            self._spans[item.path].append((item.start_line, item.end_line))

    def has_file(self, path: str) -> bool:
        return f"file:{path}" in self._wide or (bool(path) and path.startswith(self._folders))

    def has(self, item: Item) -> bool:
        spans = self._spans.get(item.path, ())
        is_inside = any(first <= item.start_line <= item.end_line <= last for first, last in spans)
        return is_inside or item.id in self.ids or self.has_file(item.path)

    def has_ref(self, ref: Ref) -> bool:
        if ref in self._alone:
            return True
        if ref.path in self._spans:
            return self.has(self._codebase.item(ref, "list"))
        return self.has_file(ref.path)

    def is_partly_in(self, item: Item) -> bool:
        spans = self._spans.get(item.path, ())
        return any(first <= item.end_line and item.start_line <= last for first, last in spans)
