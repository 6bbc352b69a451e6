"""Ties notes to code, and tells later whether that code is still the same."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from hashlib import blake2b

from context_aware.errors import IdError, UsageError
from context_aware.model.ids import Ref, file_id, group_id, symbol_id
from context_aware.model.results import Note
from context_aware.notes.bullets import Bullet, Tie
from context_aware.repo.files.listing import is_within
from context_aware.repo.files.root import relative_path
from context_aware.search.ids.lookup import LONGEST_ID, Lookup
from context_aware.search.ids.suffixes import positions_by_id
from context_aware.store.snapshot import Snapshot
from context_aware.text.quoting import brief


class Ties:
    """Valid for one snapshot. `lines` gives a file's current lines."""

    def __init__(self, root: str, snapshot: Snapshot, lines: Callable[[str], list[str]]) -> None:
        self._root = root
        self._snapshot = snapshot
        self._lines = lines
        self._lookup = Lookup(root, snapshot, suggests=False)
        self.refs = cache(self._refs)
        self._by_id = cache(lambda path: positions_by_id(path, snapshot.outline(path).symbols))

    def to(self, typed: str) -> Tie:
        targets = Lookup(self._root, self._snapshot).find(typed)
        refs, first = [each.ref for each in targets], targets[0].ref
        if targets[0].lines or (first.is_file and len(refs) > 1):
            raise UsageError(f"a note cannot be tied to {brief(typed)}; name a symbol or one file")
        if first.is_file:
            return Tie(file_id(first.path), self._digest(refs))
        name = symbol_id if len(refs) == 1 else group_id
        return Tie(name(first.path, self._snapshot.symbol(first)), self._digest(refs))

    def checked(self, bullet: Bullet) -> Note:
        return Note(
            id=bullet.id,
            text=bullet.text,
            topic=bullet.topic,
            on=tuple(tie.id for tie in bullet.ties),
            stale=tuple(tie.id for tie in bullet.ties if self._has_changed(tie)),
            gone=tuple(tie.id for tie in bullet.ties if self._is_gone(tie)),
        )

    def _refs(self, tie: Tie) -> list[Ref]:
        if len(tie.id) > LONGEST_ID:
            return []
        if not tie.digest:  # a person may write any form of id
            try:
                return [target.ref for target in self._lookup.find(tie.id)]
            except (IdError, UsageError):
                return []
        # We write full ids, and match them exactly so that a note never moves to a namesake.
        for path in filter(self._snapshot.roles.__contains__, paths_in(tie)):
            if tie.id == file_id(path):
                return [Ref(path)]
            by_id = self._by_id(path)
            # A suffix comes and goes with the other overloads.
            bare_ids = (tie.id[:at] for at, each in enumerate(tie.id) if each in "(#")
            refs = [Ref(path, at) for at in by_id.get(tie.id, ())] or [
                ref
                for bare in bare_ids
                for ref in (Ref(path, at) for at in by_id.get(bare, ()))
                if not self._snapshot.symbol(ref).suffix and self._digest([ref]) == tie.digest
            ]
            if refs:
                return refs
        return []

    def _has_changed(self, tie: Tie) -> bool:
        if not tie.digest or not (refs := self.refs(tie)):
            return False
        return all(self._digest(some) != tie.digest for some in [refs, *([r] for r in refs)])

    def _is_gone(self, tie: Tie) -> bool:
        return not self.refs(tie) and not any(map(self._is_beyond_the_index, paths_in(tie)))

    def _is_beyond_the_index(self, path: str) -> bool:
        if "\0" in path or any(is_within(path, part) for part in self._snapshot.parts):
            return False
        inside = relative_path(self._root, path)
        return inside is not None and os.path.isfile(os.path.join(self._root, inside))

    def _digest(self, refs: Sequence[Ref]) -> str:
        """Part of the file's format: computing it another way would make every note stale."""
        lines: list[str] = []
        for ref in refs:
            if not ref.is_file:
                symbol = self._snapshot.symbol(ref)
                lines += self._lines(ref.path)[symbol.start_line - 1 : symbol.end_line]
            elif self._snapshot.entry(ref.path).has_text:
                lines += self._lines(ref.path)
        return blake2b("\n".join(lines).encode(errors="replace"), digest_size=4).hexdigest()


def paths_in(tie: Tie) -> list[str]:
    """What the path of a full id may be: both a path and a name can hold colons."""
    parts = tie.id[:LONGEST_ID].split(":")[1:]
    return [":".join(parts[:count]) for count in range(len(parts), 0, -1)]
