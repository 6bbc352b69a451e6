"""Compares the tree with the index."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from context_aware.errors import ContextAwareError
from context_aware.model.facts import FileEntry
from context_aware.repo.files.listing import WHOLE_ROOT, FileList, is_within, list_files
from context_aware.repo.files.reading import READ_FAILED, UnreadableError, digest, read_bytes
from context_aware.repo.files.stamps import NEVER_READ, UNTRUSTED
from context_aware.repo.git.clones import OWN
from context_aware.repo.git.history import history_state
from context_aware.store.snapshot import Snapshot

# No reply could carry these: control characters, and bytes that are not text.
_UNPRINTABLE = "[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]"


class Changes(NamedTuple):
    parts: list[str]
    folder_stamps: dict[str, int]
    history: str  # as `history_state` gives it
    remove: list[str]
    add: dict[str, int]  # with their stamps
    restamp: dict[str, int]
    unprintable: set[str]


def find_changes(
    root: str, snapshot: Snapshot, new_part: str | None, suspects: Collection[str]
) -> Changes | None:
    """None if the index is equal to the tree. `suspects` count as changed."""
    parts, stored = _widened(snapshot.parts, new_part), snapshot.stamps
    is_reusable = parts == snapshot.parts and not suspects
    earlier = FileList(stored, snapshot.folder_stamps or {}) if is_reusable else None
    listed, folder_stamps, repositories = list_files(root, parts, earlier)
    if folder_stamps is not snapshot.folder_stamps and not "".join(folder_stamps).isprintable():
        folder_stamps = {}  # a name that is not text cannot be stored
    changes = Changes(parts, folder_stamps, history_state(root, repositories), [], {}, {}, set())
    if (listed is not stored and listed != stored) or suspects or UNTRUSTED in stored.values():
        _compare_files(root, snapshot, listed, suspects, changes)
    if changes.remove or changes.add or changes.restamp:
        return changes
    as_stored = snapshot.parts, snapshot.folder_stamps, snapshot.history.state
    return None if (parts, folder_stamps, changes.history) == as_stored else changes


def has_same_history(root: str, snapshot: Snapshot) -> bool:
    """For a tree that still has the snapshot's clones."""
    clones = [each for each in snapshot.history.heads if each != OWN]
    return history_state(root, clones) == snapshot.history.state


def _compare_files(
    root: str, snapshot: Snapshot, listed: dict[str, int], suspects: Collection[str], found: Changes
) -> None:
    stored = snapshot.stamps
    for path in listed.keys() - stored.keys():
        if not path.isprintable() and re.search(_UNPRINTABLE, path):
            escaped = ascii(path)[1:-1]
            listed[escaped] = listed.pop(path)
            found.unprintable.add(escaped)
    for path, stamp in listed.items():
        known = stored.get(path)
        if (known == stamp != UNTRUSTED or known == NEVER_READ) and path not in suspects:
            continue
        if known is None or path in suspects or _has_changed(root, snapshot.entry(path)):
            found.add[path] = stamp
        elif stamp_to_keep(snapshot.entry(path), stamp) != known:
            found.restamp[path] = stamp
    found.remove.extend(
        sorted((stored.keys() - listed.keys()) | (found.add.keys() & stored.keys()))
    )


def stamp_to_keep(entry: FileEntry, stamp: int) -> int:
    """A file that could not be read is tried again in each call."""
    return UNTRUSTED if entry.problem.startswith(READ_FAILED) else stamp


def _widened(parts: Sequence[str], new_part: str | None) -> list[str]:
    if new_part and re.search(_UNPRINTABLE, new_part):
        raise ContextAwareError(f"the name {new_part!a} is not printable text; rename it")
    named = {*parts, new_part} if new_part else {*parts}
    outermost = (p for p in named if not any(is_within(p, other) for other in named - {p}))
    return sorted(outermost) or [WHOLE_ROOT]


def _has_changed(root: str, entry: FileEntry) -> bool:
    try:
        return digest(read_bytes(root, entry.path, is_just_listed=True)) != entry.digest
    except UnreadableError as error:
        return str(error) != entry.problem
