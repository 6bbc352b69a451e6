"""Changes to the index, one file at a time."""

import sqlite3
from collections.abc import Iterable, Sequence

from msgspec.structs import astuple

from context_aware.model.blobs import pack, unpack
from context_aware.model.facts import FileRecord, stem_of
from context_aware.store.history import HistoryWriter
from context_aware.store.schema import ENTRY_COLUMNS, POSITION_BITS
from context_aware.text.terms import term_line


class Writer:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._execute_many = connection.executemany
        self.history = HistoryWriter(connection)

    def begin_update(self, parts: Iterable[str]) -> None:
        """Until `end_update`, the index may mix old and new states of the tree."""
        self._execute("DELETE FROM folder_stamps")
        self._execute("DELETE FROM parts")
        self._execute_many("INSERT INTO parts VALUES (?)", [(part,) for part in parts])

    def end_update(self, folder_stamps: dict[str, int]) -> None:
        self._execute("INSERT INTO folder_stamps VALUES (?)", (pack(folder_stamps),))

    def restamp(self, stamps: dict[str, int]) -> None:
        self._execute_many("UPDATE files SET stamp = ?2 WHERE path = ?1", stamps.items())

    def add(self, record: FileRecord, stamp: int) -> None:
        file = self._execute(
            f"INSERT INTO files ({ENTRY_COLUMNS}, package, stamp, stem)"
            " VALUES (?,?,?,?,?,?,?,?,?,?,?)",
            (*astuple(record.entry), record.package, stamp, stem_of(record.entry.path)),
        ).lastrowid
        assert file is not None
        self._execute(
            "INSERT INTO facts VALUES (?,?,?,?,?)",
            (file, record.path_terms, record.outline, record.body_terms, record.usage),
        )
        if record.routing:
            self._execute("INSERT INTO routing VALUES (?,?)", (file, record.routing))
        numbered = [
            (id_, row) for id_, row in enumerate(record.symbols, file << POSITION_BITS) if row[1]
        ]
        rows = [(id_, kind, name, key, reach) for id_, (kind, name, key, reach, _) in numbered]
        self._execute_many("INSERT INTO symbols VALUES (?,?,?,?,?)", rows)
        names = [(id_, row[-1]) for id_, row in numbered]
        for table, texts in _full_text_rows(file, record.path_terms, record.body_terms, names):
            self._execute_many(f"INSERT INTO {table} (rowid, terms) VALUES (?,?)", texts)

    def remove(self, path: str) -> None:
        file, path_terms, body_terms = self._execute(
            "SELECT id, path_terms, body_terms FROM files JOIN facts ON file = id WHERE path = ?",
            (path,),
        ).fetchone()
        its_symbols = "FROM symbols WHERE id >= ? AND id < ?"
        bounds = (file << POSITION_BITS, (file + 1) << POSITION_BITS)
        rows = self._execute(f"SELECT id, name {its_symbols} ORDER BY id", bounds)
        names = [(id_, term_line(name.rpartition(".")[2])) for id_, name in rows]
        # A table that keeps no content forgets a row only when given its terms again.
        for table, texts in _full_text_rows(file, path_terms, body_terms, names):
            self._execute_many(
                f"INSERT INTO {table} ({table}, rowid, terms) VALUES ('delete',?,?)", texts
            )
        self._execute(f"DELETE {its_symbols}", bounds)
        self._execute("DELETE FROM facts WHERE file = ?", (file,))
        self._execute("DELETE FROM routing WHERE file = ?", (file,))
        self._execute("DELETE FROM files WHERE id = ?", (file,))


def _full_text_rows(
    file: int, path_terms: str, body_terms: bytes, names: Sequence[tuple[int, str]]
) -> list[tuple[str, Sequence[tuple[int, str]]]]:
    per_file = {
        "path_text": path_terms,
        "body_text": unpack(body_terms, str) if body_terms else "",
        "names_text": " ".join(terms for _, terms in names),
    }
    rows = [(table, [(file, terms)]) for table, terms in per_file.items() if terms]
    return [*rows, ("symbol_text", names)]
