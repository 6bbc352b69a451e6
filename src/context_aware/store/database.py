"""An open index, and its transactions."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from context_aware.store.failures import FAILURES, PATIENCE_SECONDS, file_at, patiently
from context_aware.store.snapshot import Snapshot
from context_aware.store.writer import Writer


class Database:
    def __init__(self, connection: sqlite3.Connection, file: int | None) -> None:
        self.connection = connection
        self.file = file
        self.has_failed = False
        self._kept: tuple[int, Snapshot] | None = None  # with its version

    def snapshot(self) -> Snapshot:
        """The index as it is now. It stays so until the next write or rest."""
        if not self.connection.in_transaction:
            self.connection.execute("BEGIN")
        version = self.version()
        if self._kept is None or self._kept[0] != version:
            self._kept = version, Snapshot(self.connection)
        return self._kept[1]

    def version(self) -> int:
        """Changes when another connection commits."""
        return int(patiently(self.connection, "PRAGMA data_version").fetchone()[0])

    @contextmanager
    def writing(self) -> Iterator[Writer]:
        """A transaction: a kill or a full disk leaves the index as it was at the last `commit`."""
        self.connection.rollback()
        patiently(self.connection, "BEGIN IMMEDIATE")
        self.connection.execute("PRAGMA cache_size = -32000")
        try:
            with self.connection:
                yield Writer(self.connection)
        finally:
            self._kept = None
        # Closing would do these, but the connection may stay open for days.
        with suppress(sqlite3.OperationalError):
            self.connection.execute("PRAGMA busy_timeout = 0")
            self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
        self.connection.execute(f"PRAGMA busy_timeout = {PATIENCE_SECONDS * 1000}")
        self.connection.execute("PRAGMA cache_size = -2000")

    def commit(self) -> bool:
        """Keeps what is written so far, and goes on. False if another writer got in between."""
        version = self.version()
        self.connection.commit()
        patiently(self.connection, "BEGIN IMMEDIATE")
        return self.version() == version

    def rest(self) -> bool:
        """Ends the reading, which would make others' logs grow. True if it can be used again."""
        if self._kept and self._kept[1].is_heavy:
            self._kept = None
        try:
            self.connection.rollback()
        except sqlite3.Error:
            return False
        return not self.has_failed

    def is_current(self, path: str, fingerprint: int) -> bool:
        if self.file == file_at(path):
            with suppress(*FAILURES):
                written = int(self.connection.execute("PRAGMA user_version").fetchone()[0])
                return written == fingerprint
        return False

    def close(self) -> None:
        self.connection.close()
