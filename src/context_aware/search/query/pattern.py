"""Searches the text on disk for a regular expression, and groups the hits under their symbols."""

import time
from collections.abc import Iterator

import regex

from context_aware.errors import UsageError
from context_aware.model.facts import Role, Symbol
from context_aware.model.ids import FILE, Ref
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


def search_pattern(
    root: str,
    snapshot: Snapshot,
    pattern: str,
    scope: Filter,
    limit: int,
    *,
    is_literal: bool = False,
) -> list[Hit]:
    """Source before tests and documents, then by path and line. Stops at `limit` and one."""
    if (len(pattern) if is_literal else _size(pattern)) > _LARGEST_PATTERN:
        raise UsageError(f"{brief(pattern)} is too long or repeats too often; make it simpler")
    try:
        compiled = regex.compile(regex.escape(pattern) if is_literal else pattern, regex.MULTILINE)
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        raise UsageError(f"{brief(pattern)} is not a regular expression: {error}") from error
    roles = snapshot.roles
    paths = [p for p, role in roles.items() if role is not Role.LISTED and scope.has_path(p)]
    hits: list[Hit] = []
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
        if lines:
            hits += _grouped(path, snapshot.outline(path).symbols, text.split("\n"), lines, scope)
        if len(hits) > limit:
            break
    return hits


def _search_file(
    root: str, snapshot: Snapshot, path: str, compiled: "regex.Pattern[str]"
) -> tuple[str, dict[int, int]]:
    # Checking a file against the index costs more than searching it, and few files match.
    text = read_unchecked(root, path)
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


def _grouped(
    path: str, symbols: list[Symbol], source: list[str], columns: dict[int, int], scope: Filter
) -> Iterator[Hit]:
    for position, group in lines_by_symbol(symbols, list(columns), scope.kind).items():
        if position == FILE and scope.kind not in (None, "file"):
            continue
        reasons = [f"line {n}: {_quoted(source[n - 1], columns[n])}" for n in group[:_LINES_SHOWN]]
        if len(group) > _LINES_SHOWN:
            reasons.append(f"{len(group) - _LINES_SHOWN} more lines")
        yield Hit(Ref(path, position), tuple(reasons), tuple(group))


def _quoted(line: str, column: int) -> str:
    indent = len(line) - len(line.lstrip())
    return code(around(line.strip(), column - indent, 100))
