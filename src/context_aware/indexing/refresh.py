"""Stores what differs between the tree and the index."""

import time
from collections.abc import Collection, Generator
from contextlib import closing

from context_aware.indexing.changes import Changes, find_changes, has_same_history, stamp_to_keep
from context_aware.indexing.history import update_history
from context_aware.indexing.options import IndexOptions
from context_aware.indexing.watcher import Watcher
from context_aware.model.facts import Role
from context_aware.repo.files.reading import UNPRINTABLE_NAME
from context_aware.repo.files.roles import refusal_by_name
from context_aware.repo.files.stamps import NEVER_READ
from context_aware.store.database import Database
from context_aware.store.snapshot import Snapshot
from context_aware.store.writer import Writer

SECONDS_PER_STEP = 20.0  # the most work that an interruption loses


def refresh(
    root: str,
    database: Database,
    options: IndexOptions,
    *,
    watcher: Watcher | None = None,
    new_part: str | None = None,
    suspects: Collection[str] = (),
) -> Snapshot:
    """The index, equal to the tree. The `suspects` are read again whatever their stamps say."""
    while True:
        snapshot, version = database.snapshot(), database.version()
        mark = watcher.mark() if watcher and not (new_part or suspects) else None
        if mark and database.found_fresh_at == (mark, version) and has_same_history(root, snapshot):
            return snapshot
        if (changes := find_changes(root, snapshot, new_part, suspects)) is None:
            if watcher and watcher.watch(snapshot):
                database.found_fresh_at = mark, version
            return snapshot
        with database.writing() as writer:
            if database.version() != version:
                # Another process got here first, perhaps with a later view of the tree.
                snapshot = database.snapshot()
                changes = find_changes(root, snapshot, new_part, suspects)
            if changes:
                writer.begin_update(changes.parts)
                if not _in_steps(database, _store_files(root, writer, changes, options)):
                    continue
                if changes.history != snapshot.history.state:
                    update_history(root, changes.history, snapshot.history, writer.history)
                writer.end_update(changes.folder_stamps)
        # Since our commit, another process may have stored a step of a longer update.
        if (snapshot := database.snapshot()).folder_stamps is not None:
            return snapshot


def _in_steps(database: Database, work: Generator[None, None, None]) -> bool:
    """Commits now and then. False if another writer then got in, and outdated our plan."""
    with closing(work):
        due = time.monotonic() + SECONDS_PER_STEP
        for _ in work:
            if time.monotonic() >= due:
                if not database.commit():
                    return False
                due = time.monotonic() + SECONDS_PER_STEP
    return True


def _store_files(
    root: str, writer: Writer, changes: Changes, options: IndexOptions
) -> Generator[None, None, None]:
    """Yields after each file."""
    writer.restamp(changes.restamp)
    for path in changes.remove:
        options.check()
        writer.remove(path)
        yield
    if not changes.add:
        return
    from context_aware.indexing.pool import read_records
    from context_aware.indexing.records import path_record

    to_read = []
    for path in sorted(changes.add):
        refusal = refusal_by_name(path)
        if path in changes.unprintable:
            refusal = Role.WITHHELD, UNPRINTABLE_NAME
        if refusal:
            writer.add(path_record(path, *refusal), NEVER_READ)
        else:
            to_read.append(path)
    with closing(read_records(root, to_read, options)) as records:
        for done, record in enumerate(records, 1):
            writer.add(record, stamp_to_keep(record.entry, changes.add[record.entry.path]))
            if options.progress:
                options.progress(done, len(to_read))
            yield
