"""Tells a busy index from a damaged one."""

import os
import sqlite3

from context_aware.errors import warn
from context_aware.model.blobs import UNREADABLE
from context_aware.model.facts import Role

BUSY_SECONDS = 2  # short, since Ctrl-C is not noticed while SQLite waits
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)
_DAMAGED = (
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_ERROR,  # a missing table or column
    sqlite3.SQLITE_CONSTRAINT,  # tables that disagree
)
# An error's message can quote a damaged schema, and so fail to be decoded.
FAILURES = (sqlite3.Error, UnicodeDecodeError)


def is_damage(error: Exception, connection: sqlite3.Connection | None) -> bool:
    if isinstance(error, sqlite3.Error):
        return _code(error) in _DAMAGED
    if isinstance(error, UNREADABLE):
        return True
    # SQLite does not notice every damaged row; those fail in the code that uses them.
    if connection is None or not isinstance(error, LookupError | TypeError | AttributeError):
        return False
    try:
        roles = {role for (role,) in connection.execute("SELECT DISTINCT role FROM files")}
        verdict = connection.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except FAILURES:
        return True
    return verdict != "ok" or not roles <= {role.value for role in Role}


def inode_of(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except FileNotFoundError:
        return None


def _code(error: sqlite3.Error) -> int:
    # Python's own complaints, such as text that is not UTF-8, come with no code.
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF


def execute_waiting(connection: sqlite3.Connection, statement: str) -> sqlite3.Cursor:
    has_warned = False
    while True:
        try:
            return connection.execute(statement)
        except sqlite3.OperationalError as error:
            if _code(error) not in _BUSY:
                raise
            if not has_warned:
                warn("waiting for another process that is updating the index")
                has_warned = True
