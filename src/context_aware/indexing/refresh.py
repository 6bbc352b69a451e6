"""Compares the tree with the index, and stores what differs."""

import re
from collections.abc import Collection, Sequence
from contextlib import closing
from typing import NamedTuple

from context_aware.indexing.history import update_history
from context_aware.indexing.oversight import Oversight
from context_aware.model.facts import FileEntry, Role
from context_aware.repo.history import history_state
from context_aware.repo.listing import (
    NEVER_READ,
    UNTRUSTED,
    WHOLE_ROOT,
    Listing,
    is_within,
    list_files,
)
from context_aware.repo.reading import UnreadableError, digest, read_bytes
from context_aware.repo.roles import refusal_by_name
from context_aware.store.database import Database
from context_aware.store.snapshot import Snapshot
from context_aware.store.writer import Writer

# No reply could carry these: control characters, and bytes that are not text.
_UNPRINTABLE = "[\x00-\x1f\x7f\ud800-\udfff\ufffe\uffff]"


class _Changes(NamedTuple):
    parts: list[str]
    witnesses: dict[str, int] | None  # None if they are as stored
    remove: list[str]
    add: dict[str, int]  # with their stamps
    restamp: dict[str, int]
    unprintable: set[str]
    history: str  # its state

    @property
    def is_empty(self) -> bool:
        return self.witnesses is None and not (self.remove or self.add or self.restamp)


def refresh(
    root: str,
    database: Database,
    oversight: Oversight,
    *,
    new_part: str | None = None,
    suspects: Collection[str] = (),
) -> Snapshot:
    """The index, equal to the tree. The `suspects` are read again whatever their stamps say."""
    snapshot = database.snapshot()
    version = database.version()
    changes = _compare(root, snapshot, new_part, suspects)
    is_as_stored = (changes.parts, changes.history) == (snapshot.parts, snapshot.history.state)
    if is_as_stored and changes.is_empty:
        return snapshot
    with database.writing() as writer:
        if database.version() != version:
            # Another process got here first, perhaps with a later view of the tree.
            snapshot = database.snapshot()
            changes = _compare(root, snapshot, new_part, suspects)
        _apply(root, writer, changes, oversight)
        if changes.history != snapshot.history.state:
            update_history(root, changes.history, snapshot.history, writer.history)
    return database.snapshot()


def _compare(
    root: str, snapshot: Snapshot, new_part: str | None, suspects: Collection[str]
) -> _Changes:
    parts = _widened(snapshot.parts, new_part)
    stored, witnesses = snapshot.stamps, snapshot.witnesses
    is_reusable = parts == snapshot.parts and not suspects
    earlier = Listing(stored, witnesses) if is_reusable else None
    listed, seen, repositories = list_files(root, parts, earlier)
    history = history_state(root, repositories)
    if listed == stored and seen == witnesses and not suspects and UNTRUSTED not in stored.values():
        return _Changes(parts, None, [], {}, {}, set(), history)
    unprintable = set()
    for path in listed.keys() - stored.keys():
        if not path.isprintable() and re.search(_UNPRINTABLE, path):
            escaped = ascii(path)[1:-1]
            listed[escaped] = listed.pop(path)
            unprintable.add(escaped)

    add, restamp = {}, {}
    for path, stamp in listed.items():
        known = stored.get(path)
        if (known == NEVER_READ or known == stamp != UNTRUSTED) and path not in suspects:
            continue
        is_new = known is None or path in suspects
        if is_new or _has_changed(root, snapshot.entry(path)):
            add[path] = stamp
        elif stamp != known:
            restamp[path] = stamp
    remove = (stored.keys() - listed.keys()) | (add.keys() & stored.keys())
    if seen is not witnesses and not "".join(seen).isprintable():
        seen = {}  # a name that is not text cannot be stored
    new_witnesses = None if seen == witnesses else seen
    return _Changes(parts, new_witnesses, sorted(remove), add, restamp, unprintable, history)


def _widened(parts: Sequence[str], new_part: str | None) -> list[str]:
    named = {*parts, new_part} if new_part else {*parts}
    outermost = (p for p in named if not any(is_within(p, other) for other in named - {p}))
    return sorted(outermost) or [WHOLE_ROOT]


def _has_changed(root: str, entry: FileEntry) -> bool:
    try:
        return digest(read_bytes(root, entry.path)) != entry.digest
    except UnreadableError as error:
        return str(error) != entry.problem


def _apply(root: str, writer: Writer, changes: _Changes, oversight: Oversight) -> None:
    from context_aware.indexing.pool import read_records
    from context_aware.indexing.records import path_record

    writer.set_parts(changes.parts)
    if changes.witnesses is not None:
        writer.set_witnesses(changes.witnesses)
    writer.restamp(changes.restamp)
    for path in changes.remove:
        writer.remove(path)

    to_read = []
    for path in sorted(changes.add):
        refusal = refusal_by_name(path)
        if path in changes.unprintable:
            refusal = Role.WITHHELD, "its name is not printable text"
        if refusal:
            writer.add(path_record(path, *refusal), NEVER_READ)
        else:
            to_read.append(path)
    with closing(read_records(root, to_read, oversight)) as records:
        for done, record in enumerate(records, 1):
            writer.add(record, changes.add[record.entry.path])
            if oversight.progress:
                oversight.progress(done, len(to_read))
