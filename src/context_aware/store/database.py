"""An open index, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from context_aware.store.failures import BUSY_SECONDS, FAILURES, execute_waiting, inode_of
from context_aware.store.snapshot import Snapshot
from context_aware.store.writer import Writer


class Database:
    def __init__(self, connection: sqlite3.Connection, inode: int | None) -> None:
        self.connection = connection
        self.inode = inode
        self.has_failed = False
        self.found_fresh_at: object = None  # for `refresh`; a write clears it
        self._cached: tuple[int, Snapshot] | None = None  # with its version

    def snapshot(self) -> Snapshot:
        """The index as it is now. It stays so until the next write or `release`."""
        if not self.connection.in_transaction:
            self.connection.execute("BEGIN")
        version = self.version()
        if self._cached is None or self._cached[0] != version:
            self._cached = version, Snapshot(self.connection)
        return self._cached[1]

    def version(self) -> int:
        """Changes when another connection commits."""
        return int(execute_waiting(self.connection, "PRAGMA data_version").fetchone()[0])

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """A transaction: a kill or a full disk leaves the index as it was at the last `commit`."""
        self.found_fresh_at = None
        self.connection.rollback()
        execute_waiting(self.connection, "BEGIN IMMEDIATE")
        self.connection.execute("PRAGMA cache_size = -32000")
        try:
            with self.connection:
                yield Writer(self.connection)
        finally:
            self._cached = None
        # Closing would do these, but the connection may stay open for days.
        with suppress(sqlite3.OperationalError):
            self.connection.execute("PRAGMA busy_timeout = 0")
            self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self.connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
        self.connection.execute("PRAGMA cache_size = -2000")

    def commit(self) -> bool:
        """Keeps what is written so far, and goes on. False if another writer got in between."""
        version = self.version()
        self.connection.commit()
        execute_waiting(self.connection, "BEGIN IMMEDIATE")
        return self.version() == version

    def release(self) -> bool:
        """Ends the read transaction, which would let the WAL grow. True if it can be reused."""
        if self._cached and self._cached[1].is_heavy:
            self._cached = None
        try:
            self.connection.rollback()
        except sqlite3.Error:
            return False
        return not self.has_failed

    def is_current(self, path: str, fingerprint: int) -> bool:
        if self.inode == inode_of(path):
            with suppress(*FAILURES):
                written = int(self.connection.execute("PRAGMA user_version").fetchone()[0])
                return written == fingerprint
        return False

    def close(self) -> None:
        self.connection.close()
