"""Opens the index, and replaces one that is missing or cannot be used."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple
from urllib.parse import quote

from context_aware.errors import ContextAwareError, DamagedIndexError, warn
from context_aware.repo.files.root import INDEX_FILE
from context_aware.store.database import Database
from context_aware.store.failures import (
    BUSY_SECONDS,
    FAILURES,
    execute_waiting,
    inode_of,
    is_damage,
)
from context_aware.store.schema import SCHEMA
from context_aware.store.writer import Writer

# By path, the file that proved damaged; another process may have replaced it since.
_damaged_inodes: dict[str, int | None] = {}


class IndexFile(NamedTuple):
    path: str
    fingerprint: int  # what it must have been written with


Donors = Callable[[], Iterable[IndexFile]]  # indexes of much the same files, the best first


def open_database(index: IndexFile, donors: Donors, *, is_damaged: bool) -> Database:
    """An index that cannot be used is replaced by a copy of a donor, or else by an empty one."""
    with explained_failures(index.path):
        connection = None if is_damaged else _connect_if_ours(*index)
        return Database(connection or _replace(index, donors, is_damaged), inode_of(index.path))


@contextmanager
def explained_failures(path: str, database: Database | None = None) -> Iterator[None]:
    try:
        yield
    except ContextAwareError:
        raise
    except Exception as error:
        if database:
            database.has_failed = True
        if is_damage(error, database.connection if database else None):
            _damaged_inodes[path] = database.inode if database else inode_of(path)
            raise DamagedIndexError(f"the index {path} is damaged ({error}); delete it") from error
        if isinstance(error, sqlite3.Error):
            raise ContextAwareError(
                f"cannot use the index {path}: {error}; check the disk's free space and permissions"
            ) from error
        raise


def _connect(path: str, mode: str = "mode=rw") -> sqlite3.Connection:
    # With its slashes quoted too, since SQLite refuses the server's name in `file://server/share`.
    uri = f"file:{quote(os.fsencode(path), safe='')}?{mode}"
    # It passes from thread to thread, but only one has it at a time.
    return sqlite3.connect(
        uri, uri=True, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )


def _connect_if_ours(path: str, fingerprint: int) -> sqlite3.Connection | None:
    inode = inode_of(path)
    try:
        connection = _connect(path)
    except sqlite3.OperationalError:
        return None
    try:
        version = execute_waiting(connection, "PRAGMA user_version").fetchone()[0]
        # If it was replaced meanwhile, the old file would be paired with the new one's journal.
        if version == fingerprint and inode_of(path) == inode:
            connection.execute("PRAGMA synchronous = NORMAL")
            return connection
    except FAILURES as error:
        if not is_damage(error, None):
            connection.close()
            raise
    connection.close()
    return None


def _replace(index: IndexFile, donors: Donors, is_damaged: bool) -> sqlite3.Connection:
    from filelock import FileLock

    path = index.path
    with FileLock(path + ".lock"):
        is_damaged = is_damaged and _damaged_inodes.get(path) in (None, inode_of(path))
        if not is_damaged and (connection := _connect_if_ours(*index)):
            return connection
        if os.path.exists(path):
            warn("the index is damaged, or from another version or place; building it again")
        parts = _parts_of(path)
        # Made aside and moved in, so that no process sees half of it.
        draft = path + ".new"
        # After damage no donor is copied, since the damage may have come from one.
        is_copy = not is_damaged and any(_copy(donor, draft) for donor in donors())
        if not is_copy:
            _remove(draft)
        with closing(sqlite3.connect(draft, isolation_level=None)) as connection:
            schema = "" if is_copy else SCHEMA
            connection.executescript(f"BEGIN; {schema} PRAGMA user_version = {index.fingerprint}")
            Writer(connection).begin_update(parts)
            connection.commit()
            connection.execute("PRAGMA journal_mode = WAL")
        _remove(path)
        os.replace(draft, path)
        return _connect(path)


def _copy(donor: IndexFile, draft: str) -> bool:
    """Copies the donor's last committed state, even while it is being updated."""
    _remove(draft)
    with suppress(*FAILURES):
        if source := _connect_if_ours(*donor):
            with closing(source), closing(sqlite3.connect(draft, isolation_level=None)) as target:
                source.backup(target)
                target.execute("PRAGMA journal_mode = DELETE")  # all of it in one file, to be moved
                Writer(target).begin_update([])  # fails now if the donor lacks a table
            return True
    return False


def _parts_of(path: str) -> list[str]:
    """The parts that the user chose outlive a rebuild or a move, if they can still be read."""
    mode = "mode=rw"
    if not os.path.exists(path):
        # Another machine may have this one open, so its log is left alone.
        path, mode = os.path.join(os.path.dirname(path), INDEX_FILE), "immutable=1&mode=ro"
    try:
        with closing(_connect(path, mode)) as connection:
            return [str(part) for (part,) in connection.execute("SELECT path FROM parts")]
    except FAILURES:
        return []


def _remove(path: str) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        with suppress(FileNotFoundError):
            os.remove(path + suffix)
