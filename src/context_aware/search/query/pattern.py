"""Searches the text on disk for a regular expression, and groups the hits under their symbols."""

import time
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import regex

from context_aware.errors import UsageError
from context_aware.model.facts import Role
from context_aware.model.ids import FILE, Ref
from context_aware.model.results import Kind
from context_aware.repo.files.quick_read import read_unchecked
from context_aware.repo.files.reading import read_indexed
from context_aware.search.query.hits import Filter, Hit, lines_by_symbol
from context_aware.store.snapshot import Snapshot
from context_aware.text.quoting import around, brief, code

_SECONDS_PER_FILE = 5
# A pattern may also be slow on every file. The whole search gets one file's time, and this more.
_SECONDS_PER_CHARACTER, _SECONDS_PER_READ = 10 / 1_000_000, 0.001
_LINES_SHOWN = 3
_LARGEST_PATTERN = 100_000  # characters, with its repeats written out


class FileMatches(NamedTuple):
    path: str
    columns: dict[int, int]  # of the first match, by line


def search_pattern(
    root: str, snapshot: Snapshot, pattern: str, scope: Filter, is_regex: bool, ignores_case: bool
) -> Iterator[FileMatches]:
    """Source before tests and documents, then by path."""
    compiled = _compiled(pattern, not is_regex, ignores_case)
    roles = snapshot.roles
    paths = [p for p, role in roles.items() if role is not Role.LISTED and scope.has_path(p)]
    deadline = time.thread_time() + _SECONDS_PER_FILE
    for path in sorted(paths, key=lambda path: (roles[path] is not Role.SOURCE, path)):
        try:
            text, lines = _search_file(root, snapshot, path, compiled)
            deadline += _SECONDS_PER_READ + len(text) * _SECONDS_PER_CHARACTER
            if time.thread_time() > deadline:
                raise TimeoutError
        except (TimeoutError, MemoryError) as error:
            message = f"{brief(pattern)} takes too long on {path}; make the pattern simpler"
            raise UsageError(message) from error
        if lines and scope.kind not in (None, "file"):
            groups = lines_by_symbol(snapshot.outline(path).symbols, list(lines), scope.kind)
            outside = set(groups.get(FILE, ()))
            lines = {line: column for line, column in lines.items() if line not in outside}
        if lines:
            yield FileMatches(path, lines)


def matcher(pattern: str) -> Callable[[str], bool]:
    """Tells whether a short text has the pattern. All the texts together get one file's time."""
    compiled, seconds = _compiled(pattern, False, False), float(_SECONDS_PER_FILE)

    def is_match(text: str) -> bool:
        nonlocal seconds
        started = time.thread_time()
        try:
            return compiled.search(text, timeout=max(seconds, _SECONDS_PER_READ)) is not None
        except (TimeoutError, MemoryError) as error:
            raise UsageError(f"{brief(pattern)} takes too long; make it simpler") from error
        finally:
            seconds += _SECONDS_PER_READ + started - time.thread_time()

    return is_match


def _compiled(pattern: str, is_literal: bool, ignores_case: bool) -> "regex.Pattern[str]":
    flags = regex.MULTILINE | (regex.IGNORECASE if ignores_case else 0)
    if (len(pattern) if is_literal else _size(pattern)) > _LARGEST_PATTERN:
        raise UsageError(f"{brief(pattern)} is too long or repeats too often; make it simpler")
    try:
        return regex.compile(regex.escape(pattern) if is_literal else pattern, flags)
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        raise UsageError(f"{brief(pattern)} is not a regular expression: {error}") from error


def as_hits(
    snapshot: Snapshot,
    read: Callable[[str], list[str]],
    found: Iterable[FileMatches],
    kind: Kind | None,
    limit: int,
) -> list[Hit]:
    """The lines under their symbols. Stops once there are more than `limit`."""
    hits: list[Hit] = []
    for path, columns in found:
        groups = lines_by_symbol(snapshot.outline(path).symbols, list(columns), kind)
        for position, lines in groups.items():
            quoted = lines[:_LINES_SHOWN]
            reasons = [f"line {n}: {_quoted(read(path)[n - 1], columns[n])}" for n in quoted]
            if len(lines) > _LINES_SHOWN:
                reasons.append(f"{len(lines) - _LINES_SHOWN} more lines")
            hits.append(Hit(Ref(path, position), tuple(reasons), tuple(lines)))
        if len(hits) > limit:
            break
    return hits


def _search_file(
    root: str, snapshot: Snapshot, path: str, compiled: "regex.Pattern[str]"
) -> tuple[str, dict[int, int]]:
    # Checking a file against the index costs more than searching it, and few files match.
    text = None if path in snapshot.masked_paths else read_unchecked(root, path)
    if text is not None and not compiled.search(text, timeout=_SECONDS_PER_FILE):
        return text, {}
    text = read_indexed(root, snapshot.entry(path))
    return text, dict(_matching_lines(compiled, text))


def _size(pattern: str) -> int:
    """`regex` writes out the least count of each repeat, so `((a{999}){999}){999}` fills memory."""
    around: list[int] = []  # the size so far of each group that is open
    size = last = 0
    for match in regex.finditer(r"(?s)\\.|\[\^?\]?(?:\\.|[^\]\\]){0,200}\]|\{([\d\s]+)|.", pattern):
        if match[0] == "(":
            around.append(size)
            size = last = 0
        elif match[0] == ")" and around:
            size, last = around.pop() + size + 2, size
        elif match[1]:
            times = int("".join(match[1].split())[:12] or 1)
            size += last * max(times - 1, 0)
        else:
            size, last = size + 1, 1
        if size > _LARGEST_PATTERN or match.end() > _LARGEST_PATTERN:
            return max(size, match.end())
    return size + sum(around)


def _matching_lines(compiled: "regex.Pattern[str]", text: str) -> Iterator[tuple[int, int]]:
    """Each line's number, and the column of its first match."""
    line, counted, last = 1, 0, 0
    for match in compiled.finditer(text, timeout=_SECONDS_PER_FILE):
        line += text.count("\n", counted, match.start())
        counted = match.start()
        if line != last and counted < len(text):
            yield (last := line), counted - text.rfind("\n", 0, counted) - 1


def _quoted(line: str, column: int) -> str:
    indent = len(line) - len(line.lstrip())
    return code(around(line.strip(), column - indent, 100))
