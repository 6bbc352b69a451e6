"""Opens the index, and replaces one that is missing or cannot be used."""

import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from context_aware.errors import ContextAwareError, DamagedIndexError, warn
from context_aware.store.database import Database
from context_aware.store.failures import FAILURES, PATIENCE_SECONDS, file_at, is_damage, patiently
from context_aware.store.schema import SCHEMA
from context_aware.store.writer import Writer

# By path, the file that proved damaged; another process may have replaced it since.
_damaged_files: dict[str, int | None] = {}


class IndexFile(NamedTuple):
    path: str
    fingerprint: int  # what it must have been written with


Donors = Callable[[], Iterable[IndexFile]]  # indexes of much the same files, the best first


def open_database(index: IndexFile, donors: Donors, *, is_damaged: bool) -> Database:
    """In place of an index that cannot be used, a copy of a donor or else an empty one."""
    with explained_failures(index.path):
        connection = None if is_damaged else _connect_if_ours(*index)
        return Database(connection or _replace(index, donors, is_damaged), file_at(index.path))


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
            _damaged_files[path] = database.file if database else file_at(path)
            raise DamagedIndexError(f"the index {path} is damaged ({error}); delete it") from error
        if isinstance(error, sqlite3.Error):
            raise ContextAwareError(
                f"cannot use the index {path}: {error}; check the disk's free space and permissions"
            ) from error
        raise


def _connect(path: str) -> sqlite3.Connection:
    uri = Path(path).as_uri() + "?mode=rw"
    # It passes from thread to thread, but only one has it at a time.
    return sqlite3.connect(
        uri, uri=True, timeout=PATIENCE_SECONDS, isolation_level=None, check_same_thread=False
    )


def _connect_if_ours(path: str, fingerprint: int) -> sqlite3.Connection | None:
    file = file_at(path)
    try:
        connection = _connect(path)
    except sqlite3.OperationalError:
        return None
    try:
        version = patiently(connection, "PRAGMA user_version").fetchone()[0]
        # Replaced meanwhile, the old file would be paired with the new one's journal.
        if version == fingerprint and file_at(path) == file:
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
        is_damaged = is_damaged and _damaged_files.get(path) in (None, file_at(path))
        if not is_damaged and (connection := _connect_if_ours(*index)):
            return connection
        if os.path.exists(path):
            warn("the index is damaged, or from another version or place; building it again")
        parts = _parts_of(path)
        # Made aside and moved in, so that no process sees half of it.
        draft = path + ".new"
        # The damage may have come with a copy.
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
    """Of the donor as last committed, also while it is being updated."""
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
    """The parts that the user chose outlive a rebuild, if they can still be read."""
    try:
        with closing(_connect(path)) as connection:
            return [str(part) for (part,) in connection.execute("SELECT path FROM parts")]
    except FAILURES:
        return []


def _remove(path: str) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        with suppress(FileNotFoundError):
            os.remove(path + suffix)
