"""One model's vectors, in a file of their own that all of a user's projects share."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from typing import NamedTuple

from msgspec import json

from context_aware.errors import ContextAwareError
from context_aware.model.notices import Call, Notice, joined

_BUSY_SECONDS = 10  # no transaction is open while a model runs
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# `vectors` saves embedding a text twice; `blocks` saves a search from reading any source.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS vectors (text_hash BLOB PRIMARY KEY, vector BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS blocks (
    root BLOB, path TEXT, version BLOB NOT NULL, positions BLOB NOT NULL, vectors BLOB NOT NULL,
    PRIMARY KEY (root, path)
);
"""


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
