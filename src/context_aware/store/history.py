"""The recent commits, searchable by their messages and by the files that they change."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property

from msgspec import json

from context_aware.model.facts import Commit, Head
from context_aware.store.schema import quoted


def heads_in(state: str) -> dict[str, Head]:
    return json.decode(state or "{}", type=dict[str, Head])


class History:
    """Commits are named by their row ids, which say nothing of their order."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self.state: str = "".join(row[0] for row in self._execute("SELECT state FROM head"))
        self.scores = cache(self._scores)

    @cached_property
    def heads(self) -> dict[str, Head]:
        """Of every repository of the root, by its folder, the outermost first."""
        return heads_in(self.state)

    @cached_property
    def count(self) -> int:
        return int(self._execute("SELECT count(*) FROM commits").fetchone()[0])

    def hashes(self, clone: str) -> set[str]:
        rows = self._execute("SELECT hash FROM commits WHERE clone = ?", (clone,))
        return {hash_ for (hash_,) in rows}

    def by_clone(self, commits: Iterable[int]) -> list[list[int]]:
        """Grouped by their repository."""
        if len(self.heads) < 2:
            return [list(commits)]
        query = "SELECT clone, value FROM json_each(?) JOIN commits ON commits.id = value"
        found = defaultdict(list)
        for clone, commit in self._execute(query, (json.encode(list(commits)).decode(),)):
            found[clone].append(commit)
        return list(found.values())

    def frequency(self, term: str) -> int:
        query = "SELECT count(*) FROM commit_text(?)"
        return int(self._execute(query, (quoted(term),)).fetchone()[0])

    def paths_of(self, commits: Iterable[int]) -> dict[int, list[str]]:
        query = "SELECT commit_id, changes.path FROM json_each(?) JOIN changes ON commit_id = value"
        found = defaultdict(list)
        for commit, path in self._execute(query, (json.encode(list(commits)).decode(),)):
            found[commit].append(path)
        return found

    def commits_of(self, path: str) -> Mapping[int, int]:
        """The time of each commit that changes a file."""
        query = "SELECT id, time FROM changes JOIN commits ON id = commit_id WHERE path = ?"
        return dict(self._execute(query, (path,)))

    def latest(self, count: int) -> list[list[str]]:
        """The files that each of the latest commits changes, the newest first."""
        query = "SELECT id FROM commits ORDER BY time DESC, hash LIMIT ?"
        commits = [commit for (commit,) in self._execute(query, (count,))]
        paths = self.paths_of(commits)
        return [paths[commit] for commit in commits]

    def _scores(self, term: str) -> dict[int, float]:
        """The BM25 score of each commit whose message has a term."""
        query = "SELECT rowid, -bm25(commit_text) FROM commit_text(?)"
        return dict(self._execute(query, (quoted(term),)))


class HistoryWriter:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._execute = connection.execute
        self._execute_many = connection.executemany

    def set_state(self, state: str) -> None:
        self._execute("DELETE FROM head")
        self._execute("INSERT INTO head VALUES (?)", (state,))

    def add(self, clone: str, commit: Commit, terms: str) -> None:
        row = (clone, commit.hash, commit.time)
        id_ = self._execute("INSERT INTO commits (clone, hash, time) VALUES (?,?,?)", row).lastrowid
        if commit.paths:
            self._execute("INSERT INTO commit_text (rowid, terms) VALUES (?,?)", (id_, terms))
            self._execute_many("INSERT INTO changes VALUES (?,?)", [(id_, p) for p in commit.paths])

    def remove(self, clone: str, hash_: str) -> None:
        query = "SELECT id FROM commits WHERE clone = ? AND hash = ?"
        row = self._execute(query, (clone, hash_)).fetchone()
        self._execute("DELETE FROM commit_text WHERE rowid = ?", row)
        self._execute("DELETE FROM changes WHERE commit_id = ?", row)
        self._execute("DELETE FROM commits WHERE id = ?", row)
