"""The tables. They hold facts of single files and commits only, so that an edit costs one file."""

from typing import Literal

# Full-text tables with a row for each file: its text, its path, the names that it defines.
Field = Literal["body", "path", "names"]

# A symbol's row id is its file's id, shifted, plus its position. No file has more symbols.
POSITION_BITS = 21

# We split and stem terms ourselves, so FTS5 only has to cut at spaces.
_FULL_TEXT = "USING fts5(terms, content='', tokenize='ascii'"

SCHEMA = f"""
CREATE TABLE parts (path TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE folder_stamps (stamps BLOB NOT NULL); -- has no row while an update is unfinished
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    language TEXT NOT NULL,
    digest BLOB NOT NULL,
    encoding TEXT NOT NULL,
    lines INTEGER NOT NULL,
    problem TEXT NOT NULL,
    is_masked INTEGER NOT NULL,
    package TEXT NOT NULL,
    stamp INTEGER NOT NULL,
    stem TEXT NOT NULL
);
CREATE INDEX files_by_stem ON files (stem);
CREATE INDEX files_by_package ON files (package) WHERE package != '';
CREATE INDEX masked_files ON files (path) WHERE is_masked;
CREATE TABLE facts (
    file INTEGER PRIMARY KEY,
    path_terms TEXT NOT NULL,
    outline BLOB NOT NULL,
    body_terms BLOB NOT NULL,
    usage BLOB NOT NULL
);
CREATE TABLE routing (file INTEGER PRIMARY KEY, facts BLOB NOT NULL);
CREATE TABLE symbols (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL,
    reach INTEGER NOT NULL
);
CREATE INDEX symbols_by_key ON symbols (key, reach);
CREATE VIRTUAL TABLE body_text {_FULL_TEXT});
CREATE VIRTUAL TABLE path_text {_FULL_TEXT});
CREATE VIRTUAL TABLE names_text {_FULL_TEXT});
CREATE VIRTUAL TABLE symbol_text {_FULL_TEXT}, detail=none, columnsize=0);
INSERT INTO body_text (body_text, rank) VALUES ('hashsize', 8000000);

CREATE TABLE head (state TEXT NOT NULL);
CREATE TABLE commits (
    id INTEGER PRIMARY KEY,
    clone TEXT NOT NULL,
    hash TEXT NOT NULL,
    time INTEGER NOT NULL,
    UNIQUE (clone, hash)
);
CREATE TABLE changes (commit_id INTEGER, path TEXT, PRIMARY KEY (commit_id, path)) WITHOUT ROWID;
CREATE INDEX changes_by_path ON changes (path);
CREATE VIRTUAL TABLE commit_text USING fts5(terms, tokenize='ascii');
"""

ENTRY_COLUMNS = "path, role, language, digest, encoding, lines, problem, is_masked"


def quoted(term: str) -> str:
    """A term as a full-text query, in which none of it is syntax."""
    return '"{}"'.format(term.replace('"', '""'))
