"""One model's vectors, in a file of their own that all of a user's projects share."""

import os
import sqlite3
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from msgspec import json

from context_aware.errors import ContextAwareError
from context_aware.model.notices import Call, Notice, joined
from context_aware.repo.files.caches import DAY, KEPT_SECONDS

_BUSY_SECONDS = 10  # no transaction is open while a model runs
_SECONDS_BETWEEN_PRUNINGS = 7 * DAY  # each reads all the vectors
_PRUNED = b""  # in place of a root, for the time of the last pruning
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# `vectors` saves embedding a text twice; `blocks` saves a search from reading any source.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (text_hash BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS blocks (
    root BLOB, path TEXT, version BLOB NOT NULL, positions BLOB NOT NULL, vectors BLOB NOT NULL,
    PRIMARY KEY (root, path)
);
CREATE TABLE IF NOT EXISTS uses (root BLOB PRIMARY KEY, time REAL NOT NULL);
CREATE TABLE IF NOT EXISTS spare (text_hash BLOB PRIMARY KEY, since REAL NOT NULL); -- in no block
"""
_DROP_BLOCKS = (
    "INSERT OR IGNORE INTO uses SELECT DISTINCT root, :now FROM blocks",
    "DELETE FROM blocks WHERE root IN (SELECT root FROM uses WHERE time < :oldest)",
    "DELETE FROM uses WHERE time < :oldest",
)
# A spare vector is kept for a while, since going back to a branch needs it again.
_DROP_VECTORS = (
    "CREATE TEMP TABLE unheld AS SELECT text_hash FROM vectors WHERE NOT is_held(vector)",
    "DELETE FROM spare WHERE text_hash NOT IN unheld",
    "INSERT OR IGNORE INTO spare SELECT text_hash, :now FROM unheld",
    "DELETE FROM vectors WHERE text_hash IN (SELECT text_hash FROM spare WHERE since < :oldest)",
    "DELETE FROM spare WHERE since < :oldest",
)


class VectorStoreError(ContextAwareError):
    """The vectors cannot be read or written. A search goes on without them."""


class Block(NamedTuple):
    """The vectors of one version of a file, joined."""

    version: bytes
    positions: list[int]
    vectors: bytes


class VectorStore:
    def __init__(self, path: str, root: str) -> None:
        self.path = path
        self._root = os.fsencode(root)

    def width(self) -> int | None:
        """The length of the vectors, once there are any."""
        with self._transaction() as connection:
            row = connection.execute("SELECT length(vector) FROM vectors LIMIT 1").fetchone()
        return row[0] if row else None

    def vectors(self, text_hashes: Iterable[bytes]) -> dict[bytes, bytes]:
        query = "SELECT text_hash, vector FROM vectors WHERE text_hash = ?"
        with self._transaction() as connection:
            return dict(row for each in text_hashes for row in connection.execute(query, (each,)))

    def add_vectors(self, vectors: Mapping[bytes, bytes]) -> None:
        with self._transaction() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", vectors.items())

    def versions(self) -> dict[str, bytes]:
        query = "SELECT path, version FROM blocks WHERE root = ?"
        with self._transaction() as connection:
            return dict(connection.execute(query, (self._root,)))

    def blocks(self) -> dict[str, Block]:
        query = "SELECT path, version, positions, vectors FROM blocks WHERE root = ?"
        decode = json.Decoder(list[int]).decode
        with self._transaction() as connection:
            rows = connection.execute(query, (self._root,))
            return {row[0]: Block(row[1], decode(row[2]), row[3]) for row in rows}

    def set_blocks(self, blocks: Mapping[str, Block]) -> None:
        rows = [
            (self._root, path, block.version, json.encode(block.positions), block.vectors)
            for path, block in blocks.items()
        ]
        with self._transaction() as connection:
            connection.executemany("INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)", rows)

    def remove_blocks(self, paths: Iterable[str]) -> None:
        rows = [(self._root, path) for path in paths]
        with self._transaction() as connection:
            connection.executemany("DELETE FROM blocks WHERE root = ? AND path = ?", rows)

    def prune(self) -> None:
        """Drops the blocks of roots, and the vectors, that have long been unused."""
        now = time.time()
        times = {"now": now, "oldest": now - KEPT_SECONDS}
        with self._transaction() as connection:
            uses = dict(connection.execute("SELECT root, time FROM uses"))
            if abs(now - uses.get(self._root, 0)) > DAY:
                connection.execute("REPLACE INTO uses VALUES (?, ?)", (self._root, now))
            if abs(now - uses.get(_PRUNED, 0)) < _SECONDS_BETWEEN_PRUNINGS:
                return
            connection.execute("REPLACE INTO uses VALUES (?, ?)", (_PRUNED, now))
            for statement in _DROP_BLOCKS:
                connection.execute(statement, times)
            held = _held_vectors(connection)
            connection.create_function("is_held", 1, lambda vector: hash(vector) in held)
            for statement in _DROP_VECTORS:
                connection.execute(statement, times)
            connection.commit()
            (free,) = connection.execute("PRAGMA freelist_count").fetchone()
            if 4 * free > connection.execute("PRAGMA page_count").fetchone()[0]:
                with suppress(sqlite3.OperationalError):  # busy or short of space; next time, then
                    connection.execute("VACUUM")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            os.makedirs(os.path.dirname(self.path), exist_ok=True)
            with closing(sqlite3.connect(self.path, _BUSY_SECONDS)) as connection, connection:
                connection.executescript(_SCHEMA)
                yield connection
        except (sqlite3.Error, OSError, ValueError) as error:
            way_out: Notice = "check the disk's free space and permissions"
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in _DAMAGED or isinstance(error, ValueError):
                way_out = (Call("index", semantic=True), " makes them again")
                with suppress(OSError):
                    os.remove(self.path)
            raise VectorStoreError(
                joined(f"cannot use the vectors in {self.path}: {error}; ", way_out)
            ) from error


def _held_vectors(connection: sqlite3.Connection) -> set[int]:
    """A hash of each vector that is in a block."""
    row = connection.execute("SELECT length(vector) FROM vectors LIMIT 1").fetchone()
    blocks = connection.execute("SELECT vectors FROM blocks") if row else ()
    return {hash(b[at : at + row[0]]) for (b,) in blocks for at in range(0, len(b), row[0])}
