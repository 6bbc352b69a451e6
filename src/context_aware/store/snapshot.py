"""Reads one state of the index, and remembers what it has read."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property, lru_cache
from itertools import compress, repeat
from operator import is_
from typing import Any, Generic, NamedTuple, TypeVar, cast

from msgspec import json

from context_aware.model.blobs import decompress, unpack
from context_aware.model.facts import FileEntry, Outline, Reach, Role, Symbol, SymbolKind, Usage
from context_aware.model.gaps import Gap, gap_at
from context_aware.model.ids import Ref
from context_aware.model.routing import Routing
from context_aware.store.history import History
from context_aware.store.schema import ENTRY_COLUMNS, POSITION_BITS, Field, quoted

_POSITION_MASK = (1 << POSITION_BITS) - 1
_ROLES = {role.value: role for role in Role}
MOST_OPEN_FILES = 2000  # within one call, which may read most of a large tree
_MOST_SYMBOLS = 50_000
_LARGEST_KEPT_BLOB = 64_000  # bytes; decoded, it takes some twenty or thirty times as much
# What a snapshot may hold on to between calls.
_MOST_FILES, _MOST_TERMS, _MOST_SCORES, _MOST_COMMIT_TERMS = 1000, 20_000, 500_000, 2000

T = TypeVar("T")


class _DecodeCache(Generic[T]):
    """Outlives snapshots, so that an edit of one file does not cost the decoding of the others."""

    def __init__(self, kind: type[T], most_files: int) -> None:
        self._kind = kind
        self._latest = lru_cache(most_files)(self._new_slot)

    def _new_slot(self, path: str) -> list[tuple[bytes, T] | None]:
        return [None]

    def of(self, path: str, blob: bytes) -> T:
        if len(blob) > _LARGEST_KEPT_BLOB:
            return unpack(blob, self._kind)
        slot = self._latest(path)
        if (latest := slot[0]) is None or latest[0] != blob:
            slot[0] = latest = blob, unpack(blob, self._kind)
        return latest[1]


_OUTLINES, _USAGES = _DecodeCache(Outline, 500), _DecodeCache(Usage, 200)


class Named(NamedTuple):
    """A symbol, as far as it is known without opening its outline."""

    ref: Ref
    kind: SymbolKind
    name: str
    key: str


class Snapshot:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self.parts: list[str] = [row[0] for row in self._execute("SELECT path FROM parts")]
        # As one text, since fetching a large tree's rows one by one takes three times as long.
        columns = ", ".join(f"json_group_array({each})" for each in ("id", "path", "stamp", "role"))
        ids, paths, stamps, roles = self._execute(f"SELECT {columns} FROM files").fetchone()
        self._id_column: str = ids
        self._role_column: str = roles
        self._path_column = json.decode(paths, type=list[str])
        self.stamps = dict(zip(self._path_column, json.decode(stamps, type=list[int]), strict=True))
        self.history = History(connection)
        self.entry = cache(self._entry)
        self.outline = lru_cache(MOST_OPEN_FILES)(self._outline)
        self.symbol = lru_cache(_MOST_SYMBOLS)(self._symbol)
        self.usage = lru_cache(MOST_OPEN_FILES)(self._usage)
        self.body_terms = lru_cache(MOST_OPEN_FILES)(self._body_terms)
        self.frequency = cache(self._frequency)
        self.scores = cache(self._scores)
        self.named = cache(self._named)
        self._score_count = 0
        self._derived: dict[str, Any] = {}

    def derived(self, name: str, make: Callable[[], T]) -> T:
        """Something that follows from this snapshot alone, kept for as long as that is."""
        if name not in self._derived:
            self._derived[name] = make()
        return cast(T, self._derived[name])

    @property
    def is_heavy(self) -> bool:
        by_file = (self.outline, self.usage, self.body_terms)
        by_term = (self.frequency, self.scores, self.named, self.symbol)
        return (
            sum(each.cache_info().currsize for each in by_file) > _MOST_FILES
            or sum(each.cache_info().currsize for each in by_term) > _MOST_TERMS
            or self._score_count > _MOST_SCORES
            or self.history.scores.cache_info().currsize > _MOST_COMMIT_TERMS
        )

    @cached_property
    def roles(self) -> dict[str, Role]:
        """The role of each file that may be named in a reply."""
        roles = json.decode(self._role_column, type=list[Role])
        found = dict(zip(self._path_column, roles, strict=True))
        for path in compress(self._path_column, map(is_, roles, repeat(Role.WITHHELD))):
            del found[path]
        return found

    @cached_property
    def sorted_paths(self) -> list[str]:
        return sorted(self.roles)

    @cached_property
    def text_file_count(self) -> int:
        return len(self.roles) - self._role_column.count(f'"{Role.LISTED}"')

    @cached_property
    def _paths(self) -> dict[int, str]:
        return dict(
            zip(json.decode(self._id_column, type=list[int]), self._path_column, strict=True)
        )

    @cached_property
    def folder_stamps(self) -> dict[str, int] | None:
        """None if an update is unfinished."""
        row = self._execute("SELECT stamps FROM folder_stamps").fetchone()
        return unpack(row[0], dict[str, int]) if row else None

    @cached_property
    def masked_paths(self) -> set[str]:
        return {path for (path,) in self._execute("SELECT path FROM files WHERE is_masked")}

    def entries(self) -> list[FileEntry]:
        rows = self._execute(f"SELECT {ENTRY_COLUMNS} FROM files ORDER BY path")
        return [FileEntry(path, _ROLES[role], *rest) for path, role, *rest in rows]

    def symbol_count(self) -> int:
        return int(self._execute("SELECT count(*) FROM symbols").fetchone()[0])

    def named_any(self, keys: Iterable[str], most_namesakes: int = 2**31) -> list[Named]:
        """The symbols with one of these name keys, less the keys that too many share."""
        condition = """key IN (
            SELECT value FROM json_each(?) AS wanted
            WHERE NOT EXISTS (SELECT 1 FROM symbols WHERE key = wanted.value LIMIT 1 OFFSET ?)
        )"""
        return self._symbols(condition, json.encode(list(keys)).decode(), most_namesakes)

    def named_globally(self, key: str, reach: Reach) -> list[Named]:
        return self._symbols("key = ? AND reach = ?", key, reach)

    def may_use(self, path: str, names: Iterable[str]) -> bool:
        """False if the file's usage has none of the names. Quicker than decoding it."""
        data = decompress(blob) if (blob := self._fact("usage", path)) else b""
        return any(name.encode(errors="replace") in data for name in names)

    def files_with_stem(self, stem: str) -> list[str]:
        query = "SELECT path FROM files WHERE stem = ? AND role != 'withheld'"
        return sorted(path for (path,) in self._execute(query, (stem,)))

    def files_with_routing(self) -> list[str]:
        rows = self._execute("SELECT path FROM routing JOIN files ON id = file")
        return sorted(path for (path,) in rows)

    def routing(self, path: str) -> list[Routing]:
        query = "SELECT facts FROM routing JOIN files ON id = file WHERE path = ?"
        return unpack(self._execute(query, (path,)).fetchone()[0], list[Routing])

    def gaps(self) -> list[tuple[str, Gap]]:
        rows = self._execute("SELECT path FROM files WHERE stem = '' AND role = 'withheld'")
        return sorted(gap for (path,) in rows if (gap := gap_at(path)))

    def named_in_package(self, key: str, package: str) -> list[Named]:
        in_package = f"(SELECT package FROM files WHERE id = symbols.id >> {POSITION_BITS}) = ?"
        return self._symbols(f"key = ? AND instr(name, '.') = 0 AND {in_package}", key, package)

    def named_with(self, terms: Sequence[str], *, as_prefixes: bool = False) -> Iterator[Named]:
        """The symbols whose name has all of these terms, the shortest keys first."""
        match = " ".join(quoted(term) + ("*" if as_prefixes else "") for term in terms)
        return self._rows("id IN (SELECT rowid FROM symbol_text(?)) ORDER BY length(key)", match)

    def defines(self, key: str, name: str) -> bool:
        """True if some class or function has this short name."""
        query = """
            SELECT 1 FROM symbols WHERE key = ?1 AND kind != 'variable'
            AND (name = ?2 OR substr(name, -length(?2) - 1) = '.' || ?2)
        """
        return self._execute(query, (key, name)).fetchone() is not None

    def has_package(self, name: str) -> bool:
        """True also for a package that only holds other packages."""
        query = """
            SELECT 1 FROM files WHERE package != '' AND package BETWEEN ?1 AND ?1 || '/'
            AND (package = ?1 OR substr(package, length(?1) + 1, 1) = '.')
        """
        return self._execute(query, (name,)).fetchone() is not None

    def files_with(self, terms: Sequence[str]) -> list[str]:
        """The files whose text has all of these terms."""
        rows = self._execute("SELECT rowid FROM body_text(?)", (" ".join(map(quoted, terms)),))
        return sorted(self._paths[file] for (file,) in rows)

    def _entry(self, path: str) -> FileEntry:
        query = f"SELECT {ENTRY_COLUMNS} FROM files WHERE path = ?"
        _, role, *rest = self._execute(query, (path,)).fetchone()
        return FileEntry(path, _ROLES[role], *rest)

    def _outline(self, path: str) -> Outline:
        return _OUTLINES.of(path, blob) if (blob := self._fact("outline", path)) else Outline()

    def _symbol(self, ref: Ref) -> Symbol:
        return self.outline(ref.path).symbols[ref.position]

    def _usage(self, path: str) -> Usage:
        return _USAGES.of(path, blob) if (blob := self._fact("usage", path)) else Usage()

    def _body_terms(self, path: str) -> list[str]:
        """The terms of each symbol's own text, then those of the rest of the file."""
        return (unpack(blob, str) if (blob := self._fact("body_terms", path)) else "").split("\n")

    def _frequency(self, term: str, field: Field = "body") -> int:
        """The number of files that have a term in a field."""
        query = f"SELECT count(*) FROM {field}_text(?)"
        return int(self._execute(query, (quoted(term),)).fetchone()[0])

    def _scores(self, field: Field, term: str) -> dict[str, float]:
        """The BM25 score of each file that has a term in a field."""
        table, paths = f"{field}_text", self._paths
        rows = self._execute(f"SELECT rowid, -bm25({table}) FROM {table}(?)", (quoted(term),))
        scores = {paths[file]: score for file, score in rows}
        self._score_count += len(scores)
        return scores

    def _named(self, key: str) -> list[Named]:
        return self._symbols("key = ?", key)

    def _fact(self, column: str, path: str) -> bytes:
        query = f"SELECT {column} FROM files JOIN facts ON file = id WHERE path = ?"
        return bytes(self._execute(query, (path,)).fetchone()[0])

    def _symbols(self, condition: str, *values: str | int) -> list[Named]:
        # Sorted, since row ids depend on the order in which files were indexed.
        return sorted(self._rows(condition, *values))

    def _rows(self, condition: str, *values: str | int) -> Iterator[Named]:
        rows = self._execute(f"SELECT id, kind, name, key FROM symbols WHERE {condition}", values)
        paths = self._paths
        return (
            Named(Ref(paths[id_ >> POSITION_BITS], id_ & _POSITION_MASK), kind, name, key)
            for id_, kind, name, key in rows
        )
