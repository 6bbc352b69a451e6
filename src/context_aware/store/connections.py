"""Keeps the index open between calls, with what has been read from it."""

import os
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from context_aware.store.database import Database
from context_aware.store.opening import Donors, IndexFile, explained_failures, open_database

_MOST_IDLE = 2

_Idle = list[tuple[Database, object]]  # each with the state of its file when it was given back


class Connections:
    """Each call has a connection to itself, so threads share nothing and need no lock."""

    def __init__(self) -> None:
        self._idle: _Idle = []
        self._is_closed = False
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def borrow(self, index: IndexFile, donors: Donors, *, is_damaged: bool) -> Iterator[Database]:
        if is_damaged:
            _close_all(self._idle)
        database = self._take(*index) or open_database(index, donors, is_damaged=is_damaged)
        try:
            with explained_failures(index.path, database):
                yield database
        finally:
            self._give_back(index.path, database)

    def close(self) -> None:
        self._is_closed = True
        _close_all(self._idle)

    def _take(self, path: str, fingerprint: int) -> Database | None:
        with suppress(IndexError):
            while True:
                database, state = self._idle.pop()
                if state == _state_of(path) and database.is_current(path, fingerprint):
                    return database
                database.close()
        return None

    def _give_back(self, path: str, database: Database) -> None:
        if database.release() and len(self._idle) < _MOST_IDLE:
            self._idle.append((database, _state_of(path)))
        else:
            database.close()
        if self._is_closed:
            _close_all(self._idle)


def _state_of(path: str) -> object:
    """Changes if the file is written over, which SQLite would not notice, and after a fork."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return os.getpid(), path, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _close_all(idle: _Idle) -> None:
    with suppress(IndexError):
        while True:
            idle.pop()[0].close()
